#include "steps/shrink/verdict.h"

#include <otf2/otf2.h>

/* No more samples than this belong to one record. */
enum { MOST_SAMPLES = 256 };

/* `table` has the verdicts if the batch was judged, and else the regions that go. */
INLINED size_t verdict_on(bool judged, const uint8_t *table, const Event *event, size_t index)
{
    return judged ? table[index] : goes_by_region(table, event);
}

/* Moves the asynchronous ones among `count` metric records to their front, and counts the rest. */
static size_t spare_asynchronous(const Defs *defs, const Batch *batch, Event *first, size_t count)
{
    size_t spared = 0;
    for (size_t i = 0; i < count; i++)
        if (defs_metric_occurrence(defs, event_fields(batch, &first[i])[METRIC_REF]) ==
            OTF2_METRIC_ASYNCHRONOUS)
            first[spared++] = first[i];
    return count - spared;
}

/* Gives the number of metric records at the end, whose call may be in the next batch. */
INLINED size_t sweep_samples(bool judged, const uint8_t *table, const View *view, Batch *batch)
{
    const bool mixed = ((const Pruning *)view->data)->has_asynchronous;
    Event *events = batch->events.at, *out = events;
    size_t metrics = 0; /* that were passed on last, all at `time` */
    uint64_t time = 0;
    for (size_t i = 0, count = batch->events.count; i < count; i++) {
        size_t verdict = verdict_on(judged, table, &events[i], i);
        size_t is_metric = events[i].kind == EV_METRIC;
        metrics &= -(size_t)(events[i].time == time);
        time = events[i].time;
        size_t taken = metrics & -(verdict & GOES_WITH_SAMPLES);
        if (UNLIKELY(taken > (mixed ? 0 : MOST_SAMPLES))) {
            taken = MIN(taken, MOST_SAMPLES);
            taken = spare_asynchronous(view->defs, batch, out - taken, taken);
        }
        *out = events[i];
        out += (verdict == STAYS) - (ptrdiff_t)taken;
        metrics = (metrics + 1) & -is_metric;
    }
    batch->events.count = (size_t)(out - events);
    return MIN(metrics, MOST_SAMPLES);
}

static bool has_metrics(const Batch *batch)
{
    for (size_t i = 0; i < batch->events.count; i++)
        if (batch->events.at[i].kind == EV_METRIC)
            return true;
    return false;
}

INLINED void sweep(bool judged, const uint8_t *table, Cursor *cursor, Batch *batch)
{
    if (!((const Pruning *)cursor->view->data)->has_samples || !has_metrics(batch)) {
        const Event *first = batch->events.at;
        /* Records other than calls have the slot of the undefined region. */
        if (!judged && !table[0])
            batch_keep_if(batch, event, table[event->slot] ^ 1);
        else
            batch_keep_if(batch, event, !verdict_on(judged, table, event, (size_t)(event - first)));
        return;
    }
    size_t waiting = sweep_samples(judged, table, cursor->view, batch);
    if (!cursor->ended)
        batch_move_tail(batch, batch->events.count - waiting, &((PruneState *)cursor->state)->held);
}

void prune_sweep(Cursor *cursor, Batch *batch)
{
    const PruneState *state = cursor->state;
    if (state->follows_calls)
        sweep(true, state->verdicts.at, cursor, batch);
    else
        sweep(false, ((const Bytes *)cursor->context)->at, cursor, batch);
}
