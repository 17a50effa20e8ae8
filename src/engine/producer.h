/* How the bytes of a generated file are made: event files, reports and other outputs alike. */
#pragma once

#include "engine/cache.h"
#include "trace/view.h"

typedef struct FileClass FileClass;

/* One file of one view, which is defined. */
typedef struct {
    View *view;
    const FileClass *class;
    Ref location; /* or ALL_LOCATIONS */
} Target;

struct FileClass {
    const char *name;    /* with `per_location`, what follows the location's id */
    const char *summary; /* one line for the mount's README */
    bool per_location;
    bool is_constant; /* with `per_location`: all have the same bytes */
    /* Optional, with `per_location`: another name than that, or NULL for no file. */
    char *(*name_for)(View *view, Ref location);
    /* Optional: does this view have the file? It must read no events. */
    bool (*applies)(View *view);
    /* It is read after the anchor, and so stays on the version of the chain that the anchor had. */
    bool follows_anchor;
    /* Optional: the exact size, where that is cheaper than making the file. */
    bool (*size)(const Target *target, uint64_t *size, GError **error);

    /* Either: appends the whole file, which is held in memory as one block. */
    bool (*render)(const Target *target, GString *text, GError **error);

    /* Or: appends some more bytes, and sets `ended` with the last. The state starts zeroed. */
    bool (*write)(const Target *target, void *state, Bytes *out, bool *ended, GError **error);
    size_t state_size;
    VisitFunc *visit;
    const BlockFilter *filter; /* optional; for files whose `write` makes a whole block each time */

    /* Optional: what an export has in its place, since that can wait and must stand alone. */
    const FileClass *exported;

    const void *data; /* for a class that shares its functions with others */
};

/* A block is what `write` has appended when that reaches this size, or the file ends. */
enum { BLOCK_SIZE = 256 * 1024 };

/* A file while it is being made. */
typedef struct {
    const Target *target;
    void *state;
    size_t block; /* the number of the next one */
    bool ended;
} Run;

void run_begin(Run *run, const Target *target);
/* Replaces `block` by the next block. After a failure, the run can only be ended. */
bool run_next(Run *run, Bytes *block, GError **error);
/* Harmless on a run that is zeroed or has been ended. */
void run_end(Run *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_end)

/* A run's position between two blocks. */
typedef struct {
    size_t block;
    Bytes saved;
} Checkpoint;

/* Overwrites the checkpoint; false if the run's state cannot be saved. */
bool run_save(const Run *run, Checkpoint *checkpoint);
/* Instead of run_begin. */
bool run_resume(Run *run, const Target *target, const Checkpoint *checkpoint, GError **error);
