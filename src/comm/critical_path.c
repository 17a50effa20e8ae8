#include "comm/critical_path.h"

#include "analysis/streams.h"
#include "comm/stream_times.h"

/*
 * A location that synchronizes with no other counts only if it ends clearly last: a profiler's own
 * marks outlast the program by a little.
 */
static Ref last_to_end(const WaitStates *states)
{
    enum { CLEAR_LEAD_PART = 20 };
    uint64_t lead = (states->end - states->start) / CLEAR_LEAD_PART;
    Sum latest = 0;
    Ref last = 0;
    for (Ref location = 0; location < states->locations.count; location++) {
        const CallLog *log = &states->logs->locations.at[location];
        Sum end = (Sum)log->last + (comm_count(states->model, location) ? lead : 0);
        if (log->last > log->first && end > latest) {
            latest = end;
            last = location;
        }
    }
    return last;
}

static bool add_interval(Spill *intervals, CriticalInterval added, GError **error)
{
    Bytes *tail = &intervals->tail;
    CriticalInterval *later = tail->count ? (CriticalInterval *)(tail->at + tail->count) - 1 : NULL;
    if (added.from >= added.to)
        return true;
    if (later && later->location == added.location)
        later->from = added.from;
    else
        memcpy(vec_extend(tail, sizeof added), &added, sizeof added);
    return spill_flush(intervals, sizeof added, error);
}

/* Is it in MPI_Init when the last rank enters that? */
static bool awaits_init(const WaitStates *states, Ref location)
{
    CallLogReader reader = {.logs = states->logs};
    call_log_seek(&reader, location, states->init_time);
    for (uint32_t depth = 1; depth <= reader.depth; depth++)
        if (routine_starts_mpi(&states->routines->all.at[reader.open[depth]]))
            return location != states->last_to_init;
    return false;
}

/* No state is followed twice, so even a cycle ends. */
static bool walk_back(CriticalPath *path, GError **error)
{
    const WaitStates *states = path->states;
    auto_vec Words left = {0};
    for (Ref location = 0; location < states->locations.count; location++)
        vec_push(&left, wait_state_count(states, location));
    Ref location = last_to_end(states);
    bool follows_init = states->last_to_init != NO_REF;
    for (uint64_t time = states->end; time > states->start;) {
        const WaitState *own = wait_states_of(states, location);
        uint64_t *count = &left.at[location];
        while (*count && (own[*count - 1].source == NO_REF ||
                          own[*count - 1].from >= MIN(own[*count - 1].to, time)))
            --*count;
        uint64_t from = *count ? MIN(own[*count - 1].to, time) : states->start;
        bool crosses_init = follows_init && from < states->init_time;
        Ref source = location;
        follows_init &= !crosses_init;
        if (crosses_init && awaits_init(states, location)) {
            from = MIN(states->init_time, time);
            source = states->last_to_init;
        } else if (*count) {
            source = own[--*count].source;
        }
        if (!add_interval(&path->intervals, (CriticalInterval){from, time, location}, error) ||
            !job_continues(error))
            return false;
        time = from;
        location = source;
    }
    return true;
}

static bool compute_path(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    CriticalPath *path = result;
    const Scope *scope = view_scope(view, error);
    return scope && (path->states = scope_wait_states(scope, error)) &&
           (!path->states->locations.count || walk_back(path, error)) &&
           spill_finish(&path->intervals, error);
}

static void clear_path(void *path)
{
    spill_clear(&((CriticalPath *)path)->intervals);
}

const CriticalPath *scope_critical_path(const Scope *scope, GError **error)
{
    static const Memo memo = {sizeof(CriticalPath), compute_path, clear_path};
    return view_memo(scope->uncut, &memo, error);
}

CriticalInterval critical_interval(const CriticalPath *path, size_t index)
{
    return ((const CriticalInterval *)path->intervals.tail.at)[critical_count(path) - 1 - index];
}

static bool time_as_cost(void *times, uint32_t path, double ticks[COST_KINDS])
{
    ticks[0] = (double)((const PathTimes *)times)->ticks.at[path];
    return ticks[0] > 0;
}

