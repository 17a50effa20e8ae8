/*
 * The file LOCATION.calls: a version byte and the coded symbols, in frames that carry checksums.
 * Both ends are states in the sense of visit.h, and start zeroed.
 */
#pragma once

#include "base/file.h"
#include "codec/call_model.h"
#include "trace/batch.h"

enum { CALLS_VERSION = 1 };

typedef struct {
    CallModel model;
    Coder coder;
    uint64_t offset;   /* in the file, of the next frame */
    uint32_t checksum; /* of the frames so far */
    bool framed;       /* while reading: the last frame has been read */
} CallStream;

void call_stream_visit(Visitor *visitor, void *stream);

/*
 * Encodes the calls and returns of a batch, and appends the frames that are complete. `slots` maps
 * the slots of the events to those of the stream.
 */
void call_stream_write(CallStream *stream, const Batch *batch, const uint32_t *slots, bool is_last,
                       Bytes *out);

/* Decodes one symbol, which may be SYMBOL_END. No symbol comes from a frame that is damaged. */
bool call_stream_read(CallStream *stream, InputFile *file, Symbol *symbol, GError **error);
