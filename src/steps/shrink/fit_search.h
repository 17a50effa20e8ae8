/* Finding the fewest regions, shortest per call first, without which a view's event files fit. */
#pragma once

#include "analysis/sizes.h"

typedef struct {
    VEC(const RegionSize *) order; /* the candidates */
    size_t dropped;                /* how many of them go */
    Bytes drops;                   /* the same by region slot */
    uint64_t bytes;                /* that the event files then take */
} Fit;

/* Fills a zeroed Fit. Where `limit` cannot be met, it has dropped all and is larger. */
bool fit_search(View *view, uint64_t limit, Fit *fit, GError **error);
void fit_clear(void *fit);
