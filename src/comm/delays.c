/*
 * Wait states are taken from the last to the first, so each has got all that later ones pass on to
 * it before it is shared out. Those that end together and have the same source and interval, as in
 * a collective, share the source's profile.
 *
 * Costs add up, so each part of the run is taken by itself, and goes on into earlier parts for as
 * long as it has something to pass on.
 */
#include "comm/delays.h"

/*
 * A master that serves many workers has intervals that overlap many times. To keep the cost linear,
 * there are limits on the states that are searched for a synchronization, and on how often a log
 * is read. They are wider in small traces. Past them, an interval begins later.
 */
enum {
    LEAST_SEARCH = 64,
    ALL_SEARCHES = 1 << 26,
    LEAST_READS = 8,
    ALL_READS = 1 << 20,
    FREE_BLOCKS = 2,
};

/* In ticks. What is passed on fades away, and less than this is dropped. */
static const double LEAST_PASSED_ON = 1e-6;

typedef struct {
    double waiting, idle_workers;
} Inherited;

typedef struct {
    size_t left;            /* its states that are not shared out yet */
    VEC(Inherited) pending; /* for those, from the last backwards */
    size_t block, last_block; /* of its log: where it is, and the furthest that has been read */
    uint64_t blocks_read;
    uint32_t in_batch; /* its place + 1 */
} DelayLocation;

typedef struct {
    uint64_t to;
    size_t index;
    Ref location;
} NextState;

/* A state that is being shared out. */
typedef struct {
    const WaitState *state;
    Ref location, source;
    uint64_t since; /* the start of its interval */
    uint32_t depth; /* 1 + that of its source's state in the batch */
    bool is_estimated;
} DelayedState;

/* What the states of one interval charge to a path of their source. */
typedef struct {
    /* Of those that have time in the path themselves: their factors, and their charges. */
    double factors[COST_KINDS], ticks[COST_KINDS];
} PathCharge;

typedef VEC(WaitChain) WaitChains;

typedef struct {
    Delays *delays;
    uint64_t ends[COST_PARTS];
    WaitChains chains[COST_PARTS]; /* by the model's path */
    Lock lock;
} DelaySurvey;

/* One part: the states that end after `after`, up to the first that it takes. */
typedef struct {
    const Scope *scope;
    const WaitStates *states;
    PathCosts *costs;
    WaitChains *chains;
    uint64_t after;
    uint64_t reach; /* the earliest end of a state that something has been passed on to */
    Sum waiting, idle_workers, unexplained, estimated;

    VEC(DelayLocation) locations;
    VEC(NextState) heap; /* the latest on top */
    VEC(DelayedState) batch;
    Indices chain;
    size_t most_searched, most_reads;

    CallLogReader reader;
    PathTimes work; /* of the source */
    SharedTimes shared;
    VEC(PathCharge) charges;
    double factors[COST_KINDS]; /* the cost of a tick of delay, summed over an interval's states */
} DelayRun;

/* The order of states. */

static Inherited take_last(DelayLocation *own)
{
    Inherited inherited = own->pending.count ? own->pending.at[0] : (Inherited){0};
    if (own->pending.count)
        vec_remove(&own->pending, 0, 1);
    own->left--;
    return inherited;
}

/* Drops the states of no length from `time` on. */
static void catch_up(DelayRun *run, Ref location, uint64_t time)
{
    DelayLocation *own = &run->locations.at[location];
    const WaitState *states = wait_states_of(run->states, location);
    while (own->left && states[own->left - 1].from >= time)
        take_last(own);
}

/* Moves to the state before that has a length. */
static bool step_back(const WaitStates *states, NextState *next)
{
    const WaitState *own = wait_states_of(states, next->location);
    while (next->index--)
        if ((next->to = own[next->index].to) > own[next->index].from)
            return true;
    return false;
}

static int compare_next(const void *a, const void *b)
{
    const NextState *x = a, *y = b;
    return key_compare((Key){y->to, x->location}, (Key){x->to, y->location});
}

