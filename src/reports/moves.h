/*
 * A location's events as moves, in which calls always nest, so that a report needs no stack.
 *
 * A Leave ends the calls inside it that were never left; one that ends nothing is an ordinary
 * record; what is open at the location's last event ends there. A task's calls lie on top of the
 * thread's own, and are left while the task is suspended.
 */
#pragma once

#include "trace/routines.h"
#include "trace/stack.h"

typedef struct {
    uint64_t time;
    uint32_t running; /* the innermost routine since the move before */
    uint32_t event;   /* its place in the batch, unless `kind` is 0 */
    uint32_t routine; /* the one that it enters or leaves; else OUTSIDE */
    uint8_t kind;     /* of that event; 0 for a move that is implied */
    int8_t direction; /* 1 into a call, -1 out of one, or 0 */
    bool outermost;   /* with a direction: no other call of the routine is open around this one */
} Move;

/* The ticks since the move before. */
static inline uint64_t move_ticks(const Move *move)
{
    return move->time - move[-1].time;
}

/* Does a call begin, as opposed to going on with its task? */
static inline bool move_calls(const Move *move)
{
    return (move->direction > 0) & (move->kind != 0);
}

typedef VEC(Move) Moves;

/* Set `routines` in a zeroed Follower. It can follow one location after another. */
typedef struct {
    const Routines *routines;
    Moves moves;     /* the first is no move, and holds the time of the one before */
    CallStack stack; /* of routines, with OUTSIDE at the bottom */
    Indices open;    /* by routine: its calls on the stack */
    Moves unusual;   /* see follow.h */
    uint64_t time;   /* of the last event */
} Follower;

/* Replaces the moves by those of the next batch. */
void follower_feed(Follower *follower, const Batch *batch, bool is_last);
void follower_clear(Follower *follower);
