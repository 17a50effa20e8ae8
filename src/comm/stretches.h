/* Work that is to take longer or shorter than it did: when it ran, and by what factor. */
#pragma once

#include "comm/model.h"
#include "trace/time_spans.h"

/* One for each location; it may be empty. */
typedef VEC(TimeSpan) LocationSpans;

typedef struct {
    uint64_t from, to;
    int64_t shift; /* the ticks that the stretches before it add */
    union {
        double factor;
        uint64_t round; /* until it is balanced: a routine << 32 | the number of its call */
    };
} Stretch;

/* Those of one location. They are in time order, and do not overlap. */
typedef struct {
    Stretch *at;
    size_t count;
} StretchList;

/* A zeroed one changes nothing. */
typedef struct {
    VEC(Spill) locations;
    bool has_uneven_rounds; /* some of the calls to balance are missing on some locations */
} Stretches;

static inline StretchList stretches_of(const Stretches *all, Ref location)
{
    if (!all || location >= all->locations.count)
        return (StretchList){NULL, 0};
    const Spill *spill = &all->locations.at[location];
    return (StretchList){(Stretch *)spill->tail.at, spill->tail.count / sizeof(Stretch)};
}

/* What has been added up to a time that is not before the stretch. */
static inline int64_t stretch_shift(const Stretch *stretch, uint64_t time)
{
    int64_t ticks = (int64_t)(MIN(time, stretch->to) - stretch->from);
    return stretch->shift + (int64_t)((double)ticks * stretch->factor + 0.5) - ticks;
}

/*
 * A clock that runs with the changed work; only differences of its readings have a meaning.
 * `begun` counts the stretches that begin before `time`. It may be any guess, and is corrected.
 */
static inline uint64_t work_clock(StretchList list, size_t *begun, uint64_t time)
{
    while (*begun < list.count && list.at[*begun].from < time)
        ++*begun;
    while (*begun && list.at[*begun - 1].from >= time)
        --*begun;
    if (*begun && *begun < list.count && list.at[*begun - 1].to <= time)
        return time + (uint64_t)list.at[*begun].shift;
    return time + (uint64_t)(*begun ? stretch_shift(&list.at[*begun - 1], time) : 0);
}

typedef struct {
    const Indices *routines;  /* whose calls change, with all that they call or fork */
    const uint8_t *locations; /* by location; NULL for all */
    double factor;
    /*
     * Instead of a factor: the k-th calls of a routine all take their mean time. Communication
     * within them is no part of that time.
     */
    bool balances;
    Stretches *found;  /* a zeroed one */
    bool is_exclusive; /* what the routines call does not change */
} CallChange;

/*
 * Reads the view's call log once for every 32 changes. With `only_ends`, nothing but the points and
 * the ends of those spans will be asked for, and the stretches between two of them are joined.
 */
bool stretches_find(View *view, const CallChange *changes, size_t count,
                    const LocationSpans *only_ends, GError **error);

typedef struct {
    Ref location;
    Stretch stretch;
} LocatedStretch;

/* Those of each location are in time order, and none makes work longer. */
typedef VEC(LocatedStretch) LocatedStretches;

/* Fills a zeroed one. */
void stretches_set(Stretches *stretches, const LocatedStretches *all);

void stretches_clear(Stretches *stretches);

/* Fills `below`, by path: is one of these routines among its calls? */
void paths_below(const CallPaths *paths, const Indices *routines, Bytes *below);
