#include "reports/profile/messages.h"

#include <otf2/otf2.h>

enum { MOST_PENDING = 1 << 17 };

typedef struct {
    Messages messages;
    Table posters; /* a pending request -> the routine that posted it + 1 */
} MessagesState;

bool view_has_mpi(View *view)
{
    return view_layout(view)->locations_of[OTF2_PARADIGM_MPI] ||
           view_has_paradigm(view, OTF2_PARADIGM_MPI);
}

static void add_volume(Volumes *volumes, Key key, uint64_t count, Sum bytes)
{
    Volume *volume = keyed_row(volumes, key);
    volume->count += count;
    volume->bytes += bytes;
}

static void add_size(Messages *messages, uint32_t routine, Flow flow, uint64_t bytes)
{
    uint64_t bin = bytes <= 4 ? bytes > 0 : 63 - (unsigned)__builtin_clzll(bytes - 1);
    add_volume(&messages->sizes, (Key){routine, (uint64_t)flow * SIZE_BINS + bin}, 1, bytes);
}

static void add_send(Messages *messages, const Stretch *stretch, const Move *move)
{
    const uint64_t *fields = move_fields(stretch, move);
    const Layout *layout = view_layout(stretch->view);
    Ref peer = layout_peer(layout, fields[MESSAGE_COMM], stretch->location, fields[MESSAGE_PEER]);
    Key pair = {layout->places.at[stretch->location].rank,
                peer == NO_REF ? NO_REF : layout->places.at[peer].rank};
    add_size(messages, move->running, FLOW_SENT, fields[MESSAGE_BYTES]);
    if (pair.a != NO_REF && pair.b != NO_REF)
        add_volume(&messages->pairs, pair, 1, fields[MESSAGE_BYTES]);
}

/* A request's size is known only when it completes, and belongs to the routine that posted it. */
static uint32_t take_poster(MessagesState *state, uint64_t request, const Move *move)
{
    uint64_t poster = table_set(&state->posters, (Key){request, 0}, 0);
    return poster ? (uint32_t)poster - 1 : move->running;
}

/* What a rank gives, or if it gives nothing what it takes. */
static uint64_t collective_bytes(const uint64_t *fields)
{
    return fields[COLLECTIVE_SENT] ? fields[COLLECTIVE_SENT] : fields[COLLECTIVE_RECEIVED];
}

static void hear(MessagesState *state, const Stretch *stretch, const Move *move)
{
    enum { COLLECTIVE_REQUEST = COLLECTIVE_RECEIVED + 1 };
    Messages *messages = &state->messages;
    const uint64_t *fields = move_fields(stretch, move);
    switch (move->kind) {
    case EV_MPI_SEND:
    case EV_MPI_ISEND:
        add_send(messages, stretch, move);
        break;
    case EV_MPI_RECV:
        add_size(messages, move->running, FLOW_RECEIVED, fields[MESSAGE_BYTES]);
        break;
    case EV_MPI_IRECV_REQUEST:
    case EV_NON_BLOCKING_COLLECTIVE_REQUEST:
        /* Some producers record no completions, and memory must not follow their requests. */
        if (state->posters.count == MOST_PENDING)
            table_clear(&state->posters);
        table_set(&state->posters, (Key){fields[0], 0}, move->running + 1);
        break;
    case EV_MPI_REQUEST_CANCELLED:
        take_poster(state, fields[0], move);
        break;
    case EV_MPI_IRECV:
        add_size(messages, take_poster(state, fields[MESSAGE_REQUEST], move), FLOW_RECEIVED,
                 fields[MESSAGE_BYTES]);
        break;
    case EV_MPI_COLLECTIVE_END:
        add_size(messages, move->running, FLOW_COLLECTIVE, collective_bytes(fields));
        break;
    case EV_NON_BLOCKING_COLLECTIVE_COMPLETE:
        add_size(messages, take_poster(state, fields[COLLECTIVE_REQUEST], move), FLOW_COLLECTIVE,
                 collective_bytes(fields));
        break;
    case EV_RMA_PUT:
    case EV_RMA_GET:
    case EV_RMA_ATOMIC:
        if (stretch->routines->all.at[move->running].work == WORK_MPI)
            add_size(messages, move->running, FLOW_ONE_SIDED,
                     fields[TRANSFER_BYTES + (move->kind == EV_RMA_ATOMIC)]);
        break;
    default:
        break;
    }
}

static void feed(void *state, const Stretch *stretch)
{
    stretch_each (move, stretch)
        if (event_kinds[move->kind].role)
            hear(state, stretch, move);
}

static void flush(void *result G_GNUC_UNUSED, void *state, const Stretch *stretch G_GNUC_UNUSED)
{
    table_clear(&((MessagesState *)state)->posters);
}

static void retire(void *result, void *state)
{
    Messages *messages = result, *part = state;
    vec_each (volume, &part->sizes.rows)
        add_volume(&messages->sizes, volume->key, volume->count, volume->bytes);
    vec_each (volume, &part->pairs.rows)
        add_volume(&messages->pairs, volume->key, volume->count, volume->bytes);
}

static void finish(void *result)
{
    Messages *messages = result;
    keyed_sort(&messages->sizes);
    keyed_sort(&messages->pairs);
}

static void visit_messages(Visitor *visitor, void *data)
{
    Messages *messages = data;
    keyed_visit(visitor, &messages->sizes);
    keyed_visit(visitor, &messages->pairs);
}

static void visit_messages_state(Visitor *visitor, void *state)
{
    visit_messages(visitor, state);
    table_visit(visitor, &((MessagesState *)state)->posters);
}

const Consumer mpi_consumer = {
    .result_size = sizeof(Messages),
    .state_size = sizeof(MessagesState),
    .visit_result = visit_messages,
    .visit_state = visit_messages_state,
    .applies = view_has_mpi,
    .feed = feed,
    .flush = flush,
    .retire = retire,
    .finish = finish,
};
