#include "comm/suspects.h"

#include "analysis/device_idle.h"
#include "analysis/streams.h"
#include "comm/delays.h"
#include "comm/iterations.h"
#include "comm/waits.h"

#include <otf2/OTF2_Definitions.h>

/* Each suspect takes a replay. */
enum { MOST_OF_A_KIND = 3 };

typedef struct {
    Suspects *suspects;
    View *view;
    double least;
    const Scope *scope;
    const Layout *layout;     /* of the uncut view */
    const Routines *routines; /* likewise */
    const Profile *profile;   /* likewise */
} SuspectSearch;

/* What a routine is blamed for, and the largest part of that. */
typedef struct {
    double ticks, largest;
    uint32_t routine;
    uint32_t where; /* a rank, a path or an index, as its user says */
} Blame;

typedef VEC(Blame) Blames;

static void blame(Blames *blames, uint32_t routine, double ticks, uint32_t where)
{
    vec_pad(blames, routine + 1);
    Blame *own = &blames->at[routine];
    own->routine = routine;
    own->ticks += ticks;
    if (ticks > own->largest) {
        own->largest = ticks;
        own->where = where;
    }
}

static int compare_blames(const void *a, const void *b)
{
    const Blame *left = a, *right = b;
    return left->ticks != right->ticks ? ORDER(right->ticks, left->ticks)
                                       : ORDER(left->routine, right->routine);
}

static void keep_worst(const SuspectSearch *search, Blames *blames, size_t most)
{
    vec_sort(blames, compare_blames);
    blames->count = MIN(most, vec_bisect(blames, own, own->ticks > search->least));
}

static Suspect *add_suspect(const SuspectSearch *search, FindingKind kind, const Blame *blamed,
                            Ref rank, WhatIf remedy)
{
    vec_push(search->suspects,
             {{kind, blamed->routine, OUTSIDE, rank, .cost = blamed->ticks}, .remedy = remedy});
    Suspect *suspect = vec_last(search->suspects);
    const Routines *routines = search->routines;
    vec_push(&suspect->routines, blamed->routine);
    if (routines->any_step && blamed->routine == routines->any_step)
        for (uint32_t routine = 0; routine < routines->all.count; routine++)
            if (routines->all.at[routine].is_step)
                vec_push(&suspect->routines, routine);
    return suspect;
}

static bool does_io(const Routine *routine)
{
    return routine->work == WORK_IO || routine_is_mpi(routine, "MPI_File_");
}

static bool does_work(const Routine *routine)
{
    return routine->work == WORK_APPLICATION || routine->work == WORK_GPU ||
           routine->work == WORK_IO || routine->role == OTF2_REGION_ROLE_PARALLEL ||
           routine->role == OTF2_REGION_ROLE_LOOP;
}

static double row_cost(const RankCost *row, unsigned direct_kind)
{
    return row->ticks[direct_kind] + row->ticks[direct_kind + 1];
}

/* Blames work for a kind of direct cost, and for the indirect one that follows it. */
static void blame_work(const SuspectSearch *search, const Delays *delays, unsigned kind,
                       Blames *blames)
{
    vec_each (row, &delays->costs.costs.rows) {
        uint32_t routine = delays->costs.paths.all.at[row->key.a].routine;
        if (row->key.a != ROOT_PATH && does_work(&search->routines->all.at[routine]))
            blame(blames, routine, row_cost(row, kind), 0);
    }
}

/* Where many routines each delay a little, the innermost call around enough of them is blamed. */
static void blame_callers(const SuspectSearch *search, const Delays *delays, Blames *blames)
{
    enum { SMALL_SHARE = 20, LARGE_SHARE = 3 };
    const CallPaths *paths = &delays->costs.paths;
    auto_vec Blames by_path = {0};
    vec_pad(&by_path, paths->all.count);
    vec_pad(blames, search->routines->all.count);
    vec_each (row, &delays->costs.costs.rows) {
        double ticks = blames->at[paths->all.at[row->key.a].routine].ticks;
        if (ticks > 0 && ticks * SMALL_SHARE < (double)delays->waiting)
            blame(&by_path, (uint32_t)row->key.a, row_cost(row, DELAY_DIRECT), 0);
    }
    for (size_t path = paths->all.count; path-- > 1;) {
        const CallPath *call = &paths->all.at[path];
        Blame own = by_path.at[path];
        if (own.ticks * LARGE_SHARE >= (double)delays->waiting &&
            does_work(&search->routines->all.at[call->routine]))
            blame(blames, call->routine, own.ticks, 0);
        else
            blame(&by_path, call->parent, own.ticks, 0);
    }
}

