/*
 * Telling a location's stray timestamps from its lawful ones.
 *
 * Where time steps back, either the events before the step are too late or those after it are too
 * early. The side with fewer timestamps is stray. So are times near 2^64, and a first or last
 * timestamp that lies a year from the next. A stray event takes the time of the one before it.
 */
#pragma once

#include "trace/cursor.h"

/* No lawful event before the ordinal `end` is later than `time`. */
typedef struct {
    uint64_t end, time;
} Ceiling;

typedef struct {
    VEC(Ceiling) ceilings; /* both fields ascend; with strays, the last one covers all events */
    uint64_t first, last;  /* the lawful times */
    uint64_t near;         /* the one of those two that a leap is next to */
    bool has_events;
    bool has_strays;
} Strays;

typedef VEC(Strays) StraysByLocation;

/* Can times that never run backwards, and lie in [first, last], have strays among them? */
bool strays_can_lie_in(uint64_t first, uint64_t last);

/* Reads all events of a view, in which time may run backwards. */
const StraysByLocation *view_strays(View *view, GError **error);

/* How far a cursor is. Plain data; zeroed at the start. */
typedef struct {
    size_t ceiling;
    uint64_t time;
} StrayPosition;

/* Moves the strays of a batch whose first event has the ordinal `first`, and counts them. */
size_t strays_move(const Strays *strays, StrayPosition *position, Batch *batch, uint64_t first);
