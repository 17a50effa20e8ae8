/* How a figure is spread over locations or ranks. */
#pragma once

#include "base/text.h"
#include "trace/schema.h"

/* One figure from each of several locations, or ranks. A zeroed one has none. */
typedef struct {
    Sum sum;
    uint64_t min, max;
    Ref count;
    Ref max_at; /* the lowest that has the maximum */
} Spread;

static inline void spread_add(Spread *spread, uint64_t value, Ref at)
{
    if (!spread->count || value > spread->max || (value == spread->max && at < spread->max_at)) {
        spread->max = value;
        spread->max_at = at;
    }
    spread->min = spread->count++ ? MIN(spread->min, value) : value;
    spread->sum += value;
}

/* These two are over `all`, of which those that have added nothing count as zero. */
static inline uint64_t spread_min(const Spread *spread, size_t all)
{
    return spread->count < all ? 0 : spread->min;
}

static inline double spread_mean(const Spread *spread, size_t all)
{
    return all ? (double)spread->sum / (double)all : 0;
}
