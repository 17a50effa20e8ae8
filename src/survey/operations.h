/* Going through the operations and the threads of one process. */
#pragma once

#include "survey/exclusion.h"
#include "survey/index.h"

typedef void OperationFunc(void *data, const Operation *op);

typedef struct {
    View *view;
    const Index *index; /* optional; lets the scan start near `first`, and skip silent threads */
    Ref process;
    uint64_t first, last;
    OperationFunc *visit; /* optional */
    void *data;
    /* Optional; hears of the operations that the scan has skipped, and then of all it numbered. */
    void (*counts)(void *data, const Table counts[2], bool at_end);
    /* Optional; hears of each RMA remote completion, after the transfer that it belongs to. */
    OperationFunc *remote_completion;
    /* Optional, by location; a transfer's tag is nonzero if this is for any of its targets. */
    const uint8_t *targets;
    /* The scan may leap over operations wholly in [first, last], unless `wanted` has them. */
    bool leaps;
    const Exclusion *wanted; /* optional */
    bool finishes;           /* it goes on until all that is posted by `last` has ended, if ever */
} OperationScan;

/*
 * Visits, in the order of posting, at least every operation that has a record in [first, last].
 * One that is not `finished` was still pending, long after `last`, when the scan stopped.
 */
bool scan_operations(const OperationScan *scan, GError **error);

/* The four records of a created thread, any of which may be missing. */
typedef struct {
    Key thread;
    EventRef create, begin, end, wait;
} ThreadLifetime;

typedef void LifetimeFunc(void *data, const ThreadLifetime *lifetime);

void scan_threads(View *view, const Index *index, Ref process, LifetimeFunc *visit, void *data);

/* A record that opens or closes a scope, and where it is. */
typedef struct {
    const Batch *batch;
    const Event *event;
    EventRef where;
} ScopeEnd;

typedef void HandoverFunc(void *data, const ScopeEnd *opener, const ScopeEnd *closer);

/*
 * Visits each scope that one thread opens and another closes. Where threads pass one id back and
 * forth, the records that are left over can have the closer first.
 */
void scan_handovers(View *view, const Index *index, Ref process, HandoverFunc *visit, void *data);

/* Adds up the totals of a process's locations. */
void process_totals(View *view, const Index *index, Ref process, Table totals[2]);

/* For a scan's `counts`: adds the process's operations that lie before the scan, or after it. */
void exclude_unscanned(Exclusion *set, const Table totals[2], const Table counts[2], bool at_end);
