/*
 * A set of operations, as ranges of their numbers in each channel. The parties of a survey each
 * add what they cannot keep, and then all of them drop the union: so no half of anything stays.
 */
#pragma once

#include "base/lock.h"
#include "trace/pairing.h"

typedef struct {
    Key channel;
    uint64_t first, end;
} Range;

/* A zeroed set is empty. */
typedef struct {
    VEC(Range) ranges;
    Table latest; /* channel -> its last range + 1 */
    Lock lock;
} Exclusion;

/* For a set that one thread is filling. Ascending, adjacent ranges take no more memory. */
void exclusion_add(Exclusion *set, Key channel, uint64_t first, uint64_t end);
/* Moves the content of `part` into `set`; any number of threads may do so at once. */
void exclusion_join(Exclusion *set, Exclusion *part);
/* Ends the filling. */
void exclusion_finish(Exclusion *set);
/* Takes a channel out of a finished set. */
void exclusion_spare(Exclusion *set, Key channel);

bool exclusion_has(const Exclusion *set, const Operation *op);

void exclusion_clear(Exclusion *set);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Exclusion, exclusion_clear)
