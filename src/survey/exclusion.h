/*
 * A set of operations, as ranges of their numbers in each channel. The processes of a survey each
 * add what they cannot keep, and then all of them drop the union: so no half of anything stays.
 */
#pragma once

#include "trace/pairing.h"
#include "trace/view.h"

typedef struct {
    Key channel;
    uint64_t first, end;
} Range;

/* A zeroed set is empty. */
typedef struct {
    VEC(Range) ranges;
    Table latest; /* channel -> its last range + 1 */
} Exclusion;

/* Ascending, adjacent ranges take no more memory. */
void exclusion_add(Exclusion *set, Key channel, uint64_t first, uint64_t end);

typedef bool ProcessFunc(const void *data, Ref process, Exclusion *own, GError **error);

/* Fills `set` with the union of what `survey` finds in each process of the view's input. */
bool exclusion_survey(Exclusion *set, View *view, ProcessFunc *survey, const void *data,
                      GError **error);

/* Takes a channel out of a set that has been surveyed. */
void exclusion_spare(Exclusion *set, Key channel);

/* Does a set that has been surveyed have any of a channel's numbers from `first` up to `end`? */
bool exclusion_meets(const Exclusion *set, Key channel, uint64_t first, uint64_t end);

static inline bool exclusion_has(const Exclusion *set, const Operation *op)
{
    return op->numbered && exclusion_meets(set, op->channel, op->index, op->index + 1);
}

void exclusion_clear(Exclusion *set);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Exclusion, exclusion_clear)
