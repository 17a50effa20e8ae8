#include "reports/profile/census.h"

#include "codec/encode.h"

typedef struct {
    Census census;
    uint64_t time;
    bool started; /* on this location */
} CensusState;

static void count_sample(Census *census, const Stretch *stretch, const Event *event)
{
    uint64_t context = event_fields(stretch->batch, event)[0];
    Ref region = (Ref)defs_word(stretch->view->defs, SPACE_CONTEXT, context, CONTEXT_REGION);
    table_add(&census->samples, (Key){stretch->routines->of_slot.at[region_slot(region)], 0}, 1);
}

/* As encoded_size, for an Enter or Leave without attributes. */
static inline size_t call_size(const Event *event)
{
    Ref region = event->slot ? event_region(event) : 0;
    return 2 + (region > 0) + (region > 0xff) + (region > 0xffff);
}

static void feed(void *data, const Stretch *stretch)
{
    CensusState *state = data;
    const Batch *batch = stretch->batch;
    if (!batch->events.count)
        return;
    uint64_t time = state->started ? state->time : ~batch->events.at[0].time;
    batch_each (event, batch) {
        size_t size = !event->payload && (event->kind | 1) == EV_LEAVE
                          ? call_size(event)
                          : encoded_size(stretch->view->defs, batch, event);
        state->census.events[event->kind]++;
        state->census.bytes[event->kind] += size + (event->time != time ? WIRE_TIMESTAMP_SIZE : 0);
        time = event->time;
        if (G_UNLIKELY(event->kind == EV_CALLING_CONTEXT_SAMPLE))
            count_sample(&state->census, stretch, event);
    }
    state->time = time;
    state->started = true;
}

static void flush(void *result G_GNUC_UNUSED, void *state, const Stretch *stretch G_GNUC_UNUSED)
{
    ((CensusState *)state)->started = false;
}

static void retire(void *result, void *state)
{
    Census *census = result, *part = state;
    for (size_t kind = 0; kind < EV_LIMIT; kind++) {
        census->events[kind] += part->events[kind];
        census->bytes[kind] += part->bytes[kind];
    }
    table_each (entry, &part->samples)
        table_add(&census->samples, entry->key, entry->value);
}

static void visit_census(Visitor *visitor, void *census)
{
    table_visit(visitor, &((Census *)census)->samples);
}

const Consumer census_consumer = {
    .result_size = sizeof(Census),
    .state_size = sizeof(CensusState),
    .visit_result = visit_census,
    .visit_state = visit_census,
    .feed = feed,
    .flush = flush,
    .retire = retire,
};

const Census *view_census(View *view, GError **error)
{
    return pass_result(view, &census_consumer, error);
}

uint64_t census_events(const Census *census)
{
    uint64_t events = 0;
    for (size_t kind = 0; kind < EV_LIMIT; kind++)
        events += census->events[kind];
    return events;
}
