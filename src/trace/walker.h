/*
 * The call walker: the one set of rules for how records move a location's call stack.
 *
 *  - A Leave ends the innermost open call of its region in the running task, and with it the calls
 *    inside that were never left. One that ends nothing is a stray, and moves nothing.
 *  - The calls of a task lie on top of the thread's own, and are off the stack while it is
 *    suspended. When a task completes, what it had interrupted goes on.
 *  - What is open at a location's last event ends there.
 *
 * The walker hands each event to a callback as a CallTransition, and adds the transitions that the
 * records only imply, so that its user sees calls that always nest:
 *
 *     typedef struct { uint32_t slot; uint64_t start; } TimedCall;
 *
 *     INLINED void step(void *longest, CallTransition move)
 *     {
 *         TimedCall *top = move.top;
 *         if (move.direction > 0)
 *             top[1].start = move.time;
 *         else if (move.direction < 0)
 *             *(uint64_t *)longest = MAX(*(uint64_t *)longest, move.time - top->start);
 *     }
 *
 *     walk_calls(&stack, TimedCall, batch, step, &longest);
 *
 * The callback is inlined into the loop. Whether the next event enters or leaves cannot be
 * predicted, so one that must be fast calculates with the direction instead of branching on it.
 */
#pragma once

#include "base/table.h"
#include "trace/batch.h"

#define INLINED static inline __attribute__((always_inline))

/* The team and creator of a task, then its generation; all zero for the thread's own code. */
typedef Key Task;

typedef struct {
    Task task, interrupted;
    Bytes frames;
} SuspendedTask;

/*
 * A frame is the user's own struct, whose first member is `uint32_t slot`, the region slot of its
 * call. The bottom one is the root, which is no call: it has NO_SLOT, and otherwise starts zeroed.
 * A zeroed CallStack is at the start of a location.
 */
typedef struct {
    Bytes frames;
    size_t base; /* the bytes of `frames` that lie below the running task's own */
    Task task;
    Task interrupted; /* what ran when that task began, and goes on when it completes */
    VEC(SuspendedTask) suspended;
    Table suspended_index;
    size_t wasted; /* the frames that deep searches have gone through in vain */
    uint64_t time; /* of the last event */
    bool has_time;
} CallStack;

#define NO_SLOT UINT32_MAX

/* For a user that keeps nothing with a call. */
typedef struct {
    uint32_t slot;
} PlainCall;

typedef enum {
    CALL_RECORDED,  /* the event says so; the only cause that has any direction */
    CALL_STRAY,     /* no direction: a Leave that ends nothing */
    CALL_UNCLOSED,  /* out of a call that has no Leave */
    CALL_SUSPENDED, /* out of a call whose task stops; its frame is kept */
    CALL_RESUMED,   /* into such a call again, with the frame as it was */
    CALL_ABANDONED, /* no direction: `top` is a call whose task never goes on */
} CallCause;

typedef struct {
    /*
     * The innermost frame before the transition. With the direction 1, the next frame is the new
     * call's and has its slot. The next frame may be written after any CALL_RECORDED.
     */
    void *top;
    const Event *event; /* that is or implies it; NULL at the end of the location */
    uint64_t time;
    uint64_t ticks; /* for which `top` has run since the transition before */
    uint32_t slot;  /* of the call that it enters or leaves; without a direction, the event's */
    int direction;  /* 1 into a call, -1 out of one, or 0 */
    CallCause cause;
} CallTransition;

/* Is its event its own? Each event has exactly one such transition. */
static inline bool transition_is_event(CallTransition move)
{
    return move.cause <= CALL_STRAY;
}

/* Is it for a Leave without a call, or a call without a Leave? */
static inline bool transition_is_unbalanced(CallTransition move)
{
    return move.cause == CALL_STRAY || move.cause == CALL_UNCLOSED;
}

typedef void CallStepFunc(void *data, CallTransition move);
/* Is it time to return, before this event? */
typedef bool CallStopFunc(void *data, const void *top, const Event *event);

