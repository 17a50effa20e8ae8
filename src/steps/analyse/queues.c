/* queues: the lengths of each rank's matching queues, as a metric on its first thread. */
#include "comm/queues.h"
#include "engine/step.h"

#include <otf2/otf2.h>

typedef struct {
    Ref metric;
    Indices ranks; /* by location: the rank whose queues it records, or NO_REF */
} Queues;

typedef struct {
    Batch held;     /* from the input */
    size_t next;    /* in `held` */
    size_t samples; /* that have been added */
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

typedef struct {
    View *view;
    const CommModel *model;
    VEC(Spill) samples; /* by location: its QueueLengths */
} QueueSamples;

static void add_lengths(void *samples, const QueueLengths *lengths)
{
    vec_append(&((Spill *)samples)->tail, lengths, sizeof *lengths);
}

static bool sample_process(void *data, size_t location, GError **error)
{
    QueueSamples *all = data;
    Spill samples = {0};
    if (((const Queues *)all->view->data)->ranks.at[location] != NO_REF)
        comm_queues(all->model, view_layout(all->view->input), (Ref)location, NULL, add_lengths,
                    &samples);
    bool ok = spill_finish(&samples, error);
    all->samples.at[location] = samples;
    return ok;
}

static bool compute_samples(View *view, const Memo *memo G_GNUC_UNUSED, void *result,
                            GError **error)
{
    QueueSamples *all = result;
    *all = (QueueSamples){view, .model = view_comm(view->input, error)};
    vec_pad(&all->samples, view_location_count(view));
    return all->model && pool_for("queues", all->samples.count, sample_process, all, error);
}

static void clear_samples(void *result)
{
    visit_nested(&(Visitor){.mode = VISIT_FREE}, &((QueueSamples *)result)->samples, spill_visit);
}

/* A sample comes before the events of its time, so that it never parts one from its own sample. */
static void merge(Cursor *cursor, const Spill *samples, Batch *batch)
{
    QueuesState *state = cursor->state;
    const QueueLengths *all = (const QueueLengths *)samples->tail.at;
    size_t count = samples->tail.count / sizeof *all;
    while (batch->events.count < MIN(cursor->wanted, BATCH_EVENTS) && !cursor->ended) {
        const Event *event =
            state->next < state->held.events.count ? &state->held.events.at[state->next] : NULL;
        if (!event && !cursor->input->ended)
            break;
        if (state->samples < count && (!event || all[state->samples].time <= event->time)) {
            const QueueLengths *sample = &all[state->samples++];
            batch_emit(batch, EV_METRIC, sample->time, ((const Queues *)cursor->view->data)->metric,
                       OTF2_TYPE_UINT64, sample->lengths[QUEUE_POSTED], OTF2_TYPE_UINT64,
                       sample->lengths[QUEUE_UNEXPECTED]);
            cursor->tally.added++;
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
    static const Memo memo = {sizeof(QueueSamples), compute_samples, clear_samples};
    const QueueSamples *all = view_memo(cursor->view, &memo, error);
    if (!all)
        return false;
    if (state->next == state->held.events.count) {
        state->next = 0;
        if (!cursor_next(cursor->input, &state->held, cursor->wanted, error))
            return false;
    }
    merge(cursor, &all->samples.at[cursor->location], batch);
    return true;
}

static void visit(Visitor *visitor, void *data)
{
    QueuesState *state = data;
    batch_visit(visitor, &state->held);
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
