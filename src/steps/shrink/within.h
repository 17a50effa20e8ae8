/* Between the files of the step within: what it keeps of each location. */
#pragma once

#include "steps/patterns.h"
#include "steps/shrink/span.h"
#include "survey/cut.h"

typedef struct {
    Patterns region;
    CallRange range;
} WithinConfig;

/* The events from one time and ordinal up to another. Calls are opened and closed there. */
typedef struct {
    Key from, to;
} EventRange;

typedef VEC(EventRange) EventRanges;

typedef struct {
    EventRanges ranges; /* in order, and apart from each other */
    TimeSpans times;
} KeptPart;

typedef struct {
    VEC(KeptPart) locations;
    TimeSpans times; /* of all; never empty */
} KeptParts;

const KeptParts *within_parts(View *view, GError **error);

/* The range that has this event, or NULL. */
static inline const EventRange *ranges_find(const EventRanges *ranges, Key event)
{
    size_t index = vec_bisect(ranges, range, key_compare(range->to, event) <= 0);
    return index < ranges->count && key_compare(ranges->at[index].from, event) <= 0
               ? &ranges->at[index]
               : NULL;
}

/* All records of the program, of threads and of handles are kept, so that each is there once. */
static inline bool event_outlasts_calls(const Event *event)
{
    static const bool outlasts[EV_LIMIT] = {
        [EV_RMA_WIN_CREATE] = true,
        [EV_RMA_WIN_DESTROY] = true,
        [EV_THREAD_CREATE... EV_THREAD_END] = true,
        [EV_IO_CREATE_HANDLE... EV_IO_DUPLICATE_HANDLE] = true,
        [EV_PROGRAM_BEGIN... EV_PROGRAM_END] = true,
        [EV_COMM_CREATE... EV_COMM_DESTROY] = true,
    };
    return outlasts[event->kind];
}

/* Drops the operations that do not lie wholly in the kept parts, at all their ends. */
bool within_plan(Cut *cut, View *view, Ref process, GError **error);
