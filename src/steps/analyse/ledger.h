/*
 * Every change to the matching queues of every rank, found in one sweep and read back by rank.
 *
 * Changes are found out of order, and kept in pages. Past a fixed amount of memory, pages go
 * to a temporary file that has no name.
 */
#pragma once

#include "survey/stay.h"

typedef struct {
    uint64_t time;
    int32_t by[QUEUE_COUNT];
} QueueChange;

typedef VEC(QueueChange) QueueChanges;
typedef struct Ledger Ledger;

/* Runs the sweep at first. The result lives as long as the view. */
const Ledger *view_ledger(View *view, GError **error);

/* A position in a rank's changes. It is a state, and starts zeroed. */
typedef struct {
    QueueChanges loaded; /* a heap, by time */
    size_t page;         /* the next one to load */
} LedgerPosition;

#define NO_MORE_CHANGES UINT64_MAX

/* The sum of the rank's changes at the next time that has any, or else at NO_MORE_CHANGES. */
bool ledger_next(const Ledger *ledger, Ref rank, LedgerPosition *position, QueueChange *sum,
                 GError **error);