/* The rank whose work in a routine, and in what that calls, has the largest cost. */
static Ref find_culprit(const SuspectSearch *search, const Delays *delays, uint32_t routine)
{
    auto_vec Bytes below = {0};
    auto_vec Blames ranks = {0};
    paths_below(&delays->costs.paths, &(Indices){&routine, 1, 1}, &below);
    vec_each (row, &delays->costs.costs.rows)
        if (below.at[row->key.a] && row->key.b < layout_rank_count(search->layout))
            blame(&ranks, (Ref)row->key.b, row_cost(row, DELAY_DIRECT), (Ref)row->key.b);
    vec_sort(&ranks, compare_blames);
    return ranks.count && ranks.at->ticks > 0 ? ranks.at->where : NO_REF;
}

static void suspect_uneven_work(const SuspectSearch *search, const Delays *delays)
{
    auto_vec Blames blames = {0};
    double ranks = layout_rank_count(search->layout);
    blame_work(search, delays, DELAY_DIRECT, &blames);
    blame_callers(search, delays, &blames);
    keep_worst(search, &blames, MOST_OF_A_KIND);
    vec_each (blamed, &blames) {
        Ref rank = find_culprit(search, delays, blamed->routine);
        if (blamed->routine == search->routines->any_step ||
            search->profile->routines.at[blamed->routine].by_location.count > 1)
            add_suspect(search, FINDING_IMBALANCE, blamed, rank, (WhatIf){.kind = WHATIF_BALANCE});
        else if (ranks > 1)
            add_suspect(search, FINDING_SERIAL_WORK, blamed, rank,
                        (WhatIf){WHATIF_SCALE, .factor = 1 / ranks});
    }
}

static void suspect_idle_threads(const SuspectSearch *search, const Delays *delays)
{
    auto_vec Blames blames = {0};
    blame_work(search, delays, DELAY_IDLE_DIRECT, &blames);
    keep_worst(search, &blames, MOST_OF_A_KIND);
    vec_each (blamed, &blames) {
        Suspect *suspect = add_suspect(search, FINDING_IDLE_THREADS, blamed, NO_REF,
                                       (WhatIf){WHATIF_SCALE, .is_exclusive = true});
        double masters = 0, threads = 0;
        vec_each (place, &search->layout->places) {
            vec_push(&suspect->locations, place->thread == 0);
            masters += place->thread == 0;
            threads += place->thread != NO_REF;
        }
        suspect->remedy.factor = masters / MAX(threads, 1);
    }
}

static bool is_of_message(WaitCause cause)
{
    return cause == CAUSE_LATE_SENDER || cause == CAUSE_LATE_RECEIVER;
}

/* Others end a piece of the program, or wait for a result that it cannot do without. */
static bool is_avoidable(WaitCause cause)
{
    return cause != CAUSE_CREATE && cause != CAUSE_FINALIZE &&
           (cause < CAUSE_THREAD_BARRIER || cause == CAUSE_LOCK || cause == CAUSE_CRITICAL);
}

/* An exchange is known by the routine around its calls, unless that has collectives as well. */
static void blame_waits(const Waits *waits, Blames *exchanges, Blames *syncs)
{
    const CallPath *paths = waits->model->paths.all.at;
    auto_vec Bytes has_syncs = {0};
    vec_pad(&has_syncs, waits->routines->all.count);
    has_syncs.at[OUTSIDE] = true;
    vec_each (row, &waits->paths)
        if (!is_of_message(path_waits_cause(row)))
            for (uint32_t path = path_waits_path(row); path; path = paths[path].parent)
                has_syncs.at[paths[path].routine] = true;
    vec_each (row, &waits->paths) {
        const CallPath *path = &paths[path_waits_path(row)];
        WaitCause cause = path_waits_cause(row);
        uint32_t caller = path == paths || !path->parent ? OUTSIDE : paths[path->parent].routine;
        if (waits->routines->all.at[caller].work == WORK_GPU)
            caller = launch_operator(&waits->model->paths, waits->routines, path->parent);
        if (is_of_message(cause))
            blame(exchanges, has_syncs.at[caller] ? path->routine : caller,
                  (double)row->total.ticks, OUTSIDE);
        else if (is_avoidable(cause))
            blame(syncs, path->routine, (double)row->total.ticks, caller);
    }
}

