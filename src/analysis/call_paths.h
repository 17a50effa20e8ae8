/* Numbering call paths. The paths of one table are joined with another's by importing them. */
#pragma once

#include "analysis/analysis.h"

typedef struct {
    uint32_t parent, routine;
    uint32_t hash; /* of all its routines, so it is the same in every table */
} CallPath;

typedef struct {
    uint32_t hash, path;
} CallPathSlot;

/* Path 0 is the root, which is no call. A parent comes before its children. */
typedef struct {
    VEC(CallPath) all;
    VEC(CallPathSlot) slots; /* a hash table of the other paths */
} CallPaths;

enum { ROOT_PATH };

/* Gives a zeroed table its root; harmless on any other. */
void call_paths_begin(CallPaths *paths);
/* Leaves only the root, with room for as many paths again, in a time that goes by their number. */
void call_paths_reset(CallPaths *paths);
void call_paths_visit(Visitor *visitor, CallPaths *paths);
void call_paths_clear(CallPaths *paths);

static inline uint32_t call_path_hash(uint32_t parent_hash, uint32_t routine)
{
    return (uint32_t)((((uint64_t)parent_hash << 24) + routine + 1) * 0x9e3779b97f4a7c15 >> 32);
}

/* The slot at which the search for a path begins, for prefetching. */
static inline CallPathSlot *call_paths_home(const CallPaths *paths, uint32_t hash)
{
    return &paths->slots.at[hash * (uint64_t)paths->slots.count >> 32];
}

uint32_t call_paths_add(CallPaths *paths, CallPath path);

/* The number of a path, which is added if it is new. */
static inline uint32_t call_paths_find(CallPaths *paths, CallPath path)
{
    for (const CallPathSlot *slot = call_paths_home(paths, path.hash); slot->path;
         slot = slot == vec_last(&paths->slots) ? paths->slots.at : slot + 1)
        if (slot->hash == path.hash && paths->all.at[slot->path].parent == path.parent &&
            paths->all.at[slot->path].routine == path.routine)
            return slot->path;
    return call_paths_add(paths, path);
}

static inline uint32_t call_paths_child(CallPaths *paths, uint32_t parent, uint32_t routine)
{
    return call_paths_find(
        paths, (CallPath){parent, routine, call_path_hash(paths->all.at[parent].hash, routine)});
}

/* What a frame begins with, in walkers that number a path only when it is needed. */
typedef struct {
    uint32_t slot;
    uint32_t path; /* + 1; 0 until then. That of the stack's root is always set. */
} PathFrame;

static inline uint32_t call_paths_of_frame(CallPaths *paths, const Routines *routines,
                                           PathFrame *call, size_t frame_size)
{
    const size_t step = frame_size / sizeof *call;
    PathFrame *known = call;
    while (!known->path)
        known -= step;
    for (; known < call; known += step)
        known[step].path =
            1 + call_paths_child(paths, known->path - 1, routine_of(routines, known[step].slot));
    return call->path - 1;
}

/* Adds all paths of `from`, and replaces `numbers` by their numbers in `paths`. */
void call_paths_import(CallPaths *paths, const CallPaths *from, Indices *numbers);

/* Likewise, but the paths below all profiler steps become one, since each step has its own name. */
void call_paths_import_joined(CallPaths *paths, const CallPaths *from, const Routines *routines,
                              Indices *numbers);

/* Adds one path of `from`. `numbers`, empty at first, remembers those that have been added. */
uint32_t call_paths_adopt(CallPaths *paths, const CallPaths *from, uint32_t path, Indices *numbers);
/* The same without remembering, in time linear in its depth. `scratch` is and stays empty. */
uint32_t call_paths_copy(CallPaths *paths, const CallPaths *from, uint32_t path, Indices *scratch);

/* The path below which a team runs from this time on. */
typedef struct {
    Key key; /* the team and the time */
    uint32_t path;
} TeamFork;

/*
 * The paths of one location, among which a worker's calls lie below the call that forked it. An
 * analysis has this in its state, where workers find their master's.
 */
typedef struct {
    CallPaths paths;
    VEC(TeamFork) forks;
    Table known;   /* a team -> its latest path + 1; a master and its path -> the own path + 1 */
    size_t offset; /* of this member in the state */
    uint64_t fork_time;
    uint32_t fork_path;
    bool is_forking;
} LocationPaths;

static inline bool event_shapes_team(const Event *event)
{
    return event->kind == EV_THREAD_FORK || event->kind == EV_THREAD_TEAM_BEGIN;
}

/*
 * Follows such a record, which lies in the call `path`. Where a worker joins a team, it gives the
 * path that the location's root frame stands for from now on; and else NO_REF.
 */
uint32_t location_paths_follow_team(LocationPaths *own, const AnalysisInput *input,
                                    const Event *event, uint32_t path);
/* After the last event. */
void location_paths_end(LocationPaths *own);
void location_paths_visit(Visitor *visitor, LocationPaths *own);
