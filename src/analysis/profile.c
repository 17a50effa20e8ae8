#include "analysis/profile.h"

#include <otf2/otf2.h>

typedef struct {
    uint32_t slot, routine;
    uint64_t start; /* while it is suspended: how long it has run */
} ProfiledCall;

typedef struct {
    uint64_t start, end;
    uint32_t routine;
    uint32_t open; /* other calls of the routine around it */
} CallSpan;

typedef struct {
    VEC(RoutineCost) costs; /* by routine */
    Words earlier_calls;    /* likewise: on the locations before this one */
    VEC(CallSpan) ended;    /* in the present batch */
    Ref location;
    uint64_t sample_size;
} ProfileScratch;

typedef struct {
    ProfileState *state;
    ProfileScratch *scratch;
    const uint32_t *of_slot;
    RoutineCost *costs;
    CallSpan *ended;
} ProfileWalk;

static void add_calls(ProfileState *state, const ProfileScratch *scratch, const CallSpan *call,
                      const CallSpan *end)
{
    RoutineCost *costs = scratch->costs.at;
    const uint64_t *earlier_calls = scratch->earlier_calls.at, size = scratch->sample_size;
    const Ref location = scratch->location;
    SampledCall *sampled = vec_reserve(&state->sample, (size_t)(end - call));
    for (; call < end; call++) {
        const uint32_t routine = call->routine, lot = call_lot(call->end, location);
        const uint64_t length = call->end - call->start;
        RoutineCost *cost = &costs[routine];
        if (UNLIKELY(!cost->calls++)) {
            vec_push(&state->costs, {.routine = routine});
            cost->shortest = length;
        }
        cost->inclusive += length & -(uint64_t)!call->open;
        cost->shortest = MIN(cost->shortest, length);
        cost->longest = MAX(cost->longest, length);
        if (UNLIKELY(is_sampled(lot, cost->calls + earlier_calls[routine], size)))
            *sampled++ = (SampledCall){length, routine, lot};
    }
    state->sample.count = (size_t)(sampled - state->sample.at);
}

static void account_implied(ProfileState *state, ProfileScratch *scratch, CallTransition move)
{
    ProfiledCall *call = (ProfiledCall *)move.top + (move.direction > 0);
    RoutineCost *cost = &scratch->costs.at[call->routine];
    cost->open += (uint32_t)move.direction;
    state->totals.unbalanced += transition_is_unbalanced(move);
    if (move.cause == CALL_UNCLOSED || move.cause == CALL_ABANDONED) {
        CallSpan span = move.direction
                            ? (CallSpan){call->start, move.time, call->routine, cost->open}
                            : (CallSpan){0, call->start, call->routine, 1};
        add_calls(state, scratch, &span, &span + 1);
    } else if (move.cause == CALL_SUSPENDED) {
        call->start = move.time - call->start;
        cost->inclusive += cost->open ? 0 : call->start;
    } else if (move.cause == CALL_RESUMED) {
        /* What it has run so far is added again when it next stops. */
        cost->inclusive -= cost->open > 1 ? 0 : call->start;
        call->start = move.time - call->start;
    }
}

INLINED void account(void *data, CallTransition move)
{
    ProfileWalk *walk = data;
    ProfiledCall *top = move.top;
    walk->costs[top->routine].exclusive += move.ticks;
    if (move.cause != CALL_RECORDED) {
        account_implied(walk->state, walk->scratch, move);
        return;
    }
    uint32_t routine = walk->of_slot[move.slot];
    uint32_t open = walk->costs[routine].open += (uint32_t)move.direction;
    *walk->ended = (CallSpan){top->start, move.time, routine, open};
    walk->ended += move.direction < 0;
    top[1] = (ProfiledCall){move.slot, routine, move.time};
}

/* Moves what the location has added to the scratch area into its state. */
static void end_location(ProfileState *state, ProfileScratch *scratch, const Routines *routines)
{
    vec_each (cost, &state->costs) {
        uint32_t routine = cost->routine;
        *cost = scratch->costs.at[routine];
        cost->routine = routine;
        scratch->earlier_calls.at[routine] += cost->calls;
        scratch->costs.at[routine] = (RoutineCost){0};
        state->totals.in_calls += cost->exclusive;
        if (routine_communicates(&routines->all.at[routine]))
            state->totals.in_mpi += cost->exclusive;
        else if (routines->all.at[routine].work == WORK_MPI)
            state->totals.startup += cost->inclusive;
    }
    state->totals.has_calls = state->costs.count > 0;
}