static void advance_heap(DelayRun *run)
{
    NextState *at = run->heap.at, moved = *at;
    if (!step_back(run->states, &moved))
        moved = at[--run->heap.count];
    size_t hole = 0;
    for (size_t child; (child = 2 * hole + 1) < run->heap.count; hole = child) {
        child += child + 1 < run->heap.count && at[child + 1].to > at[child].to;
        if (at[child].to <= moved.to)
            break;
        at[hole] = at[child];
    }
    at[hole] = moved;
}

/* A state comes before that of its source which ends in the same tick. A cycle is cut anywhere. */
static void find_depth(DelayRun *run, uint32_t place)
{
    DelayedState *batch = run->batch.at;
    for (; place && !batch[place - 1].depth;
         place = run->locations.at[batch[place - 1].source].in_batch) {
        batch[place - 1].depth = 1;
        vec_push(&run->chain, place - 1);
    }
    for (uint32_t depth = place ? batch[place - 1].depth : 0; run->chain.count;)
        batch[run->chain.at[--run->chain.count]].depth = ++depth;
}

static int compare_delayed(const void *a, const void *b)
{
    const DelayedState *x = a, *y = b;
    int order = key_compare((Key){y->depth, x->source}, (Key){x->depth, y->source});
    return order ? order : key_compare((Key){x->since, x->location}, (Key){y->since, y->location});
}

/* Intervals. */

static bool is_member(const DelayRun *run, uint32_t group, Ref location)
{
    const CommModel *model = run->states->model;
    return group != NO_REF && (model->groups.at[group].size == model->locations.count ||
                               table_get(&model->places, (Key){group, location}));
}

/* Moves the start of an interval to where `location` was last in step with `other`, if later. */
static void find_synchronization(const DelayRun *run, DelayedState *delayed, Ref location,
                                 Ref other)
{
    const WaitState *states = wait_states_of(run->states, location);
    size_t index = run->locations.at[location].left, searched = 0;
    while (index-- && states[index].to > delayed->since) {
        const WaitState *state = &states[index];
        bool gives_up = ++searched > run->most_searched;
        if (gives_up || (state->to <= delayed->state->from &&
                         (state->source == other || is_member(run, state->group, other)))) {
            delayed->since = state->to;
            delayed->is_estimated = gives_up;
        }
    }
}

/* The start of an interval of a location's log, or a later one if that has been read too often. */
static uint64_t limit_reading(DelayRun *run, Ref location, uint64_t since, uint64_t until)
{
    const CallLog *log = &run->states->logs->locations.at[location];
    DelayLocation *own = &run->locations.at[location];
    size_t last = own->block = call_log_block_near(log, MAX(until - 1, since), own->block);
    size_t first = call_log_block_near(log, since, last);
    if (last - first <= FREE_BLOCKS)
        return since;
    own->last_block = MAX(own->last_block, last);
    if (own->blocks_read + (last - first) > run->most_reads * (own->last_block - first))
        return log->blocks.at[last - FREE_BLOCKS].time;
    own->blocks_read += last - first;
    return since;
}

static void find_interval(DelayRun *run, DelayedState *delayed)
{
    const WaitState *state = delayed->state;
    const LocationInfo *places = run->states->layout->places.at;
    if (state->source == NO_REF) {
        delayed->since = state->from;
        return;
    }
    bool follows_init = places[delayed->location].rank != places[state->source].rank &&
                        state->from >= run->states->init_time;
    delayed->since = follows_init ? run->states->init_time : run->states->start;
    /* An idle location has done nothing that its source's work could be set against. */
    if (state->kind != STATE_WAITING)
        delayed->since = state->from;
    find_synchronization(run, delayed, delayed->location, state->source);
    find_synchronization(run, delayed, state->source, delayed->location);
    uint64_t since = limit_reading(run, delayed->location, delayed->since, state->from);
    delayed->is_estimated |= since > delayed->since;
    delayed->since = since;
}

/* Costs. */

/* The first of a location's remaining states that ends after `since`. */
static size_t first_state_after(const DelayRun *run, Ref location, uint64_t since)
{
    const WaitState *states = wait_states_of(run->states, location);
    size_t first = run->locations.at[location].left;
    while (first && states[first - 1].to > since)
        first--;
    return first;
}

