#include "comm/wait_states.h"

#include "comm/replay.h"
#include "comm/waits.h"

typedef struct {
    WaitStates *states;

    bool has_ties;
    Lock lock;
} StateSurvey;

typedef struct {
    const WaitStates *states;
    Ref location;
    Spill *list;

    CallLogReader reader;
    uint64_t time;    /* at which the last state ends */
    Ref master;       /* that has last forked it */
    uint64_t *judged; /* by the location's own number of a path */
    bool has_ties;
} StateLister;

static void put_state(StateLister *lister, WaitState state)
{
    /* Only calls within calls can overlap. A wait keeps its length, so that sums agree. */
    uint64_t overlap = lister->time - MIN(lister->time, state.from);
    state.from += overlap;
    state.to = state.kind == STATE_WAITING ? state.to + overlap : MAX(state.to, state.from);
    lister->time = state.to;
    memcpy(vec_extend(&lister->list->tail, sizeof state), &state, sizeof state);
}

/* A location that no record starts is taken to be started by the first thread of its rank. */
static void add_start(StateLister *lister, uint64_t first_state)
{
    const WaitStates *states = lister->states;
    const CallLog *log = &states->logs->locations.at[lister->location];
    Ref rank = states->layout->places.at[lister->location].rank;
    Ref first = rank == NO_REF ? lister->location : states->layout->first_threads.at[rank];
    if (first != lister->location && log->has_calls && log->first <= first_state &&
        states->logs->locations.at[first].has_calls)
        put_state(lister,
                  (WaitState){states->start, log->first, first, NO_REF, .kind = STATE_IDLE});
}

static void add_state(StateLister *lister, WaitState state)
{
    if (!spill_size(lister->list))
        add_start(lister, state.from);
    put_state(lister, state);
}

/* The group of a collective that no member leaves before all have come, or that starts them all. */
static uint32_t synchronized_group(const CommModel *model, const SyncPoint *end, WaitCause cause)
{
    bool joins_all = cause == CAUSE_BARRIER || cause == CAUSE_NXN || cause == CAUSE_CREATE ||
                     cause == CAUSE_FINALIZE || cause == CAUSE_FENCE ||
                     cause == CAUSE_THREAD_BARRIER || end->mode == COLLECTIVE_FORK;
    return joins_all && point_ends_collective(end) && end->flags & POINT_IN_GROUP
               ? comm_at(model, end->mate)->object
               : NO_REF;
}

/* An order that costs no waiting has held a location up if that did nothing until then. */
static void add_idleness(StateLister *lister, const SyncPoint *point, const Dependency *on)
{
    const CommModel *model = lister->states->model;
    uint64_t from = point->enter, released = MIN(comm_at(model, on->source)->enter, point->time);
    bool is_fork = point_ends_collective(point) && point->mode == COLLECTIVE_FORK;
    if (on->source.location == lister->location || released <= lister->states->start)
        return;
    if (!(point->flags & POINT_IN_CALL)) {
        call_log_seek(&lister->reader, lister->location, released - 1);
        LoggedTransition next = call_log_peek(&lister->reader);
        bool was_busy =
            next.time < point->time || (next.time == released && next.routine == NO_REF);
        from = was_busy && !is_fork ? released : lister->reader.time;
    }
    lister->master = is_fork ? on->source.location : lister->master;
    if (from < released)
        add_state(lister, (WaitState){from, released, on->source.location,
                                      synchronized_group(model, point, on->cause),
                                      .kind = is_fork ? STATE_IDLE_WORKER : STATE_IDLE});
}

