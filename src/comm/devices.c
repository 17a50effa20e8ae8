/*
 * The points of accelerators. They are known only once a whole rank has been read, and are then
 * merged into the lists of its locations.
 */
#include "analysis/streams.h"
#include "comm/build.h"
#include "comm/dependency.h"

/* A point that is yet to be merged. Each has an id, by which others name it as their source. */
typedef struct {
    uint64_t time, order; /* see order_of */
    uint64_t enter;
    uint32_t id, source; /* either may be NO_REF */
    uint32_t path;       /* in the DeviceWork */
    uint8_t kind;
} DevicePoint;

typedef struct {
    Ref location;
    VEC(DevicePoint) points;
    VEC(Key) ends; /* of a stream's work: the time and the activity, in order */
} LocationPoints;

typedef struct {
    const RankStates *rank;
    const Streams *streams;
    DeviceWork work;
    VEC(LocationPoints) locations; /* as in `rank` */
    Table places;                  /* a location -> its place + 1 */
    Indices busy;                  /* the places of the streams that have work */
    VEC(Key) ends;                 /* of all of those */
    VEC(PointRef) merged;          /* by id */
    Table awaited; /* a thread and the place of a stream -> how many of its ends it has seen */
    uint64_t start;
} DevicePoints;

/* The end of an activity has the activity's number as its id, and launches follow. */
static uint32_t launch_id(const DevicePoints *all, uint32_t call)
{
    return (uint32_t)all->work.activities.count + call;
}

/* Puts a point before (-1) or after (1) the one that the same record has made (0). */
static uint64_t order_of(uint64_t ordinal, int side)
{
    return 3 * ordinal + (uint64_t)(side + 1);
}

static LocationPoints *points_of(const DevicePoints *all, Ref location)
{
    return &all->locations.at[table_get(&all->places, (Key){location, 0}) - 1];
}

/* When it was handed to its stream, as far as is known. */
static uint64_t launch_time(const DevicePoints *all, const StreamActivity *activity)
{
    const HostCall *launch = activity_launch(&all->work, activity);
    return launch ? MIN(launch->enter, activity->begin) : activity->begin;
}

/* Has it taken more of the time from `from` to `to` than what came after it? */
static bool explains_delay(const StreamActivity *activity, uint64_t from, uint64_t to)
{
    return activity->end > from && activity->end - from > to - activity->end;
}

/*
 * The work on another location that has held this one back: on a lane of its own stream, or
 * behind an event. No producer says reliably which stream an event belongs to, so the times do.
 */
static uint32_t find_predecessor(const DevicePoints *all, const StreamActivity *activity,
                                 uint64_t idle_from)
{
    enum { CANDIDATES = 8 };
    const uint32_t *device_of = all->streams->device_of.at, *stream_of = all->streams->stream_of.at;
    const HostCall *launch = activity_launch(&all->work, activity);
    uint64_t ready = MAX(idle_from, launch ? launch->leave : 0);
    size_t count = vec_bisect(&all->ends, end, end->a <= activity->begin);
    for (size_t i = count; i-- && count - i <= CANDIDATES && all->ends.at[i].a > idle_from;) {
        const StreamActivity *other = &all->work.activities.at[all->ends.at[i].b];
        if (other->begin < activity->begin &&
            (stream_of[other->location] == stream_of[activity->location] ||
             (launch && device_of[other->location] == device_of[activity->location] &&
              launch_time(all, other) <= launch->enter &&
              explains_delay(other, ready, activity->begin))))
            return (uint32_t)all->ends.at[i].b;
    }
    return NO_REF;
}

static void add_activity(DevicePoints *all, const StreamActivity *activity, uint64_t idle_from)
{
    LocationPoints *own = points_of(all, activity->location);
    const HostCall *launch = activity_launch(&all->work, activity);
    DevicePoint begin = {
        activity->begin,        order_of(activity->first, -1),
        .id = NO_REF,           .source = find_predecessor(all, activity, idle_from),
        .path = activity->path, .kind = POINT_STREAM_WAIT};
    if (begin.source != NO_REF)
        vec_push(&own->points, begin);
    begin.kind = POINT_DEVICE_BEGIN;
    begin.source =
        launch && launch->enter <= activity->begin ? launch_id(all, activity->launch) : NO_REF;
    vec_push(&own->points, begin);
    vec_push(&own->points, {activity->end, order_of(activity->last, 1), activity->end,
                            (uint32_t)(activity - all->work.activities.at), NO_REF, activity->path,
                            POINT_DEVICE_END});
}

static void add_sync(const DevicePoints *all, const HostCall *call, uint32_t activity)
{
    vec_push(&points_of(all, call->location)->points,
             {call->leave, order_of(call->last, -1), call->waits_from, NO_REF, activity, call->path,
              POINT_DEVICE_SYNC});
}