/* Adds a location's time outside its remaining states to `work`, or else to `shared`. */
static void read_work(DelayRun *run, Ref location, uint64_t from, uint64_t until, bool is_source)
{
    const WaitState *states = wait_states_of(run->states, location);
    size_t left = run->locations.at[location].left;
    run->reader.hint = run->locations.at[location].block;
    for (size_t i = first_state_after(run, location, from); i <= left; i++) {
        uint64_t to = i < left ? states[i].from : until;
        if (is_source)
            path_times_add(&run->work, &run->reader, location, from, to);
        else
            shared_times_add(&run->shared, &run->work.paths, &run->reader, location, from, to);
        from = i < left ? states[i].to : until;
    }
}

/* The source's time in one interval. */
typedef struct {
    uint64_t work, waiting, idle;
} SourceTime;

static SourceTime read_source(DelayRun *run, Ref source, uint64_t since, uint64_t until)
{
    const WaitState *states = wait_states_of(run->states, source);
    SourceTime time = {0};
    path_times_reset(&run->work);
    read_work(run, source, since, until, true);
    vec_pad(&run->charges, run->work.ticks.count);
    vec_each (ticks, &run->work.ticks)
        time.work += *ticks;
    for (size_t i = first_state_after(run, source, since); i < run->locations.at[source].left; i++)
        *(states[i].kind == STATE_WAITING ? &time.waiting : &time.idle) +=
            states[i].to - states[i].from;
    return time;
}

/* Gives the share of a state's cost that goes to its source's waiting. */
static double share_out(DelayRun *run, const DelayedState *delayed, uint64_t since,
                        SourceTime source, const double cost[COST_KINDS])
{
    const uint64_t *work = run->work.ticks.at;
    uint64_t delay = source.work + source.waiting + source.idle;
    shared_times_reset(&run->shared);
    read_work(run, delayed->location, since, delayed->state->from, false);
    vec_each (path, &run->shared.used)
        delay -= MIN(work[*path], run->shared.ticks.at[*path]);
    double factors[COST_KINDS];
    for (int kind = 0; kind < COST_KINDS; kind++)
        run->factors[kind] += factors[kind] = cost[kind] / (double)delay;
    vec_each (path, &run->shared.used) {
        PathCharge *charge = &run->charges.at[*path];
        double more = (double)(work[*path] - MIN(work[*path], run->shared.ticks.at[*path]));
        for (int kind = 0; kind < COST_KINDS; kind++) {
            charge->factors[kind] += factors[kind];
            charge->ticks[kind] += factors[kind] * more;
        }
    }
    return (double)source.waiting / (double)delay;
}

/* For the states that have no time in a path, all of the source's is delay. */
static bool take_charge(void *data, uint32_t path, double ticks[COST_KINDS])
{
    DelayRun *run = data;
    PathCharge *charge = &run->charges.at[path];
    bool has_cost = false;
    for (int kind = 0; kind < COST_KINDS; kind++) {
        ticks[kind] = charge->ticks[kind] + (run->factors[kind] - charge->factors[kind]) *
                                                (double)run->work.ticks.at[path];
        has_cost |= ticks[kind] > 0;
    }
    *charge = (PathCharge){0};
    return has_cost;
}

static void charge_source(DelayRun *run, Ref source, uint64_t since)
{
    DelayLocation *own = &run->locations.at[source];
    const WaitState *states = wait_states_of(run->states, source);
    const double *factors = run->factors;
    size_t first = first_state_after(run, source, since);
    path_costs_add(run->costs, &run->work.paths,
                   run->states->layout->places.at[source].rank, take_charge, run);
    vec_pad(&own->pending, own->left - first);
    for (size_t i = first; i < own->left; i++) {
        Inherited *inherited = &own->pending.at[own->left - 1 - i];
        double ticks = (double)(states[i].to - states[i].from);
        double waiting = (factors[DELAY_DIRECT] + factors[DELAY_INDIRECT]) * ticks;
        double idle = (factors[DELAY_IDLE_DIRECT] + factors[DELAY_IDLE_INDIRECT]) * ticks;
        if (waiting + idle < LEAST_PASSED_ON)
            continue;
        inherited->waiting += waiting;
        inherited->idle_workers += idle;
        run->reach = MIN(run->reach, states[i].to);
    }
    memset(run->factors, 0, sizeof run->factors);
}

