#include "comm/useful.h"

#include "comm/wait_states.h"

typedef struct {
    UsefulTimes *times;
    const Scope *scope;
    const CommModel *model;
    const CallLogs *logs;
    const Routines *routines;
    Bytes uses;       /* by routine + 1, so that NO_REF has one */
    Bytes starts_mpi; /* by routine */
} UsefulSurvey;

typedef struct {
    const UsefulSurvey *survey;
    CallLogReader reader;
    uint64_t time;
    uint64_t ticks[USE_COUNT];
    uint8_t uses[DEEPEST_LOGGED + 2]; /* by depth */
} UseReader;

static TimeUse use_of(const Routine *routine)
{
    static const uint8_t uses[WORK_COUNT] = {[WORK_MPI] = USE_MPI,
                                             [WORK_THREADING] = USE_THREADING,
                                             [WORK_GPU] = USE_OFFLOAD,
                                             [WORK_NONE] = USE_IDLE};
    return uses[routine->work];
}

/* What MPI calls is MPI's time too. */
INLINED void enter_use(UseReader *own, uint32_t depth, uint32_t routine)
{
    uint8_t use = own->survey->uses.at[(uint32_t)(routine + 1)];
    own->uses[depth + 1] = own->uses[depth] == USE_MPI ? USE_MPI : use;
}

INLINED void count_use(void *data, LoggedTransition move)
{
    UseReader *own = data;
    own->ticks[own->uses[move.depth]] += move.time - own->time;
    own->time = move.time;
    enter_use(own, move.depth, move.routine);
}

static void add_interval(UseReader *own, Ref location, uint64_t from, uint64_t to)
{
    if (from >= to)
        return;
    call_log_seek(&own->reader, location, own->time = from);
    for (uint32_t depth = 0; depth < own->reader.depth; depth++)
        enter_use(own, depth, own->reader.open[depth + 1]);
    call_log_read(&own->reader, to, count_use, own);
    own->ticks[own->uses[own->reader.depth]] += to - own->time;
}

INLINED void find_init(void *data, LoggedTransition move)
{
    UseReader *own = data;
    if (move.routine == NO_REF && own->survey->starts_mpi.at[own->reader.open[move.depth]])
        own->time = move.time;
}

/* MPI_Init comes before any other call of MPI that has a point, and MPI_Finalize after all. */
static TimeSpan find_span(UseReader *own, Ref location)
{
    const UsefulSurvey *survey = own->survey;
    const CommModel *model = survey->model;
    const CallLog *log = &survey->logs->locations.at[location];
    uint64_t first_call = log->last, end = log->last;
    for (PointRef ref = {location, 0}; ref.index < comm_count(model, location); ref.index++) {
        if (routine_communicates(&survey->routines->all.at[comm_routine(model, ref)])) {
            first_call = comm_at(model, ref)->enter;
            break;
        }
    }
    for (PointRef ref = {location, comm_count(model, location)}; ref.index--;) {
        const Routine *routine = &survey->routines->all.at[comm_routine(model, ref)];
        end = routine_ends_mpi(routine) ? comm_at(model, ref)->enter : end;
        if (routine->work == WORK_MPI)
            break;
    }
    own->time = log->first;
    call_log_rewind(&own->reader, location);
    call_log_read(&own->reader, first_call, find_init, own);
    return (TimeSpan){MAX(own->time, survey->scope->from), MIN(end, survey->scope->to)};
}

/* The log has a worker below the call that forked it even after the join. */
static void add_worker(UseReader *own, Ref location, TimeSpan span)
{
    const CommModel *model = own->survey->model;
    uint64_t begin = 0;
    size_t teams = 0, depth = 0;
    for (PointRef ref = {location, 0}; ref.index < comm_count(model, location); ref.index++) {
        const SyncPoint *point = comm_at(model, ref);
        if (point->kind != POINT_COLLECTIVE_END || point->flags & POINT_IS_ROOT)
            continue;
        if (point->mode == COLLECTIVE_FORK && !depth++) {
            begin = point->time;
            teams++;
        } else if (point->mode == COLLECTIVE_JOIN && depth && !--depth) {
            add_interval(own, location, MAX(begin, span.from), MIN(point->time, span.to));
        }
    }
    if (!teams || depth)
        add_interval(own, location, MAX(begin, span.from), span.to);
}

static bool only_communicates(const UseReader *own)
{
    return !(own->ticks[USE_USEFUL] + own->ticks[USE_THREADING] + own->ticks[USE_OFFLOAD]);
}

