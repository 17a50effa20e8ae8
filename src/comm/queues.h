/*
 * Reconstructing MPI's two matching queues.
 *
 * A trace does not say when a message arrives, so it is taken to arrive when it is sent. A receive
 * that was posted by then has been in the posted queue since its posting. Otherwise the message is
 * in the unexpected queue until its receive is posted.
 */
#pragma once

#include "comm/model.h"

typedef enum { QUEUE_POSTED, QUEUE_UNEXPECTED, QUEUE_COUNT } MatchingQueue;

/* The time [from, to) that a message or its receive spends in a queue of the receiver. */
typedef struct {
    MatchingQueue queue;
    uint64_t from, to;
} QueueInterval;

/* The lengths of both queues from this time on. */
typedef struct {
    uint64_t time;
    uint32_t lengths[QUEUE_COUNT];
} QueueLengths;

typedef void QueueIntervalFunc(void *data, const QueueInterval *interval);
typedef void QueueLengthsFunc(void *data, const QueueLengths *lengths);

/* Tells of each interval of a process, which is optional, and then of each change in time order. */
void comm_queues(const CommModel *model, const Layout *layout, Ref process,
                 QueueIntervalFunc *hear_interval, QueueLengthsFunc *hear_lengths, void *data);
