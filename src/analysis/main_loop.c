#include "analysis/main_loop.h"

#include "analysis/call_paths.h"

#include <otf2/OTF2_Definitions.h>

enum { LEAST_ITERATIONS = 3 };
/* More point-to-point calls in a row are a loop of their own, and no exchange with neighbors. */
enum { MOST_NEIGHBORS = 64 };

/* A region with this share of its run of regions is the loop by itself. */
static const double DOMINANT_SHARE = 0.9;

double routine_profiler_step(const Routine *routine)
{
    return routine->is_step ? g_ascii_strtod(routine->name + strlen(PROFILER_STEP), NULL) : -1;
}

/* Iterations. */

typedef struct {
    const MainLoop *loop;
    LoopRounds *rounds;
    uint32_t matched; /* the depth to which the open calls are the loop's path; or a step's */
    uint32_t latest;  /* the routine that the loop's caller has called last */
} RoundWalk;

INLINED void follow_step(void *data, LoggedTransition move)
{
    RoundWalk *walk = data;
    if (!walk->matched && move.routine != NO_REF && walk->loop->is_member.at[move.routine]) {
        walk->matched = move.depth + 1;
        vec_push(walk->rounds, {move.time, move.time, move.routine});
    } else if (move.routine == NO_REF && move.depth == walk->matched && walk->rounds->count) {
        walk->matched = 0;
        vec_last(walk->rounds)->to = move.time;
    }
}

static void follow_near_loop(RoundWalk *walk, LoggedTransition move, uint32_t innermost)
{
    const MainLoop *loop = walk->loop;
    size_t depth = loop->path.count;
    if (move.routine == NO_REF) {
        if (move.depth == depth && walk->matched + 1 >= depth && walk->rounds->count &&
            loop->is_member.at[innermost])
            vec_last(walk->rounds)->to = move.time;
        walk->matched = MIN(walk->matched, move.depth - 1);
        return;
    }
    if (move.depth != walk->matched || move.depth >= depth)
        return;
    bool goes_on = loop->joins_repeats && move.routine == walk->latest;
    walk->latest = move.depth + 1 == depth ? move.routine : walk->latest;
    if (move.routine != loop->path.at[move.depth] || ++walk->matched < depth || goes_on)
        return;
    if (loop->kind == LOOP_RUN && walk->rounds->count)
        vec_last(walk->rounds)->to = move.time;
    vec_push(walk->rounds, {move.time, move.time, move.routine});
}

typedef struct {
    RoundWalk walk;
    size_t depth;
    const uint32_t *open;
} PathRoundWalk;

INLINED void follow_path(void *data, LoggedTransition move)
{
    PathRoundWalk *outer = data;
    if (G_UNLIKELY(logged_call_depth(move) <= outer->depth))
        follow_near_loop(&outer->walk, move, outer->open[move.depth]);
}

void main_loop_rounds(const MainLoop *loop, CallLogReader *reader, Ref location, LoopRounds *rounds)
{
    PathRoundWalk outer = {{loop, rounds, 0, NO_REF}, loop->path.count, reader->open};
    rounds->count = 0;
    call_log_rewind(reader, location);
    if (loop->kind == LOOP_STEPS)
        call_log_read(reader, UINT64_MAX, follow_step, &outer.walk);
    else
        call_log_read(reader, UINT64_MAX, follow_path, &outer);
}

/* Finding the loop. */

typedef struct {
    uint64_t calls, inclusive, first, last;
    uint64_t turns;  /* the calls that do not follow one of the same path */
    uint64_t rounds; /* the iterations that it would begin: its calls, or its turns */
    uint32_t latest; /* its callee that was called last */
    bool is_idle;    /* a loop is not made of waiting for threads, or of marks of idleness */
} PathSpan;

/* The calls of a location. Those of a path that has been called often are not looked into. */
typedef struct {
    CallPaths paths;
    VEC(PathSpan) spans;
    uint32_t open[DEEPEST_LOGGED + 2];
    uint32_t horizon; /* the depth of an open call that is not looked into */
} LoopSurvey;

static void survey_transition(LoopSurvey *survey, LoggedTransition move)
{
    enum { MOST_CALLS_LOOKED_INTO = 64 };
    if (move.routine == NO_REF) {
        PathSpan *span = &survey->spans.at[survey->open[move.depth]];
        span->inclusive += span->last = move.time;
        survey->horizon = UINT32_MAX;
        return;
    }
    uint32_t path = survey->open[move.depth + 1] =
        call_paths_child(&survey->paths, survey->open[move.depth], move.routine);
    if (path == survey->spans.count)
        vec_push(&survey->spans, {.first = move.time});
    PathSpan *caller = &survey->spans.at[survey->open[move.depth]];
    survey->spans.at[path].turns += caller->latest != path;
    caller->latest = path;
    survey->spans.at[path].inclusive -= move.time;
    if (++survey->spans.at[path].calls > MOST_CALLS_LOOKED_INTO)
        survey->horizon = move.depth + 1;
}

