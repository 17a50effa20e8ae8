/*
 * Calls and time by call path. The calls of a team's workers lie below the call that forked it, and
 * kernels below their launches.
 */
#pragma once

#include "analysis/call_paths.h"
#include "analysis/path_profiles.h"

enum {
    MOST_PATHS = 100000,
    /* On a location with more paths, only those with one part in so many of its time stay apart. */
    LEAST_PATH_SHARE = 100000,
    TRUNK_PATHS = 2000,
    MINOR_CALLS = OUTSIDE, /* the routine of a path that stands for its caller's other paths */
};

typedef struct {
    CallPaths paths;
    PathProfiles profiles;
    Indices depths;    /* by path */
    Indices order;     /* depth first from the root; the most expensive child first */
    size_t path_count; /* without the root, and with those that a trunk leaves out */
    uint32_t deepest;
    bool has_minor_calls;
} CallTree;

extern const Analysis call_tree_analysis;
/* The same with all profiler steps as one call path. It applies only where there are any. */
extern const Analysis joined_tree_analysis;
/*
 * For whoever shows no more than a screenful: it need keep only the paths that reach
 * path_profiles_threshold for TRUNK_PATHS. The whole tree stands in for it.
 */
extern const Analysis trunk_analysis;

static inline const CallTree *view_call_tree(View *view, GError **error)
{
    return view_analysis(view, &call_tree_analysis, error);
}
