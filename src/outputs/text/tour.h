/*
 * Going through the events of one location after another, and following their calls.
 *
 * A Leave ends the calls inside it that were never left, one that ends nothing is passed over, and
 * what is open at a location's last event ends there. A Tour can be part of a file's saved state.
 */
#pragma once

#include "trace/cursor.h"
#include "trace/stack.h"

typedef struct {
    uint32_t slot;
    uint32_t depth; /* the outermost is 1 */
    uint64_t start;
} Call;

typedef enum {
    CALL_BEGINS,
    CALL_ENDS,
    CALL_PAUSES, /* with its task */
    CALL_RESUMES,
    CALL_ABANDONED, /* it has paused for good */
} CallChange;

/* Set `view` in a zeroed one. */
typedef struct {
    View *view;
    Ref location;
    Cursor *cursor;
    Batch batch;
    size_t next;   /* in the batch */
    uint64_t time; /* of the latest event */
    CallStack stack;
} Tour;

/* Any of these may be NULL. Events that begin or end a call do not go to `event`. */
typedef struct {
    void (*arrive)(void *data, Ref location);
    /* `cause` is the call's own Enter or Leave in the tour's batch, or NULL. */
    void (*call)(void *data, const Call *call, CallChange change, const Event *cause);
    void (*event)(void *data, const Event *event);
} Guide;

static inline bool tour_is_over(const Tour *tour)
{
    return tour->location == view_location_count(tour->view);
}

/* Goes on until `out`, which the guide fills, has a block, or the tour is over. */
bool tour_continue(Tour *tour, const Guide *guide, void *data, const Bytes *out, GError **error);

void tour_visit(Visitor *visitor, void *tour);
