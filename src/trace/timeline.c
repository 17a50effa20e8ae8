#include "trace/timeline.h"

/* All lanes together hold about this many events. */
enum { EVENTS_IN_MEMORY = 1 << 19, FEWEST_IN_LANE = 16 };

void timeline_add(Timeline *timeline, Ref location)
{
    vec_push(&timeline->lanes, {.location = location});
}

void timeline_add_cursor(Timeline *timeline, Cursor *cursor)
{
    vec_push(&timeline->lanes, {.cursor = cursor, .location = cursor->location});
}

void timeline_add_all(Timeline *timeline)
{
    for (Ref location = 0; location < view_location_count(timeline->view); location++)
        timeline_add(timeline, location);
}

/* Moves a lane on to an event that is wanted. At the end, it is left without a cursor. */
static bool seek_wanted(const Timeline *timeline, Lane *lane, GError **error)
{
    for (;;) {
        size_t next = lane->next, count = lane->batch.events.count;
        while (next + timeline->ticks < count && timeline->skips[lane->batch.events.at[next].kind])
            next++;
        lane->next = next;
        if (next < count)
            return true;
        if (lane->cursor->ended) {
            g_clear_pointer(&lane->cursor, cursor_free);
            batch_clear(&lane->batch);
            return true;
        }
        lane->first = lane->cursor->tally.events;
        lane->next = 0;
        size_t share = EVENTS_IN_MEMORY / (timeline->lanes.count * MAX(timeline->sharers, 1));
        if (!cursor_next(lane->cursor, &lane->batch, MAX(share, FEWEST_IN_LANE), error))
            return false;
        if (timeline->sift)
            timeline->sift(timeline->sift_data, lane->cursor, &lane->batch);
    }
}

static inline bool precedes(LaneOrder a, LaneOrder b)
{
    return a.time < b.time || (a.time == b.time && a.lane < b.lane);
}

static void sift_down(Timeline *timeline, size_t hole, LaneOrder item)
{
    LaneOrder *heap = timeline->heap.at;
    for (size_t child; (child = 2 * hole + 1) < timeline->heap.count; hole = child) {
        child += child + 1 < timeline->heap.count && precedes(heap[child + 1], heap[child]);
        if (!precedes(heap[child], item))
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = item;
}

static LaneOrder order_of(const Timeline *timeline, size_t index)
{
    const Lane *lane = &timeline->lanes.at[index];
    return (LaneOrder){lane->batch.events.at[lane->next].time, index};
}

static bool start(Timeline *timeline, GError **error)
{
    for (; timeline->started < timeline->lanes.count; timeline->started++) {
        Lane *lane = &timeline->lanes.at[timeline->started];
        if (!lane->cursor)
            lane->cursor = cursor_open(timeline->view, lane->location, error);
        if (!lane->cursor || !seek_wanted(timeline, lane, error))
            return false;
        if (lane->cursor)
            vec_push(&timeline->heap, order_of(timeline, timeline->started));
    }
    for (size_t i = timeline->heap.count / 2; i--;)
        sift_down(timeline, i, timeline->heap.at[i]);
    return true;
}

static bool advance(Timeline *timeline, GError **error)
{
    size_t index = timeline->heap.at[0].lane;
    Lane *lane = &timeline->lanes.at[index];
    lane->next++;
    if (!seek_wanted(timeline, lane, error))
        return false;
    sift_down(timeline, 0,
              lane->cursor ? order_of(timeline, index) : timeline->heap.at[--timeline->heap.count]);
    return true;
}

bool timeline_next(Timeline *timeline, Moment *moment, GError **error)
{
    if (timeline->started < timeline->lanes.count && !start(timeline, error))
        return false;
    if (timeline->yielded && !advance(timeline, error))
        return false;
    timeline->yielded = timeline->heap.count > 0;
    *moment = (Moment){0};
    if (timeline->yielded) {
        const Lane *lane = &timeline->lanes.at[timeline->heap.at[0].lane];
        *moment = (Moment){&lane->batch.events.at[lane->next], &lane->batch, lane->location,
                           lane->first + lane->next};
    }
    return true;
}

void timeline_visit(Visitor *visitor, void *state)
{
    Timeline *timeline = state;
#define VISIT_LANE(visitor, lane)                                                                  \
    (batch_visit(visitor, &(lane)->batch),                                                         \
     cursor_visit(visitor, &(lane)->cursor, timeline->view, (lane)->location))
    visit_nested(visitor, &timeline->lanes, VISIT_LANE);
    visit_vec(visitor, &timeline->heap);
}

void timeline_clear(Timeline *timeline)
{
    state_clear(timeline, sizeof *timeline, timeline_visit);
}