static bool survey_rank(void *data, size_t rank, GError **error)
{
    const UsefulSurvey *survey = data;
    const Layout *layout = view_layout(survey->scope->uncut);
    Ref first = layout->first_threads.at[rank];
    if (layout->places.at[first].thread == NO_REF || !survey->logs->locations.at[first].has_calls)
        return true;
    UseReader own = {survey, .reader = {.logs = survey->logs}};
    TimeSpan span = find_span(&own, first);
    for (Ref location = first; span.from < span.to && location != NO_REF;
         location = layout->places.at[location].next) {
        if (survey->scope->locations.at[location] == NO_REF ||
            !survey->logs->locations.at[location].has_calls)
            continue;
        memset(own.ticks, 0, sizeof own.ticks);
        own.uses[0] = location == first ? USE_USEFUL : USE_IDLE;
        if (location == first)
            add_interval(&own, location, span.from, span.to);
        else
            add_worker(&own, location, span);
        ThreadTime *thread = &survey->times->threads.at[location];
        if (location != first && !survey->logs->locations.at[location].has_forker &&
            only_communicates(&own)) {
            thread->is_helper = own.ticks[USE_MPI] > 0;
            continue;
        }
        memcpy(thread->ticks, own.ticks, sizeof own.ticks);
        thread->is_counted = true;
        survey->times->spans.at[location] = location == first ? span : (TimeSpan){0, 0};
    }
    return job_continues(error);
}

/* A thread that waits for a helper to end a communication is as good as in it. */
static bool add_waits_for_helpers(const UsefulSurvey *survey, GError **error)
{
    UsefulTimes *times = survey->times;
    bool has_helpers = false;
    vec_each (thread, &times->threads)
        has_helpers |= thread->is_helper;
    const WaitStates *states = has_helpers ? scope_wait_states(survey->scope, error) : NULL;
    if (!states)
        return !has_helpers;
    UseReader own = {survey, .reader = {.logs = survey->logs}, .uses = {USE_USEFUL}};
    vec_each (first, &states->layout->first_threads) {
        TimeSpan span = times->spans.at[*first];
        memset(own.ticks, 0, sizeof own.ticks);
        for (size_t i = 0; i < wait_state_count(states, *first); i++) {
            const WaitState *state = &wait_states_of(states, *first)[i];
            if (state->kind == STATE_WAITING && state->cause == CAUSE_JOIN &&
                state->source != NO_REF && times->threads.at[state->source].is_helper)
                add_interval(&own, *first, MAX(state->from, span.from), MIN(state->to, span.to));
        }
        for (TimeUse use = 0; use < USE_COUNT; use++) {
            times->threads.at[*first].ticks[use] -= own.ticks[use];
            times->threads.at[*first].ticks[USE_MPI] += own.ticks[use];
        }
    }
    return true;
}

static bool survey_ranks(void *data, GError **error)
{
    UsefulSurvey *survey = data;
    size_t ranks = layout_rank_count(view_layout(survey->scope->uncut));
    return pool_for_runs("useful time", ranks, survey_rank, survey, error) &&
           add_waits_for_helpers(survey, error);
}

bool useful_times_find(UsefulTimes *times, const Scope *scope, GError **error)
{
    View *uncut = scope->uncut;
    UsefulSurvey survey = {.times = times, .scope = scope};
    if (!view_analyse(uncut, ANALYSES(&comm_analysis, &call_log_analysis), NULL, error) ||
        !(survey.model = view_comm(uncut, error)) ||
        !(survey.logs = view_call_logs(uncut, error)) ||
        !(survey.routines = view_routines(uncut, error)))
        return false;
    vec_push(&survey.uses, USE_USEFUL);
    vec_each (routine, &survey.routines->all) {
        vec_push(&survey.uses, use_of(routine));
        vec_push(&survey.starts_mpi, routine_starts_mpi(routine));
    }
    vec_pad(&times->spans, view_location_count(uncut));
    vec_pad(&times->threads, view_location_count(uncut));
    /* These times are set against a replay on an ideal network. */
    bool ok = script_write_beside(uncut, survey_ranks, &survey, error);
    vec_each (span, &times->spans)
        if (span->from < span->to)
            times->run = (TimeSpan){times->run.to ? MIN(times->run.from, span->from) : span->from,
                                    MAX(times->run.to, span->to)};
    vec_free(&survey.uses);
    vec_free(&survey.starts_mpi);
    return ok;
}

void useful_times_clear(UsefulTimes *times)
{
    vec_free(&times->spans);
    vec_free(&times->threads);
}
