#include "comm/stretches.h"

#include "analysis/call_log.h"
#include "comm/handoff_waits.h"

/* It may be moved up to the last one, if that begins at `movable_from` or later. */
INLINED void add_stretch(Spill *spill, const Stretch *begun, uint64_t to, uint64_t movable_from)
{
    Stretch *last = spill->tail.count ? (Stretch *)(spill->tail.at + spill->tail.count) - 1 : NULL;
    if (last && last->round == begun->round &&
        (last->to == begun->from || last->from >= movable_from)) {
        last->to += to - begun->from;
    } else if (begun->from < to) {
        last = (Stretch *)vec_extend(&spill->tail, sizeof *last);
        last->from = begun->from;
        last->to = to;
        last->round = begun->round;
    }
}

/* Balancing. */

typedef struct {
    double ticks; /* on all locations */
    double own;   /* on the latest location */
    uint32_t locations, latest;
} RoundTotal;

typedef VEC(RoundTotal) RoundTotals;
typedef VEC(RoundTotals) RoundsByRoutine;

static RoundTotal *find_round(RoundsByRoutine *all, uint64_t round)
{
    return &all->at[round >> 32].at[(uint32_t)round];
}

static RoundTotal *add_round(RoundsByRoutine *all, uint64_t round)
{
    if (round >> 32 >= all->count || (uint32_t)round >= all->at[round >> 32].count) {
        vec_pad(all, (round >> 32) + 1);
        vec_pad(&all->at[round >> 32], (size_t)(uint32_t)round + 1);
    }
    return find_round(all, round);
}

static double work_in(const Stretch *stretch, const TimeSpans *waits)
{
    return (double)(stretch->to - stretch->from -
                    (waits->count ? time_spans_clip(waits, stretch->from, stretch->to) : 0));
}

static void balance(Stretches *stretches, const TimeSpans *waits)
{
    auto_vec RoundsByRoutine all = {0};
    for (Ref location = 0; location < stretches->locations.count; location++) {
        StretchList list = stretches_of(stretches, location);
        vec_each (stretch, &list) {
            RoundTotal *round = add_round(&all, stretch->round);
            round->ticks += work_in(stretch, &waits[location]);
            round->locations += round->latest != location + 1;
            round->latest = location + 1;
        }
    }
    for (Ref location = 0; location < stretches->locations.count; location++) {
        StretchList list = stretches_of(stretches, location);
        vec_each (stretch, &list)
            find_round(&all, stretch->round)->own = 0;
        vec_each (stretch, &list)
            find_round(&all, stretch->round)->own += work_in(stretch, &waits[location]);
        vec_each (stretch, &list) {
            const RoundTotal *round = find_round(&all, stretch->round);
            stretch->factor = round->own ? round->ticks / round->locations / round->own : 1;
        }
    }
    vec_each (rounds, &all) {
        stretches->has_uneven_rounds |=
            rounds->count && vec_last(rounds)->locations < rounds->at->locations;
        vec_free(rounds);
    }
}

/* No chain of dependencies can add more than all locations do together. */
static bool add_up_shifts(Stretches *stretches, GError **error)
{
    double added = 0;
    for (Ref location = 0; location < stretches->locations.count; location++) {
        StretchList list = stretches_of(stretches, location);
        int64_t shift = 0;
        vec_each (stretch, &list) {
            added += (double)(stretch->to - stretch->from) * MAX(stretch->factor, 1);
            if (added + (double)stretch->to >= 0x1p63)
                return fail(error, ERROR_INVALID,
                            "the times might not fit the 64 bits of a timestamp; take a smaller "
                            "factor, or put shift=zero first");
            stretch->shift = shift;
            shift = stretch_shift(stretch, stretch->to);
        }
    }
    return true;
}

void stretches_set(Stretches *stretches, const LocatedStretches *all)
{
    vec_each (own, all) {
        vec_pad(&stretches->locations, own->location + 1);
        add_stretch(&stretches->locations.at[own->location], &own->stretch, own->stretch.to,
                    UINT64_MAX);
    }
    add_up_shifts(stretches, NULL);
}

