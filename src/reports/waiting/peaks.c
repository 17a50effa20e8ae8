#include "reports/waiting/peaks.h"

/* At one time, what leaves the queue goes before what enters it. */
static int compare_pieces(const void *a, const void *b)
{
    const Piece *x = a, *y = b;
    return x->time != y->time ? ORDER(x->time, y->time) : ORDER(x->net, y->net);
}

/* Pieces come nearly in order, where insertion is several times as fast as qsort. */
static void sort_pieces(Pieces *pieces)
{
    enum { MOVES_PER_PIECE = 16 };
    size_t moves = 0;
    for (size_t i = 1; i < pieces->count; i++) {
        Piece piece = pieces->at[i], *hole = &pieces->at[i];
        for (; hole > pieces->at && compare_pieces(hole - 1, &piece) > 0; hole--, moves++)
            hole[0] = hole[-1];
        *hole = piece;
        if (moves > MOVES_PER_PIECE * pieces->count) {
            vec_sort(pieces, compare_pieces);
            return;
        }
    }
}

void pieces_join(Pieces *pieces, const Words *open, uint64_t now)
{
    sort_pieces(pieces);
    size_t kept = 0;
    uint64_t limit = 0; /* of the last piece that is kept */
    vec_each (piece, pieces) {
        if (piece->time >= limit) {
            size_t before = vec_bisect(open, time, *time < piece->time);
            limit = before < open->count ? open->at[before] : now;
            pieces->at[kept++] = *piece;
            continue;
        }
        Piece *last = &pieces->at[kept - 1];
        if (last->net + piece->peak > last->peak) {
            last->peak = last->net + piece->peak;
            last->peak_time = piece->peak_time;
        }
        last->net += piece->net;
    }
    pieces->count = kept;
}
