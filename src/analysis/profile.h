/* The flat profile: calls and time by routine. A recursion counts once in inclusive time. */
#pragma once

#include "analysis/analysis.h"
#include "analysis/median.h"
#include "analysis/spread.h"
#include "trace/walker.h"

typedef struct {
    uint64_t calls;
    Sum inclusive;
    Spread by_location, by_rank; /* of exclusive time */
    uint64_t shortest, longest;  /* calls, without the time for which their task is suspended */
    double median;               /* see median.h */
} RoutineProfile;

typedef struct {
    uint64_t first, last; /* the times of its events, if it has any */
    uint64_t in_calls;
    uint64_t in_mpi;     /* exclusive; without MPI_Init and MPI_Finalize */
    uint64_t startup;    /* in those two; inclusive */
    uint64_t idle;       /* a worker's time outside parallel regions, while its process runs */
    uint64_t unbalanced; /* Leave records without a call, and calls without one */
    bool has_events, has_calls;
} LocationProfile;

/* How long a thread exists. A worker does as long as its process. */
static inline uint64_t location_time(const LocationProfile *own)
{
    return MAX(own->last - own->first, own->in_calls + own->idle);
}

typedef struct {
    VEC(RoutineProfile) routines;
    Indices order; /* the routines that were called, by falling exclusive time */
    VEC(LocationProfile) locations;
    Sum ticks; /* in calls */
    Sum idle;
    uint64_t calls, unbalanced;
    Ref callers; /* locations with calls */

    /* Until it is finished. */
    SampledCalls sample;
    size_t sample_limit; /* at which it is thinned out */
    Words rank_sums;     /* by routine: exclusive time + 1 */
} Profile;

/* One routine on one location. */
typedef struct {
    uint64_t exclusive, inclusive, calls, shortest, longest;
    uint32_t routine;
    uint32_t open; /* its calls on the stack */
} RoutineCost;

/* The state of profile_analysis. */
typedef struct {
    LocationProfile totals;
    VEC(RoutineCost) costs; /* of the routines that were called */
    SampledCalls sample;
    CallStack stack;
} ProfileState;

extern const Analysis profile_analysis;

static inline const Profile *view_profile(View *view, GError **error)
{
    return view_analysis(view, &profile_analysis, error);
}

/*
 * The part of a view's `length` that the slowest rank spends between MPI_Init and MPI_Finalize. It
 * is 0 for a window that lies within them. The profile must be there.
 */
double view_running_time(View *view, uint64_t length);
