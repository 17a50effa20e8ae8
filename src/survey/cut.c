#include "survey/cut.h"

#include "base/varint.h"

/* While a dropped operation is pending, whatever refers to its request goes too. */
typedef struct {
    Key request;
    Key first, last; /* see turn_of */
} DroppedRequest;

typedef struct {
    Words ordinals; /* while the process is being planned */
    Bytes gaps;     /* afterwards: the events between drops, as variable-length numbers */
    Batch supplies[2];
    Words handovers;
    VEC(DroppedRequest) requests; /* these two at the process's own location only */
    Once planned;
} LocationCut;

struct Cut {
    View *view;
    PlanFunc *plan;
    const LocationInfo *places;
    VEC(LocationCut) locations;
    Exclusion exclusion;
    Once surveyed;
};

Cut *cut_new(View *view, PlanFunc *plan)
{
    Cut *cut = g_new(Cut, 1);
    *cut = (Cut){view, plan, view_layout(view->input)->places.at, .locations = {0}};
    vec_pad(&cut->locations, view_location_count(view->input));
    return cut;
}

static void forget_plan(LocationCut *own)
{
    vec_free(&own->ordinals);
    vec_free(&own->gaps);
    batch_clear(&own->supplies[EDGE_START]);
    batch_clear(&own->supplies[EDGE_END]);
    vec_free(&own->handovers);
    vec_free(&own->requests);
}

void cut_free(Cut *cut)
{
    vec_each (own, &cut->locations) {
        forget_plan(own);
        once_clear(&own->planned);
    }
    vec_free(&cut->locations);
    exclusion_clear(&cut->exclusion);
    once_clear(&cut->surveyed);
    g_free(cut);
}

typedef struct {
    Cut *cut;
    ProcessFunc *survey;
    AmendFunc *amend;
    const void *data;
} CutSurvey;

static bool survey_processes(void *data, GError **error)
{
    const CutSurvey *request = data;
    Exclusion *set = &request->cut->exclusion;
    exclusion_clear(set);
    if (!exclusion_survey(set, request->cut->view, request->survey, request->data, error))
        return false;
    if (request->amend)
        request->amend(request->data, set);
    return true;
}

const Exclusion *cut_exclusion(Cut *cut, ProcessFunc *survey, AmendFunc *amend, const void *data,
                               GError **error)
{
    CutSurvey request = {cut, survey, amend, data};
    return once_run(&cut->surveyed, survey_processes, &request, error) ? &cut->exclusion : NULL;
}

void cut_drop(Cut *cut, const EventRef *where)
{
    if (where->kind)
        vec_push(&cut->locations.at[where->location].ordinals, where->ordinal);
}

static const Key NEVER = {UINT64_MAX, UINT64_MAX};

/* Orders a process's records as a walk meets them, even those with equal times. */
static Key turn_of(const Cut *cut, const EventRef *where)
{
    enum { ORDINAL_BITS = 40 };
    return (Key){where->time,
                 (uint64_t)cut->places[where->location].thread << ORDINAL_BITS | where->ordinal};
}

void cut_drop_operation(Cut *cut, const Operation *op)
{
    cut_drop(cut, &op->post);
    if (op->done.kind != op->post.kind)
        cut_drop(cut, &op->done);
    if (op->followed || !op->finished)
        vec_push(&cut->locations.at[cut->places[op->post.location].process].requests,
                 {op->request, turn_of(cut, &op->post),
                  op->done.kind ? turn_of(cut, &op->done) : NEVER});
}

Batch *cut_supplies(Cut *cut, Ref location, Edge edge)
{
    return &cut->locations.at[location].supplies[edge];
}

Words *cut_handovers(Cut *cut, Ref location)
{
    return &cut->locations.at[location].handovers;
}

static void settle_plan(LocationCut *own)
{
    uint64_t passed = 0;
    vec_sort(&own->handovers, compare_words);
    vec_sort(&own->ordinals, compare_words);
    vec_each (ordinal, &own->ordinals) {
        if (*ordinal < passed)
            continue;
        varint_push(&own->gaps, *ordinal - passed);
        passed = *ordinal + 1;
    }
    vec_free(&own->ordinals);
}

static int compare_requests(const void *a, const void *b)
{
    const DroppedRequest *x = a, *y = b;
    int order = key_compare(x->request, y->request);
    return order ? order : key_compare(x->first, y->first);
}

typedef struct {
    Cut *cut;
    Ref process;
} CutPlanning;

static bool plan_process(void *data, GError **error)
{
    const CutPlanning *planning = data;
    Cut *cut = planning->cut;
    bool ok = cut->plan(cut, cut->view, planning->process, error);
    vec_sort(&cut->locations.at[planning->process].requests, compare_requests);
    for (Ref location = planning->process; location != NO_REF;
         location = cut->places[location].next)
        (ok ? settle_plan : forget_plan)(&cut->locations.at[location]);
    return ok;
}

bool cut_prepare(Cut *cut, Ref location, GError **error)
{
    CutPlanning planning = {cut, cut->places[location].process};
    return once_run(&cut->locations.at[planning.process].planned, plan_process, &planning, error);
}

/* The position after the next drop; its `passed` is UINT64_MAX if there is none. */
static CutPosition next_drop(const LocationCut *own, CutPosition position)
{
    if (position.offset == own->gaps.count)
        return (CutPosition){position.offset, UINT64_MAX};
    position.passed += varint_read(&own->gaps, &position.offset) + 1;
    return position;
}

static bool follows_dropped_request(const Cut *cut, const Batch *batch, const Event *event,
                                    Ref location, uint64_t ordinal)
{
    if (event_kinds[event->kind].role != ROLE_FOLLOW && !kind_is_transfer(event->kind))
        return false;
    const LocationCut *process = &cut->locations.at[cut->places[location].process];
    DroppedRequest probe = {request_of(batch, event, location),
                            turn_of(cut, &(EventRef){event->time, ordinal, location, event->kind}),
                            NEVER};
    size_t count = vec_bisect(&process->requests, dropped, compare_requests(dropped, &probe) <= 0);
    const DroppedRequest *latest = count ? &process->requests.at[count - 1] : NULL;
    return latest && key_equal(latest->request, probe.request) &&
           key_compare(probe.first, latest->last) <= 0;
}

void cut_apply(const Cut *cut, Ref location, CutPosition *position, Batch *batch, uint64_t first)
{
    const LocationCut *own = &cut->locations.at[location];
    const LocationCut *process = &cut->locations.at[cut->places[location].process];
    CutPosition ahead = next_drop(own, *position);
    for (; ahead.passed <= first; ahead = next_drop(own, ahead))
        *position = ahead;
    if (ahead.passed > first + batch->events.count && !process->requests.count)
        return;
    Event *events = batch->events.at, *out = events;
    for (size_t i = 0; i < batch->events.count; i++) {
        if (first + i + 1 == ahead.passed) {
            *position = ahead;
            ahead = next_drop(own, ahead);
        } else if (!process->requests.count ||
                   !follows_dropped_request(cut, batch, &events[i], location, first + i)) {
            *out++ = events[i];
        }
    }
    batch->events.count = (size_t)(out - events);
}
