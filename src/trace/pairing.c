#include "trace/pairing.h"

enum { BY_REQUEST = 1, BY_LOCATION, BY_WINDOW, BY_HANDLE };

static inline Key request_key(const OperationRecord *record)
{
    const EventKindInfo *info = &event_kinds[record->where.kind];
    switch (record->where.kind) {
    case EV_MPI_SEND:
    case EV_MPI_RECV:
        return (Key){0};
    case EV_MPI_COLLECTIVE_BEGIN:
    case EV_MPI_COLLECTIVE_END:
    case EV_RMA_COLLECTIVE_BEGIN:
    case EV_RMA_COLLECTIVE_END:
        return (Key){BY_LOCATION | (uint64_t)info->classes << 32, record->where.location};
    default:
        if (info->classes & CLASS_MPI)
            return (Key){BY_REQUEST, record->id};
        return (Key){(info->classes & CLASS_RMA ? BY_WINDOW : BY_HANDLE) | (uint64_t)record->object
                                                                               << 32,
                     record->id};
    }
}

Key request_of(const Batch *batch, const Event *event, Ref location)
{
    OperationRecord record = operation_record(batch, event, location, 0);
    return request_key(&record);
}

Ref transfer_target(const Layout *layout, const Batch *batch, const Event *event, Ref location)
{
    const uint64_t *fields = event_fields(batch, event);
    return layout_window_peer(layout, fields[TRANSFER_WINDOW], location, fields[TRANSFER_REMOTE]);
}

static void describe_message(Operation *op, const Layout *layout, const OperationRecord *record,
                             OperationType type)
{
    Ref location = record->where.location;
    Ref peer = layout_peer(layout, record->object, location, record->peer);
    op->bytes = record->bytes;
    if (peer == NO_REF)
        return;
    Ref here = layout->places.at[location].process, there = layout->places.at[peer].process;
    op->type = type;
    op->channel = channel_of(type == OP_SEND ? here : there, type == OP_SEND ? there : here,
                             record->object, record->tag);
}

static void describe_collective(Operation *op, const Layout *layout, const OperationRecord *record)
{
    Ref location = record->where.location;
    uint64_t tag = record->where.kind == EV_RMA_COLLECTIVE_END   ? ON_WINDOW
                   : record->where.kind == EV_MPI_COLLECTIVE_END ? ON_COMM
                                                                 : ON_COMM_BY_REQUEST;
    uint64_t comm = channel_communicator(layout->defs, channel_of(0, 0, record->object, tag));
    if (comm == NO_REF)
        return;
    Ref own = layout_is_self(layout, comm) ? layout->places.at[location].process : NO_REF;
    op->type = OP_COLLECTIVE;
    op->root = layout_peer(layout, comm, location, record->peer);
    op->channel = channel_of(own, NO_REF, record->object, tag);
}

/* Takes from a record whatever it says about its operation. False if it says nothing. */
static bool describe(Operation *op, const Layout *layout, const OperationRecord *record)
{
    switch (record->where.kind) {
    case EV_MPI_SEND:
    case EV_MPI_ISEND:
        describe_message(op, layout, record, OP_SEND);
        return true;
    case EV_MPI_RECV:
    case EV_MPI_IRECV:
        describe_message(op, layout, record, OP_RECEIVE);
        return true;
    case EV_MPI_COLLECTIVE_END:
    case EV_NON_BLOCKING_COLLECTIVE_COMPLETE:
    case EV_RMA_COLLECTIVE_END:
        describe_collective(op, layout, record);
        return true;
    case EV_RMA_PUT:
    case EV_RMA_GET:
    case EV_RMA_ATOMIC:
        op->root = layout_window_peer(layout, record->object, record->where.location, record->peer);
        return true;
    case EV_MPI_REQUEST_CANCELLED:
        op->type = OP_LOCAL;
        return false;
    default:
        return false;
    }
}

static Operation *by_serial(const Pairing *pairing, uint64_t serial_plus_1)
{
    return serial_plus_1 ? &pairing->queue.at[serial_plus_1 - 1 - pairing->first_serial] : NULL;
}

static Operation *enqueue(Pairing *pairing, Key request)
{
    if (pairing->head && 2 * pairing->head >= pairing->queue.count) {
        vec_remove(&pairing->queue, 0, pairing->head);
        pairing->first_serial += pairing->head;
        pairing->head = 0;
    }
    Operation *op = vec_extend(&pairing->queue, 1);
    /* For a compound literal of this size, GCC would use a slow string instruction. */
    static const Operation blank = {.root = NO_REF, .type = OP_LOCAL};
    *op = blank;
    op->request = request;
    return op;
}

static void finish(Pairing *pairing, Operation *op)
{
    op->finished = true;
    pairing->finished++;
}

/* Where a thread's own operation is pending if it stands apart. */
static Key key_apart(Key request, Ref location)
{
    return (Key){request.a | (uint64_t)location << 8 | 0x80, request.b};
}

/* Producers give all blocking I/O one id, so threads that share a handle use that id at once. */
static Key pending_key(const Pairing *pairing, Key request, Ref location, EventRole role)
{
    if (LIKELY((uint32_t)request.a != BY_HANDLE))
        return request;
    Key own = key_apart(request, location);
    if (table_get(&pairing->pending, own))
        return own;
    const Operation *other =
        role == ROLE_POST ? by_serial(pairing, table_get(&pairing->pending, request)) : NULL;
    return other && other->post.location != location ? own : request;
}

