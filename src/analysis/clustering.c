#include "analysis/clustering.h"

#include "trace/walker.h"

/* So many classes, the last to gain a member, are tried; and any whose counts are the same. */
enum { CLASSES_TRIED = 128 };
enum { TOLERANCE = 20 /* one in so many */, TIME_FACTOR = 8 };
static const double LEAST_TIME_GAP = 0.005, LEAST_COMMON_SHARE = 0.75;

static bool counts_agree(uint64_t a, uint64_t b)
{
    uint64_t least = MIN(a, b), gap = MAX(a, b) - least;
    /* Chance is three standard deviations of two Poisson counts. */
    return least && (2 * gap < least || (unsigned __int128)gap * gap <= 9 * (a + b));
}

bool comparison_next(Comparison *comparison)
{
    static const CallCount end = {UINT32_MAX, 0, 0};
    const CallCount *next[2];
    for (int i = 0; i < 2; i++) {
        const CallCounts *call_counts = comparison->call_counts[i];
        size_t place = comparison->next[i];
        next[i] = place < call_counts->counts.count ? &call_counts->counts.at[place] : &end;
    }
    comparison->routine = MIN(next[0]->routine, next[1]->routine);
    for (int i = 0; i < 2; i++) {
        comparison->calls[i] = next[i]->routine == comparison->routine ? next[i]->calls : 0;
        comparison->ticks[i] = comparison->calls[i] ? next[i]->ticks : 0;
        comparison->shares[i] =
            (double)comparison->ticks[i] / (double)MAX(comparison->call_counts[i]->ticks, 1);
        comparison->next[i] += comparison->calls[i] != 0;
    }
    comparison->agree = counts_agree(comparison->calls[0], comparison->calls[1]);
    double min = MIN(comparison->shares[0], comparison->shares[1]);
    double max = MAX(comparison->shares[0], comparison->shares[1]);
    comparison->times_agree =
        !comparison->agree || max <= TIME_FACTOR * min || max - min < LEAST_TIME_GAP;
    return comparison->routine != end.routine;
}

static bool are_similar(const CallCounts *a, const CallCounts *b)
{
    uint64_t routines = 0, odd_routines = 0, odd_calls = 0;
    double common_share = 0;
    for (Comparison comparison = {.call_counts = {a, b}}; comparison_next(&comparison);
         routines++) {
        if (!comparison.times_agree)
            return false;
        common_share += MIN(comparison.shares[0], comparison.shares[1]);
        if (comparison.agree)
            continue;
        odd_calls += comparison.calls[0] + comparison.calls[1];
        if (++odd_routines * TOLERANCE > a->counts.count + b->counts.count ||
            odd_calls * TOLERANCE > a->total + b->total)
            return false;
    }
    return odd_routines * TOLERANCE <= routines &&
           (common_share >= LEAST_COMMON_SHARE || !a->ticks || !b->ticks);
}

typedef struct {
    uint32_t slot, routine;
} CountedCall;

typedef struct {
    CallCounts own; /* at the end of a rank: all of it, on its first location */
    CallStack stack;
    uint64_t unbalanced;
} CountState;

typedef struct {
    CountState *state;
    const uint32_t *of_slot;
    CallCount *counts; /* by routine */
} CountWalk;

INLINED void count_call(void *data, CallTransition move)
{
    CountWalk *walk = data;
    CountedCall *top = move.top;
    walk->counts[top->routine].ticks += move.ticks;
    if (move.cause != CALL_RECORDED) {
        walk->state->unbalanced += transition_is_unbalanced(move);
        return;
    }
    uint32_t routine = top[1].routine = walk->of_slot[move.slot];
    uint64_t enters = move.direction > 0;
    if (UNLIKELY(enters > walk->counts[routine].calls))
        vec_push(&walk->state->own.counts, {.routine = routine});
    walk->counts[routine].calls += enters;
}

static bool feed(void *data, const AnalysisInput *input, GError **error G_GNUC_UNUSED)
{
    CountState *state = data;
    CallCounts *scratch = input->scratch;
    vec_pad(&scratch->counts, input->routines->all.count);
    CountWalk walk = {state, input->routines->of_slot.at, scratch->counts.at};
    walk_calls(&state->stack, CountedCall, input->batch, count_call, &walk);
    if (input->is_last)
        walk_calls_to_end(&state->stack, CountedCall, count_call, &walk);
    for (size_t i = 0; input->is_last && i < state->own.counts.count; i++) {
        CallCount *own = &state->own.counts.at[i], *counted = &walk.counts[own->routine];
        *own = (CallCount){own->routine, counted->calls, counted->ticks};
        *counted = (CallCount){0};
    }
    return true;
}

