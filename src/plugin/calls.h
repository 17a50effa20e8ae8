/* The open calls of a stream of events, and whether they nest. */
#pragma once

#include "trace/cursor.h"
#include "trace/walker.h"

typedef struct {
    uint32_t slot;
    bool dropped;
    uint64_t entered;
} PluginCall;

/* Zeroed at the start of a location. */
typedef struct {
    CallStack stack;
    bool mismatched;
    Event mismatch; /* the first record that left another call than the innermost */
} Calls;

/* Follows the events of `batch` from `first` up to `end`. */
void calls_follow(Calls *calls, const Batch *batch, size_t first, size_t end);

/*
 * Follows a location's first `count` events, or all that it has, through a cursor of its own. So
 * nobody needs to follow calls before it turns out that they are needed.
 */
bool calls_catch_up(Calls *calls, View *view, Ref location, uint64_t count, GError **error);

static inline bool event_is_call(const Event *event)
{
    return event_enters(event) || event_leaves(event);
}
