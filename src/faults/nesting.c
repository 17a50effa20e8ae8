#include "faults/nesting.h"

#include "trace/open_scopes.h"

typedef struct {
    CallStack stack;
    Table scopes; /* see scope_key -> the records that open it, less those that close it */
    bool is_unbalanced, has_tasks, has_operations;
} NestingState;

typedef struct {
    NestingState *state;
    const Batch *batch;
} NestingWalk;

static void follow_record(const NestingWalk *walk, const Event *event)
{
    NestingState *state = walk->state;
    const EventKindInfo *info = &event_kinds[event->kind];
    state->has_tasks |= event_switches_task(event);
    state->has_operations |= event_is_paired(event);
    if (info->role < ROLE_OPEN)
        return;
    Key key = scope_key(walk->batch, event);
    bool closes = info->role == ROLE_CLOSE;
    state->is_unbalanced |=
        closes && !closer_is_shared(event->kind) && !table_get(&state->scopes, key);
    table_add(&state->scopes, key, closes ? UINT64_MAX : 1);
}

INLINED void follow(void *data, CallTransition move)
{
    const NestingWalk *walk = data;
    if (move.cause != CALL_RECORDED)
        walk->state->is_unbalanced |= move.cause != CALL_SUSPENDED && move.cause != CALL_RESUMED;
    else if (UNLIKELY(!move.direction))
        follow_record(walk, move.event);
}

static bool feed(void *state, const AnalysisInput *input, GError **error G_GNUC_UNUSED)
{
    NestingWalk walk = {state, input->records};
    walk_calls(&walk.state->stack, PlainCall, input->records, follow, &walk);
    if (input->is_last)
        walk_calls_to_end(&walk.state->stack, PlainCall, follow, &walk);
    return true;
}

static bool begin(void *result, View *view, GError **error G_GNUC_UNUSED)
{
    vec_pad(&((Nesting *)result)->is_unbalanced, view_location_count(view));
    vec_pad(&((Nesting *)result)->has_tasks, view_location_count(view));
    return true;
}

/* `states` has the place + 1 of each of the rank's locations. */
static void add_process(Nesting *nesting, const RankStates *rank, const Table *states, Ref process)
{
    const LocationInfo *places = view_layout(rank->view)->places.at;
    g_auto(Table) scopes = {0};
    for (Ref location = process; location != NO_REF; location = places[location].next) {
        const NestingState *state =
            (const NestingState *)rank->states + table_get(states, (Key){location, 0}) - 1;
        nesting->is_unbalanced.at[process] |= state->is_unbalanced;
        nesting->has_tasks.at[process] |= state->has_tasks;
        nesting->has_operations |= state->has_operations;
        table_each (scope, &state->scopes) {
            EventKind closer = scope_key_closer(scope->key);
            table_add(&scopes, scope->key, scope->value);
            table_add(&nesting->surplus, (Key){process, closer}, scope->value);
            nesting->is_unbalanced.at[process] |= !closer_is_shared(closer);
        }
    }
    table_each (scope, &scopes) {
        EventKind closer = scope_key_closer(scope->key);
        nesting->unpaired_scopes += MIN(scope->value, -scope->value);
        nesting->is_unbalanced.at[process] |=
            nesting_is_fault(nesting, process, closer, (int64_t)scope->value < 0);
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
    visit_vec(visitor, &nesting->has_tasks);
    table_visit(visitor, &nesting->surplus);
}

static void visit_nesting_state(Visitor *visitor, void *state)
{
    stack_visit(visitor, &((NestingState *)state)->stack);
    table_visit(visitor, &((NestingState *)state)->scopes);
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