static void suspect_synchronization(const SuspectSearch *search, const Waits *waits)
{
    auto_vec Blames exchanges = {0}, syncs = {0};
    blame_waits(waits, &exchanges, &syncs);
    keep_worst(search, &exchanges, MOST_OF_A_KIND);
    keep_worst(search, &syncs, MOST_OF_A_KIND);
    vec_each (blamed, &exchanges)
        add_suspect(search, FINDING_CHAIN, blamed, NO_REF, (WhatIf){.kind = WHATIF_NO_SYNC});
    vec_each (blamed, &syncs)
        add_suspect(search, FINDING_SYNC, blamed, NO_REF, (WhatIf){.kind = WHATIF_NO_SYNC})
            ->finding.caller = blamed->where;
}

/* This one is always replayed, since that also tells how much could not be judged. */
static void suspect_network(const SuspectSearch *search, const Waits *waits)
{
    auto_vec Blames blames = {0};
    blame(&blames, OUTSIDE, 0, 0);
    for (uint32_t i = 0; i < waits->judged.count; i++)
        if (routine_network_use(&waits->routines->all.at[i]) != NETWORK_NONE)
            blame(&blames, i, (double)waits->judged.at[i], 0);
    vec_each (row, &waits->paths) {
        uint32_t routine = path_waits_routine(waits, row);
        if (routine_network_use(&waits->routines->all.at[routine]) != NETWORK_NONE)
            blame(&blames, routine, -(double)row->total.ticks, 0);
    }
    vec_sort(&blames, compare_blames);
    add_suspect(search, FINDING_TRANSFER, blames.at, NO_REF,
                (WhatIf){.kind = WHATIF_IDEAL_NETWORK});
}

static void suspect_io(const SuspectSearch *search)
{
    const Profile *own = view_profile(search->view, NULL);
    Blame blamed = {0};
    vec_each (routine, &own->order) {
        if (!does_io(&search->routines->all.at[*routine]))
            continue;
        blamed.routine = blamed.routine ? blamed.routine : *routine;
        blamed.ticks += (double)own->routines.at[*routine].by_location.sum;
    }
    if (blamed.ticks <= search->least)
        return;
    const Spread *ranks = &own->routines.at[blamed.routine].by_rank;
    Ref rank = scope_uncut_rank(search->scope, search->view, ranks->count ? ranks->max_at : NO_REF);
    Suspect *suspect =
        add_suspect(search, FINDING_IO, &blamed, rank, (WhatIf){.kind = WHATIF_SCALE});
    vec_each (routine, &search->profile->order)
        if (*routine != blamed.routine && does_io(&search->routines->all.at[*routine]))
            vec_push(&suspect->routines, *routine);
}

/* Outliers. */

static uint32_t outlier_routine(const Iterations *iterations, const IterationOutlier *outlier)
{
    return outlier->path == ROOT_PATH ? OUTSIDE : iterations->paths.all.at[outlier->path].routine;
}

static bool is_explained_here(const Iterations *iterations, const IterationOutlier *outlier)
{
    const Iteration *own = &iterations->all.at[outlier->index];
    return outlier->location != NO_REF && scope_clip(iterations->scope, own->from, own->to);
}

/* Takes the added work out of the routine's calls in that iteration. */
static void shorten_outlier(const Iterations *iterations, const IterationOutlier *outlier,
                            LocatedStretches *stretches)
{
    CallLogReader reader = {.logs = iterations->states->logs};
    LoggedCalls calls =
        logged_calls_begin(&reader, outlier->location, outlier_routine(iterations, outlier),
                           outlier->round.from, outlier->round.to);
    size_t first = stretches->count;
    double ticks = 0;
    while (logged_calls_next(&calls)) {
        vec_push(stretches, {outlier->location, {calls.enter, calls.leave, .factor = 1}});
        ticks += (double)(calls.leave - calls.enter);
    }
    for (size_t i = first; ticks > 0 && i < stretches->count; i++)
        stretches->at[i].stretch.factor = MAX(1 - (double)outlier->path_excess / ticks, 0);
}

