/* The ranks and threads of a table, and the lanes for its intervals that do not nest. */
#include "base/text.h"
#include "sources/lanes.h"
#include "sources/table/intervals.h"

#include <otf2/otf2.h>

typedef struct {
    TableThread cells;
    const char *host, *rank, *thread, *location;
    Ref number; /* in Intervals.threads */
} NamedThread;

typedef struct {
    Intervals *intervals;
    Defs *defs;
    Ref machine, process;
    Table nodes;             /* a host's string -> its node + 1 */
    uint64_t ranks, threads; /* so far; and those of the latest rank */
    size_t moved;            /* to a lane */
} Placer;

/* The shorter first, so that numbers come in their order. An empty cell comes last. */
static int compare_cells(const char *x, const char *y)
{
    return strlen(x) != strlen(y) ? ORDER(strlen(x) - 1, strlen(y) - 1) : strcmp(x, y);
}

static int compare_threads(const void *a, const void *b)
{
    const NamedThread *x = a, *y = b;
    int order = compare_cells(x->rank, y->rank);
    order = order ? order : compare_cells(x->host, y->host);
    order = order ? order : compare_cells(x->thread, y->thread);
    order = order ? order : compare_cells(x->location, y->location);
    return order ? order : ORDER(x->number, y->number);
}

/* The outer first. */
static int compare_intervals(const void *a, const void *b)
{
    const IntervalRow *x = a, *y = b;
    if (x->start != y->start)
        return ORDER(x->start, y->start);
    if (x->end != y->end)
        return ORDER(y->end, x->end);
    return x->depth != y->depth ? ORDER(x->depth, y->depth) : ORDER(x->row, y->row);
}

/*
 * calls.csv has each call after those inside it. That and the depths settle what times cannot:
 * where calls lie that take no time. This finds the order of entering, if the rows are like that.
 */
static bool order_by_depths(IntervalRow *calls, size_t count)
{
    auto_vec Indices roots = {0};  /* the calls that have no caller yet */
    auto_vec Indices firsts = {0}; /* by call: the first row below it, or its own */
    for (uint32_t i = 0; i < count; i++) {
        const IntervalRow *call = &calls[i];
        uint32_t first = i;
        for (; roots.count && calls[*vec_last(&roots)].depth > call->depth; roots.count--) {
            const IntervalRow *inner = &calls[*vec_last(&roots)];
            if (inner->depth != call->depth + 1 || inner->start < call->start ||
                inner->end > call->end)
                return false;
            first = firsts.at[*vec_last(&roots)];
        }
        if (!call->depth || (roots.count && calls[*vec_last(&roots)].end > call->start))
            return false;
        vec_push(&firsts, first);
        vec_push(&roots, i);
    }
    vec_each (root, &roots)
        if (calls[*root].depth != calls[roots.at[0]].depth)
            return false;
    /* Before a call come its callers, and all that has ended before the first row below it. */
    auto_vec VEC(IntervalRow) ended = {0};
    vec_append(&ended, calls, count);
    for (size_t i = 0; i < count; i++)
        calls[firsts.at[i] + ended.at[i].depth - vec_last(&ended)->depth] = ended.at[i];
    return true;
}

static void add_process(Placer *placer, const NamedThread *thread)
{
    Defs *defs = placer->defs;
    Key host = {thread->cells.host, 0};
    if (*thread->host && !table_get(&placer->nodes, host)) {
        Ref class = defs_intern(defs, "node");
        table_set(&placer->nodes, host,
                  defs_add(defs, DEF_NODE, host.a, class, placer->machine) + 1U);
    }
    g_autofree char *name = g_ascii_isdigit(*thread->rank)
                                ? g_strconcat("rank ", thread->rank, NULL)
                            : *thread->rank ? g_strdup(thread->rank)
                                            : g_strdup("process");
    Ref title = defs_intern(defs, name);
    placer->process =
        defs_add(defs, DEF_PROCESS, title, OTF2_LOCATION_GROUP_TYPE_PROCESS,
                 *thread->host ? table_get(&placer->nodes, host) - 1 : placer->machine, NO_REF);
    placer->ranks++;
    placer->threads = 0;
}

static Ref add_location(Placer *placer, const char *name)
{
    Ref title = defs_intern(placer->defs, name);
    uint64_t id = placer->threads++ << 32 | (placer->ranks - 1);
    return defs_add(placer->defs, DEF_LOCATION, title, OTF2_LOCATION_TYPE_CPU_THREAD,
                    placer->process, id);
}

