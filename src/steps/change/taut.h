/*
 * The shortest correction that passes above some points and below others: a taut string. Of all
 * corrections that do, it changes the lengths of intervals least, in whatever norm.
 *
 * Points come in the order of their events. Floors rise, no cap is below an earlier floor, and
 * offsets are at most TAUT_HIGHEST. Memory follows the corners that are still undecided.
 */
#pragma once

#include "steps/retime.h"

#define TAUT_HIGHEST (UINT64_MAX >> 2)

/* The points that the string would bend around on its way to the latest cap, or floor. */
typedef struct {
    Knots points;
    size_t head;
} Hull;

/* A zeroed Taut has no points. */
typedef struct {
    Knots knots; /* the string is settled up to the last one */
    Hull caps, floors;
    bool rises;
} Taut;

void taut_cap(Taut *taut, Knot point);
void taut_floor(Taut *taut, Knot point);
/* Completes `knots`, for a string that ends level at `offset`, which no floor exceeds. */
void taut_finish(Taut *taut, uint64_t offset);
void taut_clear(Taut *taut);
