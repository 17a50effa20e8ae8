/* A table of intervals in memory: intervals.c reads its rows, and locations.c places them. */
#pragma once

#include "csv/sheet.h"

typedef struct {
    int64_t start, end; /* in nanoseconds */
    Ref region;
    Ref thread;     /* in Intervals.threads; once it is placed, its location */
    uint32_t depth; /* what the table says + 1; or else 0 */
    uint32_t row;
} IntervalRow;

/* What some rows have in the columns that say where they ran: strings, or NO_REF for no cell. */
typedef struct {
    Ref host, rank, thread, location;
} TableThread;

typedef struct {
    VEC(IntervalRow) all; /* once placed: by location, in the order in which they are entered */
    VEC(TableThread) threads;
    VEC(Attribute) attributes;
    VEC(size_t) first_attributes; /* by row, and one more */
    VEC(size_t) first_intervals;  /* by location, and one more */
    bool nest;                    /* calls of one thread lie inside each other */
    bool dated;
    int64_t first, last;
} Intervals;

/* Fills a zeroed header. The error says what the text lacks to be such a table. */
bool intervals_find_header(Header *header, const char *text, GError **error);

/* Fills zeroed intervals, and defines their regions and attributes. */
bool intervals_read(Intervals *intervals, View *view, const char *text, GError **error);

/* Defines the system tree and the locations. */
void intervals_place(Intervals *intervals, View *view);

void intervals_clear(Intervals *intervals);

/* Does `inner`, which is entered after `outer`, come while that is still open? */
static inline bool interval_is_open(const IntervalRow *outer, const IntervalRow *inner)
{
    if (outer->end != inner->start)
        return outer->end > inner->start;
    return inner->end == inner->start && outer->depth && outer->depth < inner->depth;
}