static bool feed(void *data, const AnalysisInput *input, GError **error G_GNUC_UNUSED)
{
    ProfileState *state = data;
    ProfileScratch *scratch = input->scratch;
    const Batch *batch = input->batch;
    vec_pad(&scratch->costs, input->routines->all.count);
    vec_pad(&scratch->earlier_calls, input->routines->all.count);
    scratch->location = input->location;
    /* A location that is analysed alone has no medians. */
    scratch->sample_size = input->result ? sample_size(input->routines->all.count) : 0;
    if (batch->events.count) {
        state->totals.first =
            state->totals.has_events ? state->totals.first : batch->events.at->time;
        state->totals.last = vec_last(&batch->events)->time;
        state->totals.has_events = true;
    }
    ProfileWalk walk = {state, scratch, input->routines->of_slot.at, scratch->costs.at,
                        vec_reserve(&scratch->ended, batch->events.count)};
    walk_calls(&state->stack, ProfiledCall, batch, account, &walk);
    add_calls(state, scratch, scratch->ended.at, walk.ended);
    if (input->is_last) {
        walk_calls_to_end(&state->stack, ProfiledCall, account, &walk);
        end_location(state, scratch, input->routines);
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

static void thin_sample(Profile *profile)
{
    SampledCall *kept = profile->sample.at;
    uint64_t size = sample_size(profile->routines.count);
    vec_each (call, &profile->sample) {
        *kept = *call;
        kept += is_sampled(call->lot, profile->routines.at[call->routine].calls, size);
    }
    profile->sample.count = (size_t)(kept - profile->sample.at);
    profile->sample_limit = 2 * profile->sample.count;
}

static void add_location(Profile *profile, const ProfileState *state, Ref location)
{
    profile->locations.at[location] = state->totals;
    vec_each (cost, &state->costs) {
        RoutineProfile *all = &profile->routines.at[cost->routine];
        all->shortest = all->calls ? MIN(all->shortest, cost->shortest) : cost->shortest;
        all->longest = MAX(all->longest, cost->longest);
        all->calls += cost->calls;
        all->inclusive += cost->inclusive;
        spread_add(&all->by_location, cost->exclusive, location);
        uint64_t *sum = &profile->rank_sums.at[cost->routine];
        *sum += cost->exclusive + !*sum;
    }
    vec_append(&profile->sample, state->sample.at, state->sample.count);
    if (profile->sample.count > profile->sample_limit)
        thin_sample(profile);
}

static void add_rank(void *result, const RankStates *rank)
{
    Profile *profile = result;
    const ProfileState *states = rank->states;
    for (size_t i = 0; i < rank->count; i++)
        add_location(profile, &states[i], rank->locations[i]);
    for (size_t i = 0; i < rank->count; i++) {
        vec_each (cost, &states[i].costs) {
            uint64_t *sum = &profile->rank_sums.at[cost->routine];
            if (*sum && rank->rank != NO_REF)
                spread_add(&profile->routines.at[cost->routine].by_rank, *sum - 1, rank->rank);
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
    g_autofree double *medians = g_new0(double, profile->routines.count);
    thin_sample(profile);
    sample_medians(&profile->sample, profile->routines.count, medians);
    for (uint32_t routine = 0; routine < profile->routines.count; routine++) {
        RoutineProfile *all = &profile->routines.at[routine];
        if (!all->calls)
            continue;
        all->median = CLAMP(medians[routine], (double)all->shortest, (double)all->longest);
        profile->ticks += all->by_location.sum;
        profile->calls += all->calls;
        vec_push(&profile->order, routine);
    }
    g_qsort_with_data(profile->order.at, (int)profile->order.count, sizeof(Ref), compare_routines,
                      profile);
    vec_each (location, &profile->locations) {
        profile->callers += location->has_calls;
        profile->unbalanced += location->unbalanced;
    }
    find_idle_threads(profile, view);
    vec_free(&profile->sample);
    vec_free(&profile->rank_sums);
    return true;
}

static void visit_profile(Visitor *visitor, void *result)
{
    Profile *profile = result;
    visit_vec(visitor, &profile->routines);
    visit_vec(visitor, &profile->order);
    visit_vec(visitor, &profile->locations);
    visit_vec(visitor, &profile->sample);
    visit_vec(visitor, &profile->rank_sums);
}

static void visit_profile_state(Visitor *visitor, void *data)
{
    ProfileState *state = data;
    visit_vec(visitor, &state->costs);
    visit_vec(visitor, &state->sample);
    stack_visit(visitor, &state->stack);
}

static void visit_profile_scratch(Visitor *visitor, void *data)
{
    ProfileScratch *scratch = data;
    visit_vec(visitor, &scratch->costs);
    visit_vec(visitor, &scratch->earlier_calls);
    visit_vec(visitor, &scratch->ended);
}

const Analysis profile_analysis = {
    .size = sizeof(Profile),
    .visit = visit_profile,
    .state_size = sizeof(ProfileState),
    .visit_state = visit_profile_state,
    .scratch_size = sizeof(ProfileScratch),
    .visit_scratch = visit_profile_scratch,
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
            ticks -= MIN(ticks, locations[each].startup);
            has_startup |= locations[each].startup > 0;
        }
        longest = MAX(longest, ticks);
    }
    return (double)(has_startup ? longest : length);
}
