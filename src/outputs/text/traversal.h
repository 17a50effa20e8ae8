/* The calls and events of one location after another, for a file that is made in blocks. */
#pragma once

#include "trace/cursor.h"
#include "trace/unwind.h"
#include "trace/walker.h"

typedef struct {
    uint32_t slot;
    uint32_t depth; /* the outermost is 1 */
    uint64_t start;
} TraversedCall;

/* Set `view`, and perhaps `location`, in a zeroed one. It can be part of a file's saved state. */
typedef struct {
    View *view;
    Ref location;
    Cursor *cursor;
    Batch batch;
    size_t next; /* in the batch */
    Unwinder unwinder;
    CallStack stack;
} Traversal;

/* Any of these may be NULL. Events that begin or end a call do not go to `event`. */
typedef struct {
    void (*arrive)(void *data, Ref location);
    /* `call` is the one that the transition enters, leaves or abandons. */
    void (*call)(void *data, const TraversedCall *call, const CallTransition *move);
    void (*event)(void *data, const Event *event);
    void (*leave)(void *data);
    /* The location after this one, or the number of locations. Without it, all are taken. */
    Ref (*next)(void *data, Ref location);
} TraversalCallbacks;

static inline bool traversal_is_over(const Traversal *traversal)
{
    return traversal->location == view_location_count(traversal->view);
}

/* Goes on until `out`, which the callbacks fill, has a block, or the traversal is over. */
bool traversal_continue(Traversal *traversal, const TraversalCallbacks *callbacks, void *data,
                        const Bytes *out, GError **error);

void traversal_visit(Visitor *visitor, void *traversal);
