/*
 * Which operations a window keeps. First each process finds, around the two edges, the numbers of
 * its operations that are not wholly inside. Then each drops its part of all those that any found.
 */
#include "steps/select/window.h"

typedef struct {
    View *input;
    const Index *index;
    const Window *window;
    Exclusion *found;         /* while a process is surveyed */
    const Exclusion *outside; /* while it is planned */
    Cut *cut;
    const Table *totals; /* of the process */
    Table *transfers;    /* the ids whose latest transfer stays */
} WindowSurvey;

static bool is_early(const Window *window, const Operation *op)
{
    return operation_first(op)->time < window->first;
}

static bool is_late(const Window *window, const Operation *op)
{
    return operation_last(op)->time > window->last || (!op->finished && op->type != OP_SEND);
}

static void exclude_operation(void *data, const Operation *op)
{
    const WindowSurvey *survey = data;
    const Window *window = survey->window;
    if (op->numbered &&
        ((window->cuts_start && is_early(window, op)) || (window->cuts_end && is_late(window, op))))
        exclusion_add(survey->found, op->channel, op->index, op->index + 1);
}

/* What comes before the scan is early, and what comes after it is late. */
static void exclude_beyond_edge(void *data, const Table counts[2], bool at_end)
{
    const WindowSurvey *survey = data;
    if (at_end ? survey->window->cuts_end : survey->window->cuts_start)
        exclude_unscanned(survey->found, survey->totals, counts, at_end);
}

static bool survey_process(const void *data, Ref process, Exclusion *own, GError **error)
{
    WindowSurvey survey = *(const WindowSurvey *)data;
    Table totals[2] = {0};
    process_totals(survey.input, survey.index, process, totals);
    survey.found = own;
    survey.totals = totals;
    const Window *window = survey.window;
    OperationScan scan = {survey.input,
                          survey.index,
                          process,
                          window->cuts_start ? window->first : window->last,
                          window->cuts_end ? window->last : window->first,
                          .visit = exclude_operation,
                          &survey,
                          exclude_beyond_edge,
                          .leaps = true};
    bool ok = !(totals[0].count + totals[1].count) || !(window->cuts_start || window->cuts_end) ||
              scan_operations(&scan, error);
    table_clear(&totals[0]);
    table_clear(&totals[1]);
    return ok;
}

/* Where a channel's processes count differently, numbers pair nothing, and time alone decides. */
static void spare_unbalanced(const void *data, Exclusion *outside)
{
    const WindowSurvey *survey = data;
    g_auto(Table) surplus = {0};
    g_auto(Table) collectives = {0};
    for (Ref process = 0; process < survey->index->locations.count; process++) {
        Table totals[2] = {0};
        if (view_layout(survey->input)->places.at[process].process == process)
            process_totals(survey->input, survey->index, process, totals);
        for (int side = 0; side < 2; side++) {
            table_each (entry, &totals[side]) {
                if (CHANNEL_TO(entry->key) != NO_REF) {
                    table_add(&surplus, entry->key, side ? -entry->value : entry->value);
                    continue;
                }
                uint64_t others = table_set(&collectives, entry->key, entry->value);
                if (others && others != entry->value)
                    exclusion_spare(outside, entry->key);
            }
            table_clear(&totals[side]);
        }
    }
    table_each (entry, &surplus)
        exclusion_spare(outside, entry->key);
}

static void plan_operation(void *data, const Operation *op)
{
    const WindowSurvey *survey = data;
    const Window *window = survey->window;
    const EventRef *post = &op->post, *done = &op->done;
    if (op->finished && MAX(post->time, done->time) < window->first)
        return;
    bool goes = is_early(window, op) || is_late(window, op) || exclusion_has(survey->outside, op);
    if (kind_is_transfer(post->kind))
        table_set(survey->transfers, op->request, !goes);
    if (goes)
        cut_drop_operation(survey->cut, op);
    else if (post->kind == EV_MPI_IRECV_REQUEST && post->time < window->first)
        batch_emit(cut_supplies(survey->cut, post->location, EDGE_START), EV_MPI_IRECV_REQUEST,
                   window->first, op->request.b);
    else if (post->kind == EV_MPI_ISEND && (!op->finished || done->time > window->last))
        batch_emit(
            cut_supplies(survey->cut, done->kind ? done->location : post->location, EDGE_END),
            EV_MPI_ISEND_COMPLETE, window->end, op->request.b);
}

static void plan_remote_completion(void *data, const Operation *op)
{
    const WindowSurvey *survey = data;
    if (survey->window->cuts_start && op->done.time >= survey->window->first &&
        !table_get(survey->transfers, op->request))
        cut_drop(survey->cut, &op->done);
}

/* Neither thread can tell alone whether the scope is open at an edge. */
static void plan_handover(void *data, const ScopeEnd *opener, const ScopeEnd *closer)
{
    const WindowSurvey *survey = data;
    const Window *window = survey->window;
    vec_push(cut_handovers(survey->cut, opener->where.location), opener->where.ordinal);
    if (opener->where.time > window->last || closer->where.time < window->first) {
        cut_drop(survey->cut, &opener->where);
        cut_drop(survey->cut, &closer->where);
        return;
    }
    if (opener->where.time < window->first)
        batch_add_copy(cut_supplies(survey->cut, opener->where.location, EDGE_START), opener->batch,
                       opener->event)
            ->time = window->first;
    if (closer->where.time > window->last)
        batch_add_closer(cut_supplies(survey->cut, closer->where.location, EDGE_END), opener->batch,
                         opener->event, window->end);
}

/* A thread's own records are opened and closed with its location; its creator's follow them. */
static void plan_thread(void *data, const ThreadLifetime *life)
{
    const WindowSurvey *survey = data;
    const Window *window = survey->window;
    if (!life->begin.kind)
        return;
    if (life->begin.time > window->last || (life->end.kind && life->end.time < window->first)) {
        cut_drop(survey->cut, &life->create);
        cut_drop(survey->cut, &life->wait);
        return;
    }
    if (life->create.kind && life->create.time < window->first)
        batch_emit(cut_supplies(survey->cut, life->create.location, EDGE_START), EV_THREAD_CREATE,
                   window->first, life->thread.a, life->thread.b);
    if (life->wait.kind && life->wait.time > window->last)
        batch_emit(cut_supplies(survey->cut, life->wait.location, EDGE_END), EV_THREAD_WAIT,
                   window->end, life->thread.a, life->thread.b);
}

bool window_plan(Cut *cut, View *view, Ref process, GError **error)
{
    g_auto(Table) transfers = {0};
    WindowSurvey survey = {view->input, .window = window_of(view, error), .cut = cut,
                           .transfers = &transfers};
    if (!survey.window || !(survey.index = view_index(view->input, error)) ||
        !(survey.outside = cut_exclusion(cut, survey_process, spare_unbalanced, &survey, error)))
        return false;
    scan_handovers(view->input, survey.index, process, plan_handover, &survey);
    scan_threads(view->input, survey.index, process, plan_thread, &survey);
    OperationScan scan = {view->input,
                          survey.index,
                          process,
                          survey.window->first,
                          survey.window->last,
                          .visit = plan_operation,
                          &survey,
                          .remote_completion = plan_remote_completion,
                          .leaps = true,
                          .wanted = survey.outside};
    return !(survey.window->cuts_start || survey.window->cuts_end) || scan_operations(&scan, error);
}
