/*
 * Lanes: the extra locations for intervals that overlap without nesting. Intervals must come by
 * start, the outer first. Lanes count from 1.
 */
#pragma once

#include "trace/defs.h"

enum { NO_LANE };

typedef struct {
    int64_t start, end;
} LaneInterval;

typedef struct Lane Lane;

/* A zeroed one has no lanes. */
typedef struct {
    VEC(Lane *) all;
    GSequence *by_end;
    uint32_t latest; /* the lane of the interval that was placed last */
} Lanes;

/*
 * Gives its lane: `preferred` if it fits inside an interval that is open there, or else the one
 * that has been idle for longest, or else a new one.
 */
uint32_t lanes_place(Lanes *lanes, uint32_t preferred, LaneInterval interval);

/*
 * Is its caller on the latest lane, so that it must follow? `outer_start` is that of the innermost
 * open interval of its thread, or INT64_MIN.
 */
bool lanes_have_caller(Lanes *lanes, LaneInterval interval, int64_t outer_start);

void lanes_clear(Lanes *lanes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lanes, lanes_clear)

/* Records whose lane a location is; see lane_owners. */
void lane_define_owner(Defs *defs, Ref lane, Ref owner);
