#include "analysis/call_statistics.h"

typedef struct {
    ProfiledCall call;
    uint64_t start; /* while it is suspended: how long it has run */
} TimedCall;

typedef struct {
    uint64_t start, end;
    uint32_t routine;
    uint32_t open; /* other calls of the routine around it */
} CallSpan;

typedef struct {
    Words profile;
    VEC(LocalCalls) routines;
    Words earlier_calls; /* by routine: on the locations before this one */
    VEC(CallSpan) ended; /* in the present batch */
    Ref location;
    uint64_t sample_size;
} CallScratch;

typedef struct {
    ProfileWalk profile;
    CallStatisticsState *state;
    CallScratch *scratch;
    LocalCalls *routines;
    CallSpan *ended;
} CallWalk;

/* For a call that may be the first, the shortest, the longest, or one for the sample. */
static void weigh_call(CallStatisticsState *state, const CallScratch *scratch, SampledCall call)
{
    LocalCalls *own = &scratch->routines.at[call.routine];
    uint64_t longest = MAX(own->shortest + own->range, call.length);
    uint64_t calls = own->calls + scratch->earlier_calls.at[call.routine];
    own->shortest = calls > 1 ? MIN(own->shortest, call.length) : call.length;
    own->range = longest - own->shortest;
    own->bar = ~(uint32_t)MIN((scratch->sample_size << 32) / calls, UINT32_MAX);
    if (is_sampled(call.hash, calls, scratch->sample_size))
        vec_push(&state->sample, call);
}

static void add_calls(CallStatisticsState *state, const CallScratch *scratch, const CallSpan *call,
                      const CallSpan *end)
{
    LocalCalls *routines = scratch->routines.at;
    const Ref location = scratch->location;
    for (; call < end; call++) {
        const uint64_t length = call->end - call->start;
        const uint32_t hash = call_hash(call->end, location);
        LocalCalls *own = &routines[call->routine];
        own->inclusive += call->open ? 0 : length;
        own->calls++;
        if (UNLIKELY(length - own->shortest > own->range) || UNLIKELY(~hash >= own->bar))
            weigh_call(state, scratch, (SampledCall){length, call->routine, hash});
    }
}

static void account_implied(CallStatisticsState *state, CallScratch *scratch, CallTransition move)
{
    TimedCall *timed = (TimedCall *)move.top + (move.direction > 0);
    uint32_t routine = timed->call.routine;
    LocalCalls *own = &scratch->routines.at[routine];
    own->open += (uint32_t)move.direction;
    if (move.cause == CALL_UNCLOSED || move.cause == CALL_ABANDONED) {
        CallSpan span = move.direction ? (CallSpan){timed->start, move.time, routine, own->open}
                                       : (CallSpan){0, timed->start, routine, 1};
        add_calls(state, scratch, &span, &span + 1);
    } else if (move.cause == CALL_SUSPENDED) {
        timed->start = move.time - timed->start;
        own->inclusive += own->open ? 0 : timed->start;
    } else if (move.cause == CALL_RESUMED) {
        /* What it has run so far is added again when it next stops. */
        own->inclusive -= own->open > 1 ? 0 : timed->start;
        timed->start = move.time - timed->start;
    }
}

INLINED void account(void *data, CallTransition move)
{
    CallWalk *walk = data;
    TimedCall *top = move.top;
    uint32_t routine = profile_account(&walk->profile, move);
    if (move.cause != CALL_RECORDED) {
        account_implied(walk->state, walk->scratch, move);
        return;
    }
    uint32_t open = walk->routines[routine].open += (uint32_t)move.direction;
    *walk->ended = (CallSpan){top->start, move.time, routine, open};
    walk->ended += move.direction < 0;
    top[1].call.routine = routine;
    top[1].start = move.time;
}

/* Moves what the location has added to the scratch area into its state. */
static void end_location(CallStatisticsState *state, CallScratch *scratch)
{
    vec_each (time, &state->profile.times) {
        LocalCalls *own = &scratch->routines.at[time->routine];
        vec_push(&state->routines, *own);
        scratch->earlier_calls.at[time->routine] += own->calls;
        own->calls = own->inclusive = 0;
    }
}

