/* Going through the operations and the threads of one party. */
#pragma once

#include "survey/index.h"

typedef void OperationFunc(void *data, const Operation *op);

typedef struct {
    View *view;
    const Index *index; /* optional; lets the walk start near `first`, and skip silent threads */
    Ref party;
    uint64_t first, last;
    OperationFunc *visit;
    void *data;
    /* Optional; hears of the operations that the walk has skipped, and then of all it numbered. */
    void (*counts)(void *data, const Table counts[2], bool at_end);
} Walk;

/*
 * Visits, in the order of posting, at least every operation that has a record in [first, last].
 * One that is not `finished` was still pending, long after `last`, when the walk stopped.
 */
bool walk_operations(const Walk *walk, GError **error);

/* The four records of a created thread, any of which may be missing. */
typedef struct {
    Key thread;
    Spot create, begin, end, wait;
} Lifetime;

typedef void LifetimeFunc(void *data, const Lifetime *lifetime);

void walk_threads(View *view, const Index *index, Ref party, LifetimeFunc *visit, void *data);

/* Adds up the totals of a party's locations. */
void party_totals(View *view, const Index *index, Ref party, Table totals[2]);
