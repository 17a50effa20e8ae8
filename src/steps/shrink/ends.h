/* Finding the calls of a location as they end, with their durations. */
#pragma once

#include "trace/walker.h"

/* A call that was entered and left on one location. One that lacks either record always stays. */
typedef struct {
    uint32_t slot;
    bool goes; /* for the judge to set */
    uint64_t duration;
    uint64_t number; /* of calls that began before it began */
    uint64_t begun;  /* and before it ended */
} EndedCall;

/* A zeroed one is at the start of a location. */
typedef struct {
    CallStack stack;
    uint64_t begun;
    VEC(EndedCall) calls; /* that have ended, in that order; for the user to empty */
} Ends;

/* Follows the events of a batch from `event` up to `end`. */
void ends_follow(Ends *ends, const Batch *batch, const Event *event, const Event *end);
void ends_visit(Visitor *visitor, void *ends);