static bool feed(void *data, const AnalysisInput *input, GError **error G_GNUC_UNUSED)
{
    CallStatisticsState *state = data;
    CallScratch *scratch = input->scratch;
    CallStack *stack = &state->profile.stack;
    vec_pad(&scratch->routines, input->routines->all.count);
    vec_pad(&scratch->earlier_calls, input->routines->all.count);
    scratch->location = input->location;
    /* A location that is analysed alone has no medians. */
    scratch->sample_size = input->result ? sample_size(input->routines->all.count) : 0;
    CallWalk walk = {profile_walk_begin(&state->profile, &scratch->profile, input), state, scratch,
                     scratch->routines.at,
                     vec_reserve(&scratch->ended, input->batch->events.count)};
    walk_calls(stack, TimedCall, input->batch, account, &walk);
    add_calls(state, scratch, scratch->ended.at, walk.ended);
    if (input->is_last) {
        walk_calls_to_end(stack, TimedCall, account, &walk);
        profile_end_location(walk.profile);
        end_location(state, scratch);
    }
    return true;
}

static bool begin(void *result, View *view, GError **error)
{
    CallStatistics *statistics = result;
    bool ok = profile_analysis.begin(&statistics->profile, view, error);
    vec_pad(&statistics->routines, statistics->profile.routines.count);
    return ok;
}

static void thin_sample(CallStatistics *statistics)
{
    SampledCall *kept = statistics->sample.at;
    uint64_t size = sample_size(statistics->routines.count);
    vec_each (call, &statistics->sample) {
        const SampledCall copy = *call;
        *kept = copy;
        kept += is_sampled(copy.hash, statistics->routines.at[copy.routine].calls, size);
    }
    statistics->sample.count = (size_t)(kept - statistics->sample.at);
    statistics->sample_limit = 2 * statistics->sample.count;
}

static void add_location(CallStatistics *statistics, const CallStatisticsState *state)
{
    for (size_t i = 0; i < state->routines.count; i++) {
        const LocalCalls *own = &state->routines.at[i];
        RoutineCalls *all = &statistics->routines.at[state->profile.times.at[i].routine];
        all->shortest = all->calls ? MIN(all->shortest, own->shortest) : own->shortest;
        all->longest = MAX(all->longest, own->shortest + own->range);
        all->calls += own->calls;
        all->inclusive += own->inclusive;
    }
    vec_append(&statistics->sample, state->sample.at, state->sample.count);
    if (statistics->sample.count > statistics->sample_limit)
        thin_sample(statistics);
}

static void add_rank(void *result, const RankStates *rank)
{
    CallStatistics *statistics = result;
    profile_analysis.add_rank(&statistics->profile, rank);
    for (size_t i = 0; i < rank->count; i++)
        add_location(statistics, rank_state(rank, i));
}

static bool finish(void *result, View *view, GError **error)
{
    CallStatistics *statistics = result;
    g_autofree double *medians = g_new0(double, statistics->routines.count);
    thin_sample(statistics);
    sample_medians(&statistics->sample, statistics->routines.count, medians);
    vec_each (all, &statistics->routines) {
        all->median = CLAMP(medians[all - statistics->routines.at], (double)all->shortest,
                            (double)all->longest);
        statistics->calls += all->calls;
    }
    vec_free(&statistics->sample);
    return profile_analysis.finish(&statistics->profile, view, error);
}

static void visit_statistics(Visitor *visitor, void *result)
{
    CallStatistics *statistics = result;
    profile_analysis.visit(visitor, &statistics->profile);
    visit_vec(visitor, &statistics->routines);
    visit_vec(visitor, &statistics->sample);
}

static void visit_statistics_state(Visitor *visitor, void *data)
{
    CallStatisticsState *state = data;
    profile_analysis.visit_state(visitor, &state->profile);
    visit_vec(visitor, &state->routines);
    visit_vec(visitor, &state->sample);
}

static void visit_call_scratch(Visitor *visitor, void *data)
{
    CallScratch *scratch = data;
    visit_vec(visitor, &scratch->profile);
    visit_vec(visitor, &scratch->routines);
    visit_vec(visitor, &scratch->earlier_calls);
    visit_vec(visitor, &scratch->ended);
}

const Analysis call_statistics_analysis = {
    .size = sizeof(CallStatistics),
    .visit = visit_statistics,
    .state_size = sizeof(CallStatisticsState),
    .visit_state = visit_statistics_state,
    .scratch_size = sizeof(CallScratch),
    .visit_scratch = visit_call_scratch,
    .includes = &profile_analysis,
    .begin = begin,
    .feed = feed,
    .add_rank = add_rank,
    .finish = finish,
};