/* Takes a state from its location, with the cost that it has for the view. False if that is none.
 */
static bool take_cost(DelayRun *run, const DelayedState *delayed, bool is_estimated,
                      double cost[COST_KINDS])
{
    const WaitState *state = delayed->state;
    Inherited inherited = take_last(&run->locations.at[delayed->location]);
    bool counts = state->to > run->after && run->scope->locations.at[delayed->location] != NO_REF;
    const Scope scope = scope_at(run->scope, delayed->location);
    uint64_t ticks = counts ? scope_clip(&scope, state->from, state->to) : 0;
    uint64_t waiting = state->kind == STATE_WAITING ? ticks : 0;
    uint64_t idle = state->kind == STATE_IDLE_WORKER ? ticks : 0;
    run->waiting += waiting;
    run->idle_workers += idle;
    run->unexplained += state->source == NO_REF ? waiting : 0;
    run->estimated += is_estimated ? waiting : 0;
    cost[DELAY_DIRECT] = (double)waiting;
    cost[DELAY_INDIRECT] = inherited.waiting;
    cost[DELAY_IDLE_DIRECT] = (double)idle;
    cost[DELAY_IDLE_INDIRECT] = inherited.idle_workers;
    return waiting || idle || inherited.waiting + inherited.idle_workers > 0;
}

/* For states with the same source and interval. */
static void charge_interval(DelayRun *run, const DelayedState *first, const DelayedState *end)
{
    uint64_t until = first->state->to;
    uint64_t since = limit_reading(run, first->source, first->since, until);
    SourceTime source = {0};
    bool is_read = false;
    for (const DelayedState *delayed = first; delayed < end; delayed++) {
        double cost[COST_KINDS];
        if (!take_cost(run, delayed, delayed->is_estimated || since > first->since, cost))
            continue;
        source = is_read ? source : read_source(run, first->source, since, until);
        is_read = true;
        double share = share_out(run, delayed, since, source, cost);
        if (delayed->state->kind == STATE_WAITING) {
            WaitChain *chain = &run->chains->at[delayed->state->path];
            chain->waiting += cost[DELAY_DIRECT];
            chain->inherited += cost[DELAY_DIRECT] * share;
            chain->passed_on += cost[DELAY_INDIRECT];
        }
    }
    if (is_read)
        charge_source(run, first->source, since);
}

/* The states that end at the latest time. */
static void charge_batch(DelayRun *run)
{
    uint64_t time = run->heap.at->to;
    run->batch.count = 0;
    for (; run->heap.count && run->heap.at->to == time; advance_heap(run)) {
        Ref location = run->heap.at->location;
        const WaitState *state = wait_states_of(run->states, location) + run->heap.at->index;
        Ref source = state->source == NO_REF ? location : state->source;
        catch_up(run, location, time);
        catch_up(run, source, time);
        vec_push(&run->batch, {state, location, .source = source});
        run->locations.at[location].in_batch = (uint32_t)run->batch.count;
    }
    for (uint32_t place = 1; place <= run->batch.count; place++) {
        find_depth(run, place);
        find_interval(run, &run->batch.at[place - 1]);
    }
    vec_each (delayed, &run->batch)
        run->locations.at[delayed->location].in_batch = 0;
    vec_sort(&run->batch, compare_delayed);
    const DelayedState *first = run->batch.at;
    vec_each (last, &run->batch) {
        if (last < vec_last(&run->batch) && last[1].depth == first->depth &&
            last[1].source == first->source && last[1].since == first->since)
            continue;
        charge_interval(run, first, last + 1);
        first = last + 1;
    }
}

