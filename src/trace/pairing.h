/*
 * Turning the records of one process (see layout.h) into operations, numbered within their
 * channels.
 *
 * The k-th send of a channel belongs to its k-th posted receive, and the k-th collective of a
 * communicator is the same one on every member. A receive request names its channel only when it
 * completes, so operations leave in the order of their posting, each once it is complete.
 *
 * So that one request that is pending for a whole run does not hold up all others, it loses its
 * place when more later operations have completed than PAIRING_PATIENCE, and than are pending.
 */
#pragma once

#include "trace/layout.h"
#include "trace/operation_record.h"

enum { PAIRING_PATIENCE = 1 << 14 };

typedef enum {
    OP_SEND,
    OP_RECEIVE,
    OP_COLLECTIVE,
    OP_LOCAL, /* has no partner: RMA, I/O, a cancelled request, or one whose peer is undefined */
} OperationType;

typedef struct {
    /* An operation of one record has it as both. Either may be missing in a broken trace. */
    EventRef post, done;
    Key channel;    /* see channel_of */
    uint64_t index; /* within the channel; not for OP_LOCAL */
    Key request;    /* see request_of */
    uint64_t bytes; /* of a message */
    /* The caller's, from the record that names the channel; of joined transfers, all their bits. */
    uint64_t tag;
    Ref root;      /* the location of a collective's root or a transfer's target, or NO_REF */
    uint8_t type;  /* OperationType */
    bool followed; /* other records refer to its request while it is pending */
    bool apart;    /* another thread had an I/O operation with the same id pending */
    bool finished, numbered;
} Operation;

/* A message goes from one process to another. A collective has neither, unless it is a process's
 * own.
 */
static inline Key channel_of(Ref from, Ref to, uint64_t comm, uint64_t tag)
{
    return (Key){(uint64_t)from << 32 | to, comm << 32 | tag};
}

#define CHANNEL_FROM(channel) ((Ref)((channel).a >> 32))
#define CHANNEL_TO(channel) ((Ref)(channel).a)
#define CHANNEL_COMM(channel) ((Ref)((channel).b >> 32))
#define CHANNEL_TAG(channel) ((uint32_t)(channel).b)
/*
 * The tag of a collective's channel says whether CHANNEL_COMM is a communicator or a window.
 * Non-blocking collectives count apart, so that one that loses its place displaces no blocking one.
 */
enum { ON_COMM, ON_WINDOW, ON_COMM_BY_REQUEST };

/* The communicator of a collective's channel, also where that names a window. */
static inline uint64_t channel_communicator(const Defs *defs, Key channel)
{
    return CHANNEL_TAG(channel) == ON_WINDOW
               ? defs_word(defs, SPACE_WINDOW, CHANNEL_COMM(channel), WINDOW_COMM)
               : CHANNEL_COMM(channel);
}

/* A zeroed Pairing is right for the start of a process. */
typedef struct {
    VEC(Operation) queue;
    size_t head;
    uint64_t first_serial; /* of queue.at[0]; serials count postings */
    size_t finished;       /* operations in the queue */
    Table pending;         /* request -> serial + 1 */
    Table counts[2];       /* channel -> operations numbered; [1] is for receives */
    /* Also yield, as its `done`, each remote completion that comes after the local one. */
    bool yields_remote_completions;
} Pairing;

/* What ties the records of one operation together, within a process. */
Key request_of(const Batch *batch, const Event *event, Ref location);

static inline bool kind_is_transfer(EventKind kind)
{
    return kind >= EV_RMA_PUT && kind <= EV_RMA_ATOMIC;
}

/* The location that a put, get or atomic operation is aimed at, or NO_REF. */
Ref transfer_target(const Layout *layout, const Batch *batch, const Event *event, Ref location);

/* Takes a record for which event_is_paired holds. A process's records must come in time order. */
void pairing_feed(Pairing *pairing, const Layout *layout, const Batch *batch, const Event *event,
                  Ref location, uint64_t ordinal, uint64_t tag);

void pairing_add(Pairing *pairing, const Layout *layout, const OperationRecord *record,
                 uint64_t tag);

/* Tells of a batch whose records will be fed. That is only faster, with many requests pending. */
void pairing_prefetch(const Pairing *pairing, const Batch *batch, Ref location);

/* The next operation, valid until the next call on `pairing`; NULL if it is not complete yet. */
const Operation *pairing_next(Pairing *pairing);

/* At the end of the records: gives up on what is pending, so that pairing_next yields it. */
void pairing_finish(Pairing *pairing);

/* The serial of the next operation to leave, and of the next one to be posted. */
static inline uint64_t pairing_left(const Pairing *pairing)
{
    return pairing->first_serial + pairing->head;
}

static inline uint64_t pairing_posted(const Pairing *pairing)
{
    return pairing->first_serial + pairing->queue.count;
}

void pairing_visit(Visitor *visitor, void *pairing);

static inline bool operation_is_remote_completion(const Operation *op)
{
    return op->done.kind == EV_RMA_OP_COMPLETE_REMOTE;
}

/* The records that count for when a message is sent or received. */
static inline const EventRef *operation_first(const Operation *op)
{
    return (op->type == OP_RECEIVE || !op->post.kind) && op->done.kind ? &op->done : &op->post;
}

static inline const EventRef *operation_last(const Operation *op)
{
    return op->type == OP_SEND || !op->done.kind ? &op->post : &op->done;
}
