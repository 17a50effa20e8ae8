/*
 * A generated file with a size and random access.
 *
 * The first need for its size runs its producer to the end, offers each block to the cache and
 * keeps checkpoints. A block that is not in the cache is made again from the checkpoint before it.
 */
#pragma once

#include "engine/producer.h"

typedef struct {
    Target target;
    Once measured;
    /* The rest is valid once it has been measured. */
    uint64_t id;
    Words ends; /* of each block */
    VEC(Checkpoint) checkpoints;
    Bytes tiny; /* all of a file that is too small to be worth a page of the cache */
} Stream;

/* Runs the pass, unless it has run. */
bool stream_measure(Stream *stream, GError **error);
/* The same only if the file's class has no quicker way to its size. */
bool stream_size(Stream *stream, uint64_t *size, GError **error);
void stream_clear(Stream *stream);

static inline Key stream_block_key(const Stream *stream, size_t block)
{
    return (Key){stream->id, block};
}

/* The last checkpoint at or before a block. That of block 0 is empty. */
const Checkpoint *stream_checkpoint(const Stream *stream, size_t block);

/* Makes a run's next block again, and offers it to the cache. */
bool stream_remake_block(const Stream *stream, Run *run, Bytes *block, GError **error);
