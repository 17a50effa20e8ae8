/* From ticks to nanoseconds, exactly and without a division for each event. */
#pragma once

#include "base/text.h"
#include "trace/view.h"

/* For a sum of durations. Rounded to the nearest. */
static inline Sum sum_to_nanoseconds(Sum ticks, Sum per_second)
{
    return (ticks * 1000000000 + per_second / 2) / per_second;
}

typedef struct {
    uint64_t start, resolution;
    uint64_t whole, fraction; /* nanoseconds in a tick; the fraction is of 2^64 */
    uint64_t most_ticks;      /* whose nanoseconds fit in a word */
} TickConverter;

static inline TickConverter tick_converter_new(uint64_t start, uint64_t resolution)
{
    uint64_t whole = 1000000000 / resolution;
    uint64_t fraction = (uint64_t)(((Sum)(1000000000 % resolution) << 64) / resolution);
    Sum most = (Sum)UINT64_MAX * resolution / 1000000000;
    return (TickConverter){start, resolution, whole, fraction, (uint64_t)MIN(most, UINT64_MAX)};
}

/* One that begins where the view's clock does. */
static inline bool tick_converter_init(TickConverter *converter, View *view, GError **error)
{
    const Timing *timing = view_timing(view, error);
    if (timing)
        *converter = tick_converter_new(timing->start, view->defs->resolution);
    return timing != NULL;
}

/* Rounded to the nearest. */
static inline uint64_t ticks_to_nanoseconds(const TickConverter *converter, uint64_t time)
{
    uint64_t ticks = MIN(time - MIN(time, converter->start), converter->most_ticks);
    uint64_t guess = ticks * converter->whole + (uint64_t)((Sum)ticks * converter->fraction >> 64);
    /* The guess is at most two short, which the remainder shows. */
    uint64_t rest = ticks * 1000000000 + converter->resolution / 2 - guess * converter->resolution;
    return guess + (rest >= converter->resolution) + (rest / 2 >= converter->resolution);
}
