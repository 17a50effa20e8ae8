/* The table of event kinds: their fields, their classes and how they pair. */
#pragma once

#include "trace/schema.h"

/* The values are the record numbers of OTF2. */
typedef enum {
    EV_BUFFER_FLUSH = 10,
    EV_MEASUREMENT_ON_OFF,
    EV_ENTER,
    EV_LEAVE,
    EV_MPI_SEND,
    EV_MPI_ISEND,
    EV_MPI_ISEND_COMPLETE,
    EV_MPI_IRECV_REQUEST,
    EV_MPI_RECV,
    EV_MPI_IRECV,
    EV_MPI_REQUEST_TEST,
    EV_MPI_REQUEST_CANCELLED,
    EV_MPI_COLLECTIVE_BEGIN,
    EV_MPI_COLLECTIVE_END,
    EV_OMP_FORK,
    EV_OMP_JOIN,
    EV_OMP_ACQUIRE_LOCK,
    EV_OMP_RELEASE_LOCK,
    EV_OMP_TASK_CREATE,
    EV_OMP_TASK_SWITCH,
    EV_OMP_TASK_COMPLETE,
    EV_METRIC,
    EV_PARAMETER_STRING,
    EV_PARAMETER_INT,
    EV_PARAMETER_UNSIGNED_INT,
    EV_RMA_WIN_CREATE,
    EV_RMA_WIN_DESTROY,
    EV_RMA_COLLECTIVE_BEGIN,
    EV_RMA_COLLECTIVE_END,
    EV_RMA_GROUP_SYNC,
    EV_RMA_REQUEST_LOCK,
    EV_RMA_ACQUIRE_LOCK,
    EV_RMA_TRY_LOCK,
    EV_RMA_RELEASE_LOCK,
    EV_RMA_SYNC,
    EV_RMA_WAIT_CHANGE,
    EV_RMA_PUT,
    EV_RMA_GET,
    EV_RMA_ATOMIC,
    EV_RMA_OP_COMPLETE_BLOCKING,
    EV_RMA_OP_COMPLETE_NON_BLOCKING,
    EV_RMA_OP_TEST,
    EV_RMA_OP_COMPLETE_REMOTE,
    EV_THREAD_FORK,
    EV_THREAD_JOIN,
    EV_THREAD_TEAM_BEGIN,
    EV_THREAD_TEAM_END,
    EV_THREAD_ACQUIRE_LOCK,
    EV_THREAD_RELEASE_LOCK,
    EV_THREAD_TASK_CREATE,
    EV_THREAD_TASK_SWITCH,
    EV_THREAD_TASK_COMPLETE,
    EV_THREAD_CREATE,
    EV_THREAD_BEGIN,
    EV_THREAD_WAIT,
    EV_THREAD_END,
    EV_CALLING_CONTEXT_ENTER,
    EV_CALLING_CONTEXT_LEAVE,
    EV_CALLING_CONTEXT_SAMPLE,
    EV_IO_CREATE_HANDLE,
    EV_IO_DESTROY_HANDLE,
    EV_IO_DUPLICATE_HANDLE,
    EV_IO_SEEK,
    EV_IO_CHANGE_STATUS_FLAGS,
    EV_IO_DELETE_FILE,
    EV_IO_OPERATION_BEGIN,
    EV_IO_OPERATION_TEST,
    EV_IO_OPERATION_ISSUED,
    EV_IO_OPERATION_COMPLETE,
    EV_IO_OPERATION_CANCELLED,
    EV_IO_ACQUIRE_LOCK,
    EV_IO_RELEASE_LOCK,
    EV_IO_TRY_LOCK,
    EV_PROGRAM_BEGIN,
    EV_PROGRAM_END,
    EV_NON_BLOCKING_COLLECTIVE_REQUEST,
    EV_NON_BLOCKING_COLLECTIVE_COMPLETE,
    EV_COMM_CREATE,
    EV_COMM_DESTROY,
    EV_LIMIT,
    EV_FIRST = EV_BUFFER_FLUSH,
} EventKind;

typedef enum {
    CLASS_MPI = 1 << 0,
    CLASS_P2P = 1 << 1,
    CLASS_COLLECTIVE = 1 << 2,
    CLASS_RMA = 1 << 3,
    CLASS_THREAD = 1 << 4,
    CLASS_IO = 1 << 5,
    CLASS_METRIC = 1 << 6,
    CLASS_PARAMETER = 1 << 7,
    CLASS_SAMPLE = 1 << 8,
} EventClass;

typedef enum {
    ROLE_NONE,
    /* In an operation: a message, request, collective, RMA or I/O transfer. See pairing.h. */
    ROLE_WHOLE,  /* all of it */
    ROLE_POST,   /* its start */
    ROLE_FOLLOW, /* a remark on it, such as a test */
    ROLE_DONE,   /* its end */
    /* In a scope other than a call: a fork, team, lock, handle, thread or program. */
    ROLE_OPEN,
    ROLE_CLOSE,
} EventRole;

typedef struct {
    Schema schema;
    uint16_t classes;
    bool terse; /* stored as one integer, without a record length */
    uint8_t role;
    /* A scope is closed by the `closer` kind whose key fields equal its own. */
    uint8_t closer, key_first, key_count;
} EventKindInfo;

extern const EventKindInfo event_kinds[EV_LIMIT];

/* Names for the fields that code refers to. */
enum { MESSAGE_PEER, MESSAGE_COMM, MESSAGE_TAG, MESSAGE_BYTES, MESSAGE_REQUEST };
enum { COLLECTIVE_OP, COLLECTIVE_COMM, COLLECTIVE_ROOT, COLLECTIVE_SENT, COLLECTIVE_RECEIVED };
enum { METRIC_REF, METRIC_VALUES }; /* then a type and a value for each member */
enum { TRANSFER_WINDOW, TRANSFER_REMOTE, TRANSFER_BYTES };
enum { IO_BEGIN_MODE = 1, IO_BEGIN_BYTES = 3, IO_COMPLETE_BYTES = 1 };
enum { TASK_TEAM, TASK_CREATOR, TASK_GENERATION };

/* The index of the kind's first field of this type that refers to `space` (or to none); or -1. */
int kind_find_field(EventKind kind, FieldType type, Space space);

/* The kind of this name, such as "MpiSend"; or 0. */
EventKind kind_named(const char *name);
