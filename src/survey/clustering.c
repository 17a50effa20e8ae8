#include "survey/clustering.h"

#include "trace/cursor.h"
#include "trace/effects.h"

/* So many classes, the last to gain a member, are tried; and any whose counts are the same. */
enum { CLASSES_TRIED = 128 };
enum { RANKS_AT_ONCE = 256, TOLERANCE = 20 /* one in so many */ };

static bool counts_agree(uint64_t a, uint64_t b)
{
    uint64_t least = MIN(a, b), gap = MAX(a, b) - least;
    /* Chance is three standard deviations of two Poisson counts. */
    return least && (2 * gap < least || (unsigned __int128)gap * gap <= 9 * (a + b));
}

bool comparison_next(Comparison *comparison)
{
    static const CallCount end = {UINT32_MAX, 0};
    const CallCount *next[2];
    for (int i = 0; i < 2; i++) {
        const CallCounts *call_counts = comparison->call_counts[i];
        size_t place = comparison->next[i];
        next[i] = place < call_counts->counts.count ? &call_counts->counts.at[place] : &end;
    }
    comparison->routine = MIN(next[0]->routine, next[1]->routine);
    for (int i = 0; i < 2; i++) {
        comparison->calls[i] = next[i]->routine == comparison->routine ? next[i]->calls : 0;
        comparison->next[i] += comparison->calls[i] != 0;
    }
    comparison->agree = counts_agree(comparison->calls[0], comparison->calls[1]);
    return comparison->routine != end.routine;
}

static bool are_similar(const CallCounts *a, const CallCounts *b)
{
    uint64_t routines = 0, odd_routines = 0, odd_calls = 0;
    for (Comparison comparison = {.call_counts = {a, b}}; comparison_next(&comparison);
         routines++) {
        if (comparison.agree)
            continue;
        odd_calls += comparison.calls[0] + comparison.calls[1];
        if (++odd_routines * TOLERANCE > a->counts.count + b->counts.count ||
            odd_calls * TOLERANCE > a->total + b->total)
            return false;
    }
    return odd_routines * TOLERANCE <= routines;
}

typedef struct {
    View *view;
    const Routines *routines;
    Words locations; /* each after its rank, sorted */
    Ref first;       /* the rank of call_counts[0] */
    CallCounts call_counts[RANKS_AT_ONCE];
    Indices recent; /* classes */
    Table by_digest;
} Sorting;

typedef struct {
    const uint32_t *of_slot;
    uint64_t *calls; /* by routine */
    Indices called;
} Counting;

static bool count_batch(void *data, Batch *batch, GError **error G_GNUC_UNUSED)
{
    Counting *counting = data;
    batch_keep_if(batch, event, call_effects[event->kind].direction > 0);
    batch_each (event, batch) {
        uint32_t routine = counting->of_slot[event->slot];
        if (G_UNLIKELY(!counting->calls[routine]++))
            vec_push(&counting->called, routine);
    }
    return true;
}

static int compare_counts(const void *a, const void *b)
{
    return ORDER(((const CallCount *)a)->routine, ((const CallCount *)b)->routine);
}

static bool count_rank(void *data, size_t index, GError **error)
{
    Sorting *sorting = data;
    const Words *locations = &sorting->locations;
    uint64_t rank = sorting->first + index;
    g_autofree uint64_t *calls = g_new0(uint64_t, sorting->routines->all.count);
    Counting counting = {sorting->routines->of_slot.at, calls, {0}};
    bool ok = true;
    for (size_t i = vec_bisect(locations, word, *word >> 32 < rank);
         ok && i < locations->count && locations->at[i] >> 32 == rank; i++)
        ok = cursor_run(sorting->view, (Ref)locations->at[i], count_batch, &counting, error);
    CallCounts *call_counts = &sorting->call_counts[index];
    vec_each (routine, &counting.called) {
        vec_push(&call_counts->counts, {*routine, calls[*routine]});
        call_counts->total += calls[*routine];
    }
    vec_sort(&call_counts->counts, compare_counts);
    vec_free(&counting.called);
    return ok;
}

/* The class + 1, or 0. */
static size_t find_class(const Sorting *sorting, const Clustering *clustering,
                         const CallCounts *call_counts, Key digest)
{
    size_t same = table_get(&sorting->by_digest, digest);
    if (same && are_similar(&clustering->classes.at[same - 1].call_counts, call_counts))
        return same;
    for (size_t i = sorting->recent.count; i--;)
        if (are_similar(&clustering->classes.at[sorting->recent.at[i]].call_counts, call_counts))
            return sorting->recent.at[i] + 1;
    return 0;
}

static void classify(Sorting *sorting, Clustering *clustering, Ref rank, CallCounts *call_counts)
{
    Key digest = {call_counts->total, 0};
    vec_each (count, &call_counts->counts)
        digest.b =
            (digest.b * 0x9e3779b97f4a7c15 + count->routine) * 0xd6e8feb86659fd93 + count->calls;
    size_t found = find_class(sorting, clustering, call_counts, digest);
    if (!found) {
        vec_push(&clustering->classes, {.call_counts = *call_counts});
        *call_counts = (CallCounts){0};
        found = clustering->classes.count;
    }
    vec_push(&clustering->classes.at[found - 1].ranks, rank);
    table_set(&sorting->by_digest, digest, found);

    Indices *recent = &sorting->recent;
    size_t place = recent->count;
    while (place && recent->at[place - 1] != found - 1)
        place--;
    if (place || recent->count == CLASSES_TRIED)
        vec_remove(recent, place ? place - 1 : 0, 1);
    vec_push(recent, (uint32_t)found - 1);
}

static bool compute_clustering(View *view, const Memo *memo G_GNUC_UNUSED, void *result,
                               GError **error)
{
    const Layout *layout = view_layout(view);
    Sorting sorting = {.view = view, .routines = view_routines(view, error)};
    for (Ref location = 0; location < layout->places.count; location++)
        vec_push(&sorting.locations, (uint64_t)layout->places.at[location].rank << 32 | location);
    vec_sort(&sorting.locations, compare_words);
    bool ok = sorting.routines != NULL;
    for (; ok && sorting.first < layout_rank_count(layout); sorting.first += RANKS_AT_ONCE) {
        Ref count = MIN(layout_rank_count(layout) - sorting.first, RANKS_AT_ONCE);
        ok = pool_for("calls by process", count, count_rank, &sorting, error);
        for (Ref i = 0; i < count; i++) {
            classify(&sorting, result, sorting.first + i, &sorting.call_counts[i]);
            vec_free(&sorting.call_counts[i].counts);
            sorting.call_counts[i].total = 0;
        }
    }
    vec_free(&sorting.locations);
    vec_free(&sorting.recent);
    table_clear(&sorting.by_digest);
    return ok;
}

static void clear_clustering(void *result)
{
    Clustering *clustering = result;
    vec_each (class, &clustering->classes) {
        vec_free(&class->ranks);
        vec_free(&class->call_counts.counts);
    }
    vec_free(&clustering->classes);
}

const Clustering *view_clustering(View *view, GError **error)
{
    static const Memo memo = {sizeof(Clustering), compute_clustering, clear_clustering};
    return view_memo(view, &memo, error);
}
