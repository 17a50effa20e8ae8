#include "reports/follow.h"

static uint32_t innermost(const Follower *follower)
{
    return *stack_at(&follower->stack, uint32_t, stack_depth(&follower->stack, uint32_t) - 1);
}

static void add_move(Follower *follower, uint64_t time, uint32_t running, uint32_t routine,
                     int direction)
{
    uint32_t *open = &follower->open.at[routine];
    bool outermost = direction && *open == (direction < 0);
    *open += (uint32_t)direction;
    vec_push(&follower->unusual, {time, running, 0, routine, 0, (int8_t)direction, outermost});
}

/* Moves out of the frames from `floor` up, and leaves them on the stack. */
static void leave_frames(Follower *follower, size_t floor, uint64_t time)
{
    const uint32_t *frames = stack_at(&follower->stack, uint32_t, 0);
    for (size_t depth = stack_depth(&follower->stack, uint32_t); depth > floor; depth--)
        add_move(follower, time, frames[depth - 1], frames[depth - 1], -1);
}

static void switch_task(Follower *follower, const Batch *batch, const Event *event)
{
    uint64_t time = event->time;
    CallStack *stack = &follower->stack;
    size_t floor = stack->task.b ? stack->base / sizeof(uint32_t) : stack_depth(stack, uint32_t);
    leave_frames(follower, floor, time);
    stack_switch(stack, batch, event);
    const uint32_t *frames = stack_at(stack, uint32_t, 0);
    for (size_t depth = floor; depth < stack_depth(stack, uint32_t); depth++)
        add_move(follower, time, frames[depth - 1], frames[depth], 1);
}

static void follow_event(Follower *follower, const Batch *batch, const Event *event)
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
    vec_last(&follower->unusual)->event = (uint32_t)(event - batch->events.at);
    vec_last(&follower->unusual)->kind = event->kind;
    if (event_switches_task(event))
        switch_task(follower, batch, event);
}

void follow_unusual(Follower *follower, const Batch *batch, const Event *event)
{
    follower->unusual.count = 0;
    if (event) {
        follow_event(follower, batch, event);
    } else {
        leave_frames(follower, 1, follower->time);
        stack_clear(&follower->stack);
    }
}

uint64_t follow_begin(Follower *follower, const Batch *batch)
{
    uint64_t time = follower->time;
    if (!batch->events.count)
        return time;
    follower->time = vec_last(&batch->events)->time;
    if (follower->stack.frames.count)
        return time;
    vec_pad(&follower->open, follower->routines->all.count);
    *stack_push(&follower->stack, uint32_t) = OUTSIDE;
    return batch->events.at[0].time;
}

typedef struct {
    Moves *moves;
    Move *next, *end;
} Store;

INLINED void store_move(void *data, Move move)
{
    Store *store = data;
    if (G_UNLIKELY(store->next == store->end)) {
        store->moves->count = store->moves->room;
        store->next = vec_reserve(store->moves, 1);
        store->end = store->moves->at + store->moves->room;
    }
    *store->next++ = move;
}

void follower_feed(Follower *follower, const Batch *batch, bool is_last)
{
    Moves *moves = &follower->moves;
    moves->count = 0;
    vec_push(moves, {.time = follow_begin(follower, batch)});
    Store store = {moves, moves->at + 1, moves->at + moves->room};
    follow_batch(follower, batch, is_last, store_move, &store);
    moves->count = (size_t)(store.next - moves->at);
}

void follower_clear(Follower *follower)
{
    vec_free(&follower->moves);
    vec_free(&follower->unusual);
    vec_free(&follower->open);
    stack_clear(&follower->stack);
}
