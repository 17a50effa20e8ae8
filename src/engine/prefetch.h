/*
 * Making a stream's blocks again on several threads, for a reader that goes through it in order.
 * Each thread takes a segment, which is the few blocks from one checkpoint to a later one.
 */
#pragma once

#include "engine/stream.h"

/* One reader's; it starts zeroed. */
typedef struct {
    VEC(struct Segment *) segments; /* adjacent, the nearest first */
    size_t expected, in_order;      /* the next block, and how many have come as expected */
} Prefetch;

/*
 * Tells of a block of a measured stream that is not in the cache. Replaces `bytes` by that block,
 * or is false if the caller must make it.
 */
bool prefetch_take(Prefetch *prefetch, const Stream *stream, size_t block, Bytes *bytes);
void prefetch_clear(Prefetch *prefetch);
