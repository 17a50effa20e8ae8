/*
 * The open calls of a location, with one stack for each task.
 *
 * A frame is the user's own struct, whose first member is `uint32_t slot`, the region slot of its
 * call. The frames of the running task lie on top of those of the thread itself; the frames of
 * suspended tasks are parked. A zeroed CallStack is empty.
 */
#pragma once

#include "base/table.h"
#include "trace/batch.h"
#include "trace/effects.h"

/* The team and creator of a task, then its generation; all zero for the thread's own code. */
typedef Key Task;

typedef struct {
    Task task, interrupted;
    Bytes frames;
} ParkedTask;

typedef struct {
    Bytes frames;
    size_t base; /* the bytes of `frames` that lie below the running task's own */
    Task task;
    Task interrupted; /* what ran when that task began, and goes on when it completes */
    VEC(ParkedTask) parked;
    Table parked_index;
    size_t wasted; /* the frames that deep searches have gone through in vain */
} CallStack;

#define stack_depth(stack, Frame) ((stack)->frames.count / sizeof(Frame))
/* The depth within the running task. */
#define stack_task_depth(stack, Frame) (((stack)->frames.count - (stack)->base) / sizeof(Frame))
#define stack_at(stack, Frame, index) ((Frame *)(stack)->frames.at + (index))
/* The innermost open call, or NULL. */
#define stack_top(stack, Frame)                                                                    \
    ((stack)->frames.count ? (Frame *)((stack)->frames.at + (stack)->frames.count) - 1 : NULL)
/* Adds a frame for the caller to fill. */
#define stack_push(stack, Frame) ((Frame *)vec_extend(&(stack)->frames, sizeof(Frame)))
/* Removes the innermost frame, which can be read until the next push. */
#define stack_pop(stack, Frame)                                                                    \
    ((Frame *)((stack)->frames.at + ((stack)->frames.count -= sizeof(Frame))))

/*
 * How many frames a Leave of this region ends: 1 where calls are balanced, more where the calls
 * inside it were never left, and 0 if the running task has no such call open.
 *
 * Endless stray Leaves on an ever deeper stack would take quadratic time. So once they have wasted
 * STACK_PATIENCE frames, a call that lies below STACK_REACH others that are open is not found.
 */
#define stack_closes(stack, Frame, slot) stack_search(stack, sizeof(Frame), slot)

enum { STACK_REACH = 256, STACK_PATIENCE = 1 << 22 };

static inline size_t stack_search(CallStack *stack, size_t frame_size, uint32_t slot)
{
    size_t closed = 1;
    for (size_t end = stack->frames.count; end > stack->base; end -= frame_size, closed++) {
        if (G_LIKELY(*(const uint32_t *)(stack->frames.at + end - frame_size) == slot))
            return closed;
        if (closed == STACK_REACH && stack->wasted > STACK_PATIENCE)
            return 0;
    }
    stack->wasted += closed > STACK_REACH ? closed : 0;
    return 0;
}

/* Can another task run after it? Some producers write no switch after a task has completed. */
static inline bool event_switches_task(const Event *event)
{
    return call_effects[event->kind].switches;
}

static inline bool event_completes_task(const Event *event)
{
    return event->kind == EV_THREAD_TASK_COMPLETE || event->kind == EV_OMP_TASK_COMPLETE;
}

/* The task that a task record speaks of. */
Task event_task(const Batch *batch, const Event *event);

/* The task that runs after a record for which event_switches_task holds. */
Task stack_next_task(const CallStack *stack, const Batch *batch, const Event *event);

/* Follows such a record: parks the running task's frames, and brings back those of the next. */
void stack_switch(CallStack *stack, const Batch *batch, const Event *event);

void stack_visit(Visitor *visitor, CallStack *stack);
void stack_clear(CallStack *stack);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CallStack, stack_clear)
