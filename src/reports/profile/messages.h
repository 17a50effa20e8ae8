/* What MPI's records say about sizes and partners. It is the result of mpi_consumer. */
#pragma once

#include "reports/profile/profile.h"

/* Bin 0 is for empty messages, bin 1 for up to 4 bytes, and each further one for twice that. */
enum { SIZE_BINS = 64 };

typedef enum { FLOW_SENT, FLOW_RECEIVED, FLOW_COLLECTIVE, FLOW_ONE_SIDED } Flow;

typedef struct {
    Key key;
    uint64_t count;
    Sum bytes;
} Volume;

typedef KEYED(Volume) Volumes; /* in the order of their keys */

typedef struct {
    Volumes sizes; /* by routine, then by flow * SIZE_BINS + bin */
    Volumes pairs; /* of sends, by the sender's rank and the receiver's */
} Messages;

bool view_has_mpi(View *view);

static inline const Messages *view_messages(View *view, GError **error)
{
    return pass_result(view, &mpi_consumer, error);
}
