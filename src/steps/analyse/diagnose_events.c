/*
 * The calls and samples that diagnose adds to a location.
 *
 * The call of a wait begins after all events of its first tick, and ends before all of its last.
 * It is interrupted for any tick in which the stack may move. So it is always innermost, calls nest
 * whatever the trace is like, and no event is parted from its metric sample.
 */
#include "steps/analyse/diagnose.h"

#include <otf2/otf2.h>

typedef struct {
    const Diagnosis *diagnosis;
    Scope scope; /* of the location */
    const Defs *defs;
    DiagnoseState *state;
    Batch *batch;
    const WaitState *waits;
    const uint64_t *edges;
    size_t wait_count, edge_count;
} Annotator;

#define NEVER UINT64_MAX

/* When the next call begins or the open one ends. Passes over the states that make none. */
static inline uint64_t next_call_time(const Annotator *annotator)
{
    DiagnoseState *state = annotator->state;
    if (state->is_waiting)
        return state->wait_end;
    for (; state->wait < annotator->wait_count; state->wait++) {
        const WaitState *wait = &annotator->waits[state->wait];
        if (wait->from >= annotator->scope.to)
            break;
        TimeSpan call = scope_first_part(&annotator->scope, MAX(wait->from, state->time), wait->to);
        state->wait_end = call.to;
        if (wait->kind == STATE_WAITING && call.from < call.to)
            return call.from;
    }
    return NEVER;
}

static inline uint64_t next_sample_time(const Annotator *annotator)
{
    const DiagnoseState *state = annotator->state;
    if (!state->has_sample)
        return state->start;
    return state->edge < annotator->edge_count ? annotator->edges[state->edge] : NEVER;
}

/* Enters the present wait, or leaves it. OTF2 forbids plain calls among calling contexts. */
static inline void add_call(const Annotator *annotator, uint64_t time)
{
    enum { ONE_NEW_CONTEXT = 2 }; /* as an unwind distance */
    DiagnoseState *state = annotator->state;
    Batch *batch = annotator->batch;
    WaitCause cause = annotator->waits[state->wait].cause;
    uint32_t slot = region_slot(annotator->diagnosis->regions[cause]);
    uint64_t context = state->context == NO_REF ? 0
                                                : table_get(&annotator->diagnosis->contexts,
                                                            (Key){state->context, cause});
    state->is_waiting = !state->is_waiting;
    if (!context)
        vec_push(&batch->events, {time, state->is_waiting ? EV_ENTER : EV_LEAVE, slot, 0});
    else if (state->is_waiting)
        batch_emit(batch, EV_CALLING_CONTEXT_ENTER, time, context - 1, ONE_NEW_CONTEXT)->slot =
            slot;
    else
        batch_emit(batch, EV_CALLING_CONTEXT_LEAVE, time, context - 1)->slot = slot;
}

static void add_sample(const Annotator *annotator, uint64_t time)
{
    DiagnoseState *state = annotator->state;
    while (state->edge < annotator->edge_count && annotator->edges[state->edge] <= time)
        state->edge++;
    state->has_sample = true;
    batch_emit(annotator->batch, EV_METRIC, time, annotator->diagnosis->metric, OTF2_TYPE_UINT64,
               state->edge % 2);
}

/* Adds what comes before the events of a tick. Gives a time before which nothing more is due. */
static uint64_t advance(const Annotator *annotator, uint64_t tick)
{
    DiagnoseState *state = annotator->state;
    for (;;) {
        uint64_t call = next_call_time(annotator), sample = next_sample_time(annotator);
        bool calls = call < tick || (state->is_waiting && call == tick);
        /* No sample precedes the location's first tick, which may begin its thread or program. */
        if (sample <= tick && tick > state->start && sample != NEVER &&
            (!calls || sample <= call)) {
            add_sample(annotator, sample);
        } else if (calls) {
            state->time = MAX(state->time, call);
            add_call(annotator, call);
        } else {
            return MIN(call, sample);
        }
    }
}

static bool interrupts_wait(const Annotator *annotator, const Event *event)
{
    if (event->kind != EV_METRIC)
        return event_moves_calls(event) || event_has_context(event);
    return defs_metric_occurrence(annotator->defs,
                                  event_fields(annotator->batch, event)[METRIC_REF]) !=
           OTF2_METRIC_ASYNCHRONOUS;
}

static void follow_context(const Annotator *annotator, const Event *event)
{
    uint64_t context = event_fields(annotator->batch, event)[0];
    annotator->state->context =
        (Ref)(event->kind == EV_CALLING_CONTEXT_LEAVE
                  ? defs_word(annotator->defs, SPACE_CONTEXT, context, CONTEXT_PARENT)
                  : context);
}

static void annotate(const Annotator *annotator, const Event *event, const Event *end)
{
    DiagnoseState *state = annotator->state;
    bool has_contexts = defs_count(annotator->defs, SPACE_CONTEXT);
    while (event < end) {
        uint64_t due = advance(annotator, event->time);
        if (state->is_waiting && interrupts_wait(annotator, event))
            add_call(annotator, due = event->time);
        const Event *first = event++;
        while (!state->is_waiting && event < end && event->time < due)
            event++;
        vec_append(&annotator->batch->events, first, (size_t)(event - first));
        state->time = event[-1].time;
        for (; has_contexts && first < event; first++)
            if (event_has_context(first))
                follow_context(annotator, first);
    }
}

static void begin(const Annotator *annotator, Ref uncut_location, uint64_t time)
{
    const Diagnosis *diagnosis = annotator->diagnosis;
    DiagnoseState *state = annotator->state;
    state->has_begun = true;
    state->start = state->time = time;
    state->context = NO_REF;
    state->wait = wait_states_seek(diagnosis->states, uncut_location, time);
}

bool diagnose_apply(Cursor *cursor, Batch *batch, GError **error G_GNUC_UNUSED)
{
    const Diagnosis *diagnosis = cursor->view->data;
    DiagnoseState *state = cursor->state;
    Ref uncut = diagnosis->states ? diagnosis->uncut_locations.at[cursor->location] : NO_REF;
    if (uncut == NO_REF || !(state->has_begun || batch->events.count))
        return true;
    const Spill *edges = &diagnosis->critical_edges.at[cursor->location];
    const Annotator annotator = {diagnosis,
                                 scope_at(diagnosis->scope, uncut),
                                 cursor->view->defs,
                                 state,
                                 batch,
                                 wait_states_of(diagnosis->states, uncut),
                                 (const uint64_t *)edges->tail.at,
                                 wait_state_count(diagnosis->states, uncut),
                                 edges->tail.count / sizeof(uint64_t)};
    if (!state->has_begun)
        begin(&annotator, uncut, batch->events.at->time);
    /* Payloads stay where they are. */
    __auto_type input = batch->events;
    batch->events = state->input.events;
    batch->events.count = 0;
    state->input.events = input;

    if (input.count)
        annotate(&annotator, input.at, input.at + input.count);
    if (cursor->ended && state->is_waiting)
        add_call(&annotator, state->time);
    cursor->tally.added += batch->events.count - input.count;
    return true;
}

void diagnose_visit(Visitor *visitor, void *state)
{
    batch_visit_scratch(visitor, &((DiagnoseState *)state)->input);
}
