#include "steps/shrink/ends.h"

#include "trace/effects.h"

typedef struct {
    uint32_t slot;
    uint64_t start, number;
} Frame;

/* Lists the calls that end, up to the first unusual event, and gives that. */
static const Event *follow_plain(Ends *ends, const Event *event, const Event *end)
{
    Bytes *frames = &ends->stack.frames;
    Frame *top = (Frame *)vec_reserve(frames, (size_t)(end - event) * sizeof(Frame)) - 1;
    const Frame *own = (Frame *)(frames->at + ends->stack.base);
    EndedCall *ended = ends->calls.at + ends->calls.count;
    uint64_t begun = ends->begun;
    for (; event < end; event++) {
        const CallEffect effect = call_effects[event->kind];
        uint32_t slot = event->slot;
        uint64_t time = event->time;
        if (effect_is_unusual(effect, slot, top->slot, top < own))
            break;
        *ended = (EndedCall){slot, false, time - top->start, top->number, begun};
        top[1] = (Frame){slot, time, begun};
        ended += effect.direction < 0;
        begun += effect.direction > 0;
        top += effect.direction;
    }
    frames->count = (size_t)((uint8_t *)(top + 1) - frames->at);
    ends->calls.count = (size_t)(ended - ends->calls.at);
    ends->begun = begun;
    return event;
}

void ends_follow(Ends *ends, const Batch *batch, const Event *event, const Event *end)
{
    CallStack *stack = &ends->stack;
    if (!stack->frames.count)
        *stack_push(stack, Frame) = (Frame){.slot = NO_SLOT};
    vec_reserve(&ends->calls, (size_t)(end - event));
    while ((event = follow_plain(ends, event, end)) < end) {
        size_t closed = event_leaves(event) ? stack_closes(stack, Frame, event->slot) : 0;
        /* Once the calls that were never left are off the stack, the Leave is a plain one. */
        if (closed)
            stack->frames.count -= (closed - 1) * sizeof(Frame);
        else if (event_switches_task(event))
            stack_switch(stack, batch, event);
        event += !closed;
    }
}

uint32_t ends_running(const Ends *ends)
{
    size_t depth = stack_depth(&ends->stack, Frame);
    return stack_task_depth(&ends->stack, Frame) ? stack_at(&ends->stack, Frame, depth - 1)->slot
                                                 : NO_SLOT;
}

void ends_visit(Visitor *visitor, void *state)
{
    Ends *ends = state;
    stack_visit(visitor, &ends->stack);
    visit_vec(visitor, &ends->calls);
}
