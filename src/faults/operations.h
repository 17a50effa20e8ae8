/* What is wrong with the messages, requests and collectives of a communication model. */
#pragma once

#include "comm/model.h"
#include "faults/faults.h"

typedef struct {
    uint64_t unreceived;    /* the sends to it that have no record of a receive */
    uint64_t open_receives; /* its requests that never complete */
    uint64_t open_sends;
    bool needs_mending;
} ProcessOperations;

/* The records that post or complete operations, by kind. Zeroed where all are whole. */
typedef struct {
    uint64_t records[EV_LIMIT], dropped[EV_LIMIT];
} OperationLosses;

typedef struct {
    const CommModel *model;
    const LocationInfo *places;
    VEC(ProcessOperations) processes; /* by location */
    /* The producer records no receives at all; or some, but as a rule no completion of one. */
    bool lacks_receives, lacks_completions;
    FaultCounts found;
    OperationLosses losses;
} OperationFaults;

/* `cut_short` says for each location whether damage has ended its events. */
bool operation_faults_find(OperationFaults *faults, View *view, const uint8_t *cut_short,
                           GError **error);
void operation_faults_clear(OperationFaults *faults);

static inline bool fault_drops_operation(Fault fault)
{
    return fault_is_mended(fault) && fault != FAULT_HALF_RECORDED;
}

/* For an operation of the same view. */
Fault operation_fault(const OperationFaults *faults, const Operation *op);
