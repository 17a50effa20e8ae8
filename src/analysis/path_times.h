/* Exclusive time by call path in some intervals of the call log, and costs that derive from it. */
#pragma once

#include "analysis/call_log.h"
#include "analysis/call_paths.h"
#include "base/keyed.h"

/* Time outside any call is that of the root path. */
typedef struct {
    CallPaths paths;
    Words ticks; /* by path */
} PathTimes;

/* Empties it, in time linear in its content. A zeroed one needs this before its first use. */
void path_times_reset(PathTimes *times);
void path_times_clear(PathTimes *times);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PathTimes, path_times_clear)

/* Adds a location's time from `from` up to `to`. */
void path_times_add(PathTimes *times, CallLogReader *reader, Ref location, uint64_t from,
                    uint64_t to);

typedef struct {
    uint32_t path;
    uint64_t ticks;
} PathTicks;

typedef struct {
    uint64_t hash;  /* of a path; 0 if it is free */
    uint64_t ticks; /* twice, and + 1 if it is free or among those that are used */
} SharedSlot;

/* The time of other locations in the paths of a PathTimes. A zeroed one is ready to begin. */
typedef struct {
    VEC(PathTicks) taken;

    /* Private. */
    VEC(SharedSlot) slots;
    Indices paths;  /* by slot */
    Indices filled; /* the slots that have a path */
    VEC(SharedSlot *) used;
    Words hashes; /* by path while it begins, and then by depth */
    unsigned shift;
} SharedTimes;

void shared_times_begin(SharedTimes *shared, const CallPaths *paths);
/* Like path_times_add, but leaves out the time of other paths than those. */
void shared_times_add(SharedTimes *shared, CallLogReader *reader, Ref location, uint64_t from,
                      uint64_t to);
/* Likewise, for times that do not come from the call log. */
void shared_times_add_all(SharedTimes *shared, const PathTimes *times);
/* Replaces `taken` by what has been added, and is then ready for the next location. */
void shared_times_take(SharedTimes *shared);
void shared_times_clear(SharedTimes *shared);

enum { COST_KINDS = 4 };

typedef struct {
    Key key;                  /* a path, then a rank or NO_REF */
    double ticks[COST_KINDS]; /* their user says what each kind is */
} RankCost;

/*
 * Costs by call path and rank. A zeroed one is empty. Whenever it has many rows, the paths with a
 * tiny share are joined, as in the call tree.
 */
typedef struct {
    CallPaths paths;
    KEYED(RankCost) costs;
    bool has_minor_calls;

    /* Private. */
    Indices numbers;
    VEC(RankCost) added;
    size_t kept;
} PathCosts;

/* Gives the cost of one path of `from`. False if it has none. */
typedef bool PathCostFunc(void *data, uint32_t path, double ticks[COST_KINDS]);

/* Asks `cost` once for each path of `from`. Earlier numbers of paths in `costs` may lapse. */
void path_costs_add(PathCosts *costs, const CallPaths *from, Ref rank, PathCostFunc *cost,
                    void *data);

/* Their number is fixed, so that sums are the same on any number of threads. */
enum { COST_PARTS = 4 };
typedef bool CostPartFunc(void *data, size_t part, PathCosts *costs, GError **error);

/*
 * Fills empty costs with the sum of all parts, made in parallel. Rows are in the order of keys, and
 * profiler steps are joined.
 */
bool path_costs_collect(PathCosts *costs, const Routines *routines, const char *label,
                        CostPartFunc *collect, void *data, GError **error);
void path_costs_clear(PathCosts *costs);
