#include "analysis/profile.h"

#include <otf2/otf2.h>

ProfileWalk profile_walk_begin(ProfileState *state, Words *scratch, const AnalysisInput *input)
{
    const Batch *batch = input->batch;
    LocationProfile *totals = &state->totals;
    vec_pad(scratch, 2 * input->routines->all.count);
    if (batch->events.count) {
        totals->first = totals->has_events ? totals->first : batch->events.at->time;
        totals->last = vec_last(&batch->events)->time;
        totals->has_events = true;
    }
    return (ProfileWalk){state, input->routines, input->routines->of_slot.at, scratch->at};
}

/*
 * A routine comes here when it first runs. MPI_Init and MPI_Finalize do so each time, since their
 * time is kept in the second half of `ticks`.
 */
void profile_take_note(ProfileState *state, const Routines *routines, uint64_t *ticks,
                       uint32_t routine, TimeSpan run, int direction)
{
    const Routine *running = &routines->all.at[routine];
    if (running->work == WORK_MPI && !routine_communicates(running)) {
        ticks += routines->all.count;
        state->totals.in_startup +=
            run.to - (state->is_in_startup ? state->startup_time : run.from);
        state->startup_time = run.to;
        state->is_in_startup = direction > 0;
    }
    if (!ticks[routine] && routine != OUTSIDE)
        vec_push(&state->times, {0, routine});
    ticks[routine] += run.to - run.from + !ticks[routine];
}

void profile_end_location(ProfileWalk walk)
{
    LocationProfile *totals = &walk.state->totals;
    vec_each (time, &walk.state->times) {
        uint64_t *usual = &walk.ticks[time->routine], *startup = usual + walk.routines->all.count;
        time->exclusive = *usual + *startup - 1;
        *usual = *startup = 0;
        totals->in_calls += time->exclusive;
        if (routine_communicates(&walk.routines->all.at[time->routine]))
            totals->in_mpi += time->exclusive;
    }
    totals->has_calls = walk.state->times.count > 0;
}

INLINED void account(void *walk, CallTransition move)
{
    uint32_t routine = profile_account(walk, move);
    if (move.cause == CALL_RECORDED)
        ((ProfiledCall *)move.top)[1].routine = routine;
}

static bool feed(void *state, const AnalysisInput *input, GError **error G_GNUC_UNUSED)
{
    ProfileWalk walk = profile_walk_begin(state, input->scratch, input);
    walk_calls(&walk.state->stack, ProfiledCall, input->batch, account, &walk);
    if (input->is_last) {
        walk_calls_to_end(&walk.state->stack, ProfiledCall, account, &walk);
        profile_end_location(walk);
    }
    return true;
}

static bool begin(void *result, View *view, GError **error)
{
    Profile *profile = result;
    const Routines *routines = view_routines(view, error);
    if (!routines)
        return false;
    vec_pad(&profile->routines, routines->all.count);
    vec_pad(&profile->rank_sums, routines->all.count);
    vec_pad(&profile->locations, view_location_count(view));
    return true;
}

static void add_rank(void *result, const RankStates *rank)
{
    Profile *profile = result;
    for (size_t i = 0; i < rank->count; i++) {
        const ProfileState *state = rank_state(rank, i);
        profile->locations.at[rank->locations[i]] = state->totals;
        vec_each (time, &state->times) {
            uint64_t *sum = &profile->rank_sums.at[time->routine];
            *sum += time->exclusive + !*sum;
            spread_add(&profile->routines.at[time->routine].by_location, time->exclusive,
                       rank->locations[i]);
        }
    }
    for (size_t i = 0; i < rank->count; i++) {
        vec_each (time, &((const ProfileState *)rank_state(rank, i))->times) {
            uint64_t *sum = &profile->rank_sums.at[time->routine];
            if (*sum && rank->rank != NO_REF)
                spread_add(&profile->routines.at[time->routine].by_rank, *sum - 1, rank->rank);
            *sum = 0;
        }
    }
}

/* The threads that OpenMP has made exist as long as their process, whether they work or not. */
static void find_idle_threads(Profile *profile, View *view)
{
    const Layout *layout = view_layout(view);
    if (layout->locations_of[OTF2_PARADIGM_PTHREAD] ||
        !(layout->locations_of[OTF2_PARADIGM_OPENMP] ||
          view_has_paradigm(view, OTF2_PARADIGM_OPENMP)))
        return;
    for (Ref location = 0; location < profile->locations.count; location++) {
        LocationProfile *own = &profile->locations.at[location];
        const LocationProfile *master = &profile->locations.at[layout->places.at[location].process];
        uint64_t length = master == own ? 0 : master->last - master->first;
        own->idle = length - MIN(length, own->in_calls);
        profile->idle += own->idle;
    }
}

static int compare_routines(const void *a, const void *b, void *data)
{
    const Profile *profile = data;
    Ref x = *(const Ref *)a, y = *(const Ref *)b;
    int order =
        ORDER(profile->routines.at[y].by_location.sum, profile->routines.at[x].by_location.sum);
    return order ? order : ORDER(x, y);
}

static bool finish(void *result, View *view, GError **error G_GNUC_UNUSED)
{
    Profile *profile = result;
    for (uint32_t routine = 0; routine < profile->routines.count; routine++) {
        RoutineProfile *all = &profile->routines.at[routine];
        profile->ticks += all->by_location.sum;
        if (all->by_location.count)
            vec_push(&profile->order, routine);
    }
    g_qsort_with_data(profile->order.at, (int)profile->order.count, sizeof(Ref), compare_routines,
                      profile);
    vec_each (location, &profile->locations) {
        profile->callers += location->has_calls;
        profile->unbalanced += location->unbalanced;
    }
    find_idle_threads(profile, view);

    vec_free(&profile->rank_sums);
    return true;
}

static void visit_profile(Visitor *visitor, void *result)
{
    Profile *profile = result;
    visit_vec(visitor, &profile->routines);
    visit_vec(visitor, &profile->order);
    visit_vec(visitor, &profile->locations);

    visit_vec(visitor, &profile->rank_sums);
}

static void visit_profile_state(Visitor *visitor, void *data)
{
    ProfileState *state = data;
    visit_vec(visitor, &state->times);
    stack_visit(visitor, &state->stack);
}

static void visit_ticks(Visitor *visitor, void *ticks)
{
    visit_vec(visitor, (Words *)ticks);
}

const Analysis profile_analysis = {
    .size = sizeof(Profile),
    .visit = visit_profile,
    .state_size = sizeof(ProfileState),
    .visit_state = visit_profile_state,
    .scratch_size = sizeof(Words),
    .visit_scratch = visit_ticks,
    .begin = begin,
    .feed = feed,
    .add_rank = add_rank,
    .finish = finish,
};

double view_running_time(View *view, uint64_t length)
{
    const LocationProfile *locations = view_profile(view, NULL)->locations.at;
    const Layout *layout = view_layout(view);
    uint64_t longest = 0;
    bool has_startup = false;
    /* Ranks start at different times, and the early ones sit in MPI_Init for longer. */
    vec_each (first, &layout->first_threads) {
        const LocationProfile *own = &locations[*first];
        uint64_t ticks = own->has_calls ? own->last - own->first : 0;
        for (Ref each = *first; each != NO_REF; each = layout->places.at[each].next) {
            ticks -= MIN(ticks, locations[each].in_startup);
            has_startup |= locations[each].in_startup > 0;
        }
        longest = MAX(longest, ticks);
    }
    return (double)(has_startup ? longest : length);
}
