#include "comm/iterations.h"

#include "analysis/median.h"
#include "analysis/path_times.h"

/*
 * An outlier exceeds the median by a part of it, and by so many median absolute deviations, which
 * are 4.7 standard deviations of normal noise.
 */
enum { LEAST_EXCESS_PART = 5, LEAST_DEVIATIONS = 7 };
/* A rank is named if its added work is a part of the excess; a callee, if it has most of that. */
enum { LEAST_EXPLAINED_PART = 4, CALLEE_PERCENT = 50 };

/* The location whose work in an iteration is the furthest above its own median. */
typedef struct {
    uint64_t excess;
    Ref location;
    LoopRound round, ordinary;
} SlowestRound;

typedef struct {
    Iterations *iterations;
    VEC(SlowestRound) slowest;
    Ref lacking; /* the lowest rank without the loop, or NO_REF */
    Lock lock;
} IterationSurvey;

/* The lower one of two. It reorders `values`. */
static uint64_t median_of(Words *values)
{
    ptrdiff_t count = (ptrdiff_t)values->count;
    return count ? select_length(values->at, count, (count - 1) / 2) : 0;
}

static uint64_t overlap(const WaitState *state, const LoopRound *round)
{
    uint64_t from = MAX(state->from, round->from), to = MIN(state->to, round->to);
    return to > from ? to - from : 0;
}

/* Adds a location's waits in each round to `waiting`, and takes them from `work` unless NULL. */
static void add_waits(const Iterations *iterations, Ref location, const LoopRounds *rounds,
                      uint64_t *waiting, uint64_t *work)
{
    const WaitStates *states = iterations->states;
    const Scope here = scope_at(iterations->scope, location), *scope = &here;
    const WaitState *own = wait_states_of(states, location);
    size_t first = 0;
    for (size_t index = 0; index < wait_state_count(states, location); index++) {
        const WaitState *state = &own[index];
        while (first < rounds->count && rounds->at[first].to <= state->from)
            first++;
        for (size_t i = first; i < rounds->count && rounds->at[i].from < state->to; i++) {
            if (state->kind == STATE_WAITING && scope->locations.at[location] != NO_REF)
                waiting[i] += scope_clip(scope, MAX(state->from, rounds->at[i].from),
                                         MIN(state->to, rounds->at[i].to));
            if (work && waits_for_other_rank(states, location, state))
                work[i] -= overlap(state, &rounds->at[i]);
        }
    }
}

static void add_rounds(IterationSurvey *survey, Ref location, const LoopRounds *rounds,
                       const Words *waiting, const Words *work)
{
    auto_vec Words sorted = {0};
    vec_append(&sorted, work->at, work->count);
    uint64_t median = median_of(&sorted);
    size_t ordinary = 0;
    while (ordinary + 1 < work->count && work->at[ordinary] != median)
        ordinary++;
    HOLD(&survey->lock);
    bool is_first = !survey->iterations->ranks++;
    for (size_t i = 0; i < MIN(work->count, waiting->count); i++) {
        Iteration *all = &survey->iterations->all.at[i];
        const LoopRound *own = &rounds->at[i];
        *all = (Iteration){is_first ? own->from : MIN(all->from, own->from), MAX(all->to, own->to),
                           all->waiting + waiting->at[i], MAX(all->routine, own->routine)};
        SlowestRound *slowest = &survey->slowest.at[i];
        uint64_t excess = work->at[i] - MIN(work->at[i], median);
        if (excess > slowest->excess || (excess == slowest->excess && location < slowest->location))
            *slowest = (SlowestRound){excess, location, *own, rounds->at[ordinary]};
    }
}

