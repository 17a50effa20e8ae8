/* Power over time, in straight pieces. Its energy is in watts times ticks. */
#pragma once

#include "trace/time_spans.h"

/* Where a piece begins. */
typedef struct {
    uint64_t time;
    double watts, slope;
    double energy; /* of all before it */
} PowerKnot;

/* It is 0 before its first knot, and from its last on. A zeroed one is 0 throughout. */
typedef VEC(PowerKnot) PowerCurve;

/* The piece must have a length, and begin no earlier than the curve ends. */
void power_append(PowerCurve *curve, TimeSpan piece, double first_watts, double last_watts);

/* Empties `curves`, and frees what they hold. */
PowerCurve power_sum(PowerCurve *curves, size_t count);

/* What each of these spans gets, if those that overlap share equally. They may be any list. */
PowerCurve power_share(const PowerCurve *curve, const TimeSpans *spans);

double power_energy(const PowerCurve *curve, uint64_t from, uint64_t to);

static inline double power_total(const PowerCurve *curve)
{
    return curve->count ? vec_last(curve)->energy : 0;
}
