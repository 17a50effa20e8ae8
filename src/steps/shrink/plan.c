#include "steps/shrink/plan.h"

typedef struct {
    JudgeFunc *judge;
    void *data;
    Bytes *plan;
    Ends ends;
} PrunePlanning;

static bool plan_batch(void *data, Batch *batch, GError **error G_GNUC_UNUSED)
{
    PrunePlanning *planning = data;
    Ends *ends = &planning->ends;
    ends->calls.count = 0;
    ends_follow(ends, batch, batch->events.at, batch->events.at + batch->events.count);
    EndedCall *calls = ends->calls.at;
    size_t count = ends->calls.count;
    planning->judge(planning->data, calls, count);
    vec_pad(planning->plan, ends->begun / 8 + 2);
    uint8_t *bits = planning->plan->at;
    for (const EndedCall *call = calls; call < calls + count; call++)
        bits[call->number / 8] |= call->goes << call->number % 8;
    return true;
}

bool plan_make(View *view, Ref location, JudgeFunc *judge, void *data, Bytes *plan, GError **error)
{
    PrunePlanning planning = {.judge = judge, .data = data, .plan = plan};
    bool ok = cursor_run(view->input, location, plan_batch, &planning, error);
    state_clear(&planning.ends, sizeof(Ends), ends_visit);
    if (!ok) {
        vec_free(plan);
        return false;
    }
    while (plan->count > 1 && !plan->at[plan->count - 2])
        plan->count--;
    plan->room = plan->count;
    plan->at = g_realloc(plan->at, plan->room);
    return true;
}

void plans_init(Plans *plans, View *view, PlannerFunc *planner)
{
    *plans = (Plans){view, planner, {0}};
    vec_pad(&plans->locations, view_location_count(view));
}

typedef struct {
    Plans *plans;
    Ref location;
} PlanRequest;

static bool make_plan(void *data, GError **error)
{
    const PlanRequest *request = data;
    Plans *plans = request->plans;
    return plans->planner(plans->view, request->location,
                          &plans->locations.at[request->location].plan, error);
}

const Bytes *plans_get(Plans *plans, Ref location, GError **error)
{
    PrunePlan *own = &plans->locations.at[location];
    return once_run(&own->made, make_plan, &(PlanRequest){plans, location}, error) ? &own->plan
                                                                                   : NULL;
}

void plans_clear(Plans *plans)
{
    vec_each (own, &plans->locations) {
        once_clear(&own->made);
        vec_free(&own->plan);
    }
    vec_free(&plans->locations);
}
