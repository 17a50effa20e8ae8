/*
 * All operations of a view in one sweep through time, with each message's two ends brought
 * together. Memory follows what is in flight. A MessageMatcher can be part of a file's saved state.
 */
#pragma once

#include "trace/pairing.h"
#include "trace/timeline.h"

/* A message, or a collective or local operation on its own in `send`. */
typedef struct {
    Operation send, receive; /* one that was never recorded is all zero */
} MatchedOperation;

/* Set `timeline.view` in a zeroed MessageMatcher, and call matcher_begin. */
typedef struct {
    Timeline timeline;
    VEC(Pairing) pairings; /* by process */
    VEC(Operation) waiting;
    Indices unused;  /* places in `waiting` */
    Table channels;  /* channel -> a number for it */
    Table in_flight; /* that number and an index -> a place in `waiting` + 1 */
    Ref active;      /* the process whose operations are being taken */
    size_t swept; /* at the end: the processes, then the waiting operations, that are done with */
    bool ended;
    /* Optional: as Pairing.counts, for the whole view. What has no other end then does not wait. */
    const Table *totals;
} MessageMatcher;

/* Afterwards, a caller that wants other kinds from matcher_step clears their `timeline.skips`. */
void matcher_begin(MessageMatcher *matcher);

/* Moves on by one event; at the end `now->event` is NULL. Pass the event to matcher_feed. */
bool matcher_step(MessageMatcher *matcher, MergedEvent *now, GError **error);
/* `tag` is for Operation.tag. Records that are no part of an operation are ignored. */
void matcher_feed(MessageMatcher *matcher, const MergedEvent *now, uint64_t tag);
/* Takes one that is complete; after the end, any. After each step, call it until it fails. */
bool matcher_take(MessageMatcher *matcher, MatchedOperation *matched);

void matcher_visit(Visitor *visitor, void *matcher);
void matcher_clear(MessageMatcher *matcher);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MessageMatcher, matcher_clear)
