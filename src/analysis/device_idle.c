/* Streams are read after threads, so each thread's innermost calls are kept until its rank ends. */
#include "analysis/device_idle.h"

#include "analysis/streams.h"
#include "base/keyed.h"
#include "base/spill.h"

/* A routine that has been the innermost call since the one before ended. */
typedef struct {
    uint64_t end, routine;
} HostTurn;

typedef struct {
    DeviceLog log;
    CallStack stack;
    Spill turns;
    KEYED(IdleCause) causes; /* of the whole rank, on its first location */
} IdleState;

typedef struct {
    Bytes *turns;
    const Routines *routines;
    bool has_begun;
    uint64_t end; /* of the last turn */
} TurnRecorder;

INLINED void record_turn(void *data, CallTransition move)
{
    TurnRecorder *recorder = data;
    if (!move.direction || (move.time == recorder->end && recorder->has_begun && move.event))
        return;
    recorder->has_begun = true;
    recorder->end = move.time;
    *(HostTurn *)vec_extend(recorder->turns, sizeof(HostTurn)) =
        (HostTurn){move.time, routine_of(recorder->routines, ((PlainCall *)move.top)->slot)};
}

static bool feed(void *data, const AnalysisInput *input, GError **error)
{
    IdleState *state = data;
    TurnRecorder recorder = {&state->turns.tail, input->routines, false, 0};
    if (!device_log_feed(&state->log, state, input, error))
        return false;
    if (view_layout(input->view)->places.at[input->location].thread == NO_REF)
        return true;
    walk_calls(&state->stack, PlainCall, input->batch, record_turn, &recorder);
    if (!input->is_last)
        return spill_flush(&state->turns, 0, error);
    walk_calls_to_end(&state->stack, PlainCall, record_turn, &recorder);
    return spill_finish(&state->turns, error);
}

static void add_gap(IdleState *first, const IdleState *thread, Ref device, TimeSpan gap)
{
    const struct {
        const HostTurn *at;
        size_t count;
    } turns = {(const HostTurn *)thread->turns.tail.at,
               thread->turns.tail.count / sizeof(HostTurn)};
    for (size_t i = vec_bisect(&turns, turn, turn->end <= gap.from); gap.from < gap.to; i++) {
        HostTurn turn = i < turns.count ? turns.at[i] : (HostTurn){gap.to, OUTSIDE};
        turn.end = MIN(turn.end, gap.to);
        if (turn.end > gap.from)
            keyed_row(&first->causes, {device, turn.routine})->ticks += turn.end - gap.from;
        gap.from = turn.end;
    }
}

static bool end_rank(const RankStates *rank, GError **error)
{
    IdleState *states = rank->states;
    const Streams *streams = view_streams(rank->view, error);
    if (!streams)
        return false;
    g_auto(DeviceWork) work = {0};
    g_auto(Table) places = {0};
    for (size_t i = 0; i < rank->count; i++)
        table_set(&places, (Key){rank->locations[i], 0}, i);
    device_work_add(&work, rank, IdleState, log);
    auto_vec Indices order = device_work_in_order(&work, streams);
    Key busy = {NO_REF, 0}; /* a device, and the end of its work so far */
    vec_each (number, &order) {
        const StreamActivity *activity = &work.activities.at[*number];
        const HostCall *launch = activity_launch(&work, activity);
        Ref device = streams->device_of.at[activity->location];
        if (busy.a == device && busy.b < activity->begin && rank->rank != NO_REF)
            add_gap(states, &states[launch ? table_get(&places, (Key){launch->location, 0}) : 0],
                    device, (TimeSpan){busy.b, activity->begin});
        busy = (Key){device, MAX(busy.a == device ? busy.b : 0, activity->end)};
    }
    keyed_sort(&states->causes);
    for (size_t i = 0; i < rank->count; i++)
        spill_clear(&states[i].turns);
    return true;
}

static void add_rank(void *result, const RankStates *rank)
{
    const IdleState *first = rank->states;
    vec_append((IdleCauses *)result, first->causes.rows.at, first->causes.rows.count);
}

static void visit_causes(Visitor *visitor, void *causes)
{
    visit_vec(visitor, (IdleCauses *)causes);
}

static void visit_idle_state(Visitor *visitor, void *data)
{
    IdleState *state = data;
    device_log_visit(visitor, &state->log);
    stack_visit(visitor, &state->stack);
    spill_visit(visitor, &state->turns);
    keyed_visit(visitor, &state->causes);
}

const Analysis device_idle_analysis = {
    .size = sizeof(IdleCauses),
    .visit = visit_causes,
    .state_size = sizeof(IdleState),
    .visit_state = visit_idle_state,
    .applies = view_has_streams,
    .ignores_wait_calls = true,
    .feed = feed,
    .end_rank = end_rank,
    .add_rank = add_rank,
};
