/*
 * The loop that turns events into moves. It is inlined together with what takes the moves, which
 * saves storing them where the profile is all that is wanted.
 */
#pragma once

#include "reports/moves.h"

#define INLINED static inline __attribute__((always_inline))

typedef void MoveFunc(void *data, Move move);

/* What a kind of event does. The masks are all ones or zero. */
typedef struct {
    uint32_t names_call, leaves, switches;
    int32_t direction;
} MoveEffect;

extern const MoveEffect move_effects[EV_LIMIT];

/* Gives the time from which the batch's first move counts. */
uint64_t follow_begin(Follower *follower, const Batch *batch);

/* Fills `unusual` for a task switch or a Leave that does not fit; with NULL, for the end. */
void follow_unusual(Follower *follower, const Batch *batch, const Event *event);

/*
 * Follows events up to the first unusual one, and gives its index. Whether the next event enters
 * or leaves cannot be predicted, so the loop does not branch on that.
 */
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

    for (; i < count; i++) {
        const Event event = events[i];
        const MoveEffect effect = move_effects[event.kind];
        uint32_t routine = of_slot[event.slot] & effect.names_call, running = *top;
        uint32_t mismatch = (routine ^ running) | (in_task && top < base);
        if (G_UNLIKELY((mismatch & effect.leaves) | effect.switches))
            break;
        uint32_t before = open[routine];
        open[routine] = before + (uint32_t)effect.direction;
        top[1] = routine;
        top += effect.direction;
        take(data, (Move){event.time, running, (uint32_t)i, routine, event.kind,
                          (int8_t)effect.direction, before + effect.leaves == 0});
    }
    stack->frames.count = (size_t)((uint8_t *)(top + 1) - stack->frames.at);
    return i;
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
