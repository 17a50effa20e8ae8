/*
 * The critical path: the chain of work without waiting that decides the length of a run. It is
 * found from the last end backwards, by changing to the source at each wait state (Böhme et al.,
 * "Scalable Critical-Path Based Performance Analysis", IPDPS 2012).
 */
#pragma once

#include "analysis/path_times.h"
#include "comm/wait_states.h"

typedef struct {
    uint64_t from, to;
    Ref location;
} CriticalInterval;

/* Of the uncut view. The intervals cover the run, without gaps or overlaps. */
typedef struct {
    const WaitStates *states;
    Spill intervals; /* the latest first */
} CriticalPath;

/* Lives as long as the scope's uncut view. */
const CriticalPath *scope_critical_path(const Scope *scope, GError **error);

static inline size_t critical_count(const CriticalPath *path)
{
    return path->intervals.tail.count / sizeof(CriticalInterval);
}

/* In time order. Whoever goes through them all keeps few of them in memory. */
CriticalInterval critical_interval(const CriticalPath *path, size_t index);

/* The critical path of the uncut view, clipped to this one. */
typedef struct {
    const Scope *scope;
    const CriticalPath *path;
    PathCosts costs; /* by the view's ranks; only the first kind is used */
    Words locations; /* ticks, by the view's location */
    uint64_t length;
    uint64_t elsewhere; /* of that, on locations that the view lacks at that time */
    uint64_t intervals;
} CriticalProfile;

/* Lives as long as the view. */
const CriticalProfile *view_critical_profile(View *view, GError **error);