void stretches_clear(Stretches *stretches)
{
    visit_nested(&(Visitor){.mode = VISIT_FREE}, &stretches->locations, spill_visit);
}

void paths_below(const CallPaths *paths, const Indices *routines, Bytes *below)
{
    auto_vec Bytes chosen = {0};
    vec_each (routine, routines) {
        vec_pad(&chosen, *routine + 1);
        chosen.at[*routine] = true;
    }
    vec_push(below, false);
    for (const CallPath *path = paths->all.at + 1; path <= vec_last(&paths->all); path++)
        vec_push(below, below->at[path->parent] ||
                            (path->routine < chosen.count && chosen.at[path->routine]));
}

/* Finding the calls. A mask has a bit for each change. */

typedef uint32_t ChangeMask;
enum { MOST_CHANGES = 32 };

typedef struct {
    ChangeMask chosen;
    ChangeMask is_callee; /* exclusive changes that are not of this routine */

    ChangeMask communicates, waits_for_threads; /* and so its time is not balanced */
} RoutineChanges;

typedef struct {
    ChangeMask skipped;
    ChangeMask leads_team; /* it forks one in a call to balance, so waiting for that is its work */
    ChangeMask follows_team;
} LocationChanges;

typedef struct {
    const CallChange *changes;
    size_t count;
    const LocationSpans *only_ends;
    ChangeMask balanced;
    const CommModel *model;
    const CallLogs *logs;
    VEC(RoutineChanges) routines; /* by routine + 1, so that NO_REF has one */
    VEC(LocationChanges) locations;
    VEC(TimeSpans) waits; /* by location: see comm_handoff_waits */
    Indices path_changes; /* by path of the model: those to balance that it lies below */
} CallSearch;

typedef struct {
    const CallSearch *search;
    Ref location;
    LocationChanges own;
    ChangeMask running;
    ChangeMask chosen[DEEPEST_LOGGED + 2], changed[DEEPEST_LOGGED + 2]; /* by depth */
    Stretch open[MOST_CHANGES];
    Spill found[MOST_CHANGES];
    Table calls;     /* a change and a routine -> how many rounds it has had */
    uint32_t points; /* whose calls have begun */
    /* When the last of those ends, and the next begins. No new time between the two is needed. */
    uint64_t gap, due;
} LocationSearch;

#define each_change(change, mask)                                                                  \
    for (ChangeMask left_ = (mask), change; left_ && (change = __builtin_ctz(left_), true);        \
         left_ &= left_ - 1)

/* Goes on to a time after `due`. */
static void pass_points(LocationSearch *own, uint64_t time)
{
    const CommModel *model = own->search->model;
    const SyncPoint *points = comm_points(model, own->location);
    uint32_t count = comm_count(model, own->location);
    for (; own->points < count && points[own->points].enter < time; own->points++)
        own->gap = MAX(own->gap, points[own->points].leave);
    TimeSpan span = own->search->only_ends->at[own->location];
    own->gap = MAX(own->gap, span.to < time ? span.to : span.from < time ? span.from : 0);
    own->due = span.from >= time ? span.from : span.to >= time ? span.to : UINT64_MAX;
    own->due = own->points < count ? MIN(own->due, points[own->points].enter) : own->due;
}

static void begin_rounds(LocationSearch *own, uint32_t routine, ChangeMask changes)
{
    each_change (i, changes) {
        uint64_t round = table_add(&own->calls, (Key){i, routine}, 1);
        own->open[i].round = routine * (UINT64_C(1) << 32) + (uint32_t)round;
    }
}

/* `begun` has the changes for which the transition begins an outermost call. */
INLINED void switch_stretches(LocationSearch *own, LoggedTransition move, ChangeMask running,
                              ChangeMask begun)
{
    if (move.time > own->due)
        pass_points(own, move.time);
    each_change (i, own->running & ~running)
        add_stretch(&own->found[i], &own->open[i], move.time, own->gap);
    each_change (i, running & ~own->running)
        own->open[i].from = move.time;
    if (begun & own->search->balanced)
        begin_rounds(own, move.routine, begun & own->search->balanced);
    own->running = running;
}

