/* Totals of operations that move bytes between a record that begins and one that completes them. */
#pragma once

#include "reports/profile/profile.h"

typedef struct {
    Key key; /* the user's */
    uint64_t count;
    Sum bytes, ticks;
} Movement;

typedef KEYED(Movement) Movements;

/* Adds one row under another key, or all rows under their own. */
void movement_add(Movements *total, Key key, const Movement *part);
void movements_add(Movements *total, const Movements *part);

/* The places of the rows, by falling time. The caller frees it. */
Ranking movements_rank(const Movements *movements);

typedef struct {
    Shown count, bytes, mean, time, bandwidth;
} MovementCells;

MovementCells movement_cells(const View *view, const Movement *movement);
#define MOVEMENT_CELLS(cells)                                                                      \
    (cells).count.text, (cells).bytes.text, (cells).mean.text, (cells).time.text,                  \
        (cells).bandwidth.text

/* The operations of one location that have begun. A zeroed one is empty. */
typedef struct {
    Table rows, starts, bytes; /* by the id that the two records share */
} Pending;

/* Counts an operation with the bytes that it asks for, so that it shows even if it never ends. */
void pending_begin(Pending *pending, Movements *totals, Key id, Key key, uint64_t time,
                   uint64_t bytes);
/* Adds its time and, unless `bytes` is NULL, corrects its size. */
void pending_end(Pending *pending, Movements *totals, Key id, uint64_t time, const uint64_t *bytes);

void pending_visit(Visitor *visitor, Pending *pending);
void pending_clear(Pending *pending);
