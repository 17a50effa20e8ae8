/* The events of several locations in time order. Ties go to the location that was added first. */
#pragma once

#include "trace/cursor.h"

typedef struct {
    Cursor *cursor; /* NULL before the start and after the end */
    Batch batch;
    size_t next;    /* in the batch */
    uint64_t first; /* the ordinal of the batch's first event */
    Ref location;
} MergeInput;

typedef struct {
    uint64_t time;
    size_t lane;
} MergeKey;

/* Set `view` in a zeroed Timeline, add locations, and optionally choose kinds. */
typedef struct {
    View *view;
    bool skips[EV_LIMIT]; /* kinds that are passed over, quickly */
    bool ticks;           /* but for one in each batch, so that the caller sees time pass */
    size_t sharers;       /* timelines that are open together and share the memory; 0 for one */
    /* Optional: sees each batch before its events are merged, and may remove some of them. */
    void (*sift)(void *data, const Cursor *cursor, Batch *batch);
    void *sift_data;
    VEC(MergeInput) lanes;
    VEC(MergeKey) tree; /* a tournament: the earliest lane, then the loser of each match */
    size_t started;
    bool yielded;
} Timeline;

/* An event of a timeline, valid until the next one is asked for. */
typedef struct {
    const Event *event; /* NULL at the end */
    const Batch *batch;
    Ref location;
    uint64_t ordinal; /* of no use if `sift` removes events */
} MergedEvent;

void timeline_add(Timeline *timeline, Ref location);
/* Takes a cursor of the view, and goes on from where it is. */
void timeline_add_cursor(Timeline *timeline, Cursor *cursor);
void timeline_add_all(Timeline *timeline);
bool timeline_next(Timeline *timeline, MergedEvent *merged, GError **error);

/* A saved timeline holds the view's address, so it is good for this process only. */
void timeline_visit(Visitor *visitor, void *timeline);
void timeline_clear(Timeline *timeline);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Timeline, timeline_clear)
