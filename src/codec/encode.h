/* From batches to the chunks of an event file, which is always little-endian. */
#pragma once

#include "base/error.h"
#include "codec/wire.h"
#include "trace/batch.h"
#include "trace/defs.h"

/* The smallest that OTF2 allows: every reader holds a whole chunk for each location. */
enum { EVENT_CHUNK_SIZE = 256 * 1024 };

/* One chunk while it is being written. */
typedef struct {
    const Defs *defs;
    uint8_t *start, *next;
    uint64_t before, events; /* in earlier chunks, and in this one */
    uint64_t time;
} Encoder;

/* `chunk` has room for EVENT_CHUNK_SIZE + WIRE_SLACK bytes. */
void encoder_begin(Encoder *encoder, const Defs *defs, uint8_t *chunk, uint64_t events_before);
/* Encodes events from `first` on while they fit, and gives the index of the first that did not. */
size_t encoder_add(Encoder *encoder, const Batch *batch, size_t first);
size_t encoder_room(const Encoder *encoder);
/* Pads the chunk, or ends the file with it. Gives its size. */
size_t encoder_end(Encoder *encoder, bool last);

/* The bytes of an event's record and attribute list, without its timestamp. */
size_t encoded_size(const Defs *defs, const Batch *batch, const Event *event);

/* The same for an Enter or Leave of a defined region that has no attributes. */
static inline uint64_t encoded_call_size(uint64_t slot)
{
    return 2 + (uint64_t)(slot > 1) + (slot > 0x100) + (slot > 0x10000);
}
