/* Reading one location of a view, batch by batch. A cursor is used by one thread at a time. */
#pragma once

#include "trace/view.h"

/* What has happened at one step of a cursor so far. A step counts all but `events` itself. */
typedef struct {
    uint64_t events; /* passed on; so also the ordinal of the next event */
    uint64_t added, moved, unmatched;
    uint64_t undefined; /* a source's undefined references */
    uint64_t left_out;  /* records and attributes that a source could not keep because of those */
    uint64_t unknown;   /* records that a source has skipped, as it does not know their kind */
} Tally;

struct Cursor {
    View *view;
    Ref location;
    Cursor *input; /* on the location's origin, if it has one */
    void *context; /* for the view's class; not saved with the state */
    void *state;
    size_t wanted; /* from cursor_next */
    bool ended;
    Tally tally;
    uint64_t checked_batches, checked_time; /* for assertions */
};

/* The view must outlive the cursor. */
Cursor *cursor_open(View *view, Ref location, GError **error);
void cursor_free(Cursor *cursor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cursor, cursor_free)

#define WANT_ALL ((size_t)1 << 30)

/*
 * Replaces the batch's content by the next events, which may be none; call it until `ended`.
 * `wanted` says roughly how many more events the caller will take, which bounds the size of the
 * batch and of reads. After a failure, a cursor can only be freed.
 */
bool cursor_next(Cursor *cursor, Batch *batch, size_t wanted, GError **error);

typedef bool BatchFunc(void *data, Batch *batch, GError **error);
/* Hands all events of a location to `consume`. */
bool cursor_run(View *view, Ref location, BatchFunc *consume, void *data, GError **error);

/* Appends the cursor's position to `saved`; false if a step's state cannot be saved. */
bool cursor_save(Cursor *cursor, Bytes *saved);
/* Takes a cursor to a position that one on the same location of an equal view has saved. */
bool cursor_restore(Cursor *cursor, const Bytes *saved, GError **error);

/* For a cursor, or NULL, that is part of a state. That state holds the view's address too. */
void cursor_visit(Visitor *visitor, Cursor **cursor, View *view, Ref location);