/* For a call that has not waited. */
static void add_order(StateLister *lister, const CommCallWaits *call)
{
    const CommModel *model = lister->states->model;
    const SyncPoint *held = NULL;
    Dependency latest = {.source = NO_POINT};
    for (PointRef ref = call->first; ref.index < call->end; ref.index++) {
        const SyncPoint *point = comm_at(model, ref);
        bool in_call = point->flags & POINT_IN_CALL;
        /* Most points are the records of messages, which have no more to tell. */
        if (in_call && point->kind < EV_LIMIT && !point_ends_collective(point))
            continue;
        Dependency on = comm_dependency(model, ref);
        if (on.certainty < (in_call ? DEPENDENCY_OBSERVED : DEPENDENCY_CERTAIN))
            continue;
        uint64_t released = comm_at(model, on.source)->enter;
        uint32_t group = synchronized_group(model, point, on.cause);
        if (on.cause != CAUSE_NONE && group != NO_REF && released == point->enter) {
            add_state(lister, (WaitState){released, released, NO_REF, group, .kind = STATE_IDLE});
        } else if (on.cause == CAUSE_NONE &&
                   (!held || released > comm_at(model, latest.source)->enter)) {
            held = point;
            latest = on;
        }
    }
    if (held)
        add_idleness(lister, held, &latest);
}

static void add_call(StateLister *lister, const CommCallWaits *call)
{
    const CommModel *model = lister->states->model;
    const SyncPoint *last = comm_at(model, (PointRef){lister->location, call->end - 1});
    uint32_t path = comm_path(model, call->first);
    lister->judged[last->path] += call->is_judged ? last->leave - last->enter : 0;
    for (const Wait *wait = call->waits; wait < call->waits + call->wait_count; wait++) {
        bool has_source = wait->source.location != NO_REF;
        uint32_t group = has_source ? synchronized_group(model, last, wait->cause) : NO_REF;
        /* It may release another in the very tick in which it is released. */
        lister->has_ties |= has_source && call->end < comm_count(model, lister->location) &&
                            last[1].enter <= wait->to;
        add_state(lister, (WaitState){wait->from, wait->to, wait->source.location, group, path,
                                      STATE_WAITING, wait->cause});
    }
    if (!call->wait_count)
        add_order(lister, call);
}

static bool list_states(StateSurvey *survey, Ref location, Spill *list, GError **error)
{
    enum { STATES_BETWEEN_FLUSHES = 4096 };

    const WaitStates *states = survey->states;

    StateLister lister = {states,        location,        list, {.logs = states->logs},
                          states->start, .master = NO_REF};
    const Indices *paths = &states->model->locations.at[location].paths;
    auto_vec Words judged = {0};
    vec_pad(&judged, paths->count);
    lister.judged = judged.at;
    size_t calls = 0;
    for (PointRef next = {location, 0}; next.index < comm_count(states->model, location);) {
        CommCallWaits call;
        comm_call_waits(states->model, next, &call);
        add_call(&lister, &call);
        next.index = call.end;
        if (++calls % STATES_BETWEEN_FLUSHES == 0 &&
            !(spill_flush(list, 0, error) && job_continues(error)))
            return false;
    }
    if (!spill_size(list))
        add_start(&lister, UINT64_MAX);
    const CallLog *logs = states->logs->locations.at;
    if (lister.master != NO_REF && logs[lister.master].last > logs[location].last)
        add_state(&lister, (WaitState){logs[location].last, logs[lister.master].last, lister.master,
                                       NO_REF, .kind = STATE_IDLE_WORKER});
    if (!spill_finish(list, error))
        return false;
    HOLD(&survey->lock);
    survey->has_ties |= lister.has_ties;
    for (size_t path = 0; path < paths->count; path++)
        states->judged.at[states->model->paths.all.at[paths->at[path]].routine] += judged.at[path];
    return true;
}

static bool list_location(void *data, size_t location, GError **error)
{
    StateSurvey *survey = data;
    Spill list = {0};
    bool ok = list_states(survey, (Ref)location, &list, error);
    survey->states->locations.at[location] = list;
    return ok;
}

typedef struct {
    const uint8_t *is_init; /* by routine + 1 */
    uint64_t time;
    bool is_found;
} InitSearch;

