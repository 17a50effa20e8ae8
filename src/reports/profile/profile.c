#include "reports/profile/profile.h"

#include "reports/follow.h"

typedef struct {
    uint64_t inclusive, exclusive, calls;
} LocalCost;

typedef struct {
    VEC(LocalCost) costs; /* by routine */
    Indices seen;
} ProfileState;

void spread_add(Spread *spread, uint64_t value, Ref location)
{
    if (!spread->count || value > spread->most ||
        (value == spread->most && location < spread->most_at)) {
        spread->most = value;
        spread->most_at = location;
    }
    spread->least = spread->count++ ? MIN(spread->least, value) : value;
    spread->sum += value;
}

static bool begin(void *result, View *view, GError **error)
{
    Profile *profile = result;
    const Routines *routines = view_routines(view, error);
    if (!routines)
        return false;
    vec_each (routine, &routines->all)
        vec_push(&profile->costs, {.routine = routine});
    vec_pad(&profile->locations, view_location_count(view));
    return true;
}

typedef struct {
    LocalCost *costs;
    Indices *seen;
    uint64_t time;
} Ledger;

static Ledger open_ledger(ProfileState *state, const Routines *routines, uint64_t time)
{
    vec_pad(&state->costs, routines->all.count);
    state->costs.at[OUTSIDE].calls = 1; /* so that it is never taken for new */
    return (Ledger){state->costs.at, &state->seen, time};
}

INLINED void book_move(void *data, Move move)
{
    Ledger *ledger = data;
    LocalCost *cost = &ledger->costs[move.routine];
    if (G_UNLIKELY(!cost->calls))
        vec_push(ledger->seen, move.routine);
    cost->calls += move_calls(&move);
    /* The start is taken away and the end added, modulo 2^64. */
    if (G_LIKELY(move.outermost))
        cost->inclusive -= move.time * (uint64_t)(int64_t)move.direction;
    ledger->costs[move.running].exclusive += move.time - ledger->time;
    ledger->time = move.time;
}

static void feed(void *state, const Stretch *stretch)
{
    Ledger ledger = open_ledger(state, stretch->routines, stretch->first[-1].time);
    stretch_each (move, stretch)
        book_move(&ledger, *move);
}

static void feed_alone(void *state, Follower *follower, const Batch *batch, bool is_last)
{
    Ledger ledger = open_ledger(state, follower->routines, follow_begin(follower, batch));
    follow_batch(follower, batch, is_last, book_move, &ledger);
}

static bool communicates(const Routine *routine)
{
    static const char *const others[] = {"MPI_Init", "MPI_Finalize"};
    if (routine->work != WORK_MPI)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (g_ascii_strncasecmp(routine->name, others[i], strlen(others[i])) == 0)
            return false;
    return true;
}

static void flush(void *result, void *data, const Stretch *stretch)
{
    Profile *profile = result;
    ProfileState *state = data;
    LocationCost *location = &profile->locations.at[stretch->location];
    vec_each (routine, &state->seen) {
        LocalCost *local = &state->costs.at[*routine];
        Cost *cost = &profile->costs.at[*routine];
        cost->calls += local->calls;
        cost->inclusive += local->inclusive;
        spread_add(&cost->exclusive, local->exclusive, stretch->location);
        location->span += local->exclusive;
        location->communicating += communicates(cost->routine) ? local->exclusive : 0;
        *local = (LocalCost){0};
    }
    location->has_calls = state->seen.count > 0;
    location->span += state->costs.at[OUTSIDE].exclusive;
    profile->callers += location->has_calls;
    state->costs.at[OUTSIDE] = (LocalCost){0};
    state->seen.count = 0;
}

static int compare_costs(const void *a, const void *b)
{
    const Cost *x = *(const Cost *const *)a, *y = *(const Cost *const *)b;
    int order = ORDER(y->exclusive.sum, x->exclusive.sum);
    return order ? order : ORDER(x, y);
}

static void finish(void *result)
{
    Profile *profile = result;
    vec_each (cost, &profile->costs) {
        profile->ticks += cost->exclusive.sum;
        profile->calls += cost->calls;
        if (cost->calls)
            vec_push(&profile->order, cost);
    }
    vec_sort(&profile->order, compare_costs);
}

static void visit_result(Visitor *visitor, void *result)
{
    Profile *profile = result;
    visit_vec(visitor, &profile->costs);
    visit_vec(visitor, &profile->order);
    visit_vec(visitor, &profile->locations);
}

static void visit_profile_state(Visitor *visitor, void *data)
{
    ProfileState *state = data;
    visit_vec(visitor, &state->costs);
    visit_vec(visitor, &state->seen);
}

const Consumer profile_consumer = {
    .result_size = sizeof(Profile),
    .state_size = sizeof(ProfileState),
    .visit_result = visit_result,
    .visit_state = visit_profile_state,
    .turn = TURN_FIRST,
    .begin = begin,
    .feed = feed,
    .feed_alone = feed_alone,
    .flush = flush,
    .finish = finish,
};

const Profile *view_profile(View *view, GError **error)
{
    return pass_result(view, &profile_consumer, error);
}

char *location_label(View *view, Ref location)
{
    const LocationInfo *place = &view_layout(view)->places.at[location];
    const char *name = defs_name(view->defs, SPACE_LOCATION, location);
    if (place->rank == NO_REF)
        return g_strdup(name);
    if (place->thread == NO_REF)
        return g_strdup_printf("%u %s", place->rank, name);
    return place->thread ? g_strdup_printf("%u.%u", place->rank, place->thread)
                         : g_strdup_printf("%u", place->rank);
}
