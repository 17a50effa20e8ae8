/* What the host does while a device is idle. */
#pragma once

#include "analysis/analysis.h"
#include "trace/time_spans.h"

/*
 * The time for which a routine is the innermost call of the thread that launches the next work, or,
 * while that is in none, of the rank's first thread.
 */
typedef struct {
    Key key; /* a device of analysis/streams.h, and the routine */
    uint64_t ticks;
} IdleCause;

typedef struct {
    VEC(IdleCause) causes; /* in the order of their keys within each rank */
    VEC(TimeSpan) spans;   /* by rank: from the first work of its devices to the last; or empty */
} DeviceIdleness;

/* Its result is a DeviceIdleness. Unlike device_analysis, it keeps nothing for each kernel. */
extern const Analysis device_idle_analysis;