static int compare_counts(const void *a, const void *b)
{
    return ORDER(((const CallCount *)a)->routine, ((const CallCount *)b)->routine);
}

static bool end_rank(const RankStates *rank, GError **error G_GNUC_UNUSED)
{
    CountState *states = rank->states;
    CallCounts *all = &states->own;
    for (size_t i = 1; i < rank->count; i++)
        vec_append(&all->counts, states[i].own.counts.at, states[i].own.counts.count);
    vec_sort(&all->counts, compare_counts);
    size_t kept = 0;
    vec_each (count, &all->counts) {
        all->total += count->calls;
        all->ticks += count->ticks;
        if (kept && all->counts.at[kept - 1].routine == count->routine) {
            all->counts.at[kept - 1].calls += count->calls;
            all->counts.at[kept - 1].ticks += count->ticks;
        } else {
            all->counts.at[kept++] = *count;
        }
    }
    all->counts.count = kept;
    return true;
}

/* The class + 1, or 0. */
static size_t find_class(const Clustering *clustering, const CallCounts *call_counts, Key digest)
{
    size_t same = table_get(&clustering->by_digest, digest);
    if (same && are_similar(&clustering->classes.at[same - 1].call_counts, call_counts))
        return same;
    for (size_t i = clustering->recent.count; i--;)
        if (are_similar(&clustering->classes.at[clustering->recent.at[i]].call_counts, call_counts))
            return clustering->recent.at[i] + 1;
    return 0;
}

static void add_rank(void *result, const RankStates *states)
{
    Clustering *clustering = result;
    CallCounts *call_counts = &((CountState *)states->states)->own;
    Ref rank = states->rank;
    for (size_t i = 0; i < states->count; i++)
        clustering->unbalanced += ((CountState *)states->states)[i].unbalanced;
    if (rank == NO_REF)
        return;
    Key digest = {call_counts->total, 0};
    vec_each (count, &call_counts->counts)
        digest.b =
            (digest.b * 0x9e3779b97f4a7c15 + count->routine) * 0xd6e8feb86659fd93 + count->calls;
    size_t found = find_class(clustering, call_counts, digest);
    if (!found) {
        vec_push(&clustering->classes, {.call_counts = *call_counts});
        *call_counts = (CallCounts){0};
        found = clustering->classes.count;
    }
    vec_push(&clustering->classes.at[found - 1].ranks, rank);
    table_set(&clustering->by_digest, digest, found);

    Indices *recent = &clustering->recent;
    size_t place = recent->count;
    while (place && recent->at[place - 1] != found - 1)
        place--;
    if (place || recent->count == CLASSES_TRIED)
        vec_remove(recent, place ? place - 1 : 0, 1);
    vec_push(recent, (uint32_t)found - 1);
}

static void visit_counts(Visitor *visitor, void *counts)
{
    visit_vec(visitor, &((CallCounts *)counts)->counts);
}

static void visit_cluster(Visitor *visitor, Cluster *class)
{
    visit_vec(visitor, &class->ranks);
    visit_counts(visitor, &class->call_counts);
}

static void visit_clustering(Visitor *visitor, void *result)
{
    Clustering *clustering = result;
    visit_nested(visitor, &clustering->classes, visit_cluster);
    visit_vec(visitor, &clustering->recent);
    table_visit(visitor, &clustering->by_digest);
}

static void visit_count_state(Visitor *visitor, void *data)
{
    CountState *state = data;
    visit_counts(visitor, &state->own);
    stack_visit(visitor, &state->stack);
}

const Analysis clustering_analysis = {
    .size = sizeof(Clustering),
    .visit = visit_clustering,
    .state_size = sizeof(CountState),
    .visit_state = visit_count_state,
    .scratch_size = sizeof(CallCounts),
    .visit_scratch = visit_counts,
    .feed = feed,
    .end_rank = end_rank,
    .add_rank = add_rank,
};