/* The first of a rank's threads that has the loop stands for it. */
static bool survey_rank(void *data, size_t rank, GError **error)
{
    IterationSurvey *survey = data;
    const Iterations *iterations = survey->iterations;
    const Layout *layout = iterations->states->layout;
    CallLogReader reader = {.logs = iterations->states->logs};
    auto_vec LoopRounds rounds = {0};
    auto_vec Words waiting = {0}, work = {0};
    Ref first = layout->first_threads.at[rank], location = first;
    for (; location != NO_REF; location = layout->places.at[location].next) {
        main_loop_rounds(&iterations->loop, &reader, location, &rounds);
        if (rounds.count == iterations->all.count)
            break;
    }
    if (location == NO_REF) {
        HOLD(&survey->lock);
        survey->lacking = MIN(survey->lacking, (Ref)rank);
        return job_continues(error);
    }
    vec_pad(&waiting, rounds.count);
    vec_each (round, &rounds)
        vec_push(&work, round->to - round->from);
    for (Ref each = first; each != NO_REF; each = layout->places.at[each].next)
        add_waits(iterations, each, &rounds, waiting.at, each == location ? work.at : NULL);
    add_rounds(survey, location, &rounds, &waiting, &work);
    return job_continues(error);
}

/* Inclusive time by path, without the waiting for other ranks. */
static void profile_round(const WaitStates *states, Ref location, const LoopRound *round,
                          PathTimes *times)
{
    CallLogReader reader = {.logs = states->logs};
    const WaitState *own = wait_states_of(states, location);
    uint64_t from = round->from;
    for (size_t i = wait_states_seek(states, location, from);
         i < wait_state_count(states, location) && own[i].from < round->to; i++) {
        if (!waits_for_other_rank(states, location, &own[i]))
            continue;
        path_times_add(times, &reader, location, from, own[i].from);
        from = own[i].to;
    }
    path_times_add(times, &reader, location, from, round->to);
    for (size_t path = times->ticks.count; --path;)
        times->ticks.at[times->paths.all.at[path].parent] += times->ticks.at[path];
}

/* Each profiler step is a routine of its own, but their paths must be compared. */
static void rename_routine(CallPaths *paths, uint32_t old, uint32_t routine)
{
    CallPaths renamed = {0};
    if (old == routine)
        return;
    call_paths_begin(&renamed);
    for (const CallPath *path = paths->all.at + 1; path <= vec_last(&paths->all); path++) {
        uint32_t own = path->routine == old ? routine : path->routine;
        uint32_t hash = call_path_hash(renamed.all.at[path->parent].hash, own);
        call_paths_add(&renamed, (CallPath){path->parent, own, hash});
    }
    call_paths_clear(paths);
    *paths = renamed;
}

/* The innermost path with most of the excess, or the first that an ordinary round does not call. */
static void find_added_work(Iterations *iterations, const SlowestRound *slowest,
                            IterationOutlier *outlier)
{
    g_auto(PathTimes) times = {0};
    auto_vec Words ordinary = {0};
    auto_vec Indices callees = {0};
    path_times_reset(&times);
    profile_round(iterations->states, slowest->location, &slowest->ordinary, &times);
    vec_append(&ordinary, times.ticks.at, times.ticks.count);
    memset(times.ticks.at, 0, times.ticks.count * sizeof *times.ticks.at);
    rename_routine(&times.paths, slowest->ordinary.routine, slowest->round.routine);
    profile_round(iterations->states, slowest->location, &slowest->round, &times);
    vec_pad(&ordinary, times.ticks.count);
    vec_pad(&callees, times.ticks.count);
    uint64_t *excess = times.ticks.at;
    for (uint32_t path = 0; path < times.ticks.count; path++) {
        uint32_t *callee = &callees.at[times.paths.all.at[path].parent];
        excess[path] -= MIN(excess[path], ordinary.at[path]);
        *callee = !*callee || excess[path] > excess[*callee] ? path : *callee;
    }
    uint32_t path = ROOT_PATH;
    while (callees.at[path] && (ordinary.at[path] || !path) &&
           (Sum)excess[callees.at[path]] * 100 >= (Sum)slowest->excess * CALLEE_PERCENT) {
        path = callees.at[path];
        outlier->path =
            call_paths_child(&iterations->paths, outlier->path, times.paths.all.at[path].routine);
    }
    outlier->location = slowest->location;
    outlier->round = slowest->round;
    outlier->path_excess = excess[path];
}

