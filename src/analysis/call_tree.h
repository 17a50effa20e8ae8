/*
 * Calls and time by call path. The calls of a team's workers lie below the call that forked it, and
 * kernels below their launches.
 */
#pragma once

#include "analysis/call_paths.h"
#include "analysis/spread.h"

enum {
    MOST_PATHS = 100000,
    /* On a location with more paths, only those with one part in so many of its time stay apart. */
    LEAST_PATH_SHARE = 100000,
    MINOR_CALLS = OUTSIDE, /* the routine of a path that stands for its caller's other paths */
};

typedef struct {
    Sum inclusive, exclusive;
    Spread inclusive_by_rank, exclusive_by_rank;
    uint64_t calls;
    uint32_t depth;
} PathProfile;

typedef struct {
    CallPaths paths;
    VEC(PathProfile) profiles; /* by path */
    Indices order;             /* depth first from the root; the most expensive child first */
    uint32_t deepest;
    bool has_minor_calls;

    /* Until it is finished. */
    VEC(Key) rank_sums; /* by path: inclusive time + 1, and exclusive time */
} CallTree;

/* Profiles lie all over memory, so whoever goes through many asks for them this far ahead. */
enum { PATHS_AHEAD = 12 };

static inline void path_profile_prefetch(const CallTree *tree, uint32_t path)
{
    const PathProfile *profile = &tree->profiles.at[path];
    __builtin_prefetch(profile);
    __builtin_prefetch(&profile->inclusive_by_rank.count);
    __builtin_prefetch(&profile->depth);
}

extern const Analysis call_tree_analysis;
/* The same with all profiler steps as one call path. It applies only where there are any. */
extern const Analysis joined_tree_analysis;

static inline const CallTree *view_call_tree(View *view, GError **error)
{
    return view_analysis(view, &call_tree_analysis, error);
}
