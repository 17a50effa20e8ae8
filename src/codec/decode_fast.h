/*
 * The decoder's fast path. It takes the records that are little-endian, short, valid and refer only
 * to what is defined. It stops before any other, and leaves that to the general code of decode.c.
 */
#pragma once

#include "codec/decode.h"

/* A batch of large events ends early, so that it stays in the processor's cache. */
enum { BATCH_WORDS = 4 * BATCH_EVENTS };

/* The correction of raw times from `first` on. A clock drifts by a tick only now and then. */
typedef struct {
    ClockInterval line;
    uint64_t first, shift;
    uint64_t steady; /* so many ticks have that same shift */
    uint64_t span;   /* so many are on the line */
} FastClock;

/* Lasts for one call of decode_events. What follows `words` starts zeroed. */
typedef struct {
    const Defs *defs;
    const Locals *locals;
    Words *words;
    Indices slots; /* those of `locals`, a load nearer */
    const Event *full;
    const uint8_t *safe; /* what begins before this cannot lead a read out of the data */
    FastClock clock;
    struct {
        uint64_t key;
        Ref ref;
    } recent[32]; /* references that were resolved */
    struct {
        uint32_t region, slot;
    } far[32]; /* likewise, regions whose ids are too high for `slots`, as EZTrace's are */
} FastPath;

/* Appends events until the batch has `limit` of them, or a record is not for the fast path. */
void fast_path_run(FastPath *path, DecodeState *state, Reader *reader, Batch *batch, size_t limit);
