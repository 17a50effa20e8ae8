#include "steps/shrink/prune.h"

#include <otf2/otf2.h>

/* No more samples than this belong to one record. */
enum { MOST_SAMPLES = 256 };

typedef struct {
    uint32_t slot;
} Frame;

void prune_prepare(View *view)
{
    Pruning *pruning = view->data;
    for (Ref metric = 0; metric < defs_count(view->defs, SPACE_METRIC); metric++)
        pruning->has_samples |=
            defs_metric_occurrence(view->defs, metric) != OTF2_METRIC_ASYNCHRONOUS;
    pruning->has_parameters = defs_count(view->defs, SPACE_PARAMETER) > 0;
}

void prune_clear(void *data)
{
    vec_free(&((Pruning *)data)->drops);
}

void prune_visit(Visitor *visitor, void *data)
{
    PruneState *state = data;
    stack_visit(visitor, &state->stack);
    batch_visit(visitor, &state->held);
}

/* Where nothing can belong to a call but its own two records, no branch is needed. */
static void prune_plain(const uint8_t *drops, Batch *batch)
{
    Event *out = batch->events.at;
    batch_each (event, batch) {
        *out = *event;
        out += !(drops[event->slot] & (event->slot != 0));
    }
    batch->events.count = (size_t)(out - batch->events.at);
}

static bool is_sample(const Defs *defs, const Batch *batch, const Event *event)
{
    return defs_metric_occurrence(defs, event_fields(batch, event)[METRIC_REF]) !=
           OTF2_METRIC_ASYNCHRONOUS;
}

/* Takes the samples out of the `count` metric records before `end`, and gives the new end. */
static Event *remove_samples(const Defs *defs, const Batch *batch, Event *end, size_t count)
{
    Event *out = end - count;
    for (const Event *event = out; event < end; event++)
        if (!is_sample(defs, batch, event))
            *out++ = *event;
    return out;
}

static bool goes(const Pruning *pruning, CallStack *stack, const Batch *batch, const Event *event)
{
    if (event_enters(event)) {
        stack_push(stack, Frame)->slot = event->slot;
    } else if (event_leaves(event)) {
        stack->frames.count -= stack_closes(stack, Frame, event->slot) * sizeof(Frame);
    } else {
        if (event_switches_task(event))
            stack_switch(stack, event_task(batch, event));
        return event_kinds[event->kind].classes & CLASS_PARAMETER &&
               stack_task_depth(stack, Frame) && pruning->drops.at[stack_top(stack, Frame)->slot];
    }
    return pruning->drops.at[event->slot];
}

bool prune_apply(Cursor *cursor, Batch *batch, GError **error G_GNUC_UNUSED)
{
    const Pruning *pruning = cursor->view->data;
    PruneState *state = cursor->state;
    if (!pruning->has_samples && !pruning->has_parameters && !pruning->drops.at[0]) {
        prune_plain(pruning->drops.at, batch);
        return true;
    }
    batch_insert(batch, 0, &state->held);
    batch_reset(&state->held);
    Event *out = batch->events.at;
    size_t metrics = 0; /* that were passed on last, all at one time */
    batch_each (event, batch) {
        metrics = metrics && out[-1].time == event->time ? MIN(metrics, MOST_SAMPLES) : 0;
        if (event->kind == EV_METRIC) {
            *out++ = *event;
            metrics++;
            continue;
        }
        if (!goes(pruning, &state->stack, batch, event))
            *out++ = *event;
        else if (event_enters(event) || event_leaves(event))
            out = remove_samples(cursor->view->defs, batch, out, metrics);
        metrics = 0;
    }
    batch->events.count = (size_t)(out - batch->events.at);
    if (!cursor->ended)
        batch_move_tail(batch, batch->events.count - MIN(metrics, MOST_SAMPLES), &state->held);
    return true;
}
