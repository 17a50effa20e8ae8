#include "survey/traffic.h"

void traffic_begin(Traffic *traffic)
{
    for (EventKind kind = 0; kind < EV_LIMIT; kind++)
        traffic->timeline.skips[kind] = !event_is_paired(&(Event){.kind = kind});
    timeline_add_all(&traffic->timeline);
    vec_pad(&traffic->pairings, traffic->timeline.lanes.count);
}

bool traffic_step(Traffic *traffic, Moment *now, GError **error)
{
    if (!timeline_next(&traffic->timeline, now, error))
        return false;
    traffic->ended = !now->event;
    return true;
}

void traffic_feed(Traffic *traffic, const Moment *now, uint64_t tag)
{
    if (!now->event || !event_is_paired(now->event))
        return;
    const Layout *layout = view_layout(traffic->timeline.view);
    traffic->active = layout->places.at[now->location].party;
    pairing_feed(&traffic->pairings.at[traffic->active], layout, now->batch, now->event,
                 now->location, now->ordinal, tag);
}

static void put_end(Transfer *transfer, const Operation *op)
{
    *(op->type == OP_RECEIVE ? &transfer->receive : &transfer->send) = *op;
}

/* False if the operation has to wait for its other end. */
static bool match(Traffic *traffic, const Operation *op, Transfer *transfer)
{
    if (op->type != OP_SEND && op->type != OP_RECEIVE) {
        *transfer = (Transfer){.send = *op};
        return true;
    }
    if (traffic->totals &&
        op->index >= table_get(&traffic->totals[op->type == OP_SEND], op->channel)) {
        *transfer = (Transfer){0};
        put_end(transfer, op);
        return true;
    }
    Key key = {table_get(&traffic->channels, op->channel), op->index};
    if (!key.a)
        table_set(&traffic->channels, op->channel, key.a = traffic->channels.count + 1);
    size_t place = table_set(&traffic->in_flight, key, 0);
    if (place) {
        put_end(transfer, op);
        put_end(transfer, &traffic->waiting.at[place - 1]);
        traffic->waiting.at[place - 1].numbered = false;
        vec_push(&traffic->unused, (uint32_t)place - 1);
        return true;
    }
    place = traffic->unused.count ? traffic->unused.at[--traffic->unused.count]
                                  : traffic->waiting.count;
    vec_pad(&traffic->waiting, place + 1);
    traffic->waiting.at[place] = *op;
    table_set(&traffic->in_flight, key, place + 1);
    return false;
}

static bool take_from(Traffic *traffic, size_t party, Transfer *transfer)
{
    for (const Operation *op; (op = pairing_next(&traffic->pairings.at[party]));)
        if (match(traffic, op, transfer))
            return true;
    return false;
}

bool traffic_take(Traffic *traffic, Transfer *transfer)
{
    size_t parties = traffic->pairings.count;
    if (!traffic->ended)
        return parties && take_from(traffic, traffic->active, transfer);
    for (; traffic->swept < parties; traffic->swept++) {
        pairing_finish(&traffic->pairings.at[traffic->swept]);
        if (take_from(traffic, traffic->swept, transfer))
            return true;
    }
    while (traffic->swept < parties + traffic->waiting.count) {
        const Operation *op = &traffic->waiting.at[traffic->swept++ - parties];
        if (op->numbered) {
            *transfer = (Transfer){0};
            put_end(transfer, op);
            return true;
        }
    }
    return false;
}

void traffic_visit(Visitor *visitor, void *state)
{
    Traffic *traffic = state;
    timeline_visit(visitor, &traffic->timeline);
    visit_nested(visitor, &traffic->pairings, pairing_visit);
    visit_vec(visitor, &traffic->waiting);
    visit_vec(visitor, &traffic->unused);
    table_visit(visitor, &traffic->channels);
    table_visit(visitor, &traffic->in_flight);
}

void traffic_clear(Traffic *traffic)
{
    state_clear(traffic, sizeof *traffic, traffic_visit);
}
