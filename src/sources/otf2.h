/* What the parts of the OTF2 source share. */
#pragma once

#include "base/series.h"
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

/* What salvaging has seen of a location. */
typedef struct {
    bool cut_short; /* damage has ended its events */
    bool in_order;  /* it has events, all defined, whose times ascend from `first` to `last` */
    uint64_t first, last;
} Salvaged;

/* The data of a source view. */
typedef struct {
    InputFile anchor, definitions, markers;
    VEC(LocationFiles) locations;
    FileSeries event_files, definition_files; /* of the locations */
    GlobalIds ids;
    uint64_t event_chunk, def_chunk;
    uint64_t claimed_start, claimed_date;
    uint64_t dangling;      /* undefined references in the definitions */
    VEC(Salvaged) salvaged; /* by location */
    atomic_size_t locals_kept;
    atomic_bool changed;
    atomic_bool has_skipped;                     /* some cursor has met a record of unknown kind */
    _Atomic int64_t next_check, next_full_check; /* on GLib's monotonic clock */
} Archive;

/* otf2.c: is there an anchor in it, or a few levels down? */
bool otf2_is_in_folder(const char *folder);

/* otf2.c: the archive behind a source view, or NULL if that has another format. */
const Archive *otf2_archive(const View *source);
/* All zero unless `source` is a salvaged archive. */
Salvaged otf2_salvaged(const View *source, Ref location);

/* otf2_placeholders.c: definitions that stand for missing ones. Set the first two fields. */
typedef struct {
    Defs *defs;
    GlobalIds *ids;
    Ref everyone; /* the group of all ranks + 1 */
    uint64_t counts[SPACE_COUNT];
} Placeholders;

/* Defines an id that is undefined. `types` are those of the values that events give it, if any. */
Ref placeholders_add(Placeholders *placeholders, Space space, uint64_t id, const Bytes *types);
void placeholders_note(const Placeholders *placeholders, View *view, const char *users);

/* otf2_defs.c: turns raw definitions into the view's, which are dense and normalized. */
void otf2_settle(View *view, RawDefs *raw);
/* Normalizes the view's definitions, and makes the archive's ids follow. */
void otf2_normalize(View *view);

/* otf2_salvage.c: reads all events, defines what they miss, and notes the damage. */
bool otf2_salvage(View *view, GError **error);

/* otf2_events.c */
typedef struct {
    DecodeState decoding;
    uint64_t offset;   /* in the file, of the next record or chunk */
    uint64_t promised; /* by the chunk's header: the number of its last event */
    bool skip_number;  /* the next chunk's event number is taken, not checked */
} EventPosition;

bool otf2_open(Cursor *cursor, GError **error);
void otf2_close(Cursor *cursor);
Decoder *otf2_decoder(Cursor *cursor);
/* When salvaging: what has ended the cursor's events early, or NULL. */
const GError *otf2_damage(const Cursor *cursor);
bool otf2_fill(Cursor *cursor, Batch *batch, GError **error);
/* Damage is no error here: it leaves the count unknown, and the times as far as they were read. */
const Extent *otf2_extent(View *view, Ref location, GError **error);
