/*
 * The records that a step must drop or supply to keep operations whole. Whether a record stays can
 * depend on later ones and on other threads, so a plan is made for each process before its first
 * cursor opens; the cursors then only follow lists.
 */
#pragma once

#include "survey/operations.h"

typedef struct Cut Cut;

typedef enum { EDGE_START, EDGE_END } Edge;

/* Plans one process, with cut_drop and its kin. It may be cancelled and then called again. */
typedef bool PlanFunc(Cut *cut, View *view, Ref process, GError **error);

/* For a step's `view`; locations and ordinals are those of its input. */
Cut *cut_new(View *view, PlanFunc *plan);
void cut_free(Cut *cut);

/*
 * For a plan: the union of what `survey` finds in each process, as the optional `amend` leaves it.
 * Both get the `data` of the first plan that asks, and the others share the result.
 */
typedef void AmendFunc(const void *data, Exclusion *set);
const Exclusion *cut_exclusion(Cut *cut, ProcessFunc *survey, AmendFunc *amend, const void *data,
                               GError **error);

/* These two ignore records that are missing. */
void cut_drop(Cut *cut, const EventRef *where);
/* Its post, its completion, and the records in between that refer to it. */
void cut_drop_operation(Cut *cut, const Operation *op);
/* The records that the step is to add at one edge of a location. */
Batch *cut_supplies(Cut *cut, Ref location, Edge edge);
/* The ordinals of records whose scopes the plan sees to; ascending once it is complete. */
Words *cut_handovers(Cut *cut, Ref location);

/* Makes sure that the location's process has been planned. */
bool cut_prepare(Cut *cut, Ref location, GError **error);

/* How far a cursor is in its list. Plain data; zeroed at the start. */
typedef struct {
    size_t offset;
    uint64_t passed; /* the ordinal after the last drop that was passed */
} CutPosition;

/* Removes the dropped events from a batch whose first event has the ordinal `first`. */
void cut_apply(const Cut *cut, Ref location, CutPosition *position, Batch *batch, uint64_t first);