static void prepare(DelayRun *run, uint64_t end)
{
    const WaitStates *states = run->states;
    run->most_searched = MAX(LEAST_SEARCH, ALL_SEARCHES / (states->count + 1));
    run->most_reads = MAX(LEAST_READS, ALL_READS / (states->logs->blocks + 1));
    vec_pad(run->chains, states->model->paths.all.count);
    for (Ref location = 0; location < states->locations.count; location++) {
        NextState next = {0, wait_states_seek(states, location, end), location};
        vec_push(&run->locations, {.left = next.index});
        if (step_back(states, &next))
            vec_push(&run->heap, next);
    }
    vec_sort(&run->heap, compare_next);
}

static void clear_run(DelayRun *run)
{
    vec_each (location, &run->locations)
        vec_free(&location->pending);
    vec_free(&run->locations);
    vec_free(&run->heap);
    vec_free(&run->batch);
    vec_free(&run->chain);
    vec_free(&run->charges);
    path_times_clear(&run->work);
    shared_times_clear(&run->shared);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DelayRun, clear_run)

static bool charge_part(void *data, size_t part, PathCosts *costs, GError **error)
{
    DelaySurvey *survey = data;
    Delays *delays = survey->delays;
    uint64_t after = MAX(part ? survey->ends[part - 1] : 0, delays->scope->from);
    g_auto(DelayRun) run = {delays->scope, delays->states, costs, &survey->chains[part], after,
                            .reach = UINT64_MAX, .reader.logs = delays->states->logs};
    prepare(&run, survey->ends[part]);
    for (size_t visited = 0;
         run.heap.count && (run.heap.at->to > after || run.heap.at->to >= run.reach);) {
        charge_batch(&run);
        for (size_t i = 0; i < run.batch.count; i++)
            if (!wait_states_pace(run.states, &visited, error))
                return false;
    }
    HOLD(&survey->lock);
    delays->waiting += run.waiting;
    delays->idle_workers += run.idle_workers;
    delays->unexplained += run.unexplained;
    delays->estimated += run.estimated;
    return true;
}

/* In equal shares of the states of the location that has the most. */
static void divide_run(const WaitStates *states, uint64_t ends[COST_PARTS])
{
    size_t most = 0;
    for (Ref location = 0; location < states->locations.count; location++) {
        size_t count = wait_state_count(states, location);
        for (size_t part = 0; count > most && part + 1 < COST_PARTS; part++)
            ends[part] = wait_states_of(states, location)[count * (part + 1) / COST_PARTS].to;
        most = MAX(most, count);
    }
    ends[COST_PARTS - 1] = UINT64_MAX;
}

static void list_chains(Delays *delays, const WaitChains parts[COST_PARTS])
{
    auto_vec Indices numbers = {0};
    call_paths_import(&delays->costs.paths, &delays->states->model->paths, &numbers);
    for (size_t path = 0; path < numbers.count; path++) {
        WaitChain sum = {.path = numbers.at[path]};
        for (const WaitChains *part = parts; part < parts + COST_PARTS; part++) {
            sum.waiting += part->at[path].waiting;
            sum.inherited += part->at[path].inherited;
            sum.passed_on += part->at[path].passed_on;
        }
        if (sum.waiting + sum.passed_on > 0)
            vec_push(&delays->chains, sum);
    }
}

static bool compute_delays(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    Delays *delays = result;
    if (!(delays->scope = view_scope(view, error)) ||
        !(delays->states = scope_wait_states(delays->scope, error)))
        return false;
    DelaySurvey survey = {.delays = delays};
    divide_run(delays->states, survey.ends);
    bool ok = path_costs_collect(&delays->costs, "causes", charge_part, &survey, error);
    if (ok)
        list_chains(delays, survey.chains);
    for (size_t part = 0; part < COST_PARTS; part++)
        vec_free(&survey.chains[part]);
    return ok;
}

static void clear_delays(void *result)
{
    Delays *delays = result;
    path_costs_clear(&delays->costs);
    vec_free(&delays->chains);
}

const Delays *view_delays(View *view, GError **error)
{
    static const Memo memo = {sizeof(Delays), compute_delays, clear_delays};
    return view_memo(view, &memo, error);
}
