/* The open calls of a stream of events, and whether they nest. */
#pragma once

#include "trace/stack.h"

typedef struct {
    uint32_t slot;
    bool dropped;
    uint64_t entered;
} Frame;

/* Zeroed at the start of a location. */
typedef struct {
    CallStack stack;
    bool mismatched;
    Event mismatch; /* the first record that left another call than the innermost */
} Calls;

/* Each event goes through both. Between the two, the call that it enters or leaves is open. */

static inline void calls_before(Calls *calls, const Batch *batch, const Event *event)
{
    if (event_enters(event))
        *stack_push(&calls->stack, Frame) = (Frame){event->slot, .entered = event->time};
    else if (G_UNLIKELY(event_switches_task(event)))
        stack_switch(&calls->stack, event_task(batch, event));
}

static inline void calls_after(Calls *calls, const Event *event)
{
    if (!event_leaves(event))
        return;
    size_t closed = stack_closes(&calls->stack, Frame, event->slot);
    calls->stack.frames.count -= closed * sizeof(Frame);
    if (G_UNLIKELY(closed != 1 && !calls->mismatched)) {
        calls->mismatched = true;
        calls->mismatch = *event;
    }
}

static inline bool event_is_call(const Event *event)
{
    return event_enters(event) || event_leaves(event);
}

static inline bool event_moves_calls(const Event *event)
{
    return event_is_call(event) || event_switches_task(event);
}
