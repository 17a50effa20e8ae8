/* What the parts of the OTF2 source share. */
#pragma once

#include "codec/decode.h"
#include "codec/library.h"
#include "trace/cursor.h"

/* The ends of a location, from its first and last chunk. */
typedef struct {
    Once once;
    bool has_events;
    uint64_t first, last;
    uint64_t count; /* or UNKNOWN_COUNT, if only a pass can tell */
} Extent;

typedef struct {
    InputFile events, definitions;
    _Atomic(Locals *) locals; /* kept while the archive's budget for them lasts */
    Extent extent;
} LocationFiles;

/* The data of a source view. */
typedef struct {
    InputFile anchor, definitions, markers;
    VEC(LocationFiles) locations;
    GlobalIds ids;
    uint64_t event_chunk, def_chunk;
    uint64_t claimed_start, claimed_date;
    atomic_size_t locals_kept;
    atomic_bool changed;
} Archive;

/* otf2_defs.c: turns raw definitions into dense and mended ones, in place, and fills `ids`. */
void otf2_settle(RawDefs *raw, GlobalIds *ids);

/* otf2_events.c */
typedef struct {
    DecodeState decoding;
    uint64_t offset;  /* in the file, of the next record or chunk */
    bool skip_number; /* the next chunk's event number is taken, not checked */
} EventPosition;

bool otf2_open(Cursor *cursor, GError **error);
void otf2_close(Cursor *cursor);
bool otf2_fill(Cursor *cursor, Batch *batch, GError **error);
/* Damage is no error here: it leaves the count unknown, and the times as far as they were read. */
const Extent *otf2_extent(View *view, Ref location, GError **error);