/* A call that names no stream has waited for those that have run empty, or have ended it. */
static void add_syncs(DevicePoints *all, const HostCall *call)
{
    const StreamActivity *activities = all->work.activities.at;
    const uint32_t *stream_of = all->streams->stream_of.at;
    bool names_stream = call->awaits == AWAITS_STREAM && call->stream != NO_REF;
    Key latest = {0, NO_REF};
    vec_each (place, &all->busy) {
        const LocationPoints *stream = &all->locations.at[*place];
        size_t count = vec_bisect(&stream->ends, end, end->a <= call->leave);
        if (!count || (names_stream && stream_of[stream->location] != stream_of[call->stream]))
            continue;
        Key last = stream->ends.at[count - 1];
        bool is_empty = count == stream->ends.count ||
                        launch_time(all, &activities[stream->ends.at[count].b]) >= call->enter;
        if (table_get(&all->awaited, (Key){call->location, *place}) == count ||
            launch_time(all, &activities[last.b]) >= call->waits_from ||
            !(names_stream || is_empty ||
              explains_delay(&activities[last.b], call->waits_from, call->leave)))
            continue;
        if (call->awaits == AWAITS_DEVICE || names_stream) {
            add_sync(all, call, (uint32_t)last.b);
            table_set(&all->awaited, (Key){call->location, *place}, count);
        } else if (last.a >= latest.a) {
            latest = last;
        }
    }
    if (latest.b != NO_REF)
        add_sync(all, call, (uint32_t)latest.b);
}

static void list_ends(DevicePoints *all)
{
    vec_each (activity, &all->work.activities)
        if (activity->kind)
            vec_push(&points_of(all, activity->location)->ends,
                     {activity->end, (uint64_t)(activity - all->work.activities.at)});
    vec_each (own, &all->locations) {
        vec_sort(&own->ends, compare_keyed);
        vec_append(&all->ends, own->ends.at, own->ends.count);
        if (own->ends.count)
            vec_push(&all->busy, (uint32_t)(own - all->locations.at));
    }
    vec_sort(&all->ends, compare_keyed);
}

static void list_points(DevicePoints *all)
{
    auto_vec Bytes launched = {0};
    Key idle = {NO_REF, 0}; /* a stream, and the end of its work so far */
    vec_pad(&launched, all->work.calls.count);
    vec_each (activity, &all->work.activities) {
        if (!activity->kind)
            continue;
        const HostCall *launch = activity_launch(&all->work, activity);
        uint64_t idle_from = idle.a == activity->location ? idle.b : all->start;
        add_activity(all, activity, idle_from);
        idle = (Key){activity->location, MAX(idle_from, activity->end)};
        if (launch && !launched.at[activity->launch])
            vec_push(&points_of(all, launch->location)->points,
                     {launch->enter, order_of(launch->first, 1), launch->enter,
                      launch_id(all, activity->launch), NO_REF, launch->path, POINT_LAUNCH});
        if (launch)
            launched.at[activity->launch] = true;
        /* A copy from or to pageable memory blocks, whatever the call's name says. */
        if (launch && activity->kind == ACTIVITY_COPY && activity->begin > launch->enter &&
            activity->end <= launch->leave &&
            (launch->awaits || activity->direction == COPY_TO_HOST))
            add_sync(all, launch, (uint32_t)(activity - all->work.activities.at));
    }
    vec_each (call, &all->work.calls)
        if (call->awaits)
            add_syncs(all, call);
}

/* Merging. */

static int compare_points(const void *a, const void *b)
{
    const DevicePoint *x = a, *y = b;
    int order = key_compare((Key){x->time, x->order}, (Key){y->time, y->order});
    return order ? order : key_compare((Key){x->kind, x->source}, (Key){y->kind, y->source});
}

typedef struct {
    DevicePoints *all;
    Ref location;
    CallPaths *paths;
    Indices numbers; /* a path of the DeviceWork -> the location's */
    Spill merged;
    SyncPoint last;
    Indices running; /* the paths of the activities that have begun */
} PointMerger;

static bool append_point(PointMerger *merger, SyncPoint point, GError **error)
{
    merger->last = point;
    vec_append(&merger->merged.tail, (const uint8_t *)&point, sizeof point);
    return spill_flush(&merger->merged, 0, error);
}

