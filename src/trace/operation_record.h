/* Reading the records of messages, collectives, RMA and I/O alike. */
#pragma once

#include "trace/batch.h"

/* Where a record is. */
typedef struct {
    uint64_t time, ordinal;
    Ref location;
    uint32_t kind; /* 0 if there is no such record */
} EventRef;

/* What a record of an operation says, whatever its kind. */
typedef struct {
    EventRef where;
    uint64_t id;       /* of its request, or its matching id */
    uint64_t bytes;    /* sent, asked for or transferred */
    uint64_t received; /* in a collective */
    Ref object;        /* a communicator, window or I/O handle */
    uint32_t peer;     /* a rank: the partner, root or target */
    uint32_t tag;      /* of a message; the level of an RMA collective */
    uint8_t mode;      /* an OTF2_CollectiveOp or OTF2_IoOperationMode */
} OperationRecord;

/* For an event of which event_is_paired holds. */
static inline OperationRecord operation_record(const Batch *batch, const Event *event, Ref location,
                                               uint64_t ordinal)
{
    OperationRecord record = {.where = {event->time, ordinal, location, event->kind}};
    const EventKindInfo *info = &event_kinds[event->kind];
    if (!info->schema.fixed)
        return record;
    /* An id comes last, and a window or handle first. */
    const uint64_t *fields = event_fields(batch, event);
    record.id = fields[info->schema.fixed - 1];
    record.object = (Ref)fields[0];
    switch (event->kind) {
    case EV_MPI_SEND:
    case EV_MPI_ISEND:
    case EV_MPI_RECV:
    case EV_MPI_IRECV:
        record.object = (Ref)fields[MESSAGE_COMM];
        record.peer = (uint32_t)fields[MESSAGE_PEER];
        record.tag = (uint32_t)fields[MESSAGE_TAG];
        record.bytes = fields[MESSAGE_BYTES];
        break;
    case EV_MPI_COLLECTIVE_END:
    case EV_NON_BLOCKING_COLLECTIVE_COMPLETE:
    case EV_RMA_COLLECTIVE_END: {
        /* The record of a window has its level of synchronization after the operation. */
        const uint64_t *rest = fields + (event->kind == EV_RMA_COLLECTIVE_END);
        record.mode = (uint8_t)fields[COLLECTIVE_OP];
        record.tag = (uint32_t)rest[0];
        record.object = (Ref)rest[COLLECTIVE_COMM];
        record.peer = (uint32_t)rest[COLLECTIVE_ROOT];
        record.bytes = rest[COLLECTIVE_SENT];
        record.received = rest[COLLECTIVE_RECEIVED];
        break;
    }
    case EV_RMA_PUT:
    case EV_RMA_GET:
    case EV_RMA_ATOMIC:
        record.peer = (uint32_t)fields[TRANSFER_REMOTE];
        record.bytes = fields[TRANSFER_BYTES + (event->kind == EV_RMA_ATOMIC)];
        break;
    case EV_IO_OPERATION_BEGIN:
        record.mode = (uint8_t)fields[IO_BEGIN_MODE];
        record.bytes = fields[IO_BEGIN_BYTES];
        break;
    case EV_IO_OPERATION_COMPLETE:
        record.bytes = fields[IO_COMPLETE_BYTES];
        break;
    default:
        break;
    }
    return record;
}
