#include "steps/landmark.h"

/* The region of the first call once that has started, and how many calls of it are open. */
typedef struct {
    uint32_t slot;
    size_t depth;
} LandmarkSearch;

static void follow(const Batch *batch, const Bytes *chosen, LandmarkSearch *search, Landmark *call)
{
    batch_each (event, batch) {
        if (!search->depth && event_enters(event) && chosen->at[event->slot]) {
            call->start = event->time;
            search->slot = event->slot;
        }
        if (!event->slot || event->slot != search->slot)
            continue;
        search->depth += event_enters(event);
        if (event_leaves(event) && !--search->depth) {
            *call = (Landmark){call->start, event->time, true};
            return;
        }
    }
}

bool landmark_find(View *view, Ref location, const Bytes *chosen, const _Atomic uint64_t *horizon,
                   Landmark *call, GError **error)
{
    g_autoptr(Cursor) cursor = cursor_open(view, location, error);
    g_auto(Batch) batch = {0};
    LandmarkSearch search = {0};
    while (cursor && !cursor->ended && !call->found) {
        /* The call is mostly near the start, so reads begin small. */
        if (!cursor_next(cursor, &batch, MAX(cursor->tally.events, BATCH_EVENTS), error))
            return false;
        if (horizon && !search.depth && batch.events.count && batch.events.at[0].time > *horizon)
            break;
        follow(&batch, chosen, &search, call);
    }
    return cursor != NULL;
}