INLINED void survey_within_horizon(void *survey, LoggedTransition move)
{
    if (logged_call_depth(move) <= ((LoopSurvey *)survey)->horizon)
        survey_transition(survey, move);
}

/* From the end of MPI_Init to the start of MPI_Finalize, where there are such calls. */
static uint64_t working_time(const LoopSurvey *survey, const CallLog *log, const Routines *routines)
{
    uint64_t from = log->first, to = log->last;
    for (size_t path = 1; path < survey->spans.count; path++) {
        const Routine *routine = &routines->all.at[survey->paths.all.at[path].routine];
        if (routine->work == WORK_MPI && routine_starts_mpi(routine))
            from = survey->spans.at[path].last;
        else if (routine->work == WORK_MPI && routine_ends_mpi(routine))
            to = survey->spans.at[path].first;
    }
    return from < to ? to - from : log->last - log->first;
}

static bool is_point_to_point(const Routine *routine)
{
    /* Not every producer gives roles. */
    static const char *const names[] = {"MPI_Send", "MPI_Ssend", "MPI_Isend", "MPI_Issend",
                                        "MPI_Recv", "MPI_Irecv", "MPI_Wait",  "MPI_Test"};
    for (size_t i = 0; routine->work == WORK_MPI && i < G_N_ELEMENTS(names); i++)
        if (routine_is_mpi(routine, names[i]))
            return true;
    return routine->role == OTF2_REGION_ROLE_POINT2POINT;
}

static void classify_span(PathSpan *span, const Routine *routine)
{
    bool is_exchange = span->turns > 1 && span->calls <= span->turns * MOST_NEIGHBORS &&
                       is_point_to_point(routine);
    span->rounds = is_exchange ? span->turns : span->calls;
    span->is_idle = routine->work == WORK_THREADING || routine->work == WORK_NONE;
}

static bool repeats(const PathSpan *span, uint64_t length)
{
    return span->rounds >= LEAST_ITERATIONS && !span->is_idle &&
           span->last - span->first > length / 2;
}

/*
 * The outermost path whose own code, with the calls that it repeats, takes most of the time.
 * NO_REF if there is none.
 */
static uint32_t find_caller(const LoopSurvey *survey, uint64_t length)
{
    auto_vec Words other = {0};
    auto_vec Bytes has_loop = {0};
    vec_pad(&other, survey->spans.count);
    vec_pad(&has_loop, survey->spans.count);
    for (size_t path = 1; path < survey->spans.count; path++) {
        uint32_t parent = survey->paths.all.at[path].parent;
        if (repeats(&survey->spans.at[path], length))
            has_loop.at[parent] = true;
        else
            other.at[parent] += survey->spans.at[path].inclusive;
    }
    for (uint32_t path = 0; path < survey->spans.count; path++)
        if (has_loop.at[path] && survey->spans.at[path].inclusive - other.at[path] > length / 2)
            return path;
    return NO_REF;
}

/* The number of rounds that most of the regions have, and most of their time. */
static uint64_t usual_rounds(const LoopSurvey *survey, const Indices *members, uint64_t inclusive)
{
    g_auto(Table) votes = {0};
    Key best = {0, 0};
    vec_each (path, members) {
        const PathSpan *span = &survey->spans.at[*path];
        uint64_t vote = 1 + span->inclusive + inclusive / members->count;
        Key own = {vote + table_add(&votes, (Key){span->rounds, 0}, vote), span->rounds};
        best = own.a > best.a ? own : best;
    }
    return best.b;
}

static int compare_members(const void *a, const void *b)
{
    return key_compare(*(const Key *)b, *(const Key *)a);
}

