/* Where the bytes of a view's event files go. */
#pragma once

#include "analysis/analysis.h"

/* The regions of one name. Those that can be filtered are kept apart from those that cannot. */
typedef struct {
    const char *name;
    bool filterable;
    uint64_t calls;
    uint64_t bytes;         /* all that goes with the calls, so no less than removing them saves */
    uint64_t ended;         /* the calls that were left */
    unsigned __int128 time; /* of those, with the calls below them */
} RegionSize;

typedef struct {
    uint64_t sample_bytes;
    VEC(RegionSize) regions;
    Indices region_of; /* by region slot */
    uint64_t events;
    uint64_t bytes;   /* of all records and timestamps, without the framing of chunks */
    uint64_t largest; /* the most that one location has of those */
} Sizes;

extern const Analysis size_analysis;

static inline const Sizes *view_sizes(View *view, GError **error)
{
    return view_analysis(view, &size_analysis, error);
}

/* The mean duration of a call in ticks; infinite if none was left. */
double size_mean(const RegionSize *region);

/* Names the samples or large regions that no filter can remove, and the step that does; or NULL. */
char *sizes_advise_drop(const Sizes *sizes);
