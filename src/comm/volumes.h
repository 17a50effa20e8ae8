/* How much MPI moves, by routine, size and partner. An operation counts where it takes place. */
#pragma once

#include "analysis/spread.h"
#include "comm/model.h"

/* Bin 0 is for empty messages, bin 1 for up to 4 bytes, and each further one for twice that. */
enum { SIZE_BINS = 64 };

typedef enum { FLOW_SENT, FLOW_RECEIVED, FLOW_COLLECTIVE, FLOW_ONE_SIDED } Flow;

typedef struct {
    Key key;
    uint64_t count;
    Sum bytes;
} Volume;

typedef KEYED(Volume) Volumes; /* in the order of their keys */

static inline void volume_add(Volume *total, const Volume *part)
{
    total->count += part->count;
    total->bytes += part->bytes;
}

typedef struct {
    Volume sent, received; /* by the sends, so also where receives are not recorded */
} RankVolumes;

/* Those of the uncut view, clipped to this one. */
typedef struct {
    Volumes sizes; /* by the routine that posts them, then by flow * SIZE_BINS + bin */
    Volumes pairs; /* of sends, by the sender's rank and the receiver's, if the view has both */
    VEC(RankVolumes) ranks;
} CommVolumes;

/* Lives as long as the view. */
const CommVolumes *view_volumes(View *view, GError **error);