INLINED void search_init(void *data, LoggedTransition move)
{
    InitSearch *search = data;
    if (G_UNLIKELY(search->is_init[(uint32_t)(move.routine + 1)]) && !search->is_found)
        *search = (InitSearch){search->is_init, move.time, true};
}

/* A rank enters MPI_Init before it first waits for another. */
static void find_last_init(WaitStates *states)
{
    CallLogReader reader = {.logs = states->logs};
    auto_vec Bytes is_init = {0};
    vec_push(&is_init, false);
    vec_each (routine, &states->routines->all)
        vec_push(&is_init, routine_starts_mpi(routine));
    states->init_time = states->start;
    states->last_to_init = NO_REF;
    if (!memchr(is_init.at, true, is_init.count))
        return;
    vec_each (location, &states->layout->first_threads) {
        const CallLog *log = &states->logs->locations.at[*location];
        const WaitState *own = wait_states_of(states, *location);
        size_t count = wait_state_count(states, *location), first = 0;
        while (first < count && !waits_for_other_rank(states, *location, &own[first]))
            first++;
        InitSearch search = {.is_init = is_init.at};
        uint64_t end = first < count ? own[first].from : log->last;
        call_log_rewind(&reader, *location);
        for (size_t block = 1; !search.is_found && call_log_peek(&reader).time <= end; block *= 2)
            call_log_read(&reader, block < log->blocks.count ? log->blocks.at[block].time : end,
                          search_init, &search);
        if (search.time > states->init_time) {
            states->init_time = search.time;
            states->last_to_init = *location;
        }
    }
}

static uint64_t reach_point(void *data G_GNUC_UNUSED, PointRef ref G_GNUC_UNUSED,
                            const SyncPoint *point)
{
    return point->enter;
}

static bool complete_point(void *data G_GNUC_UNUSED, PointRef ref G_GNUC_UNUSED,
                           const SyncPoint *point G_GNUC_UNUSED, const Dependency *on G_GNUC_UNUSED,
                           uint64_t released G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return true;
}

static bool count_cycles(WaitStates *states, GError **error)
{
    g_auto(Replay) replay = {states->model,   states->layout,       DEPENDENCY_CERTAIN,
                             .by_call = true, .reach = reach_point, .complete = complete_point};
    bool ok = replay_run(&replay, error);
    states->cycles = replay.broken_cycles;
    return ok;
}

static bool compute_states(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    WaitStates *states = result;
    const Timing *timing = view_timing(view, error);
    if (!timing || !view_analyse(view, ANALYSES(&comm_analysis, &call_log_analysis), NULL, error) ||
        !(states->model = view_comm(view, error)) ||
        !(states->logs = view_call_logs(view, error)) ||
        !(states->routines = view_routines(view, error)))
        return false;
    states->layout = view_layout(view);
    states->start = timing->start;
    states->end = timing->end;
    vec_pad(&states->locations, view_location_count(view));
    StateSurvey survey = {.states = states};
    vec_pad(&states->judged, states->routines->all.count);
    if (!pool_for_runs("waits", states->locations.count, list_location, &survey, error))
        return false;
    find_last_init(states);
    for (Ref location = 0; location < states->locations.count; location++)
        states->count += wait_state_count(states, location);
    /* Where time advances from each cause to its effect, there can be no cycle. */
    return !(survey.has_ties || comm_skew(states->model)) || count_cycles(states, error);
}

static void clear_states(void *result)
{
    WaitStates *states = result;
    visit_nested(&(Visitor){.mode = VISIT_FREE}, &states->locations, spill_visit);
    vec_free(&states->judged);
}

const WaitStates *scope_wait_states(const Scope *scope, GError **error)
{
    static const Memo memo = {sizeof(WaitStates), compute_states, clear_states};
    return view_memo(scope->uncut, &memo, error);
}

size_t wait_states_seek(const WaitStates *states, Ref location, uint64_t time)
{
    const struct {
        const WaitState *at;
        size_t count;
    } own = {wait_states_of(states, location), wait_state_count(states, location)};
    return vec_bisect(&own, state, state->to <= time);
}
