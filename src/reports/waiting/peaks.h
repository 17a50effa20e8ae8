/*
 * The greatest length of a queue, from stays that become known out of order.
 *
 * A later stay can begin or end only at one of a few open times, or in the future. What lies
 * between two such times is summed up, so memory follows the operations in flight.
 */
#pragma once

#include "base/vec.h"

/* The changes from `time` on, up to the next piece. */
typedef struct {
    uint64_t time;
    uint64_t peak_time;
    int32_t net, peak; /* both count from the length before the piece */
} Piece;

typedef VEC(Piece) Pieces;

static inline void pieces_add(Pieces *pieces, uint64_t from, uint64_t to)
{
    Piece *added = vec_extend(pieces, 2);
    added[0] = (Piece){from, from, 1, 1};
    added[1] = (Piece){to, to, -1, -1};
}

/*
 * Joins the pieces before `now` that none of the sorted `open` times separates. With no open times
 * and UINT64_MAX, the first piece has the queue's peak.
 */
void pieces_join(Pieces *pieces, const Words *open, uint64_t now);