/* A long interval is taken in parts, so that the paths of each are few. */
static bool profile_interval(PathCosts *costs, CriticalInterval interval, Ref rank,
                             CallLogReader *reader, PathTimes *times, GError **error)
{
    enum { BLOCKS_IN_PART = 256 };
    const CallLog *log = &reader->logs->locations.at[interval.location];
    while (interval.from < interval.to) {
        size_t end = call_log_block(log, interval.from) + BLOCKS_IN_PART;
        uint64_t to =
            MIN(interval.to, end < log->blocks.count ? log->blocks.at[end].time : interval.to);
        path_times_reset(times);
        path_times_add(times, reader, interval.location, interval.from, to);
        path_costs_add(costs, &times->paths, rank, time_as_cost, times);
        interval.from = to;
        if (!job_continues(error))
            return false;
    }
    return true;
}

static void profile_stream(PathCosts *costs, const CommModel *model, CriticalInterval interval,
                           Ref rank, PathTimes *times)
{
    path_times_reset(times);
    stream_times_add(times, model, interval.location, interval.from, interval.to);
    path_costs_add(costs, &times->paths, rank, time_as_cost, times);
}

typedef struct {
    View *view;
    const CriticalProfile *profile;
    const Streams *streams;
} CriticalSurvey;

static bool profile_part(void *data, size_t part, PathCosts *costs, GError **error)
{
    const CriticalSurvey *survey = data;
    const Scope *scope = survey->profile->scope;
    const CriticalPath *path = survey->profile->path;
    /* Parts go by time, since the path may stay on one location for most of the run. */
    uint64_t start = MAX(path->states->start, scope->from);
    Sum length = MAX(MIN(path->states->end, scope->to), start) - start;
    uint64_t from = start + (uint64_t)(length * part / COST_PARTS),
             to = start + (uint64_t)(length * (part + 1) / COST_PARTS);
    CallLogReader reader = {.logs = path->states->logs};
    g_auto(PathTimes) times = {0};
    for (size_t i = 0; i < critical_count(path); i++) {
        CriticalInterval whole = critical_interval(path, i);
        if (whole.to <= from || whole.from >= to)
            continue;
        const Scope own = scope_at(scope, whole.location);
        Ref rank = scope_rank(scope, survey->view, whole.location);
        if (scope->locations.at[whole.location] == NO_REF)
            continue;
        scope_each_part (span, &own, MAX(whole.from, from), MIN(whole.to, to)) {
            CriticalInterval interval = {span.from, span.to, whole.location};
            if (is_stream(survey->streams, whole.location))
                profile_stream(costs, path->states->model, interval, rank, &times);
            else if (!profile_interval(costs, interval, rank, &reader, &times, error))
                return false;
        }
    }
    return true;
}

static bool compute_profile(View *view, const Memo *memo G_GNUC_UNUSED, void *result,
                            GError **error)
{
    CriticalProfile *profile = result;
    if (!(profile->scope = view_scope(view, error)) ||
        !(profile->path = scope_critical_path(profile->scope, error)))
        return false;
    vec_pad(&profile->locations, view_location_count(view));
    for (size_t i = 0; i < critical_count(profile->path); i++) {
        CriticalInterval interval = critical_interval(profile->path, i);
        const Scope scope = scope_at(profile->scope, interval.location);
        uint64_t ticks = scope_clip(profile->scope, interval.from, interval.to);
        Ref own = profile->scope->locations.at[interval.location];
        profile->length += ticks;
        profile->intervals += ticks > 0;
        uint64_t here = own == NO_REF ? 0 : scope_clip(&scope, interval.from, interval.to);
        profile->elsewhere += ticks - here;
        if (here)
            profile->locations.at[own] += here;
    }
    const Streams *streams = view_streams(profile->scope->uncut, error);
    return streams &&
           path_costs_collect(&profile->costs, view_routines(profile->scope->uncut, NULL),
                              "critical path", profile_part,
                              &(CriticalSurvey){view, profile, streams}, error);
}

static void clear_profile(void *result)
{
    CriticalProfile *profile = result;
    path_costs_clear(&profile->costs);
    vec_free(&profile->locations);
}

const CriticalProfile *view_critical_profile(View *view, GError **error)
{
    static const Memo memo = {sizeof(CriticalProfile), compute_profile, clear_profile};
    return view_memo(view, &memo, error);
}
