/*
 * Moving time: the one way in which a step changes timestamps, the times in records, the markers
 * and the clock. Maps are exact and never reverse the order of two times.
 */
#pragma once

#include "trace/cursor.h"

/* Takes t to target + (t - origin) * multiplier / divisor, rounded to the nearest tick. */
typedef struct {
    __int128 target;
    uint64_t origin;
    uint64_t multiplier, divisor; /* neither is 0 */
} TimeMap;

static inline TimeMap timemap_shift(__int128 ticks)
{
    return (TimeMap){.target = ticks, .multiplier = 1, .divisor = 1};
}

/* The last tick that a trace can hold: OTF2 takes the next one for "undefined". */
#define LAST_TICK (UINT64_MAX - 1)

/* The result may lie outside [0, LAST_TICK], which is how a caller finds out. */
__int128 timemap_exact(const TimeMap *map, uint64_t time);
/* These two stop at the ends of that range. The first counts in the cursor's tally. */
void timemap_batch(const TimeMap *map, Cursor *cursor, Batch *batch);
void timemap_marker(const TimeMap *map, MarkerTime *marker);

/*
 * A corner of a correction, which is linear between its knots and constant beyond them. Of several
 * knots at one time, each but the first holds from the event that it names on, in the order of
 * locations and then of ordinals.
 */
typedef struct {
    uint64_t time, offset;
    uint64_t ordinal;
    Ref location;
} Knot;

typedef VEC(Knot) Knots;

/* A step's own way to move time, where no line or knots can say it. It keeps the order of times. */
typedef struct {
    /* The new time of the first, or else the last event that there could be at this tick. */
    uint64_t (*time_at)(const void *data, uint64_t time, bool last);
    /* For events with the ordinals from `first` on. It says how many have changed. */
    size_t (*move)(const void *data, uint64_t first, Event *events, size_t count);
} ClockRule;

/* How the time of some locations moves: by the rule, or else the knots, or else the line. */
typedef struct {
    TimeMap line;
    Knots knots; /* neither times nor offsets fall */
    const ClockRule *rule;
    const void *rule_data;
} ClockMap;

typedef struct {
    VEC(ClockMap) clocks; /* the first is also for markers that belong to no location */
    Indices clock_of;     /* by location; it starts as zeros */
    uint64_t lift;        /* what has been added to all lines so that no time is negative */
    void *outcome;        /* for the step's `explain`; freed with g_free */
    /* Optional, to spare a pass: each location's first and last time in the input; see `ends`. */
    Words firsts, lasts;
} Retiming;

/* Adds at least one clock. It may read events, and runs when times are first needed. */
typedef bool RetimePlan(View *view, Retiming *retiming, GError **error);

/* The data of a view that only moves time. Its `define` sets `plan`. */
typedef struct {
    RetimePlan *plan;
} Retimer;

const Retiming *view_retiming(View *view, GError **error);

bool retime_timing(View *view, Timing *timing, GError **error);
bool retime_ends(View *view, Ref location, uint64_t *first, uint64_t *last, GError **error);
bool retime_open(Cursor *cursor, GError **error);
bool retime_apply(Cursor *cursor, Batch *batch, GError **error);

#define RETIMING_VIEW(define_function, explain_function)                                           \
    {                                                                                              \
        .data_size = sizeof(Retimer), .define = (define_function), .keeps_counts = true,           \
        .retime = retime_timing, .explain = (explain_function), .open = retime_open,               \
        .apply = retime_apply, .ends = retime_ends                                                 \
    }
