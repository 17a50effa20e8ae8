/* Streams are read after threads, so each thread's innermost calls are kept until its rank ends. */
#include "analysis/device_idle.h"

#include "analysis/streams.h"
#include "base/keyed.h"
#include "base/memory.h"
#include "base/spill.h"

/* A routine that has been the innermost call since the one before ended. */
typedef struct __attribute__((packed)) {
    uint64_t end;
    uint32_t routine;
} HostTurn;

typedef struct {
    DeviceLog log;
    CallStack stack;
    Spill turns;
    /* Of the whole rank, on its first location. */
    KEYED(IdleCause) causes;
    TimeSpan span;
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

/* A thread's turn at the start of a gap, cut to that. `next` is its place; SIZE_MAX at first. */
static HostTurn turn_at(const IdleState *thread, size_t *next, TimeSpan gap)
{
    const struct {
        const HostTurn *at;
        size_t count;
    } turns = {(const HostTurn *)thread->turns.tail.at,
               thread->turns.tail.count / sizeof(HostTurn)};
    if (*next == SIZE_MAX)
        *next = vec_bisect(&turns, turn, turn->end <= gap.from);
    while (*next < turns.count && turns.at[*next].end <= gap.from)
        ++*next;
    HostTurn turn = *next < turns.count ? turns.at[*next] : (HostTurn){gap.to, OUTSIDE};
    return (HostTurn){MIN(turn.end, gap.to), turn.routine};
}

/* A thread such as autograd's is in no call until the first thread gives it work. */
static void add_gap(IdleState *first, const IdleState *thread, Ref device, TimeSpan gap)
{
    for (size_t own = SIZE_MAX, of_first = SIZE_MAX; gap.from < gap.to;) {
        HostTurn turn = turn_at(thread, &own, gap);
        if (turn.routine == OUTSIDE)
            turn = turn_at(first, &of_first, (TimeSpan){gap.from, turn.end});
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
        states->span = (TimeSpan){number == order.at ? activity->begin
                                                     : MIN(states->span.from, activity->begin),
                                  MAX(states->span.to, activity->end)};
    }
    keyed_sort(&states->causes);
    for (size_t i = 0; i < rank->count; i++)
        spill_clear(&states[i].turns);
    return true;
}

static void add_rank(void *result, const RankStates *rank)
{
    const IdleState *first = rank->states;
    DeviceIdleness *idleness = result;
    vec_append(&idleness->causes, first->causes.rows.at, first->causes.rows.count);
    if (rank->rank != NO_REF) {
        vec_pad(&idleness->spans, rank->rank + 1);
        idleness->spans.at[rank->rank] = first->span;
    }
}

/* The ranks' logs have left holes between the results, which are too small for what follows. */
static bool finish(void *result G_GNUC_UNUSED, View *view G_GNUC_UNUSED,
                   GError **error G_GNUC_UNUSED)
{
    memory_release();
    return true;
}

static void visit_idleness(Visitor *visitor, void *result)
{
    DeviceIdleness *idleness = result;
    visit_vec(visitor, &idleness->causes);
    visit_vec(visitor, &idleness->spans);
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
    .size = sizeof(DeviceIdleness),
    .visit = visit_idleness,
    .state_size = sizeof(IdleState),
    .visit_state = visit_idle_state,
    .applies = view_has_streams,
    .ignores_wait_calls = true,
    .feed = feed,
    .end_rank = end_rank,
    .add_rank = add_rank,
    .finish = finish,
};
