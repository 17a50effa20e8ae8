/* The flat profile: exclusive time by routine and by location. Most reports have it. */
#pragma once

#include "analysis/analysis.h"
#include "analysis/spread.h"
#include "trace/time_spans.h"
#include "trace/walker.h"

typedef struct {
    Spread by_location, by_rank;
} RoutineProfile;

typedef struct {
    uint64_t first, last; /* the times of its events, if it has any */
    uint64_t in_calls;
    uint64_t in_mpi;     /* exclusive; without MPI_Init and MPI_Finalize */
    uint64_t in_startup; /* those two, with what they call */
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
    uint64_t unbalanced;
    Ref callers;     /* locations with calls */
    Words rank_sums; /* until it is finished: by routine, exclusive time + 1 */
} Profile;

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

/* The rest is for an analysis that includes the profile, and takes it along on its own walk. */

typedef struct {
    uint64_t exclusive;
    uint32_t routine;
} RoutineTime;

typedef struct {
    LocationProfile totals;
    VEC(RoutineTime) times; /* of the routines that were called */
    CallStack stack;
    bool is_in_startup; /* in a call that MPI_Init or MPI_Finalize has made at `startup_time` */
    uint64_t startup_time;
} ProfileState;

/* What a frame begins with. */
typedef struct {
    uint32_t slot, routine;
} ProfiledCall;

typedef struct {
    ProfileState *state;
    const Routines *routines;
    const uint32_t *of_slot;
    /* By routine: its time on this location + 1. It is 0 where `profile_take_note` is due. */
    uint64_t *ticks;
} ProfileWalk;

/* `scratch` starts empty, and serves one location after another. */
ProfileWalk profile_walk_begin(ProfileState *state, Words *scratch, const AnalysisInput *input);
void profile_take_note(ProfileState *state, const Routines *routines, uint64_t *ticks,
                       uint32_t routine, TimeSpan run, int direction);
void profile_end_location(ProfileWalk walk);

/* Gives the routine of the transition's slot, for the next frame. */
INLINED uint32_t profile_account(const ProfileWalk *walk, CallTransition move)
{
    uint32_t running = ((const ProfiledCall *)move.top)->routine;
    if (LIKELY(walk->ticks[running]))
        walk->ticks[running] += move.ticks;
    else
        profile_take_note(walk->state, walk->routines, walk->ticks, running,
                          (TimeSpan){move.time - move.ticks, move.time}, move.direction);
    if (transition_is_unbalanced(move))
        walk->state->totals.unbalanced++;
    return move.cause == CALL_RECORDED ? walk->of_slot[move.slot] : OUTSIDE;
}