static bool find_outliers(const IterationSurvey *survey, GError **error)
{
    Iterations *iterations = survey->iterations;
    auto_vec Words durations = {0};
    vec_each (each, &iterations->all) {
        each->from = each > iterations->all.at ? MAX(each->from, each[-1].to) : each->from;
        each->to = MAX(each->to, each->from);
        vec_push(&durations, each->to - each->from);
    }
    uint64_t median = iterations->median = median_of(&durations);
    vec_each (duration, &durations)
        *duration = MAX(*duration, median) - MIN(*duration, median);
    Sum least = MAX(median / LEAST_EXCESS_PART, (Sum)median_of(&durations) * LEAST_DEVIATIONS);
    for (size_t i = 0; i < iterations->all.count; i++) {
        uint64_t duration = iterations->all.at[i].to - iterations->all.at[i].from;
        if (duration <= median + least)
            continue;
        IterationOutlier outlier = {i, duration - median, .location = NO_REF};
        if (survey->slowest.at[i].excess > outlier.excess / LEAST_EXPLAINED_PART)
            find_added_work(iterations, &survey->slowest.at[i], &outlier);
        vec_push(&iterations->outliers, outlier);
        if (!job_continues(error))
            return false;
    }
    return true;
}

/* Takes the loop of the first rank from `*rank` on that has one. Gives a rank that lacks it. */
static bool survey_loop(Iterations *iterations, Ref *rank, GError **error)
{
    const WaitStates *states = iterations->states;
    Ref ranks = layout_rank_count(states->layout);
    call_paths_begin(&iterations->paths);
    if (!main_loop_find(&iterations->loop, iterations->scope->uncut, states->logs, *rank, error))
        return false;
    *rank = NO_REF;
    if (iterations->loop.iterations > MOST_ITERATIONS)
        iterations->loop.kind = LOOP_NONE;
    if (!iterations->loop.kind)
        return true;
    IterationSurvey survey = {.iterations = iterations, .lacking = NO_REF};
    vec_pad(&iterations->all, iterations->loop.iterations);
    vec_pad(&survey.slowest, iterations->loop.iterations);
    bool ok = pool_for_runs("iterations", ranks, survey_rank, &survey, error);
    *rank = survey.lacking;
    /* Messages that only a few ranks repeat are those of a root that serves the others. */
    if (!iterations->ranks ||
        (iterations->loop.begins_with_message && iterations->ranks < ranks - iterations->ranks)) {
        iterations->loop.kind = LOOP_NONE;
        iterations->all.count = iterations->ranks = 0;
    }
    ok = ok && find_outliers(&survey, error);
    vec_free(&survey.slowest);
    return ok;
}

static void clear_iterations(void *result)
{
    Iterations *iterations = result;
    main_loop_clear(&iterations->loop);
    vec_free(&iterations->all);
    vec_free(&iterations->outliers);
    call_paths_clear(&iterations->paths);
}

static bool compute_iterations(View *view, const Memo *memo G_GNUC_UNUSED, void *result,
                               GError **error)
{
    Iterations *iterations = result;
    const Scope *scope = iterations->scope = view_scope(view, error);
    const WaitStates *states = iterations->states = scope ? scope_wait_states(scope, error) : NULL;
    Ref rank = 0;
    if (!states || !survey_loop(iterations, &rank, error))
        return false;
    if (!rank || rank == NO_REF || iterations->ranks > layout_rank_count(states->layout) / 2)
        return true;
    /* The first rank is often unlike the others. */
    Iterations other = {.scope = scope, .states = states};
    bool ok = survey_loop(&other, &rank, error);
    if (other.ranks > iterations->ranks) {
        clear_iterations(iterations);
        *iterations = other;
    } else {
        clear_iterations(&other);
    }
    return ok;
}

const Iterations *view_iterations(View *view, GError **error)
{
    static const Memo memo = {sizeof(Iterations), compute_iterations, clear_iterations};
    return view_memo(view, &memo, error);
}