/* Walks the events of a batch: all, or those from `first` up to `end`. */
#define walk_calls(stack, Frame, batch, step, data)                                                \
    walker_run(stack, sizeof(Frame), batch, 0, (batch)->events.count, step, data)
#define walk_calls_between(stack, Frame, batch, first, end, step, data)                            \
    walker_run(stack, sizeof(Frame), batch, first, end, step, data)

/* After a location's last event: ends what is open, and leaves the stack zeroed. */
#define walk_calls_to_end(stack, Frame, step, data) walker_finish(stack, sizeof(Frame), step, data)

/*
 * Walks from the index `first` as long as nothing is implied and `stops` does not hold, and gives
 * the index of the first other event.
 */
#define walk_nested_calls(stack, Frame, batch, first, end, stops, step, data)                      \
    walker_run_nested(stack, sizeof(Frame), batch, first, end, stops, step, data)

/* These are for the time between two walks. */

/* The number of open calls: in all, and of the running task or else of the thread. */
#define stack_depth(stack, Frame) (MAX((stack)->frames.count / sizeof(Frame), 1) - 1)
#define stack_task_depth(stack, Frame)                                                             \
    ((stack)->task.b ? ((stack)->frames.count - (stack)->base) / sizeof(Frame)                     \
                     : stack_depth(stack, Frame))
/* The outermost call has the depth 1. */
#define stack_at(stack, Frame, depth) ((Frame *)(stack)->frames.at + (depth))
/* The innermost open call, or NULL. */
#define stack_top(stack, Frame)                                                                    \
    (stack_depth(stack, Frame) ? stack_at(stack, Frame, stack_depth(stack, Frame)) : NULL)
#define stack_root(stack, Frame) ((Frame *)walker_root(stack, sizeof(Frame)))

/* How many calls a Leave of this region would end; 0 if it is a stray. */
#define stack_closes(stack, Frame, slot) walker_search(stack, sizeof(Frame), slot)

void stack_visit(Visitor *visitor, CallStack *stack);
void stack_clear(CallStack *stack);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CallStack, stack_clear)

/* What each kind of event does to the stack. */
enum { CHECKS_TASK = 1 << 30, CHECKS_SLOT = CHECKS_TASK - 1 };

typedef struct {
    uint32_t checks;
    int32_t direction;
} CallEffect;

extern const CallEffect call_effects[EV_LIMIT];

/* Can another task run after it? Some producers write no switch after a task has completed. */
static inline bool event_switches_task(const Event *event)
{
    return call_effects[event->kind].checks == CHECKS_TASK;
}

static inline bool event_completes_task(const Event *event)
{
    return event->kind == EV_THREAD_TASK_COMPLETE || event->kind == EV_OMP_TASK_COMPLETE;
}

static inline bool event_moves_calls(const Event *event)
{
    return call_effects[event->kind].direction || event_switches_task(event);
}

/* The task that a task record speaks of. */
Task event_task(const Batch *batch, const Event *event);

/* The rest is for the macros. */

void *walker_root(CallStack *stack, size_t size);
size_t walker_search(CallStack *stack, size_t size, uint32_t slot);
Task walker_next_task(const CallStack *stack, const Batch *batch, const Event *event);
void walker_switch(CallStack *stack, Task task, bool completed);