static void add_lanes(Placer *placer, Ref owner, size_t count)
{
    for (size_t lane = 1; lane <= count; lane++) {
        g_autofree char *name = g_strdup_printf(
            "%s, lane %zu", defs_name(placer->defs, SPACE_LOCATION, owner), lane + 1);
        lane_define_owner(placer->defs, add_location(placer, name), owner);
    }
}

/* Puts a thread's intervals in the order in which they are entered, and gives each its location. */
static void place_thread(Placer *placer, const NamedThread *thread, IntervalRow *first,
                         IntervalRow *end)
{
    const char *own = *thread->thread ? thread->thread : thread->location;
    g_autofree char *name =
        g_strconcat(*thread->thread || !*own ? "thread" : "location", *own ? " " : "", own, NULL);
    Ref location = add_location(placer, name);
    auto_vec VEC(const IntervalRow *) open = {0};
    g_auto(Lanes) lanes = {0};
    bool nest = placer->intervals->nest;
    if (first < end && !order_by_depths(first, (size_t)(end - first)))
        qsort(first, (size_t)(end - first), sizeof *first, compare_intervals);
    for (IntervalRow *interval = first; interval < end; interval++) {
        while (open.count && !interval_is_open(*vec_last(&open), interval))
            open.count--;
        const IntervalRow *outer = open.count ? *vec_last(&open) : NULL;
        LaneInterval times = {interval->start, interval->end};
        interval->thread = location;
        if ((nest && lanes_have_caller(&lanes, times, outer ? outer->start : INT64_MIN)) ||
            (outer && (!nest || interval->end > outer->end))) {
            interval->thread += lanes_place(&lanes, nest ? lanes.latest : NO_LANE, times);
            placer->moved++;
        } else {
            vec_push(&open, interval);
        }
    }
    add_lanes(placer, location, lanes.all.count);
}

/* Sorts by IntervalRow.thread, keeping the order within each, and sets `first_intervals`. */
static void sort_by_thread(Intervals *intervals, Ref threads)
{
    auto_vec VEC(IntervalRow) unsorted = {0};
    vec_append(&unsorted, intervals->all.at, intervals->all.count);
    intervals->first_intervals.count = 0;
    vec_pad(&intervals->first_intervals, threads + 1);
    size_t *firsts = intervals->first_intervals.at;
    vec_each (interval, &unsorted)
        firsts[interval->thread]++;
    for (Ref thread = 0; thread < threads; thread++)
        firsts[thread + 1] += firsts[thread];
    for (size_t i = unsorted.count; i--;)
        intervals->all.at[--firsts[unsorted.at[i].thread]] = unsorted.at[i];
}

void intervals_place(Intervals *intervals, View *view)
{
    Defs *defs = view->defs;
    Ref machine = defs_intern(defs, "machine");
    Placer placer = {intervals, defs,
                     .machine = defs_add(defs, DEF_NODE, machine, machine, NO_REF)};
    auto_vec VEC(NamedThread) threads = {0};
    /* Readers refuse an archive without locations. */
    if (!intervals->threads.count)
        vec_push(&intervals->threads, {NO_REF, NO_REF, NO_REF, NO_REF});
    vec_each (cells, &intervals->threads)
        vec_push(&threads, {*cells, defs_string(defs, cells->host), defs_string(defs, cells->rank),
                            defs_string(defs, cells->thread), defs_string(defs, cells->location),
                            (Ref)(cells - intervals->threads.at)});
    vec_sort(&threads, compare_threads);
    sort_by_thread(intervals, (Ref)threads.count);
    const size_t *firsts = intervals->first_intervals.at;
    vec_each (thread, &threads) {
        if (thread == threads.at || thread[-1].cells.rank != thread->cells.rank ||
            thread[-1].cells.host != thread->cells.host)
            add_process(&placer, thread);
        place_thread(&placer, thread, intervals->all.at + firsts[thread->number],
                     intervals->all.at + firsts[thread->number + 1]);
    }
    sort_by_thread(intervals, defs_count(defs, SPACE_LOCATION));
    table_clear(&placer.nodes);
    if (placer.moved)
        view_note(view, "Intervals that overlap others, and so are on extra lanes: %s",
                  show_count(placer.moved).text);
}
