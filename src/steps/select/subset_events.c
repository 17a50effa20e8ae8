/* The events of a subset: those that have lost their partner go, and ranks and ids follow. */
#include "steps/select/subset.h"
#include "survey/exclusion.h"

typedef struct {
    View *view;
    const Subset *subset;
    const Index *index; /* only if the subset splits processes */
    Exclusion *lost;
    Table *transfers; /* the ids whose latest transfer goes */
} SubsetSurvey;

static bool is_lost(const Subset *subset, const EventRef *where)
{
    return where->kind && subset->fates.at[where->location] != KEPT;
}

static bool is_removed(const Subset *subset, Ref location)
{
    return location != NO_REF && subset->fates.at[location] == REMOVED;
}

static void exclude_operation(void *data, const Operation *op)
{
    const SubsetSurvey *survey = data;
    if (op->numbered && (is_lost(survey->subset, &op->post) || is_lost(survey->subset, &op->done)))
        exclusion_add(survey->lost, op->channel, op->index, op->index + 1);
}

static bool survey_process(const void *data, Ref process, Exclusion *own, GError **error)
{
    SubsetSurvey survey = *(const SubsetSurvey *)data;
    const LocationInfo *places = view_layout(survey.view->input)->places.at;
    bool loses = false;
    for (Ref location = process; location != NO_REF; location = places[location].next)
        loses |= survey.subset->fates.at[location] != KEPT &&
                 survey.index->locations.at[location].has_comm;
    survey.lost = own;
    OperationScan walk = {survey.view->input,         survey.index, process, 0, UINT64_MAX,
                          .visit = exclude_operation, &survey};
    return !loses || is_removed(survey.subset, process) || scan_operations(&walk, error);
}

/* What a subset that splits processes takes from the operations of those that stay. */
typedef struct {
    Exclusion exclusion;
    bool any; /* not so if only threads go that neither communicate nor are targets of RMA */
} Losses;

static bool compute_losses(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    Losses *losses = result;
    SubsetSurvey survey = {view, view->data, .index = view_index(view->input, error)};
    const LocationInfo *places = view_layout(view->input)->places.at;
    if (!survey.index)
        return false;
    losses->any = defs_count(view->input->defs, SPACE_WINDOW) > 0;
    for (Ref location = 0; location < survey.subset->fates.count; location++)
        if (survey.subset->fates.at[location] != KEPT)
            losses->any |= places[location].process == location ||
                           survey.index->locations.at[location].has_comm;
    return exclusion_survey(&losses->exclusion, view, survey_process, &survey, error);
}

static void clear_losses(void *losses)
{
    exclusion_clear(&((Losses *)losses)->exclusion);
}

static bool loses_partner(const Subset *subset, const Operation *op)
{
    if (op->type == OP_LOCAL)
        return kind_is_transfer(op->post.kind) && !op->tag;
    Space space = op->type == OP_COLLECTIVE && CHANNEL_TAG(op->channel) == ON_WINDOW ? SPACE_WINDOW
                                                                                     : SPACE_COMM;
    return is_removed(subset, CHANNEL_FROM(op->channel)) ||
           is_removed(subset, CHANNEL_TO(op->channel)) ||
           remap_ref(&subset->remap, space, CHANNEL_COMM(op->channel)) == NO_REF;
}

static void plan_operation(void *data, const Operation *op)
{
    const SubsetSurvey *survey = data;
    const Subset *subset = survey->subset;
    bool goes = is_lost(subset, &op->post) || is_lost(subset, &op->done) ||
                loses_partner(subset, op) || (survey->lost && exclusion_has(survey->lost, op));
    if (kind_is_transfer(op->post.kind))
        table_set(survey->transfers, op->request, goes);
    if (goes)
        cut_drop_operation(subset->cut, op);
}

static void plan_remote_completion(void *data, const Operation *op)
{
    const SubsetSurvey *survey = data;
    if (table_get(survey->transfers, op->request))
        cut_drop(survey->subset->cut, &op->done);
}

static void plan_handover(void *data, const ScopeEnd *opener, const ScopeEnd *closer)
{
    const Subset *subset = ((const SubsetSurvey *)data)->subset;
    if (is_lost(subset, &opener->where) || is_lost(subset, &closer->where)) {
        cut_drop(subset->cut, &opener->where);
        cut_drop(subset->cut, &closer->where);
    }
}

