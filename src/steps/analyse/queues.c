/* queues: the lengths of each rank's matching queues, as a metric on its first thread. */
#include "engine/step.h"
#include "steps/analyse/ledger.h"

#include <otf2/otf2.h>

typedef struct {
    Ref metric;
    Indices ranks; /* by location: the rank whose queues it records, or NO_REF */
} Queues;

typedef struct {
    Batch held;  /* from the input */
    size_t next; /* in `held` */
    LedgerPosition position;
    QueueChange change; /* the next one */
    uint64_t lengths[QUEUE_COUNT];
    bool started;
} QueuesState;

static Ref add_member(Defs *defs, const char *name, const char *description, const char *unit)
{
    return defs_add(defs, DEF_MEMBER, defs_intern(defs, name), defs_intern(defs, description),
                    OTF2_METRIC_TYPE_OTHER, OTF2_METRIC_ABSOLUTE_NEXT, OTF2_TYPE_UINT64,
                    OTF2_BASE_DECIMAL, 0, defs_intern(defs, unit));
}

static bool define(View *view, GError **error G_GNUC_UNUSED)
{
    Queues *queues = view->data;
    Defs *defs = view->defs;
    const Layout *layout = view_layout(view->input);
    const Def *world = layout->locations_of[OTF2_PARADIGM_MPI];
    for (Ref location = 0; location < layout->places.count; location++)
        vec_push(&queues->ranks, NO_REF);
    if (!world) {
        view_note(view, "Adds nothing, since the trace has no MPI ranks.");
        return true;
    }
    Ref posted = add_member(defs, "posted_receive_queue",
                            "Receives that wait for their message (reconstructed)", "receives");
    Ref unexpected = add_member(defs, "unexpected_message_queue",
                                "Messages that wait for their receive (reconstructed)", "messages");
    queues->metric = defs_add(defs, DEF_METRIC_CLASS, OTF2_METRIC_ASYNCHRONOUS,
                              OTF2_RECORDER_KIND_CPU, posted, unexpected);
    for (size_t i = GROUP_MEMBERS; i < world->count; i++) {
        const LocationInfo *place = &layout->places.at[world->words[i]];
        if (queues->ranks.at[place->process] == NO_REF)
            defs_add(defs, DEF_METRIC_RECORDER, queues->metric, place->process);
        queues->ranks.at[place->process] = place->rank;
    }
    view_note(view, "Adds the metrics posted_receive_queue and unexpected_message_queue. They are "
                    "reconstructed from the messages, not measured.");
    return true;
}

static void clear(void *data)
{
    vec_free(&((Queues *)data)->ranks);
}

/* Adds a sample for the change that is due, unless its parts cancel out. */
static bool add_sample(Cursor *cursor, const Ledger *ledger, Ref rank, Batch *batch, GError **error)
{
    const Queues *queues = cursor->view->data;
    QueuesState *state = cursor->state;
    const QueueChange *change = &state->change;
    for (Queue queue = 0; queue < QUEUE_COUNT; queue++)
        state->lengths[queue] += (uint64_t)(int64_t)change->by[queue];
    if (change->by[QUEUE_POSTED] || change->by[QUEUE_UNEXPECTED]) {
        batch_emit(batch, EV_METRIC, change->time, queues->metric, OTF2_TYPE_UINT64,
                   state->lengths[QUEUE_POSTED], OTF2_TYPE_UINT64,
                   state->lengths[QUEUE_UNEXPECTED]);
        cursor->tally.added++;
    }
    return ledger_next(ledger, rank, &state->position, &state->change, error);
}

/* A sample comes before the events of its time, so that it never parts one from its own sample. */
static bool merge(Cursor *cursor, const Ledger *ledger, Ref rank, Batch *batch, GError **error)
{
    QueuesState *state = cursor->state;
    while (batch->events.count < MIN(cursor->wanted, BATCH_EVENTS) && !cursor->ended) {
        const Event *event =
            state->next < state->held.events.count ? &state->held.events.at[state->next] : NULL;
        if (!event && !cursor->input->ended)
            break;
        if (state->change.time != NO_MORE_CHANGES &&
            (!event || state->change.time <= event->time)) {
            if (!add_sample(cursor, ledger, rank, batch, error))
                return false;
        } else if (!event) {
            cursor->ended = true;
        } else {
            if (event->payload)
                batch_add_copy(batch, &state->held, event);
            else
                vec_push(&batch->events, *event);
            state->next++;
        }
    }
    return true;
}

static bool fill(Cursor *cursor, Batch *batch, GError **error)
{
    QueuesState *state = cursor->state;
    Ref rank = ((const Queues *)cursor->view->data)->ranks.at[cursor->location];
    if (rank == NO_REF) {
        bool ok = cursor_next(cursor->input, batch, cursor->wanted, error);
        cursor->ended = cursor->input->ended;
        return ok;
    }
    const Ledger *ledger = view_ledger(cursor->view->input, error);
    if (!ledger ||
        (!state->started && !ledger_next(ledger, rank, &state->position, &state->change, error)))
        return false;
    state->started = true;
    if (state->next == state->held.events.count) {
        state->next = 0;
        if (!cursor_next(cursor->input, &state->held, cursor->wanted, error))
            return false;
    }
    return merge(cursor, ledger, rank, batch, error);
}

static void visit(Visitor *visitor, void *data)
{
    QueuesState *state = data;
    batch_visit(visitor, &state->held);
    visit_vec(visitor, &state->position.loaded);
}

const StepClass queues_step = {
    .name = "queues",
    .usage = "queues",
    .example = "queues",
    .summary = "Adds the lengths of each rank's posted-receive and unexpected-message queues as "
               "metrics, reconstructed from the messages.",
    .view = {.data_size = sizeof(Queues),
             .clear = clear,
             .define = define,
             .state_size = sizeof(QueuesState),
             .visit = visit,
             .fill = fill},
};