INLINED void follow(void *data, LoggedTransition move)
{
    LocationSearch *own = data;
    const RoutineChanges *routine = &own->search->routines.at[(uint32_t)(move.routine + 1)];
    ChangeMask outer = own->chosen[move.depth];
    ChangeMask chosen = own->chosen[move.depth + 1] = (outer | routine->chosen) & ~own->own.skipped;
    own->changed[move.depth + 1] = chosen & ~(routine->communicates | routine->is_callee |
                                              (routine->waits_for_threads & ~own->own.leads_team));
    ChangeMask running = own->changed[move.new_depth];
    /* A call that waits begins a round too, although only its callees are work. */
    ChangeMask begun = chosen & ~outer;
    if (G_UNLIKELY((running ^ own->running) | (begun & own->search->balanced)))
        switch_stretches(own, move, running, begun);
}

static bool search_location(void *data, size_t index, GError **error)
{
    enum { BLOCKS_BETWEEN_FLUSHES = 1024 };
    const CallSearch *search = data;
    Ref location = (Ref)index;
    const CallLog *log = &search->logs->locations.at[location];
    LocationSearch own = {search, location, .own = search->locations.at[location]};
    CallLogReader reader = {.logs = search->logs};
    own.own.skipped |= own.own.follows_team;
    /* Then no stretch is moved. The calls of nested points do not begin in their order. */
    if (!search->only_ends || search->model->locations.at[location].has_nested_calls)
        own.gap = own.due = UINT64_MAX;
    for (size_t i = 0; i < search->count; i++)
        own.open[i].factor = search->changes[i].factor;
    call_log_rewind(&reader, location);
    bool ok = true;
    for (size_t block = 0; ok && block < log->blocks.count;) {
        block += BLOCKS_BETWEEN_FLUSHES;
        bool is_last = block >= log->blocks.count;
        call_log_read(&reader, is_last ? UINT64_MAX : log->blocks.at[block].time, follow, &own);
        if (is_last)
            switch_stretches(&own, (LoggedTransition){.time = log->last}, 0, 0);
        for (size_t i = 0; ok && i < search->count; i++) {
            Spill *spill = &own.found[i];
            ok = is_last ? spill_finish(spill, error)
                         : spill_flush(spill, spill->tail.count ? sizeof(Stretch) : 0, error);
        }
        ok = ok && job_continues(error);
    }
    for (size_t i = 0; i < search->count; i++)
        search->changes[i].found->locations.at[location] = own.found[i];
    table_clear(&own.calls);
    return ok;
}

/* Teams. A worker has no rounds of a call that forks it, and changes by its master's factor. */

static bool is_team_point(const SyncPoint *point, unsigned operation)
{
    return point->kind == POINT_COLLECTIVE_END && point->mode == operation &&
           !(point->flags & POINT_IS_ROOT);
}

/* The changes that balance the call in which a worker's point is forked. */
static ChangeMask forked_in(const CallSearch *search, const SyncPoint *point)
{
    return is_team_point(point, COLLECTIVE_FORK) && point->partner.location != NO_REF
               ? search->path_changes.at[comm_path(search->model, point->partner)]
               : 0;
}

static void find_teams(CallSearch *search, const Layout *layout)
{
    const CommModel *model = search->model;
    vec_push(&search->path_changes, 0);
    for (const CallPath *path = model->paths.all.at + 1; path <= vec_last(&model->paths.all);
         path++)
        vec_push(&search->path_changes,
                 search->path_changes.at[path->parent] |
                     (search->routines.at[path->routine + 1].chosen & search->balanced));
    for (Ref worker = 0; worker < model->locations.count; worker++) {
        uint32_t count =
            layout->places.at[worker].process != worker ? comm_count(model, worker) : 0;
        for (PointRef ref = {worker, 0}; ref.index < count; ref.index++) {
            const SyncPoint *point = comm_at(model, ref);
            ChangeMask changes = forked_in(search, point);
            search->locations.at[worker].follows_team |= changes;
            if (changes)
                search->locations.at[point->partner.location].leads_team |= changes;
        }
    }
}

