/*
 * The profile, with how often each routine is called and how long its calls take. That costs twice
 * as much as the profile alone. A recursion counts once in inclusive time.
 */
#pragma once

#include "analysis/median.h"
#include "analysis/profile.h"

typedef struct {
    uint64_t calls;
    Sum inclusive;
    uint64_t shortest, longest; /* calls, without the time for which their task is suspended */
    double median;              /* see median.h */
} RoutineCalls;

typedef struct {
    Profile profile;
    VEC(RoutineCalls) routines;
    uint64_t calls;

    /* Until it is finished. */
    SampledCalls sample;
    size_t sample_limit; /* at which it is thinned out */
} CallStatistics;

/* One routine on one location. */
typedef struct {
    uint64_t calls, inclusive;
    /* These also cover what the same thread has analysed before. */
    uint64_t shortest, range; /* the longest call takes `range` more */
    uint32_t bar;  /* no call is in the sample if the complement of its hash is below this */
    uint32_t open; /* its calls on the stack */
} LocalCalls;

/* The state of call_statistics_analysis. */
typedef struct {
    ProfileState profile;
    VEC(LocalCalls) routines; /* as the profile's `times` */
    SampledCalls sample;
} CallStatisticsState;

extern const Analysis call_statistics_analysis;

static inline const CallStatistics *view_call_statistics(View *view, GError **error)
{
    return view_analysis(view, &call_statistics_analysis, error);
}
