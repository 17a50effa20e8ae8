#include "analysis/census.h"

#include "codec/encode.h"

typedef struct {
    KindSize kinds[EV_LIMIT];
    Words calls; /* by paradigm */
    uint64_t time;
    bool has_time;
} CensusState;

typedef struct {
    uint64_t events, timestamps;
} BareCalls;

/* The size and paradigm of a bare call follow from its region, so it is only counted at first. */
typedef struct {
    VEC(BareCalls) bare; /* by twice the region slot, + 1 for a Leave */
    Indices used;        /* of those, on this location */
} CensusScratch;

static void add_size(KindSize *sum, KindSize part)
{
    sum->events += part.events;
    sum->bytes += part.bytes;
}

static void add_calls(CensusState *state, const AnalysisInput *input, uint32_t slot, uint64_t count)
{
    size_t paradigm = routine_at(input->routines, slot)->paradigm;
    vec_pad(&state->calls, paradigm + 1);
    state->calls.at[paradigm] += count;
}

/* Where calling contexts have been unwound, the calls are not those of the records. */
static bool records_are_calls(const AnalysisInput *input)
{
    return input->batch == input->records;
}

static __attribute__((noinline)) void count_other(CensusState *state, const AnalysisInput *input,
                                                  const Event *event, uint64_t timestamps)
{
    uint64_t bytes = encoded_size(input->view->defs, input->records, event);
    add_size(&state->kinds[event->kind], (KindSize){1, bytes + timestamps * WIRE_TIMESTAMP_SIZE});
    if (event_enters(event) && records_are_calls(input))
        add_calls(state, input, event->slot, 1);
}

static void count_records(CensusState *state, CensusScratch *scratch, const AnalysisInput *input)
{
    const Event *event = input->records->events.at, *end = event + input->records->events.count;
    uint64_t time = state->has_time ? state->time : ~event->time;
    BareCalls *bare = scratch->bare.at;
    for (; event < end; event++) {
        uint64_t timestamps = event->time != time;
        time = event->time;
        if (UNLIKELY(!event_is_bare_call(event))) {
            count_other(state, input, event, timestamps);
            continue;
        }
        uint32_t place = 2 * event->slot + event->kind - EV_ENTER;
        bare[place].timestamps += timestamps;
        if (UNLIKELY(!bare[place].events++))
            vec_push(&scratch->used, place);
    }
    state->time = time;
    state->has_time = true;
}

static void end_location(CensusState *state, CensusScratch *scratch, const AnalysisInput *input)
{
    vec_each (place, &scratch->used) {
        BareCalls *bare = &scratch->bare.at[*place];
        uint32_t slot = *place / 2, kind = EV_ENTER + *place % 2;
        add_size(&state->kinds[kind],
                 (KindSize){bare->events, bare->events * encoded_call_size(slot) +
                                              bare->timestamps * WIRE_TIMESTAMP_SIZE});
        if (records_are_calls(input))
            add_calls(state, input, slot, kind == EV_ENTER ? bare->events : 0);
        *bare = (BareCalls){0};
    }
    scratch->used.count = 0;
}

static bool feed(void *state, const AnalysisInput *input, GError **error G_GNUC_UNUSED)
{
    CensusScratch *scratch = input->scratch;
    vec_pad(&scratch->bare, 2 * input->routines->of_slot.count);
    if (input->records->events.count)
        count_records(state, scratch, input);
    for (size_t i = 0; !records_are_calls(input) && i < input->batch->events.count; i++)
        if (event_enters(&input->batch->events.at[i]))
            add_calls(state, input, input->batch->events.at[i].slot, 1);
    if (input->is_last)
        end_location(state, scratch, input);
    return true;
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

static void visit_census_state(Visitor *visitor, void *state)
{
    visit_vec(visitor, &((CensusState *)state)->calls);
}

static void visit_census_scratch(Visitor *visitor, void *data)
{
    CensusScratch *scratch = data;
    visit_vec(visitor, &scratch->bare);
    visit_vec(visitor, &scratch->used);
}

const Analysis census_analysis = {
    .size = sizeof(Census),
    .state_size = sizeof(CensusState),
    .visit_state = visit_census_state,
    .scratch_size = sizeof(CensusScratch),
    .visit_scratch = visit_census_scratch,
    .feed = feed,
    .add_rank = add_rank,
};