static void suspect_outliers(const SuspectSearch *search, const Iterations *iterations)
{
    auto_vec Blames blames = {0};
    vec_each (outlier, &iterations->outliers)
        if (is_explained_here(iterations, outlier))
            blame(&blames, outlier_routine(iterations, outlier), (double)outlier->excess,
                  (uint32_t)(outlier - iterations->outliers.at));
    keep_worst(search, &blames, MOST_OF_A_KIND);
    vec_each (blamed, &blames) {
        const IterationOutlier *worst = &iterations->outliers.at[blamed->where];
        Suspect *suspect = add_suspect(search, FINDING_OUTLIER, blamed,
                                       search->layout->places.at[worst->location].rank,
                                       (WhatIf){.kind = WHATIF_STRETCHES});
        suspect->finding.iteration = worst->index;
        vec_each (outlier, &iterations->outliers) {
            if (!is_explained_here(iterations, outlier) ||
                outlier_routine(iterations, outlier) != blamed->routine)
                continue;
            suspect->finding.iterations++;
            shorten_outlier(iterations, outlier, &suspect->stretches);
        }
    }
}

/* Accelerators. */

/*
 * From the first work of a rank's devices to the last, its threads take no time of their own. Those
 * of the ranks that the view lacks take none throughout it.
 */
static void hasten_hosts(const SuspectSearch *search, const DeviceIdleness *idleness,
                         LocatedStretches *stretches)
{
    const Scope *scope = search->scope;
    const CallLog *logs = view_call_logs(scope->uncut, NULL)->locations.at;
    for (Ref location = 0; location < search->layout->places.count; location++) {
        const LocationInfo *place = &search->layout->places.at[location];
        Ref own = scope_own_rank(scope, search->view, place->rank);
        if (place->thread == NO_REF || (own != NO_REF && own >= idleness->spans.count))
            continue;
        TimeSpan span = own != NO_REF ? idleness->spans.at[own]
                                      : (TimeSpan){MAX(logs[location].first, scope->from),
                                                   MIN(logs[location].last, scope->to)};
        vec_push(stretches, {location, {span.from, span.to, .factor = 0}});
    }
}

static bool suspect_idle_devices(const SuspectSearch *search, GError **error)
{
    View *view = search->view;
    const Streams *streams = view_streams(view, error);
    const DeviceIdleness *idleness =
        streams ? view_analysis(view, &device_idle_analysis, error) : NULL;
    if (!idleness)
        return false;
    auto_vec Blames blames = {0};
    double idle = 0;
    vec_each (cause, &idleness->causes) {
        blame(&blames, (uint32_t)cause->key.b, (double)cause->ticks,
              streams->devices.at[cause->key.a].rank);
        idle += (double)cause->ticks;
    }
    if (!blames.count || idle <= search->least)
        return true;
    vec_sort(&blames, compare_blames);
    Suspect *suspect = add_suspect(search, FINDING_IDLE_DEVICE, blames.at,
                                   scope_uncut_rank(search->scope, view, blames.at->where),
                                   (WhatIf){.kind = WHATIF_STRETCHES});
    suspect->finding.cost = idle;
    hasten_hosts(search, idleness, &suspect->stretches);
    return true;
}

bool suspects_find(Suspects *suspects, View *view, double least, GError **error)
{
    const Delays *delays = view_delays(view, error);
    const Waits *waits = delays ? view_waits(view, error) : NULL;
    const Iterations *iterations = waits ? view_iterations(view, error) : NULL;
    const Profile *profile = iterations ? view_profile(delays->scope->uncut, error) : NULL;
    if (!profile)
        return false;
    SuspectSearch search = {
        suspects, view, least, delays->scope, delays->states->layout, delays->states->routines,
        profile};
    suspect_network(&search, waits);
    suspect_outliers(&search, iterations);
    suspect_uneven_work(&search, delays);
    suspect_synchronization(&search, waits);
    suspect_idle_threads(&search, delays);
    suspect_io(&search);
    return !view_has_streams(view) || suspect_idle_devices(&search, error);
}

void suspects_clear(Suspects *suspects)
{
    vec_each (suspect, suspects) {
        vec_free(&suspect->routines);
        vec_free(&suspect->locations);
        vec_free(&suspect->stretches);
    }
    vec_free(suspects);
}

WhatIf suspect_remedy(const Suspect *suspect)
{
    WhatIf remedy = suspect->remedy;
    remedy.routines = &suspect->routines;
    remedy.locations = suspect->locations.at;
    remedy.stretches = &suspect->stretches;
    return remedy;
}
