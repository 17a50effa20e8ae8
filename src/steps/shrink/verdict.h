/*
 * The inside of prune.h. A batch is first judged, by following its calls on a stack, and then
 * swept. Whether the next record enters, leaves or goes cannot be predicted, so neither loop
 * branches on that.
 */
#pragma once

#include "steps/shrink/prune.h"

enum { STAYS, GOES_WITH_SAMPLES, GOES_ALONE };

typedef struct {
    uint32_t slot;
    uint32_t room; /* how many levels may stay, from this call down; so with 0 it goes itself */
} PrunedCall;

/* The room of a call whose caller has `room`. */
static inline uint32_t room_below(uint32_t room, bool closed)
{
    uint32_t left = room - (room != 0), most = closed ? 1 : UINT32_MAX;
    return MIN(left, most);
}

/* The verdict where there are neither parameters nor calling contexts. */
static inline uint8_t goes_by_region(const uint8_t *drops, const Event *event)
{
    return drops[event->slot] & ((event->kind | 1) == EV_LEAVE);
}

/* Fills the state's verdicts. The stack is that at `first`; earlier events go by their region. */
void prune_judge(Cursor *cursor, Batch *batch, size_t first);

/* Removes what goes, and holds back the samples at the end. Following calls needs verdicts. */
void prune_sweep(Cursor *cursor, Batch *batch);