INLINED size_t walker_run_nested(CallStack *stack, size_t size, const Batch *batch, size_t first,
                                 size_t end, CallStopFunc *stops, CallStepFunc *step, void *data)
{
    /* It bounds the room that a stack needs beyond its frames. */
    enum { STRIDE = 256 };
    if (first >= end)
        return first;
    const Event *event = batch->events.at + first, *last = batch->events.at + end, *stop;
    if (UNLIKELY(!stack->has_time)) {
        walker_root(stack, size);
        stack->time = event->time;
        stack->has_time = true;
    }
    uint64_t time = stack->time;
    do {
        size_t stride = MIN((size_t)(last - event), STRIDE);
        /* So few events cannot leave more calls than the running task has. */
        if (UNLIKELY(stack->base)) {
            size_t own = (stack->frames.count - stack->base) / size;
            if (!own && call_effects[event->kind].direction < 0)
                break;
            stride = CLAMP(own, 1, stride);
        }
        stop = event + stride;
        uint8_t *top = vec_reserve(&stack->frames, stride * size) - size;
        for (; event < stop; event++) {
            const CallEffect effect = call_effects[event->kind];
            const uint32_t slot = event->slot;
            const uint64_t now = event->time;

            if (UNLIKELY(((slot ^ *(const uint32_t *)top) | CHECKS_TASK) & effect.checks) ||

                (stops && UNLIKELY(stops(data, top, event))))
                break;
            *(uint32_t *)(top + size) = slot;
            step(data, (CallTransition){top, event, now, now - time, slot, effect.direction,
                                        CALL_RECORDED});
            top += effect.direction * (ptrdiff_t)size;
            time = now;
        }
        stack->frames.count = (size_t)(top + size - stack->frames.at);
    } while (event == stop && event < last);
    stack->time = time;
    return (size_t)(event - batch->events.at);
}

INLINED void walker_imply(CallStack *stack, uint8_t *top, size_t size, const Event *event,
                          int direction, CallCause cause, CallStepFunc *step, void *data)
{
    uint64_t time = event ? event->time : stack->time;
    uint32_t slot = cause <= CALL_STRAY ? event->slot : *(uint32_t *)(top + (direction > 0) * size);
    step(data, (CallTransition){top, event, time, time - stack->time, slot, direction, cause});
    stack->time = time;
}

/* Takes a task switch, a stray, or the calls that a Leave ends besides its own. */
INLINED bool walker_take_unusual(CallStack *stack, size_t size, const Batch *batch,
                                 const Event *event, CallStepFunc *step, void *data)
{
    Bytes *frames = &stack->frames;
    bool switches = event_switches_task(event);
    size_t closed = switches ? 0 : walker_search(stack, size, event->slot);
    for (size_t left = closed; left > 1; left--) {
        walker_imply(stack, frames->at + frames->count - size, size, event, -1, CALL_UNCLOSED, step,
                     data);
        frames->count -= size;
    }
    if (closed)
        return false;
    walker_imply(stack, frames->at + frames->count - size, size, event, 0,
                 switches ? CALL_RECORDED : CALL_STRAY, step, data);
    Task task = switches ? walker_next_task(stack, batch, event) : stack->task;
    if (key_equal(task, stack->task))
        return true;
    size_t own = stack->task.b ? stack->base : frames->count;
    for (size_t end = frames->count; end > own; end -= size)
        walker_imply(stack, frames->at + end - size, size, event, -1, CALL_SUSPENDED, step, data);
    walker_switch(stack, task, event_completes_task(event));
    for (size_t end = own; end < frames->count; end += size)
        walker_imply(stack, frames->at + end - size, size, event, 1, CALL_RESUMED, step, data);
    return true;
}

INLINED void walker_run(CallStack *stack, size_t size, const Batch *batch, size_t first, size_t end,
                        CallStepFunc *step, void *data)
{
    while ((first = walker_run_nested(stack, size, batch, first, end, NULL, step, data)) < end)
        first += walker_take_unusual(stack, size, batch, &batch->events.at[first], step, data);
}

INLINED void walker_finish(CallStack *stack, size_t size, CallStepFunc *step, void *data)
{
    for (Bytes *frames = &stack->frames; frames->count > size; frames->count -= size)
        walker_imply(stack, frames->at + frames->count - size, size, NULL, -1, CALL_UNCLOSED, step,
                     data);
    vec_each (task, &stack->suspended)
        for (size_t end = task->frames.count; end; end -= size)
            walker_imply(stack, task->frames.at + end - size, size, NULL, 0, CALL_ABANDONED, step,
                         data);
    stack_clear(stack);
}
