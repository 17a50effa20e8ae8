#include "reports/moves.h"

static uint32_t innermost(const Follower *follower)
{
    return *stack_top(&follower->stack, uint32_t);
}

static Move *add_move(Follower *follower, uint64_t time, uint32_t running, uint32_t routine,
                      int direction)
{
    uint32_t *open = &follower->open.at[routine];
    bool outermost = direction && *open == (direction < 0);
    *open += (uint32_t)direction;
    vec_push(&follower->moves, {time, running, routine, 0, 0, (int8_t)direction, outermost});
    return vec_last(&follower->moves);
}

/* Moves out of the frames from `floor` up, and leaves them on the stack. */
static void leave_frames(Follower *follower, size_t floor, uint64_t time)
{
    const uint32_t *frames = stack_at(&follower->stack, uint32_t, 0);
    for (size_t depth = stack_depth(&follower->stack, uint32_t); depth > floor; depth--)
        add_move(follower, time, frames[depth - 1], frames[depth - 1], -1);
}

static void switch_task(Follower *follower, Task task, uint64_t time)
{
    CallStack *stack = &follower->stack;
    size_t floor = stack->task.b ? stack->base / sizeof(uint32_t) : stack_depth(stack, uint32_t);
    leave_frames(follower, floor, time);
    stack_switch(stack, task);
    const uint32_t *frames = stack_at(stack, uint32_t, 0);
    for (size_t depth = floor; depth < stack_depth(stack, uint32_t); depth++)
        add_move(follower, time, frames[depth - 1], frames[depth], 1);
}

/* A task switch, or a Leave of another routine than the innermost. */
static void follow_unusual(Follower *follower, const Batch *batch, const Event *event)
{
    CallStack *stack = &follower->stack;
    uint32_t routine = follower->routines->of_slot.at[event->slot];
    size_t closed = event_leaves(event) && follower->open.at[routine]
                        ? stack_closes(stack, uint32_t, routine)
                        : 0;
    if (closed) {
        leave_frames(follower, stack_depth(stack, uint32_t) - closed, event->time);
        stack->frames.count -= closed * sizeof(uint32_t);
    } else {
        add_move(follower, event->time, innermost(follower), OUTSIDE, 0);
    }
    vec_last(&follower->moves)->event = (uint32_t)(event - batch->events.at);
    vec_last(&follower->moves)->kind = event->kind;
    if (event_switches_task(event))
        switch_task(follower, event_task(batch, event), event->time);
}

/*
 * Follows events up to the first unusual one, and gives its index. Whether the next event enters
 * or leaves cannot be predicted, so the loop does not branch on that.
 */
static size_t follow_usual(Follower *follower, const Batch *batch, size_t first)
{
    enum { ENTERS = 1, LEAVES = 2, SWITCHES = 4 };
    static const uint8_t effects[EV_LIMIT] = {
        [EV_ENTER] = ENTERS,
        [EV_CALLING_CONTEXT_ENTER] = ENTERS,
        [EV_LEAVE] = LEAVES,
        [EV_CALLING_CONTEXT_LEAVE] = LEAVES,
        [EV_OMP_TASK_SWITCH] = SWITCHES,
        [EV_THREAD_TASK_SWITCH] = SWITCHES,
    };
    CallStack *stack = &follower->stack;
    const Event *events = batch->events.at;
    const uint32_t *of_slot = follower->routines->of_slot.at;
    size_t i = first, count = batch->events.count;
    uint32_t *open = follower->open.at;
    uint32_t *top = (uint32_t *)vec_reserve(&stack->frames, (count - i) * sizeof *top) - 1;
    const uint32_t *base = (uint32_t *)(stack->frames.at + stack->base);
    Move *move = vec_reserve(&follower->moves, count - i);

    for (; i < count; i++, move++) {
        const Event event = events[i];
        uint32_t effect = effects[event.kind], enters = effect & ENTERS, leaves = effect >> 1;
        uint32_t routine = of_slot[event.slot] & -(enters | leaves), running = *top;
        if (G_UNLIKELY(leaves & (2 | (routine != running) | (top < base))))
            break;
        int32_t direction = (int32_t)(enters - leaves);
        uint32_t before = open[routine];
        open[routine] = before + (uint32_t)direction;
        top[1] = routine;
        top += direction;
        *move = (Move){event.time, running,           routine,         (uint32_t)i,
                       event.kind, (int8_t)direction, before == leaves};
    }
    follower->moves.count += i - first;
    stack->frames.count = (size_t)((uint8_t *)(top + 1) - stack->frames.at);
    return i;
}

void follower_feed(Follower *follower, const Batch *batch, bool is_last)
{
    CallStack *stack = &follower->stack;
    uint64_t time = follower->moves.count ? vec_last(&follower->moves)->time : 0;
    if (!stack->frames.count && batch->events.count) {
        vec_pad(&follower->open, follower->routines->all.count);
        *stack_push(stack, uint32_t) = OUTSIDE;
        time = batch->events.at[0].time;
    }
    follower->moves.count = 0;
    vec_push(&follower->moves, {.time = time});
    for (size_t i = 0; i < batch->events.count; i++) {
        i = follow_usual(follower, batch, i);
        if (i < batch->events.count)
            follow_unusual(follower, batch, &batch->events.at[i]);
    }
    if (is_last) {
        leave_frames(follower, 1, vec_last(&follower->moves)->time);
        stack_clear(stack);
    }
}

void follower_clear(Follower *follower)
{
    vec_free(&follower->moves);
    vec_free(&follower->open);
    stack_clear(&follower->stack);
}