static void plan_thread(void *data, const ThreadLifetime *life)
{
    const Subset *subset = ((const SubsetSurvey *)data)->subset;
    const EventRef *refs[] = {&life->create, &life->begin, &life->end, &life->wait};
    bool lost = false;
    for (size_t i = 0; i < G_N_ELEMENTS(refs); i++)
        lost |= is_lost(subset, refs[i]);
    for (size_t i = 0; lost && i < G_N_ELEMENTS(refs); i++)
        cut_drop(subset->cut, refs[i]);
}

bool subset_plan(Cut *cut G_GNUC_UNUSED, View *view, Ref process, GError **error)
{
    static const Memo memo = {sizeof(Losses), compute_losses, clear_losses};
    const Defs *defs = view->input->defs;
    g_auto(Table) transfers = {0};
    SubsetSurvey survey = {.view = view, .subset = view->data, .transfers = &transfers};
    if (survey.subset->keeps_all ||
        (!defs_count(defs, SPACE_COMM) && !defs_count(defs, SPACE_HANDLE)))
        return true;
    if (survey.subset->splits_processes) {
        Losses *losses = view_memo(view, &memo, error);
        if (!losses || !(survey.index = view_index(view->input, error)))
            return false;
        survey.lost = &losses->exclusion;
        scan_threads(view->input, survey.index, process, plan_thread, &survey);
        scan_handovers(view->input, survey.index, process, plan_handover, &survey);
        if (!losses->any)
            return true;
    }
    OperationScan walk = {view->input,
                          survey.index,
                          process,
                          0,
                          UINT64_MAX,
                          .visit = plan_operation,
                          &survey,
                          .remote_completion = plan_remote_completion,
                          .targets = survey.subset->fates.at};
    return scan_operations(&walk, error);
}

bool subset_open(Cursor *cursor, GError **error)
{
    Subset *subset = cursor->view->data;
    return !cursor->input || cut_prepare(subset->cut, cursor->input->location, error);
}

static bool is_task_record(const Event *event)
{
    return event->kind >= EV_THREAD_TASK_CREATE && event->kind <= EV_THREAD_TASK_COMPLETE;
}

/* Renumbers the record's rank, if it has one. False if the record cannot stay. */
static bool follow(const Cursor *cursor, const Event *event, uint64_t *fields)
{
    const Subset *subset = cursor->view->data;
    const Layout *layout = view_layout(cursor->view->input);
    const Schema *schema = &event_kinds[event->kind].schema;
    uint64_t comm = NO_REF, *rank = NULL;
    for (size_t i = 0; i < schema->fixed; i++) {
        Space space = schema->fields[i].space;
        if (schema->fields[i].type == FIELD_RANK)
            rank = &fields[i];
        if (space == SPACE_NONE || fields[i] == NO_REF)
            continue;
        if (remap_ref(&subset->remap, space, fields[i]) == NO_REF && space != SPACE_GROUP)
            return false;
        if (space == SPACE_COMM || space == SPACE_WINDOW)
            comm = space == SPACE_COMM ? fields[i]
                                       : defs_word(layout->defs, space, fields[i], WINDOW_COMM);
    }
    if (event->kind == EV_THREAD_TEAM_BEGIN || event->kind == EV_THREAD_TEAM_END)
        return comm == NO_REF || !subset->broken_teams.at[comm];
    if (!rank || *rank == NO_REF)
        return true;
    *rank =
        subset_rank(cursor->view, layout_peer_group(layout, comm, cursor->input->location), *rank);
    /* A collective does without its root, and a task without its creator. */
    return *rank != NO_REF || event_kinds[event->kind].classes & CLASS_COLLECTIVE ||
           is_task_record(event);
}

bool subset_apply(Cursor *cursor, Batch *batch, GError **error G_GNUC_UNUSED)
{
    const Subset *subset = cursor->view->data;
    if (!cursor->input || subset->keeps_all)
        return true;
    cut_apply(subset->cut, cursor->input->location, cursor->state, batch,
              cursor->input->tally.events - batch->events.count);
    Event *out = batch->events.at;
    batch_each (event, batch) {
        if (event->payload) {
            if (event->kind > EV_LEAVE && !follow(cursor, event, event_fields(batch, event)))
                continue;
            remap_event(&subset->remap, batch, event);
        }
        *out++ = *event;
    }
    batch->events.count = (size_t)(out - batch->events.at);
    return true;
}
