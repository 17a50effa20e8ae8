#include "faults/nesting.h"

#include "trace/open_scopes.h"

typedef struct {
    CallStack stack;
    Table open, strays; /* see scope_key -> the scopes that are open; the ends without a begin */
    Table first_strays; /* a closing kind -> the complement of the time of its first stray */
    FaultCounts calls;
    uint64_t last_time;
    bool is_unbalanced, has_tasks, has_operations;
} NestingState;

typedef struct {
    NestingState *state;
    const Batch *batch;
    Ref location;
} NestingWalk;

static void follow_scope(NestingState *state, const Batch *batch, const Event *event)
{
    Key key = scope_key(batch, event), closer = {scope_key_closer(key), 0};
    bool is_open = table_get(&state->open, key);
    if (event_kinds[event->kind].role == ROLE_OPEN) {
        table_add(&state->open, key, !is_open || closer_nests(scope_key_closer(key)));
    } else if (is_open) {
        table_add(&state->open, key, UINT64_MAX);
    } else {
        table_add(&state->strays, key, 1);
        if (!table_get(&state->first_strays, closer))
            table_set(&state->first_strays, closer, ~event->time);
    }
}

static void follow_record(const NestingWalk *walk, const Event *event)
{
    walk->state->has_tasks |= event_switches_task(event);
    walk->state->has_operations |= event_is_paired(event);
    if (event_kinds[event->kind].role >= ROLE_OPEN)
        follow_scope(walk->state, walk->batch, event);
}

INLINED void follow(void *data, CallTransition move)
{
    const NestingWalk *walk = data;
    if (move.cause != CALL_RECORDED) {
        CallTransition copy = move;
        walk->state->is_unbalanced |= move.cause != CALL_SUSPENDED && move.cause != CALL_RESUMED;
        faults_add_call(&walk->state->calls, &copy, walk->location);
    } else if (UNLIKELY(!move.direction)) {
        follow_record(walk, move.event);
    }
}

static bool feed(void *state, const AnalysisInput *input, GError **error G_GNUC_UNUSED)
{
    NestingWalk walk = {state, input->records, input->location};
    walk_calls(&walk.state->stack, PlainCall, input->records, follow, &walk);
    walk.state->last_time = walk.state->stack.time;
    if (input->is_last)
        walk_calls_to_end(&walk.state->stack, PlainCall, follow, &walk);
    return true;
}

static bool begin(void *result, View *view, GError **error G_GNUC_UNUSED)
{
    vec_pad(&((Nesting *)result)->is_unbalanced, view_location_count(view));
    vec_pad(&((Nesting *)result)->has_tangled_tasks, view_location_count(view));
    return true;
}

/* `places` has the place + 1 of each of the rank's locations. */
static const NestingState *state_of(const RankStates *rank, const Table *places, Ref location)
{
    return rank_state(rank, table_get(places, (Key){location, 0}) - 1);
}

/* `sign` is that of the records in the balance of their process. */
static void weigh_scopes(Nesting *nesting, Ref process, const Table *scopes, uint64_t sign,
                         Table *balance)
{
    table_each (scope, scopes) {
        table_add(balance, scope->key, sign * scope->value);
        table_add(&nesting->surplus, (Key){process, scope_key_closer(scope->key)},
                  sign * scope->value);
    }
}

static void judge_scopes(Nesting *nesting, Ref process, Ref location, const NestingState *state,
                         bool unopened)
{
    table_each (scope, unopened ? &state->strays : &state->open) {
        EventKind closer = scope_key_closer(scope->key);
        if (!nesting_is_fault(nesting, process, closer, unopened))
            continue;
        nesting->is_unbalanced.at[process] = true;
        faults_add(&nesting->found, unopened ? FAULT_STRAY_CLOSE : FAULT_OPEN_SCOPE, scope->value,
                   location,
                   unopened ? ~table_get(&state->first_strays, (Key){closer, 0})
                            : state->last_time);
    }
}

static void add_process(Nesting *nesting, const RankStates *rank, const Table *states, Ref process)
{
    const LocationInfo *places = view_layout(rank->view)->places.at;
    g_auto(Table) balance = {0};
    bool has_tasks = false;
    for (Ref location = process; location != NO_REF; location = places[location].next) {
        const NestingState *state = state_of(rank, states, location);
        nesting->is_unbalanced.at[process] |= state->is_unbalanced;
        nesting->has_operations |= state->has_operations;
        has_tasks |= state->has_tasks;
        weigh_scopes(nesting, process, &state->open, 1, &balance);
        weigh_scopes(nesting, process, &state->strays, UINT64_MAX, &balance);
    }
    nesting->has_tangled_tasks.at[process] = has_tasks && nesting->is_unbalanced.at[process];
    table_each (scope, &balance)
        nesting->unpaired_scopes += MIN(scope->value, -scope->value);
    for (Ref location = process; location != NO_REF; location = places[location].next) {
        const NestingState *state = state_of(rank, states, location);
        if (state->is_unbalanced && !has_tasks)
            faults_join(&nesting->found, &state->calls);
        judge_scopes(nesting, process, location, state, true);
        judge_scopes(nesting, process, location, state, false);
    }
}

static void add_rank(void *result, const RankStates *rank)
{
    g_auto(Table) states = {0};
    for (size_t i = 0; i < rank->count; i++)
        table_set(&states, (Key){rank->locations[i], 0}, i + 1);
    for (size_t i = 0; i < rank->count; i++)
        if (view_layout(rank->view)->places.at[rank->locations[i]].process == rank->locations[i])
            add_process(result, rank, &states, rank->locations[i]);
}

static void visit_nesting(Visitor *visitor, void *result)
{
    Nesting *nesting = result;
    visit_vec(visitor, &nesting->is_unbalanced);
    visit_vec(visitor, &nesting->has_tangled_tasks);
    table_visit(visitor, &nesting->surplus);
}

static void visit_nesting_state(Visitor *visitor, void *data)
{
    NestingState *state = data;
    stack_visit(visitor, &state->stack);
    table_visit(visitor, &state->open);
    table_visit(visitor, &state->strays);
    table_visit(visitor, &state->first_strays);
}

const Analysis nesting_analysis = {
    .size = sizeof(Nesting),
    .visit = visit_nesting,
    .state_size = sizeof(NestingState),
    .visit_state = visit_nesting_state,
    .begin = begin,
    .feed = feed,
    .add_rank = add_rank,
};

bool nesting_is_fault(const Nesting *nesting, Ref process, EventKind closer, bool unopened)
{
    if (!closer_is_shared(closer))
        return true;
    /* One thread may release what another has acquired, so the process's balance decides. */
    int64_t surplus = (int64_t)table_get(&nesting->surplus, (Key){process, closer});
    return !closer_is_of_handle(closer) && (unopened ? surplus < 0 : surplus > 0);
}
