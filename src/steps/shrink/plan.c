#include "steps/shrink/plan.h"

typedef struct {
    uint32_t slot;
    uint64_t start, number;
} Frame;

typedef struct {
    JudgeFunc *judge;
    void *data;
    Bytes *plan;
    CallStack stack;
    uint64_t begun;
    VEC(Call) ended;
} Planning;

/* Lists the calls that end in the batch. */
static size_t follow_calls(Planning *planning, const Batch *batch, Call *ended)
{
    CallStack *stack = &planning->stack;
    uint64_t begun = planning->begun;
    size_t count = 0;
    batch_each (event, batch) {
        if (event_enters(event)) {
            *stack_push(stack, Frame) = (Frame){event->slot, event->time, begun++};
        } else if (event_leaves(event)) {
            size_t closed = stack_closes(stack, Frame, event->slot);
            if (!closed)
                continue;
            stack->frames.count -= (closed - 1) * sizeof(Frame);
            const Frame *frame = stack_pop(stack, Frame);
            ended[count++] =
                (Call){frame->slot, false, event->time - frame->start, frame->number, begun};
        } else if (event_switches_task(event)) {
            stack_switch(stack, event_task(batch, event));
        }
    }
    planning->begun = begun;
    return count;
}

static bool plan_batch(void *data, Batch *batch, GError **error G_GNUC_UNUSED)
{
    Planning *planning = data;
    Call *calls = vec_reserve(&planning->ended, batch->events.count);
    size_t count = follow_calls(planning, batch, calls);
    planning->judge(planning->data, calls, count);
    vec_pad(planning->plan, planning->begun / 8 + 2);
    uint8_t *bits = planning->plan->at;
    for (const Call *call = calls; call < calls + count; call++)
        bits[call->number / 8] |= call->goes << call->number % 8;
    return true;
}

bool plan_make(View *view, Ref location, JudgeFunc *judge, void *data, Bytes *plan, GError **error)
{
    Planning planning = {.judge = judge, .data = data, .plan = plan};
    bool ok = cursor_run(view->input, location, plan_batch, &planning, error);
    stack_clear(&planning.stack);
    vec_free(&planning.ended);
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
} Request;

static bool make_plan(void *data, GError **error)
{
    const Request *request = data;
    Plans *plans = request->plans;
    return plans->planner(plans->view, request->location,
                          &plans->locations.at[request->location].plan, error);
}

const Bytes *plans_get(Plans *plans, Ref location, GError **error)
{
    LocationPlan *own = &plans->locations.at[location];
    return once_run(&own->made, make_plan, &(Request){plans, location}, error) ? &own->plan : NULL;
}

void plans_clear(Plans *plans)
{
    vec_each (own, &plans->locations) {
        once_clear(&own->made);
        vec_free(&own->plan);
    }
    vec_free(&plans->locations);
}
