/* What a call means to the communication model, by the role and name of its routine. */
#pragma once

#include "trace/routines.h"

/* Those from CALL_PROBE on are looked at even without a record. */
typedef enum {
    CALL_PLAIN,
    CALL_BLOCKING,
    CALL_INIT,
    CALL_EPOCH_POST,
    CALL_EPOCH_START,
    CALL_EPOCH_COMPLETE,
    CALL_EPOCH_WAIT,
    CALL_PROBE,
    CALL_MATCHED_RECEIVE,
    CALL_REQUEST_FREE,
    CALL_NEIGHBORS,
    CALL_FINALIZE,
    /* Of threads. */
    CALL_BARRIER,
    CALL_LOCK,
    CALL_CRITICAL,
    CALL_CONDITION,
    CALL_TASKWAIT,
    CALL_JOIN,
} CallClass;

CallClass routine_call_class(const Routine *routine);
