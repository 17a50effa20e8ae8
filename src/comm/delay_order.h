/* For delays.c: wait states from the last to the first, each with the interval that explains it. */
#pragma once

#include "comm/wait_states.h"

typedef struct {
    double waiting, idle_workers;
} Inherited;

typedef struct {
    size_t left;              /* its states that are not shared out yet */
    VEC(Inherited) pending;   /* for those, from the last backwards */
    size_t block, last_block; /* of its log: where it is, and the furthest that has been read */
    uint64_t blocks_read;
    uint32_t in_batch; /* its place + 1 */
} DelayLocation;

typedef struct {
    uint64_t to;
    size_t index;
    Ref location;
} NextState;

/* A state that is being shared out. */
typedef struct {
    const WaitState *state;
    Ref location, source;
    uint64_t since; /* the start of its interval */
    uint32_t depth; /* 1 + that of its source's state in the batch */
    bool is_estimated;
} DelayedState;

typedef struct {
    const WaitStates *states;
    VEC(DelayLocation) locations;
    VEC(NextState) heap; /* the latest on top */
    VEC(DelayedState) batch;
    Indices chain;
    size_t most_searched, most_reads;
} DelayOrder;

/* Fills a zeroed one with the states that end up to `end`. */
void delay_order_begin(DelayOrder *order, const WaitStates *states, uint64_t end);
void delay_order_clear(DelayOrder *order);

/*
 * Replaces `batch` by the states that end at the latest time; `heap` must not be empty. Those with
 * the same source and interval follow each other.
 */
void delay_order_next_batch(DelayOrder *order);

/* Takes the last state that is left, and gives what has been passed on to it. */
Inherited delay_location_take(DelayLocation *own);

/* The start of an interval of a location's log, or a later one if that has been read too often. */
uint64_t delay_order_limit_reading(DelayOrder *order, Ref location, uint64_t since, uint64_t until);
