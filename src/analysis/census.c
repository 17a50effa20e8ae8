/* Counters in memory would wait for each other's stores, so those of calls are kept in registers.
 */
#include "analysis/census.h"

#include "codec/encode.h"

typedef struct {
    KindSize kinds[EV_LIMIT];
    Words calls; /* by paradigm */
    uint64_t time;
    bool has_time;
} CensusState;

static void add_size(KindSize *sum, KindSize part)
{
    sum->events += part.events;
    sum->bytes += part.bytes;
}

static void count_records(CensusState *state, const Defs *defs, const Batch *records)
{
    uint64_t time = state->has_time ? state->time : ~records->events.at->time;
    KindSize calls = {0}, leaves = {0};
    batch_each (event, records) {
        uint64_t stamp = event->time != time ? WIRE_TIMESTAMP_SIZE : 0;
        time = event->time;
        if (UNLIKELY(!event_is_bare_call(event))) {
            add_size(&state->kinds[event->kind],
                     (KindSize){1, stamp + encoded_size(defs, records, event)});
            continue;
        }
        uint64_t bytes = stamp + encoded_call_size(event->slot), is_leave = event->kind - EV_ENTER;
        add_size(&calls, (KindSize){1, bytes});
        add_size(&leaves, (KindSize){is_leave, bytes & -is_leave});
    }
    add_size(&state->kinds[EV_ENTER],
             (KindSize){calls.events - leaves.events, calls.bytes - leaves.bytes});
    add_size(&state->kinds[EV_LEAVE], leaves);
    state->time = time;
    state->has_time = true;
}

static void count_calls(CensusState *state, const uint8_t *paradigms, const Batch *batch)
{
    for (const Event *event = batch->events.at, *end = event + batch->events.count; event < end;) {
        uint8_t paradigm = paradigms[event->slot];
        uint64_t calls = 0;
        for (; event < end && paradigms[event->slot] == paradigm; event++)
            calls += event_enters(event);
        vec_pad(&state->calls, paradigm + 1U);
        state->calls.at[paradigm] += calls;
    }
}

static bool feed(void *state, const AnalysisInput *input, GError **error G_GNUC_UNUSED)
{
    const Census *census = input->result;
    if (input->records->events.count)
        count_records(state, input->view->defs, input->records);
    count_calls(state, census->paradigms.at, input->batch);
    return true;
}

static bool begin(void *result, View *view, GError **error)
{
    Census *census = result;
    const Routines *routines = view_routines(view, error);
    for (uint32_t slot = 0; routines && slot < routines->of_slot.count; slot++)
        vec_push(&census->paradigms, routine_at(routines, slot)->paradigm);
    return routines;
}

static void add_rank(void *result, const RankStates *rank)
{
    Census *census = result;
    for (size_t i = 0; i < rank->count; i++) {
        const CensusState *state = rank_state(rank, i);
        for (EventKind kind = 0; kind < EV_LIMIT; kind++) {
            add_size(&census->kinds[kind], state->kinds[kind]);
            add_size(&census->all, state->kinds[kind]);
        }
        for (size_t paradigm = 0; paradigm < state->calls.count; paradigm++)
            census->calls[paradigm] += state->calls.at[paradigm];
    }
}

static void visit_census(Visitor *visitor, void *census)
{
    visit_vec(visitor, &((Census *)census)->paradigms);
}

static void visit_census_state(Visitor *visitor, void *state)
{
    visit_vec(visitor, &((CensusState *)state)->calls);
}

const Analysis census_analysis = {
    .size = sizeof(Census),
    .visit = visit_census,
    .state_size = sizeof(CensusState),
    .visit_state = visit_census_state,
    .begin = begin,
    .feed = feed,
    .add_rank = add_rank,
};