/* `next` is the location's next own point, or NULL. */
static bool merge_point(PointMerger *merger, const DevicePoint *new, const SyncPoint *next,
                        GError **error)
{
    const SyncPoint *last = &merger->last;
    uint32_t path =
        call_paths_adopt(merger->paths, &merger->all->work.paths, new->path, &merger->numbers);
    SyncPoint point = {
        new->time,    new->enter,           new->time, .ordinal = new->order / 3, .kind = new->kind,
        .path = path, .object = new->source};
    point.mate = point.partner = NO_POINT;
    if (new->kind == POINT_DEVICE_SYNC) {
        point.flags = POINT_IN_CALL;
        point.mode = CAUSE_DEVICE;
    } else if (new->kind == POINT_DEVICE_END) {
        merger->running.count -= merger->running.count > 0;
    } else if (new->kind != POINT_LAUNCH) {
        point.flags = POINT_IN_CALL;
        point.path = ROOT_PATH;
        point.enter = merger->running.count             ? point.time
                      : last->kind == POINT_STREAM_WAIT ? last->enter
                                                        : MIN(last->leave, point.time);
        if (new->kind == POINT_DEVICE_BEGIN)
            vec_push(&merger->running, path);
    }
    /* The points of a call follow each other, also where MPI itself drives a device. */
    const SyncPoint *around = last->leave > point.time           ? last
                              : next && next->enter < point.time ? next
                                                                 : NULL;
    if (around && around->flags & POINT_IN_CALL) {
        if (new->kind == POINT_DEVICE_SYNC)
            return true;
        point.enter = around->enter;
        point.leave = around->leave;
        point.path = around->path;
        point.flags = POINT_IN_CALL;
    }
    if (new->id != NO_REF)
        merger->all->merged.at[new->id] =
            (PointRef){merger->location, (uint32_t)(spill_size(&merger->merged) / sizeof point)};
    return append_point(merger, point, error);
}

static bool merge_location(DevicePoints *all, LocationPoints *own, CommState *state, GError **error)
{
    Spill *spill = &state->location.points;
    const SyncPoint *old = (const SyncPoint *)spill->tail.at;
    size_t count = spill->tail.count / sizeof *old, taken = 0, added = 0;
    PointMerger merger = {all, own->location, &state->own.paths, .last.leave = all->start};
    bool ok = true;
    vec_sort(&own->points, compare_points);
    while (ok && (taken < count || added < own->points.count)) {
        const SyncPoint *next = taken < count ? &old[taken] : NULL;
        const DevicePoint *new = added < own->points.count ? &own->points.at[added] : NULL;
        if (new && (!next || key_compare((Key){new->time, new->order},
                                         (Key){next->time, order_of(next->ordinal, 0)}) < 0)) {
            state->location.has_handoffs |= new->kind == POINT_DEVICE_SYNC;
            ok = merge_point(&merger, new, next, error);
            added++;
        } else if (next) {
            SyncPoint point = *next;
            point.path = merger.running.count ? *vec_last(&merger.running) : point.path;
            ok = append_point(&merger, point, error);
            taken++;
        }
    }
    spill_clear(spill);
    *spill = merger.merged;
    vec_free(&merger.numbers);
    vec_free(&merger.running);
    return ok && spill_finish(spill, error);
}

static void link_location(const DevicePoints *all, const Bytes *points)
{
    for (size_t i = 0; i < points->count / sizeof(SyncPoint); i++) {
        SyncPoint *point = (SyncPoint *)points->at + i;
        if (point_is_of_device(point) && point->object != NO_REF) {
            point->partner = all->merged.at[point->object];
            point->object = NO_REF;
        }
    }
}

bool comm_add_devices(const RankStates *rank, GError **error)
{
    CommState *states = rank->states;
    DevicePoints all = {rank, view_streams(rank->view, error), .start = UINT64_MAX};
    if (!all.streams || !all.streams->devices.count)
        return all.streams != NULL;
    device_work_add(&all.work, rank, CommState, devices);
    for (size_t i = 0; i < rank->count; i++) {
        vec_push(&all.locations, {.location = rank->locations[i]});
        table_set(&all.places, (Key){rank->locations[i], 0}, i + 1);
        all.start = MIN(all.start, states[i].devices.start - 1);
    }
    vec_pad(&all.merged, launch_id(&all, (uint32_t)all.work.calls.count));
    list_ends(&all);
    list_points(&all);
    /* Only the paths are needed from here on. */
    vec_free(&all.work.calls);
    vec_free(&all.work.activities);
    vec_free(&all.ends);
    bool ok = true;
    for (size_t i = 0; ok && i < rank->count; i++)
        ok = !all.locations.at[i].points.count ||
             merge_location(&all, &all.locations.at[i], &states[i], error);
    for (size_t i = 0; i < rank->count; i++) {
        if (ok && all.locations.at[i].points.count)
            link_location(&all, &states[i].location.points.tail);
        vec_free(&all.locations.at[i].points);
        vec_free(&all.locations.at[i].ends);
    }
    device_work_clear(&all.work);
    vec_free(&all.locations);
    table_clear(&all.places);
    table_clear(&all.awaited);
    vec_free(&all.busy);
    vec_free(&all.merged);
    return ok;
}
