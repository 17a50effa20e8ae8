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
    VEC(Call) ended; /* in the present batch, with room for one per event */
} Planning;

/*
 * Lists the calls that end, up to a task switch or a Leave that does not match the innermost call,
 * and gives that event. It branches on nothing else, since Enter and Leave cannot be predicted.
 */
static const Event *follow_plain(Planning *planning, const Event *event, const Event *end)
{
    static const struct {
        uint8_t enters, leaves, switches, unused;
    } moves[EV_LIMIT] = {
        [EV_ENTER].enters = 1,
        [EV_CALLING_CONTEXT_ENTER].enters = 1,
        [EV_LEAVE].leaves = 1,
        [EV_CALLING_CONTEXT_LEAVE].leaves = 1,
        [EV_OMP_TASK_SWITCH].switches = 1,
        [EV_THREAD_TASK_SWITCH].switches = 1,
    };
    Bytes *frames = &planning->stack.frames;
    Frame *top = (Frame *)vec_reserve(frames, (size_t)(end - event) * sizeof(Frame)) - 1;
    const Frame *own = (Frame *)(frames->at + planning->stack.base);
    Call *ended = planning->ended.at + planning->ended.count;
    uint64_t begun = planning->begun;
    for (; event < end; event++) {
        uint32_t kind = event->kind, slot = event->slot;
        uint64_t time = event->time, enters = moves[kind].enters, leaves = moves[kind].leaves;
        if (G_UNLIKELY(moves[kind].switches | (leaves & ((top->slot != slot) | (top < own)))))
            break;
        *ended = (Call){slot, false, time - top->start, top->number, begun};
        top[1] = (Frame){slot, time, begun};
        ended += leaves;
        begun += enters;
        top += (ptrdiff_t)(enters - leaves);
    }
    frames->count = (size_t)((uint8_t *)(top + 1) - frames->at);
    planning->ended.count = (size_t)(ended - planning->ended.at);
    planning->begun = begun;
    return event;
}

static void follow_calls(Planning *planning, const Batch *batch)
{
    CallStack *stack = &planning->stack;
    for (size_t i = 0; i < batch->events.count;) {
        const Event *end = batch->events.at + batch->events.count;
        const Event *event = follow_plain(planning, batch->events.at + i, end);
        if (event == end)
            return;
        size_t closed = event_leaves(event) ? stack_closes(stack, Frame, event->slot) : 0;
        /* Once the calls that were never left are off the stack, the Leave is a plain one. */
        if (closed)
            stack->frames.count -= (closed - 1) * sizeof(Frame);
        else if (event_switches_task(event))
            stack_switch(stack, event_task(batch, event));
        i = (size_t)(event - batch->events.at) + !closed;
    }
}

static bool plan_batch(void *data, Batch *batch, GError **error G_GNUC_UNUSED)
{
    Planning *planning = data;
    planning->ended.count = 0;
    Call *calls = vec_reserve(&planning->ended, batch->events.count);
    follow_calls(planning, batch);
    size_t count = planning->ended.count;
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
    *stack_push(&planning.stack, Frame) = (Frame){.slot = NO_SLOT};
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
