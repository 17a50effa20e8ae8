#include "sources/lanes.h"

#include "trace/devices.h"

#include <otf2/otf2.h>

struct Lane {
    VEC(LaneInterval) open; /* around the latest start; the outermost first */
    int64_t busy_until;
    uint32_t number;
};

/* The open interval of a lane in which this one fits, or NULL. */
static const LaneInterval *caller_on(Lanes *lanes, uint32_t number, LaneInterval interval)
{
    if (number == NO_LANE)
        return NULL;
    Lane *lane = lanes->all.at[number - 1];
    while (lane->open.count && vec_last(&lane->open)->end <= interval.start)
        lane->open.count--;
    return lane->open.count && interval.end <= vec_last(&lane->open)->end ? vec_last(&lane->open)
                                                                          : NULL;
}

static int compare_lanes(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    const Lane *x = a, *y = b;
    return x->busy_until != y->busy_until ? ORDER(x->busy_until, y->busy_until)
                                          : ORDER(x->number, y->number);
}

static Lane *take_idle_lane(Lanes *lanes, int64_t time)
{
    if (!lanes->by_end)
        lanes->by_end = g_sequence_new(NULL);
    GSequenceIter *first = g_sequence_get_begin_iter(lanes->by_end);
    Lane *lane = g_sequence_iter_is_end(first) ? NULL : g_sequence_get(first);
    if (lane && lane->busy_until <= time) {
        g_sequence_remove(first);
        lane->open.count = 0;
        return lane;
    }
    lane = g_new0(Lane, 1);
    vec_push(&lanes->all, lane);
    lane->number = (uint32_t)lanes->all.count;
    return lane;
}

uint32_t lanes_place(Lanes *lanes, uint32_t preferred, LaneInterval interval)
{
    Lane *lane;
    if (caller_on(lanes, preferred, interval)) {
        lane = lanes->all.at[preferred - 1];
    } else {
        lane = take_idle_lane(lanes, interval.start);
        lane->busy_until = interval.end;
        g_sequence_insert_sorted(lanes->by_end, lane, compare_lanes, NULL);
    }
    vec_push(&lane->open, interval);
    return lanes->latest = lane->number;
}

bool lanes_have_caller(Lanes *lanes, LaneInterval interval, int64_t outer_start)
{
    const LaneInterval *caller = caller_on(lanes, lanes->latest, interval);
    return caller && caller->start > outer_start;
}

void lanes_clear(Lanes *lanes)
{
    vec_each (lane, &lanes->all) {
        vec_free(&(*lane)->open);
        g_free(*lane);
    }
    vec_free(&lanes->all);
    g_clear_pointer(&lanes->by_end, g_sequence_free);
    lanes->latest = NO_LANE;
}

void lane_define_owner(Defs *defs, Ref lane, Ref owner)
{
    defs_add(defs, DEF_LOCATION_PROPERTY, lane, defs_intern(defs, LANE_PROPERTY),
             OTF2_TYPE_LOCATION, owner);
}
