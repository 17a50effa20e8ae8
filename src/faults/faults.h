/* The ways in which a trace can be broken, and tallies of them. */
#pragma once

#include "trace/walker.h"

typedef enum {
    FAULT_DAMAGED_FILE,
    FAULT_STRAY_TIME,
    FAULT_DANGLING,
    FAULT_UNDEFINED,
    FAULT_LEFT_OUT,
    FAULT_UNKNOWN_KIND,
    FAULT_STRAY_LEAVE,
    FAULT_MISSED_LEAVE,
    FAULT_OPEN_CALL,
    FAULT_MIGRATED_CALL,
    FAULT_OPEN_SCOPE,
    FAULT_STRAY_CLOSE,
    FAULT_LONE_SEND,
    FAULT_LONE_RECEIVE,
    FAULT_NO_PEER,
    FAULT_LONE_REQUEST,
    FAULT_HALF_RECORDED,
    FAULT_PARTIAL_COLLECTIVE,
    /* `repair` leaves the rest as they are. */
    FAULT_UNRECORDED_RECEIVE,
    FAULT_UNRECORDED_COMPLETION,
    FAULT_EARLY_RECEIVE,
    FAULT_EARLY_COLLECTIVE,
    FAULT_COUNT,
    NO_FAULT = FAULT_COUNT,
} Fault;

typedef struct {
    const char *what;   /* in the plural */
    const char *remedy; /* the steps that mend it, if any does */
    const char *action; /* what `repair` does about it; NULL if it never meets it */
} FaultInfo;

extern const FaultInfo fault_infos[FAULT_COUNT];

/* Does `repair` change something for it? */
static inline bool fault_is_mended(Fault fault)
{
    return fault < FAULT_UNRECORDED_RECEIVE;
}

typedef struct {
    uint64_t count;
    uint64_t time; /* these two are of the first */
    Ref location;
} FaultCount;

/* Plain data; zeroed if nothing is broken. */
typedef struct {
    FaultCount of[FAULT_COUNT];
} FaultCounts;

void faults_add(FaultCounts *counts, Fault fault, uint64_t count, Ref location, uint64_t time);
/* The result does not depend on the order of the parts. */
void faults_join(FaultCounts *counts, const FaultCounts *part);
/* Adds the fault of a call that the walker has met, if it is one. */
void faults_add_call(FaultCounts *counts, const CallTransition *move, Ref location);
