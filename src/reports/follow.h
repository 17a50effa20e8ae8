/*
 * The loop that turns events into moves. It is inlined together with what takes the moves, which
 * saves storing them where the profile is all that is wanted.
 */
#pragma once

#include "reports/moves.h"
#include "trace/effects.h"

#define INLINED static inline __attribute__((always_inline))

typedef void MoveFunc(void *data, Move move);

/* Gives the time from which the batch's first move counts. */
uint64_t follow_begin(Follower *follower, const Batch *batch);

/* Fills `unusual` for a task switch or a Leave that does not fit; with NULL, for the end. */
void follow_unusual(Follower *follower, const Batch *batch, const Event *event);

/* Follows events up to the first unusual one, and gives its index. */
INLINED size_t follow_usual(Follower *follower, const Batch *batch, size_t i, bool in_task,
                            MoveFunc *take, void *data)
{
    CallStack *stack = &follower->stack;
    const Event *events = batch->events.at;
    const uint32_t *of_slot = follower->routines->of_slot.at;
    size_t count = batch->events.count;
    uint32_t *open = follower->open.at;
    uint32_t *top = (uint32_t *)vec_reserve(&stack->frames, (count - i) * sizeof *top) - 1;
    const uint32_t *base = (uint32_t *)(stack->frames.at + stack->base);

    const Event *next = events + i;
    for (; next < events + count; next++) {
        const Event event = *next;
        if (!event.kind) /* only implied moves have none, and `take` may be simpler without them */
            __builtin_unreachable();
        const CallEffect effect = call_effects[event.kind];
        uint32_t routine = of_slot[event.slot] & effect.names_call, running = *top;
        if (effect_is_unusual(effect, routine, running, in_task && top < base))
            break;
        uint32_t before = open[routine];
        open[routine] = before + (uint32_t)effect.direction;
        top[1] = routine;
        top += effect.direction;
        take(data, (Move){event.time, running, (uint32_t)(next - events), routine, event.kind,
                          (int8_t)effect.direction, before + effect.leaves == 0});
    }
    stack->frames.count = (size_t)((uint8_t *)(top + 1) - stack->frames.at);
    return (size_t)(next - events);
}

/* After follow_begin, hands each move of the batch to `take`. */
INLINED void follow_batch(Follower *follower, const Batch *batch, bool is_last, MoveFunc *take,
                          void *data)
{
    size_t count = batch->events.count;
    for (size_t i = 0; i <= count; i++) {
        if (i < count)
            i = follower->stack.base ? follow_usual(follower, batch, i, true, take, data)
                                     : follow_usual(follower, batch, i, false, take, data);
        if (i == count && !is_last)
            break;
        follow_unusual(follower, batch, i < count ? &batch->events.at[i] : NULL);
        vec_each (move, &follower->unusual)
            take(data, *move);
    }
}
