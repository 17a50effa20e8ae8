/* Which operations within keeps: those of which every record, on every process, is kept. */
#include "steps/shrink/within.h"

typedef struct {
    View *input;
    const Index *index;
    const KeptParts *parts;
    Exclusion *found;         /* while a process is surveyed */
    const Exclusion *outside; /* while it is planned */
    Cut *cut;
    Table totals[2]; /* of the process that is surveyed */
    Table transfers; /* the ids whose latest transfer stays */
} WithinSurvey;

static const EventRange *range_of(const WithinSurvey *survey, const EventRef *where)
{
    return where->kind ? ranges_find(&survey->parts->locations.at[where->location].ranges,
                                     (Key){where->time, where->ordinal})
                       : NULL;
}

/* A blocking collective must not outlast the call that is closed around it. */
static bool is_inside(const WithinSurvey *survey, const Operation *op)
{
    const EventRange *first = range_of(survey, op->post.kind ? &op->post : &op->done);
    const EventRange *last = range_of(survey, op->done.kind ? &op->done : &op->post);
    bool blocks =
        op->post.kind == EV_MPI_COLLECTIVE_BEGIN || op->post.kind == EV_RMA_COLLECTIVE_BEGIN;
    return first && last && (!blocks || first == last);
}

static void exclude_operation(void *data, const Operation *op)
{
    const WithinSurvey *survey = data;
    if (op->numbered && !is_inside(survey, op))
        exclusion_add(survey->found, op->channel, op->index, op->index + 1);
}

static void exclude_beyond_parts(void *data, const Table counts[2], bool at_end)
{
    const WithinSurvey *survey = data;
    exclude_unscanned(survey->found, survey->totals, counts, at_end);
}

/* From the first kept time to the last. */
static OperationScan scan_of_parts(WithinSurvey *survey, Ref process, OperationFunc *visit)
{
    const TimeSpans *times = &survey->parts->times;
    return (OperationScan){survey->input,       survey->index, process, times->at->from,
                           vec_last(times)->to, visit,         survey,  .finishes = true};
}

static bool survey_process(const void *data, Ref process, Exclusion *own, GError **error)
{
    WithinSurvey survey = *(const WithinSurvey *)data;
    survey.found = own;
    process_totals(survey.input, survey.index, process, survey.totals);
    OperationScan scan = scan_of_parts(&survey, process, exclude_operation);
    scan.counts = exclude_beyond_parts;
    bool ok = scan_operations(&scan, error);
    table_clear(&survey.totals[0]);
    table_clear(&survey.totals[1]);
    return ok;
}

static void plan_operation(void *data, const Operation *op)
{
    WithinSurvey *survey = data;
    bool stays = is_inside(survey, op) && !exclusion_has(survey->outside, op);
    if (kind_is_transfer(op->post.kind))
        table_set(&survey->transfers, op->request, stays);
    if (!stays && (op->followed || !op->finished || range_of(survey, &op->post) ||
                   range_of(survey, &op->done)))
        cut_drop_operation(survey->cut, op);
}

static void plan_remote_completion(void *data, const Operation *op)
{
    const WithinSurvey *survey = data;
    if (!table_get(&survey->transfers, op->request))
        cut_drop(survey->cut, &op->done);
}

/* Neither thread could open or close such a scope alone. */
static void plan_handover(void *data, const ScopeEnd *opener, const ScopeEnd *closer)
{
    const WithinSurvey *survey = data;
    if (event_outlasts_calls(opener->event))
        return;
    vec_push(cut_handovers(survey->cut, opener->where.location), opener->where.ordinal);
    if (!range_of(survey, &opener->where) || !range_of(survey, &closer->where)) {
        cut_drop(survey->cut, &opener->where);
        cut_drop(survey->cut, &closer->where);
    }
}

bool within_plan(Cut *cut, View *view, Ref process, GError **error)
{
    WithinSurvey survey = {view->input, .parts = within_parts(view, error), .cut = cut};
    if (!survey.parts || !(survey.index = view_index(view->input, error)) ||
        !(survey.outside = cut_exclusion(cut, survey_process, NULL, &survey, error)))
        return false;
    scan_handovers(view->input, survey.index, process, plan_handover, &survey);
    OperationScan scan = scan_of_parts(&survey, process, plan_operation);
    scan.remote_completion = plan_remote_completion;
    bool ok = scan_operations(&scan, error);
    table_clear(&survey.transfers);
    return ok;
}
