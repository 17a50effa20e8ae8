/* The use of libotf2 for anchors, global definitions and markers. */
#pragma once

#include "base/file.h"
#include "codec/idmap.h"
#include "trace/view.h"

#include <otf2/otf2.h>

/* Keeps libotf2 from printing, and clears this thread's memory of its complaints. */
void library_listen(void);
/* Its first complaint on this thread since then. */
const char *library_complaint(void);

/* Definitions as an archive has them: references are its ids, which may lead nowhere. */
typedef struct {
    Defs *defs;
    Words ids[SPACE_COUNT]; /* of each record */
    uint64_t event_chunk, def_chunk;
    uint8_t major, minor; /* of the OTF2 that wrote it */
    bool has_resolution;
    uint64_t offset, date; /* what its clock claims */
} RawDefs;

/* Reads into `raw->defs`, which is empty. `markers` need not exist. */
bool library_read(RawDefs *raw, InputFile *anchor, InputFile *defs, InputFile *markers,
                  GError **error);
void raw_defs_clear(RawDefs *raw);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RawDefs, raw_defs_clear)

/* What the files of an archive say beyond its definitions. */
typedef struct {
    const Defs *defs;
    const char *chain; /* for the anchor */
    uint64_t trace_id;
    /* With no timing, every time and count is as long as it can be, for an upper bound of size. */
    const Timing *timing;
    const uint64_t *counts;
} ArchiveFacts;

/* Appends the anchor, the global definitions or the markers. */
bool library_write(const ArchiveFacts *facts, OTF2_FileType file, Bytes *out, GError **error);

/* The two halves of each direction; internal to the codec. */
OTF2_GlobalDefReaderCallbacks *library_def_callbacks(void);
OTF2_MarkerReaderCallbacks *library_marker_callbacks(void);
OTF2_ErrorCode library_write_defs(const ArchiveFacts *facts, OTF2_GlobalDefWriter *writer);
OTF2_ErrorCode library_write_markers(const ArchiveFacts *facts, OTF2_MarkerWriter *writer);