static void describe_loop(MainLoop *loop, const LoopSurvey *survey, uint32_t caller,
                          uint64_t length)
{
    const CallPath *paths = survey->paths.all.at;
    const PathSpan *spans = survey->spans.at;
    auto_vec Indices members = {0};
    auto_vec VEC(Key) named = {0}; /* time and routine */
    uint64_t inclusive = 0;
    uint32_t leader = ROOT_PATH;
    for (uint32_t path = 1; path < survey->spans.count; path++) {
        if (paths[path].parent != caller || !repeats(&spans[path], length))
            continue;
        vec_push(&members, path);
        inclusive += spans[path].inclusive;
        if (spans[path].rounds == spans[path].calls &&
            (double)spans[path].inclusive >=
                DOMINANT_SHARE * (double)(spans[path].last - spans[path].first))
            leader = path;
    }
    loop->kind = leader ? LOOP_REGION : LOOP_RUN;
    loop->iterations = leader ? spans[leader].rounds : usual_rounds(survey, &members, inclusive);
    vec_each (path, &members) {
        leader = !leader && spans[*path].rounds == loop->iterations ? *path : leader;
        if (loop->kind == LOOP_RUN ? spans[*path].rounds >= loop->iterations : *path == leader)
            vec_push(&named, {spans[*path].inclusive, paths[*path].routine});
    }
    vec_sort(&named, compare_members);
    vec_each (member, &named)
        vec_push(&loop->members, (uint32_t)member->b);
    loop->joins_repeats = spans[leader].rounds < spans[leader].calls;
    for (uint32_t path = leader; path; path = paths[path].parent)
        vec_push(&loop->path, 0);
    for (size_t depth = loop->path.count; depth--; leader = paths[leader].parent)
        loop->path.at[depth] = paths[leader].routine;
}

static void find_on_location(MainLoop *loop, CallLogReader *reader, Ref location,
                             const Routines *routines)
{
    const CallLog *log = &reader->logs->locations.at[location];
    LoopSurvey survey = {.horizon = UINT32_MAX};
    call_paths_begin(&survey.paths);
    vec_push(&survey.spans, {.inclusive = log->has_calls ? log->last - log->first : 0});
    call_log_rewind(reader, location);
    call_log_read(reader, UINT64_MAX, survey_within_horizon, &survey);
    for (size_t path = 1; path < survey.spans.count; path++)
        classify_span(&survey.spans.at[path], &routines->all.at[survey.paths.all.at[path].routine]);
    uint64_t length = working_time(&survey, log, routines);
    uint32_t caller = find_caller(&survey, length);
    if (caller != NO_REF) {
        describe_loop(loop, &survey, caller, length);
        loop->begins_with_message = is_point_to_point(&routines->all.at[*vec_last(&loop->path)]);
    }
    call_paths_clear(&survey.paths);
    vec_free(&survey.spans);
}

static void mark_members(MainLoop *loop, const Routines *routines)
{
    loop->is_member.count = 0;
    vec_pad(&loop->is_member, routines->all.count);
    vec_each (routine, &loop->members)
        loop->is_member.at[*routine] = true;
}

static void find_steps(MainLoop *loop, CallLogReader *reader, const Layout *layout,
                       const Routines *routines)
{
    auto_vec LoopRounds rounds = {0};
    for (uint32_t routine = 0; routine < routines->all.count; routine++)
        if (routines->all.at[routine].is_step)
            vec_push(&loop->members, routine);
    mark_members(loop, routines);
    loop->kind = LOOP_STEPS;
    for (Ref location = 0; loop->members.count && !rounds.count && location < layout->places.count;
         location++)
        if (layout->places.at[location].thread != NO_REF)
            main_loop_rounds(loop, reader, location, &rounds);
    loop->iterations = rounds.count;
    if (!rounds.count) {
        loop->kind = LOOP_NONE;
        loop->members.count = 0;
    }
}

bool main_loop_find(MainLoop *loop, View *view, const CallLogs *logs, Ref rank, GError **error)
{
    /* The first rank may be a master without a loop, and a first thread may only start others. */
    enum { MOST_TRIED = 8 };
    const Routines *routines = view_routines(view, error);
    const Layout *layout = view_layout(view);
    CallLogReader reader = {.logs = logs};
    if (!routines)
        return false;
    find_steps(loop, &reader, layout, routines);
    for (Ref end = MIN(layout_rank_count(layout), rank + MOST_TRIED); !loop->kind && rank < end;
         rank++)
        find_on_location(loop, &reader, layout->first_threads.at[rank], routines);
    for (size_t location = 0, tried = 0;
         !loop->kind && location < layout->places.count && tried < MOST_TRIED; location++) {
        Ref thread = layout->places.at[location].thread;
        const CallLog *log = &logs->locations.at[location];
        if (thread && thread != NO_REF && log->has_calls && !log->has_forker && ++tried)
            find_on_location(loop, &reader, (Ref)location, routines);
    }
    mark_members(loop, routines);
    return job_continues(error);
}

void main_loop_clear(MainLoop *loop)
{
    vec_free(&loop->path);
    vec_free(&loop->members);
    vec_free(&loop->is_member);
}
