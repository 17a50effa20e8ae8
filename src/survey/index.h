/*
 * What one pass over a view leaves behind, so that later work can start in the middle: marks from
 * which to resume each location, and totals that otherwise only its end would tell.
 */
#pragma once

#include "survey/record_log.h"
#include "trace/cursor.h"
#include "trace/open_scopes.h"
#include "trace/pairing.h"

typedef struct {
    uint64_t time;                 /* of the last event before it */
    uint64_t events;               /* before it */
    size_t cursor, opens, pairing; /* where each saved state begins */
    LogPosition logged;
    uint8_t has_pairing; /* which may be too large to save at every mark */
} Mark;

/* A ThreadCreate, ThreadBegin, ThreadEnd or ThreadWait record. */
typedef struct {
    Key thread; /* its contingent and sequence number */
    EventRef where;
} ThreadRecord;

typedef struct {
    VEC(Mark) marks;
    Bytes saved;
    Bytes log; /* see record_log.h; empty unless the records are few */
    OpenScopes final;
    Table totals[2]; /* as Pairing.counts; only their sum over a process is exact */
    VEC(ThreadRecord) threads;
    Batch strays; /* in a process of several: records that close what it did not open */
    Words stray_ordinals;
    uint64_t events, last_time;
    bool has_comm;               /* it has records of operations */
    bool has_remote_completions; /* of RMA transfers, among those */
    bool cancels; /* in a process of several: a request that is no receive of its own */
    bool forgets; /* it left so many requests to other threads that its marks lack some */
} LocationIndex;

typedef struct {
    VEC(LocationIndex) locations;
    size_t bytes; /* as it is saved */
} Index;

/* Loads the index that an earlier mount has stored, or else runs the pass and stores it. */
const Index *view_index(View *view, GError **error);

/* A location's last mark that has only events before `time` behind it, or NULL. */
const Mark *index_find_mark(const LocationIndex *index, uint64_t time, bool with_pairing);

/*
 * Takes a new cursor, and zeroed `opens` and `pairing`, to a mark; each of the four may be NULL.
 * The pairing is that of this location alone.
 */
bool index_resume(const LocationIndex *index, const Mark *mark, Cursor *cursor, OpenScopes *opens,
                  Pairing *pairing, GError **error);

/* Finds the mark for a time and resumes there, for a cursor that needs no pairing. */
bool index_seek(const Index *index, uint64_t time, Cursor *cursor, OpenScopes *opens,
                GError **error);