/* NULL if the record joins an operation that is pending. */
static Operation *post(Pairing *pairing, Key request, uint64_t tag)
{
    uint64_t serial = pairing_posted(pairing) + 1;
    Operation *older = by_serial(pairing, table_set(&pairing->pending, request, serial));
    if (older && (uint32_t)request.a == BY_WINDOW) {
        /* One record completes all transfers that have its matching id. */
        older->followed = true;
        older->tag |= tag;
        table_set(&pairing->pending, request,
                  pairing->first_serial + (uint64_t)(older - pairing->queue.at) + 1);
        return NULL;
    }
    if (older)
        finish(pairing, older); /* its id is in use again, so it will never complete */
    return enqueue(pairing, request);
}

/* A send's completion cannot end a receive, nor the reverse, even if the ids agree. */
static bool completes(EventKind kind, const Operation *op)
{
    switch (kind) {
    case EV_MPI_ISEND_COMPLETE:
        return op->post.kind == EV_MPI_ISEND;
    case EV_MPI_IRECV:
    case EV_NON_BLOCKING_COLLECTIVE_COMPLETE:
        return op->post.kind != EV_MPI_ISEND;
    default:
        return true;
    }
}

static Operation *complete(Pairing *pairing, EventKind kind, Key request)
{
    Operation *op = request.a ? by_serial(pairing, table_set(&pairing->pending, request, 0)) : NULL;
    if (op)
        finish(pairing, op);
    if (!op || !completes(kind, op))
        finish(pairing, op = enqueue(pairing, request));
    return op;
}

static void follow(Pairing *pairing, Key request, const EventRef *where)
{
    Operation *op = by_serial(pairing, table_get(&pairing->pending, request));
    if (op) {
        op->followed = true;
    } else if (where->kind == EV_RMA_OP_COMPLETE_REMOTE) {
        /* Even if nobody wants it, since all must agree on when patience runs out. */
        finish(pairing, op = enqueue(pairing, request));
        op->done = *where;
    }
}

__attribute__((flatten)) void pairing_add(Pairing *pairing, const Layout *layout,
                                          const OperationRecord *record, uint64_t tag)
{
    const EventRef *where = &record->where;
    EventRole role = event_kinds[where->kind].role;
    Key request = request_key(record);
    Key key = pending_key(pairing, request, where->location, role);
    if (role == ROLE_FOLLOW) {
        follow(pairing, key, where);
        return;
    }
    Operation *op =
        role == ROLE_POST ? post(pairing, key, tag) : complete(pairing, where->kind, key);
    if (!op)
        return;
    op->request = request;
    op->apart = key.a != request.a;
    if (role != ROLE_DONE)
        op->post = *where;
    if (role != ROLE_POST)
        op->done = *where;
    if (describe(op, layout, record))
        op->tag = tag;
}

__attribute__((flatten)) void pairing_feed(Pairing *pairing, const Layout *layout,
                                           const Batch *batch, const Event *event, Ref location,
                                           uint64_t ordinal, uint64_t tag)
{
    OperationRecord record = operation_record(batch, event, location, ordinal);
    pairing_add(pairing, layout, &record, tag);
}

__attribute__((flatten)) void pairing_prefetch(const Pairing *pairing, const Batch *batch,
                                               Ref location)
{
    if (!table_is_large(&pairing->pending))
        return;
    batch_each (event, batch) {
        Key request = event_is_paired(event) ? request_of(batch, event, location) : (Key){0};
        if (request.a)
            table_prefetch(&pairing->pending, request);
    }
}

static void number(Pairing *pairing, Operation *op)
{
    if (op->type != OP_LOCAL && !op->numbered) {
        op->index = table_add(&pairing->counts[op->type == OP_RECEIVE], op->channel, 1);
        op->numbered = true;
    }
}

/* Never less than what is pending, so that each completion pays for moving at most one of those. */
static size_t patience(const Pairing *pairing)
{
    return MAX(PAIRING_PATIENCE, pairing->pending.count);
}

static __attribute__((noinline)) void send_to_back(Pairing *pairing, Operation overdue)
{
    /* Those that were posted together lose their places together. */
    enum { AHEAD = 16 };
    if (pairing->head + AHEAD < pairing->queue.count)
        table_prefetch(&pairing->pending, pairing->queue.at[pairing->head + AHEAD].request);
    *enqueue(pairing, overdue.request) = overdue;
    table_set(&pairing->pending,
              overdue.apart ? key_apart(overdue.request, overdue.post.location) : overdue.request,
              pairing_posted(pairing));
}

const Operation *pairing_next(Pairing *pairing)
{
    while (pairing->head < pairing->queue.count) {
        Operation *op = &pairing->queue.at[pairing->head];
        if (!op->finished && pairing->finished <= patience(pairing))
            break;
        number(pairing, op);
        pairing->head++;
        if (op->finished) {
            pairing->finished--;
            if (operation_is_remote_completion(op) && !pairing->yields_remote_completions)
                continue;
            return op;
        }
        send_to_back(pairing, *op);
    }
    return NULL;
}

void pairing_finish(Pairing *pairing)
{
    table_each (entry, &pairing->pending)
        finish(pairing, by_serial(pairing, entry->value));
    table_clear(&pairing->pending);
}

void pairing_visit(Visitor *visitor, void *state)
{
    Pairing *pairing = state;
    visit_vec(visitor, &pairing->queue);
    table_visit(visitor, &pairing->pending);
    table_visit(visitor, &pairing->counts[0]);
    table_visit(visitor, &pairing->counts[1]);
}
