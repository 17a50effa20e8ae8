/* What size.txt and filter.txt both say: the regions by size, and which of them to filter. */
#pragma once

#include "base/text.h"
#include "engine/producer.h"
#include "reports/profile/census.h"

typedef struct {
    const Sizes *sizes;
    uint64_t resolution;
    VEC(const RegionSize *) regions; /* those that take any bytes, the largest first */
    size_t advised;                  /* how many of them advice_excludes */
    uint64_t saving;                 /* and their bytes */
} Advice;

/* Lives as long as the view. */
const Advice *view_advice(View *view, GError **error);

/* Is the region frequent and cheap, as ADVICE_RULE puts it, and can a filter name it? */
bool advice_excludes(const Advice *advice, const RegionSize *region);
#define ADVICE_RULE "at least 100 calls and 0.01% of the bytes, and under 10 us a call"

Shown show_mean(const Advice *advice, const RegionSize *region);

bool has_regions(View *view);

extern const FileClass size_report;
extern const FileClass filter_report;
