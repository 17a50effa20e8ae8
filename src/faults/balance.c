/* Making the calls and scopes of one location whole, as its events pass. */
#include "faults/plan.h"

/* One batch. Most need no change; for the others, `out` is built up to the latest change. */
typedef struct {
    Cursor *cursor;
    RepairState *state;
    const LocationPlan *plan;
    const Nesting *nesting;
    Ref process;
    Batch *batch;
    Batch out;
    size_t copied, dropped;
    bool changed;
} Balancing;

/* Gives the batch to add to, so that the additions come before the event at `index`. */
static Batch *edit_at(Balancing *balancing, size_t index)
{
    for (; balancing->copied < index; balancing->copied++)
        batch_add_copy(&balancing->out, balancing->batch,
                       &balancing->batch->events.at[balancing->copied]);
    balancing->changed = true;
    return &balancing->out;
}

static void drop(Balancing *balancing, size_t index)
{
    edit_at(balancing, index);
    balancing->copied++;
    balancing->dropped++;
}

static void follow(const Balancing *balancing, const Batch *batch, size_t index)
{
    open_scopes_update(&balancing->state->opens, balancing->cursor->view->defs, batch, index,
                       index + 1);
}

/* Leaves the innermost calls. If their samples have just passed, fresh ones come after them. */
static void leave_calls(Balancing *balancing, size_t index, size_t count, bool sampled)
{
    const OpenScopes *opens = &balancing->state->opens;
    uint64_t time = balancing->batch->events.at[index].time;
    Batch *out = edit_at(balancing, index);
    for (; count; count--) {
        const Opener *top = stack_at(&opens->calls, Opener, stack_depth(&opens->calls, Opener));
        if (!sampled)
            open_scopes_add_samples(opens, time, out);
        if (top->kept)
            batch_add_closer(out, &opens->kept, &opens->kept.events.at[top->kept - 1], time);
        else
            batch_add(out, EV_LEAVE, time, 0, 0)->slot = top->slot;
        follow(balancing, out, out->events.count - 1);
        if (sampled)
            open_scopes_add_samples(opens, time, out);
    }
}

static void balance_leave(Balancing *balancing, size_t index)
{
    const Event *event = &balancing->batch->events.at[index];
    size_t closed = stack_closes(&balancing->state->opens.calls, Opener, event->slot);
    if (!closed) {
        drop(balancing, index);
        return;
    }
    if (closed > 1)
        leave_calls(balancing, index, closed - 1, true);
    follow(balancing, balancing->batch, index);
}

static void adopt_calls(Balancing *balancing, size_t index)
{
    RepairState *state = balancing->state;
    const Batch *adopted = &balancing->plan->adopted;
    uint64_t time = balancing->batch->events.at[index].time;
    uint64_t ordinal = adopted->events.at[state->adopted].time;
    Batch *out = edit_at(balancing, index + 1);
    while (state->adopted < adopted->events.count &&
           adopted->events.at[state->adopted].time == ordinal) {
        open_scopes_add_samples(&state->opens, time, out);
        batch_add_copy(out, adopted, &adopted->events.at[state->adopted++])->time = time;
        follow(balancing, out, out->events.count - 1);
    }
}

static void balance_switch(Balancing *balancing, size_t index, unsigned flags)
{
    if (balancing->plan->nests)
        return;
    if (flags & FLAG_ABANDON)
        leave_calls(balancing, index, stack_task_depth(&balancing->state->opens.calls, Opener),
                    false);
    follow(balancing, balancing->batch, index);
    if (flags & FLAG_ADOPT)
        adopt_calls(balancing, index);
}

/* The missing record goes right beside the other, where no reuse of its id can come between. */
static void supply_partner(Balancing *balancing, size_t index)
{
    const Event *event = &balancing->batch->events.at[index];
    uint64_t request = request_of(balancing->batch, event, 0).b;
    Batch *out = edit_at(balancing, index + (event->kind == EV_MPI_ISEND));
    if (event->kind == EV_MPI_ISEND)
        batch_emit(out, EV_MPI_ISEND_COMPLETE, event->time, request);
    else if (event->kind == EV_MPI_IRECV)
        batch_emit(out, EV_MPI_IRECV_REQUEST, event->time, request);
    else if (event->kind == EV_NON_BLOCKING_COLLECTIVE_COMPLETE)
        batch_emit(out, EV_NON_BLOCKING_COLLECTIVE_REQUEST, event->time, request);
    else
        batch_add(out,
                  event->kind == EV_MPI_COLLECTIVE_END ? EV_MPI_COLLECTIVE_BEGIN
                                                       : EV_RMA_COLLECTIVE_BEGIN,
                  event->time, 0, 0);
}

static bool is_unpaired(const Balancing *balancing, EventKind closer, bool unopened)
{
    return nesting_is_fault(balancing->nesting, balancing->process, closer, unopened);
}

static void balance_scope(Balancing *balancing, size_t index)
{
    const OpenScopes *opens = &balancing->state->opens;
    const Event *event = &balancing->batch->events.at[index];
    bool closes = event_kinds[event->kind].role == ROLE_CLOSE;
    EventKind closer = closes ? event->kind : event_kinds[event->kind].closer;
    bool drops = is_unpaired(balancing, closer, true);
    size_t before = opens->scopes.count;
    if (drops || is_unpaired(balancing, closer, false))
        follow(balancing, balancing->batch, index);
    if (closes && drops && opens->scopes.count == before)
        drop(balancing, index);
}

static void balance_event(Balancing *balancing, size_t index)
{
    Event *event = &balancing->batch->events.at[index];
    if (event_leaves(event)) {
        balance_leave(balancing, index);
    } else if (event_enters(event) || event->kind == EV_METRIC) {
        follow(balancing, balancing->batch, index);
    } else {
        unsigned flags = event->slot;
        event->slot = 0;
        if (flags & FLAG_PARTNER)
            supply_partner(balancing, index);
        else if (event_switches_task(event))
            balance_switch(balancing, index, flags);
        else if (event_kinds[event->kind].role >= ROLE_OPEN)
            balance_scope(balancing, index);
    }
}

static void close_location(Balancing *balancing)
{
    OpenScopes *opens = &balancing->state->opens;
    auto_vec Words lawful = {0};
    vec_each (scope, &opens->scopes)
        if (!is_unpaired(balancing, event_kinds[opens->kept.events.at[scope->kept - 1].kind].closer,
                         false))
            vec_push(&lawful, scope->ordinal);
    vec_sort(&lawful, compare_words);
    open_scopes_forget(opens, &lawful);
    if (opens->scopes.count || stack_depth(&opens->calls, Opener))
        open_scopes_close(opens, opens, balancing->state->last_time,
                          edit_at(balancing, balancing->batch->events.count));
}

void balance_batch(Cursor *cursor, const Nesting *nesting, Batch *batch)
{
    const Repair *repair = cursor->view->data;
    Ref process = view_layout(cursor->view->input)->places.at[cursor->location].process;
    RepairState *state = cursor->state;
    Balancing balancing = {cursor,  state,   &repair->plans.at[cursor->location],
                           nesting, process, .batch = batch};
    size_t count = batch->events.count;
    for (size_t i = 0; (i = open_scopes_pass_plain(&state->opens, batch, i, count)) < count; i++)
        balance_event(&balancing, i);
    if (cursor->ended)
        close_location(&balancing);
    if (!balancing.changed)
        return;
    edit_at(&balancing, count);
    batch_clear(batch);
    *batch = balancing.out;
    cursor->tally.added += batch->events.count + balancing.dropped - count;
}
