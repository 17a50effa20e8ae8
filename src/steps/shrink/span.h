/* When certain calls of a region take place, over all locations. */
#pragma once

#include "steps/patterns.h"

/* Each location numbers its calls from 1, in the order in which they begin. */
typedef struct {
    uint64_t first, last;
} CallRange;

#define SLOWEST_CALL ((CallRange){0, 0})

typedef struct {
    __int128 from, to; /* a window */
    uint64_t calls;    /* the most that a location has, up to the range's last */
} Span;

extern const ParamType range_param; /* CallRange */

/* For `define`: notes the regions whose calls a step counts, and fails if there is none. */
bool span_check_region(View *view, const Patterns *region, GError **error);

/*
 * For the calls of the slots set in `chosen`, each location being read only as far as need be.
 * The span means nothing if `calls` is below the range, and ends with the last call if inside it.
 */
bool span_find(View *view, const Bytes *chosen, CallRange range, Span *span, GError **error);

/* The number of the longest of those calls on any location; the lowest, if several are. */
bool span_find_slowest(View *view, const Bytes *chosen, CallRange *range, GError **error);
