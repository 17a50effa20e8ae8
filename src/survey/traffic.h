/*
 * All operations of a view in one sweep through time, with each message's two ends brought
 * together. Memory follows what is in flight. A Traffic can be part of a file's saved state.
 */
#pragma once

#include "trace/pairing.h"
#include "trace/timeline.h"

/* A message, or a collective or local operation on its own in `send`. */
typedef struct {
    Operation send, receive; /* one that was never recorded is all zero */
} Transfer;

/* Set `timeline.view` in a zeroed Traffic, and call traffic_begin. */
typedef struct {
    Timeline timeline;
    VEC(Pairing) pairings; /* by party */
    VEC(Operation) waiting;
    Indices unused;  /* places in `waiting` */
    Table channels;  /* channel -> a number for it */
    Table in_flight; /* that number and an index -> a place in `waiting` + 1 */
    Ref active;      /* the party whose operations are being taken */
    size_t swept;    /* at the end: the parties, then the waiting operations, that are done with */
    bool ended;
    /* Optional: as Pairing.counts, for the whole view. What has no other end then does not wait. */
    const Table *totals;
} Traffic;

/* Afterwards, a caller that wants other kinds from traffic_step clears their `timeline.skips`. */
void traffic_begin(Traffic *traffic);

/* Moves on by one event; at the end `now->event` is NULL. Pass the event to traffic_feed. */
bool traffic_step(Traffic *traffic, Moment *now, GError **error);
/* `tag` is for Operation.tag. Records that are no part of an operation are ignored. */
void traffic_feed(Traffic *traffic, const Moment *now, uint64_t tag);
/* Takes a transfer that is complete; after the end, any. Call it until it fails, after each step.
 */
bool traffic_take(Traffic *traffic, Transfer *transfer);

void traffic_visit(Visitor *visitor, void *traffic);
void traffic_clear(Traffic *traffic);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Traffic, traffic_clear)
