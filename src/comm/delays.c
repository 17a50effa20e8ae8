/*
 * Wait states are taken from the last to the first, so each has got all that later ones pass on to
 * it before it is shared out. Those that end together and have the same source and interval, as in
 * a collective, share the source's profile.
 *
 * Costs add up, so each part of the run is taken by itself, and goes on into earlier parts for as
 * long as it has something to pass on.
 */
#include "comm/delays.h"

#include "analysis/streams.h"
#include "comm/delay_order.h"
#include "comm/stream_times.h"

/* In ticks. What is passed on fades away, and less than this is dropped. */
static const double LEAST_PASSED_ON = 1e-6;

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

    DelayOrder order;
    CallLogReader reader;
    PathTimes work; /* of the source */
    SharedTimes shared;
    const Streams *streams;
    PathTimes of_stream; /* on its way to `shared` */
    VEC(PathCharge) charges;
    double factors[COST_KINDS]; /* the cost of a tick of delay, summed over an interval's states */
} DelayRun;

/* The first of a location's remaining states that ends after `since`. */
static size_t first_state_after(const DelayRun *run, Ref location, uint64_t since)
{
    const WaitState *states = wait_states_of(run->states, location);
    size_t first = run->order.locations.at[location].left;
    while (first && states[first - 1].to > since)
        first--;
    return first;
}

static void read_stream(DelayRun *run, Ref stream, uint64_t from, uint64_t to, bool is_source)
{
    path_times_reset(&run->of_stream);
    stream_times_add(is_source ? &run->work : &run->of_stream, run->states->model, stream, from,
                     to);
    if (!is_source)
        shared_times_add_all(&run->shared, &run->of_stream);
}

/* Adds a location's time outside its remaining states to `work`, or else to `shared`. */
static void read_work(DelayRun *run, Ref location, uint64_t from, uint64_t until, bool is_source)
{
    const WaitState *states = wait_states_of(run->states, location);
    size_t left = run->order.locations.at[location].left;
    run->reader.hint = run->order.locations.at[location].block;
    for (size_t i = first_state_after(run, location, from); i <= left; i++) {
        uint64_t to = i < left ? states[i].from : until;
        if (is_stream(run->streams, location))
            read_stream(run, location, from, to, is_source);
        else if (is_source)
            path_times_add(&run->work, &run->reader, location, from, to);
        else
            shared_times_add(&run->shared, &run->reader, location, from, to);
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
    shared_times_begin(&run->shared, &run->work.paths);
    vec_pad(&run->charges, run->work.ticks.count);
    vec_each (ticks, &run->work.ticks)
        time.work += *ticks;
    for (size_t i = first_state_after(run, source, since); i < run->order.locations.at[source].left;
         i++)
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

    read_work(run, delayed->location, since, delayed->state->from, false);
    shared_times_take(&run->shared);
    vec_each (own, &run->shared.taken)
        delay -= MIN(work[own->path], own->ticks);
    double factors[COST_KINDS];
    for (int kind = 0; kind < COST_KINDS; kind++)
        run->factors[kind] += factors[kind] = cost[kind] / (double)delay;
    vec_each (own, &run->shared.taken) {
        PathCharge *charge = &run->charges.at[own->path];
        double more = (double)(work[own->path] - MIN(work[own->path], own->ticks));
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
    DelayLocation *own = &run->order.locations.at[source];
    const WaitState *states = wait_states_of(run->states, source);
    const double *factors = run->factors;
    size_t first = first_state_after(run, source, since);
    path_costs_add(run->costs, &run->work.paths, run->states->layout->places.at[source].rank,
                   take_charge, run);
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

/* Takes a state from its location, with its cost for the view. False if it costs nothing. */
static bool take_cost(DelayRun *run, const DelayedState *delayed, bool is_estimated,
                      double cost[COST_KINDS])
{
    const WaitState *state = delayed->state;
    Inherited inherited = delay_location_take(&run->order.locations.at[delayed->location]);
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
    uint64_t since = delay_order_limit_reading(&run->order, first->source, first->since, until);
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
    delay_order_next_batch(&run->order);
    const DelayedState *first = run->order.batch.at;
    vec_each (last, &run->order.batch) {
        if (last < vec_last(&run->order.batch) && last[1].depth == first->depth &&
            last[1].source == first->source && last[1].since == first->since)
            continue;
        charge_interval(run, first, last + 1);
        first = last + 1;
    }
}

static void clear_run(DelayRun *run)
{
    delay_order_clear(&run->order);
    vec_free(&run->charges);
    path_times_clear(&run->work);
    path_times_clear(&run->of_stream);
    shared_times_clear(&run->shared);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DelayRun, clear_run)

static bool charge_part(void *data, size_t part, PathCosts *costs, GError **error)
{
    DelaySurvey *survey = data;
    Delays *delays = survey->delays;
    uint64_t after = MAX(part ? survey->ends[part - 1] : 0, delays->scope->from);
    g_auto(DelayRun) run = {delays->scope,
                            delays->states,
                            costs,
                            &survey->chains[part],
                            after,
                            .reach = UINT64_MAX,
                            .reader.logs = delays->states->logs};
    if (!(run.streams = view_streams(delays->scope->uncut, error)))
        return false;
    vec_pad(run.chains, run.states->model->paths.all.count);
    delay_order_begin(&run.order, run.states, survey->ends[part]);
    while (run.order.heap.count &&
           (run.order.heap.at->to > after || run.order.heap.at->to >= run.reach)) {
        charge_batch(&run);
        if (!job_continues(error))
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
    auto_vec VEC(WaitChain) sums = {0};
    call_paths_import_joined(&delays->costs.paths, &delays->states->model->paths,
                             delays->states->routines, &numbers);
    vec_pad(&sums, delays->costs.paths.all.count);
    for (size_t path = 0; path < numbers.count; path++) {
        WaitChain *sum = &sums.at[numbers.at[path]];
        sum->path = numbers.at[path];
        for (const WaitChains *part = parts; part < parts + COST_PARTS; part++) {
            sum->waiting += part->at[path].waiting;
            sum->inherited += part->at[path].inherited;
            sum->passed_on += part->at[path].passed_on;
        }
    }
    vec_each (sum, &sums)
        if (sum->waiting + sum->passed_on > 0)
            vec_push(&delays->chains, *sum);
}

static bool compute_delays(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    Delays *delays = result;
    if (!(delays->scope = view_scope(view, error)) ||
        !(delays->states = scope_wait_states(delays->scope, error)))
        return false;
    DelaySurvey survey = {.delays = delays};
    divide_run(delays->states, survey.ends);
    bool ok = path_costs_collect(&delays->costs, delays->states->routines, "causes", charge_part,
                                 &survey, error);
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