static bool follow_masters(const CallSearch *search, size_t change, Ref worker, GError **error)
{
    const CommModel *model = search->model;
    Stretches *found = search->changes[change].found;
    Stretch team = {0};
    for (PointRef ref = {worker, 0}; ref.index < comm_count(model, worker); ref.index++) {
        const SyncPoint *point = comm_at(model, ref);
        if (forked_in(search, point) >> change & 1) {
            StretchList master = stretches_of(found, point->partner.location);
            uint64_t fork = comm_at(model, point->partner)->enter;
            if (!master.at)
                continue;
            size_t place = vec_bisect(&master, stretch, stretch->to <= fork);
            if (place < master.count)
                team = (Stretch){point->time, UINT64_MAX, .factor = master.at[place].factor};
        } else if (team.to && is_team_point(point, COLLECTIVE_JOIN)) {
            add_stretch(&found->locations.at[worker], &team, point->time, UINT64_MAX);
            team.to = 0;
        }
    }
    return spill_finish(&found->locations.at[worker], error);
}

static bool finish_change(void *data, size_t change, GError **error)
{
    const CallSearch *search = data;
    if (search->balanced >> change & 1)
        balance(search->changes[change].found, search->waits.at);
    for (Ref location = 0; location < search->locations.count; location++)
        if (search->locations.at[location].follows_team >> change & 1 &&
            !follow_masters(search, change, location, error))
            return false;
    return add_up_shifts(search->changes[change].found, error);
}

static void prepare_change(CallSearch *search, size_t index, const Routines *routines)
{
    const CallChange *change = &search->changes[index];
    ChangeMask bit = (ChangeMask)1 << index;
    vec_pad(&change->found->locations, search->locations.count);
    vec_each (routine, change->routines)
        search->routines.at[*routine + 1].chosen |= bit;
    for (Ref location = 0; change->locations && location < search->locations.count; location++)
        search->locations.at[location].skipped |= change->locations[location] ? 0 : bit;
    vec_each (routine, &search->routines)
        routine->is_callee |= change->is_exclusive ? bit & ~routine->chosen : 0;
    search->balanced |= change->balances ? bit : 0;
    for (size_t i = 0; change->balances && i < routines->all.count; i++) {
        Work work = routines->all.at[i].work;
        search->routines.at[i + 1].communicates |= work == WORK_MPI ? bit : 0;
        search->routines.at[i + 1].waits_for_threads |= work == WORK_THREADING ? bit : 0;
    }
}

static bool find_together(View *view, const CallChange *changes, size_t count,
                          const LocationSpans *only_ends, GError **error)
{
    CallSearch search = {.changes = changes, .count = count, .only_ends = only_ends};
    const Routines *routines = view_routines(view, error);
    if (!routines || !(search.logs = view_call_logs(view, error)) ||
        !(search.model = view_comm(view, error)))
        return false;
    vec_pad(&search.routines, routines->all.count + 1);
    vec_pad(&search.locations, view_location_count(view));
    for (size_t i = 0; i < count; i++)
        prepare_change(&search, i, routines);
    if (search.balanced)
        find_teams(&search, view_layout(view));
    for (Ref location = 0; search.balanced && location < search.locations.count; location++)
        vec_push(&search.waits, comm_handoff_waits(search.model, location));
    bool ok =
        pool_for_runs("finding calls", search.locations.count, search_location, &search, error) &&
        pool_for(NULL, count, finish_change, &search, error);
    vec_free(&search.routines);
    vec_free(&search.locations);
    vec_free(&search.path_changes);
    vec_each (waits, &search.waits)
        vec_free(waits);
    vec_free(&search.waits);
    return ok;
}

bool stretches_find(View *view, const CallChange *changes, size_t count,
                    const LocationSpans *only_ends, GError **error)
{
    for (size_t first = 0; first < count; first += MOST_CHANGES)
        if (!find_together(view, changes + first, MIN(count - first, MOST_CHANGES), only_ends,
                           error))
            return false;
    return true;
}
