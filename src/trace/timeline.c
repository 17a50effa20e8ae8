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
static bool seek_wanted(const Timeline *timeline, MergeInput *lane, GError **error)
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

/* In the tree, lanes count from 1: a zeroed node precedes them all, and this one follows all. */
static const MergeKey ENDED = {UINT64_MAX, SIZE_MAX};

/* Plays a lane's next event up the tree. The winner is unpredictable, so nothing branches. */
static inline void replay(Timeline *timeline, size_t index)
{
    const MergeInput *lane = &timeline->lanes.at[index];
    MergeKey *tree = timeline->tree.at;
    MergeKey best =
        lane->cursor ? (MergeKey){lane->batch.events.at[lane->next].time, index + 1} : ENDED;
    for (size_t node = (timeline->tree.count + index) / 2; node; node /= 2) {
        MergeKey other = tree[node];
        uint64_t loses = -(uint64_t)(((unsigned __int128)other.time << 64 | other.lane) <
                                     ((unsigned __int128)best.time << 64 | best.lane));
        MergeKey swap = {(other.time ^ best.time) & loses, (other.lane ^ best.lane) & loses};
        tree[node] = (MergeKey){other.time ^ swap.time, other.lane ^ swap.lane};
        best = (MergeKey){best.time ^ swap.time, best.lane ^ swap.lane};
    }
    tree[0] = best;
}

static __attribute__((noinline)) bool start(Timeline *timeline, GError **error)
{
    vec_pad(&timeline->tree, timeline->lanes.count);
    for (; timeline->started < timeline->lanes.count; timeline->started++) {
        MergeInput *lane = &timeline->lanes.at[timeline->started];
        if (!lane->cursor)
            lane->cursor = cursor_open(timeline->view, lane->location, error);
        if (!lane->cursor || !seek_wanted(timeline, lane, error))
            return false;
        replay(timeline, timeline->started);
    }
    return true;
}

static bool advance(Timeline *timeline, GError **error)
{
    size_t index = timeline->tree.at[0].lane - 1;
    MergeInput *lane = &timeline->lanes.at[index];
    bool ready = ++lane->next < lane->batch.events.count &&
                 !timeline->skips[lane->batch.events.at[lane->next].kind];
    if (!ready && !seek_wanted(timeline, lane, error))
        return false;
    replay(timeline, index);
    return true;
}

bool timeline_next(Timeline *timeline, MergedEvent *merged, GError **error)
{
    if (timeline->started < timeline->lanes.count && !start(timeline, error))
        return false;
    if (timeline->yielded && !advance(timeline, error))
        return false;
    timeline->yielded = timeline->tree.count && timeline->tree.at[0].lane != ENDED.lane;
    *merged = (MergedEvent){0};
    if (timeline->yielded) {
        const MergeInput *lane = &timeline->lanes.at[timeline->tree.at[0].lane - 1];
        *merged = (MergedEvent){&lane->batch.events.at[lane->next], &lane->batch, lane->location,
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
    visit_vec(visitor, &timeline->tree);
}

void timeline_clear(Timeline *timeline)
{
    state_clear(timeline, sizeof *timeline, timeline_visit);
}
