/* What the host does while a device is idle. */
#pragma once

#include "analysis/analysis.h"

/* The time for which a routine is the innermost call of the thread that launches the next work. */
typedef struct {
    Key key; /* a device of analysis/streams.h, and the routine */
    uint64_t ticks;
} IdleCause;

typedef VEC(IdleCause) IdleCauses;

/* Its result is IdleCauses, in the order of their keys within each rank. */
extern const Analysis device_idle_analysis;
