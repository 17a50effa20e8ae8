/* What a plugin wants changed on one location, and carrying that out with the view's promises. */
#pragma once

#include "plugin/calls.h"

typedef enum { EDIT_INSERT, EDIT_DROP, EDIT_REPLACE } Action;

/* Passes on `kept` events of the input, adds some, and unless it inserts, removes the next one. */
typedef struct {
    uint32_t kept;
    uint32_t added : 30; /* with EDIT_REPLACE, the last of them stands for the removed event */
    uint32_t action : 2;
} Edit;

typedef struct {
    VEC(Edit) list;
    Batch added;
} Edits;

void edits_visit(Visitor *visitor, void *edits);

/* How far the use of an Edits has come. */
typedef struct {
    size_t edit, added;
} EditPlace;

/* A cursor's state. Zeroed at the start of a location. */
typedef struct {
    uint64_t taken;  /* events of the input */
    uint64_t edited; /* where the latest edit has left the input */
    uint64_t last_time;
    bool follows_calls; /* from the first batch on in which an edit touches one */
    Calls output;
    Calls input_calls; /* only if there are parameters, to find those of dropped calls */
    Batch held;        /* samples at the end of a batch, whose call may yet be dropped */
    Batch input;       /* events of the present batch that are not taken yet, from `next` on */
    size_t next;
    bool changed; /* the present batch */
} Editor;

void editor_visit(Visitor *visitor, Editor *editor);

/* One batch while it is edited. */
typedef struct {
    Editor *editor;
    Cursor *cursor;
    const Defs *defs;
    Batch *batch;
    bool may_drop_calls; /* the same for all batches */
} Editing;

/* `touches_calls` must be set if an edit in this batch removes or adds a call or a task switch. */
bool editor_begin(const Editing *editing, bool touches_calls, GError **error);
/* Carries out the edits that fall in the batch. True if that was all of them. */
bool editor_apply(const Editing *editing, const Edits *edits, EditPlace *place);
/* Sets `complaint` if time runs backwards or, at the location's end, calls have lost balance. */
bool editor_end(const Editing *editing, char **complaint, GError **error);
