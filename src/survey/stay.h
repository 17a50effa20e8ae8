/*
 * Reconstructing MPI's two matching queues.
 *
 * A trace does not say when a message arrives, so it is taken to arrive when it is sent. A receive
 * that was posted by then has been in the posted queue since its posting. Otherwise the message is
 * in the unexpected queue until its receive is posted.
 */
#pragma once

#include "survey/exchange.h"

typedef enum { QUEUE_POSTED, QUEUE_UNEXPECTED, QUEUE_COUNT } Queue;

/* The time [from, to) that a message or its receive spends in a queue of the receiver. */
typedef struct {
    Queue queue;
    Ref rank;
    uint64_t from, to;
} Stay;

/* False for all but a whole message and a cancelled receive, and if the receiver has no rank. */
bool stay_of(const Exchange *exchange, const Transfer *transfer, Stay *stay);
