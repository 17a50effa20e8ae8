/* From the records of an event file to batches, with ids mapped and times corrected. */
#pragma once

#include "codec/locals.h"
#include "codec/wire.h"
#include "trace/batch.h"
#include "trace/defs.h"

/* libotf2 searches an event's whole list for each attribute that it adds to it. */
enum { MAX_ATTRIBUTES = 4096 };

/* Where decoding is within a location. Plain data; zeroed at the start. */
typedef struct {
    uint64_t time;    /* corrected */
    uint64_t records; /* events that were read, those left out or unknown included */
    uint64_t undefined, left_out, unknown;
    bool big_endian;
} DecodeState;

typedef enum {
    DECODE_FULL,    /* the batch has as many events as were asked for */
    DECODE_SHORT,   /* the next record does not end within the bytes that were given */
    DECODE_PADDING, /* the chunk has no more records */
    DECODE_END,     /* the file has no more records */
    DECODE_BACKWARD,
    DECODE_MALFORMED,
} DecodeStatus;

typedef struct {
    const Defs *defs;
    const Locals *locals;
    bool any_order; /* let time run backwards */
    /* Optional. Gives what stands for an undefined global id; it may lie beyond `defs`. */
    Ref (*missing)(void *data, Space space, uint64_t id);
    void *data;
} Decoder;

/*
 * Appends events until the batch has `limit` of them, or something stops it. The bytes of `reader`
 * lie within one chunk, past its header. Leaves `reader` at the first record that was not taken.
 */
DecodeStatus decode_events(const Decoder *decoder, DecodeState *state, Reader *reader, Batch *batch,
                           size_t limit);
