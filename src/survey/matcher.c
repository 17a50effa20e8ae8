#include "survey/matcher.h"

void matcher_begin(MessageMatcher *matcher)
{
    for (EventKind kind = 0; kind < EV_LIMIT; kind++)
        matcher->timeline.skips[kind] = !event_is_paired(&(Event){.kind = kind});
    timeline_add_all(&matcher->timeline);
    vec_pad(&matcher->pairings, matcher->timeline.lanes.count);
}

bool matcher_step(MessageMatcher *matcher, MergedEvent *now, GError **error)
{
    if (!timeline_next(&matcher->timeline, now, error))
        return false;
    matcher->ended = !now->event;
    return true;
}

void matcher_feed(MessageMatcher *matcher, const MergedEvent *now, uint64_t tag)
{
    if (!now->event || !event_is_paired(now->event))
        return;
    const Layout *layout = view_layout(matcher->timeline.view);
    matcher->active = layout->places.at[now->location].process;
    pairing_feed(&matcher->pairings.at[matcher->active], layout, now->batch, now->event,
                 now->location, now->ordinal, tag);
}

static void put_end(MatchedOperation *matched, const Operation *op)
{
    *(op->type == OP_RECEIVE ? &matched->receive : &matched->send) = *op;
}

/* False if the operation has to wait for its other end. */
static bool match(MessageMatcher *matcher, const Operation *op, MatchedOperation *matched)
{
    if (op->type != OP_SEND && op->type != OP_RECEIVE) {
        *matched = (MatchedOperation){.send = *op};
        return true;
    }
    if (matcher->totals &&
        op->index >= table_get(&matcher->totals[op->type == OP_SEND], op->channel)) {
        *matched = (MatchedOperation){0};
        put_end(matched, op);
        return true;
    }
    Key key = {table_get(&matcher->channels, op->channel), op->index};
    if (!key.a)
        table_set(&matcher->channels, op->channel, key.a = matcher->channels.count + 1);
    size_t place = table_set(&matcher->in_flight, key, 0);
    if (place) {
        put_end(matched, op);
        put_end(matched, &matcher->waiting.at[place - 1]);
        matcher->waiting.at[place - 1].numbered = false;
        vec_push(&matcher->unused, (uint32_t)place - 1);
        return true;
    }
    place = matcher->unused.count ? matcher->unused.at[--matcher->unused.count]
                                  : matcher->waiting.count;
    vec_pad(&matcher->waiting, place + 1);
    matcher->waiting.at[place] = *op;
    table_set(&matcher->in_flight, key, place + 1);
    return false;
}

static bool take_from(MessageMatcher *matcher, size_t process, MatchedOperation *matched)
{
    for (const Operation *op; (op = pairing_next(&matcher->pairings.at[process]));)
        if (match(matcher, op, matched))
            return true;
    return false;
}

bool matcher_take(MessageMatcher *matcher, MatchedOperation *matched)
{
    size_t processes = matcher->pairings.count;
    if (!matcher->ended)
        return processes && take_from(matcher, matcher->active, matched);
    for (; matcher->swept < processes; matcher->swept++) {
        pairing_finish(&matcher->pairings.at[matcher->swept]);
        if (take_from(matcher, matcher->swept, matched))
            return true;
    }
    while (matcher->swept < processes + matcher->waiting.count) {
        const Operation *op = &matcher->waiting.at[matcher->swept++ - processes];
        if (op->numbered) {
            *matched = (MatchedOperation){0};
            put_end(matched, op);
            return true;
        }
    }
    return false;
}

void matcher_visit(Visitor *visitor, void *state)
{
    MessageMatcher *matcher = state;
    timeline_visit(visitor, &matcher->timeline);
    visit_nested(visitor, &matcher->pairings, pairing_visit);
    visit_vec(visitor, &matcher->waiting);
    visit_vec(visitor, &matcher->unused);
    table_visit(visitor, &matcher->channels);
    table_visit(visitor, &matcher->in_flight);
}

void matcher_clear(MessageMatcher *matcher)
{
    state_clear(matcher, sizeof *matcher, matcher_visit);
}
