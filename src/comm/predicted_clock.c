/*
 * From an anchor on, a location's time runs with its work, but not past the next anchor. So an
 * anchor is needed only where waiting has become longer or shorter.
 */
#include "comm/predicted_clock.h"

typedef struct {
    Key from; /* a recorded time, and the first ordinal for which it holds at that time */
    uint64_t time;
} Anchor;

typedef struct {
    const Anchor *at;
    size_t count;
} Anchors;

typedef struct {
    const CommModel *model;
    PointTime *times;
    PredictedClocks *clocks;
    const uint8_t *unsynced; /* as in Scenario */
} ClockMaker;

/* Keeping records in order. A call is released as its partner's call begins, before the record. */

static PointTime *point_time(const ClockMaker *maker, PointRef ref)
{
    return &maker->times[comm_number(maker->model, ref)];
}

static uint64_t *record_time(const ClockMaker *maker, PointRef ref)
{
    return &point_time(maker, ref)->record;
}

/* Takes a send or a collective's begin back to the time of what depends on it, if its call can. */
static bool put_before(ClockMaker *maker, PointRef giver, PointRef taker)
{
    const SyncPoint *point = comm_at(maker->model, giver);
    uint64_t time = *record_time(maker, taker);
    if (*record_time(maker, giver) <= time || point->time > comm_at(maker->model, taker)->time)
        return true;
    if (point_time(maker, giver)->enter > time)
        return false;
    PointRef first = giver;
    while (first.index && *record_time(maker, (PointRef){first.location, first.index - 1}) > time) {
        first.index--;
        const SyncPoint *before = comm_at(maker->model, first);
        if (!points_share_call(before, point) || point_receives(before) ||
            point_ends_collective(before))
            return false;
    }
    for (; first.index <= giver.index; first.index++)
        *record_time(maker, first) = time;
    return true;
}

static void drop_operation(ClockMaker *maker, PointRef ref)
{
    const SyncPoint *point = comm_find(maker->model, ref);
    PointRef both[] = {ref, point ? point->mate : NO_POINT};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++)
        if ((point = comm_find(maker->model, both[i])) && point->kind < EV_LIMIT)
            vec_push(&maker->clocks->locations.at[both[i].location].dropped, point->ordinal);
}

/* If such a call kept its records, a later replay would make it wait again. */
static bool waits_for_nobody(const ClockMaker *maker, PointRef ref)
{
    return maker->unsynced && maker->unsynced[comm_path(maker->model, ref)];
}

static void order_messages(ClockMaker *maker, Ref location)
{
    const CommModel *model = maker->model;
    for (PointRef ref = {location, 0}; ref.index < comm_count(model, location); ref.index++) {
        const SyncPoint *point = comm_at(model, ref);
        if (!point_receives(point) || point->partner.location == NO_REF)
            continue;
        if (!waits_for_nobody(maker, ref) &&
            (*record_time(maker, point->partner) <= *record_time(maker, ref) ||
             put_before(maker, point->partner, ref)))
            continue;
        drop_operation(maker, ref);
        drop_operation(maker, point->partner);
        maker->clocks->dropped_messages++;
    }
}

static PointRef earlier_of(const ClockMaker *maker, PointRef a, PointRef b)
{
    return a.location == NO_REF ||
                   (b.location != NO_REF && *record_time(maker, b) < *record_time(maker, a))
               ? b
               : a;
}

/* `takers` is a work area: by place, the earliest end that waits for the places up to it. */
static bool order_instance(ClockMaker *maker, const CommGroup *group, uint32_t instance,
                           PointRef *takers)
{
    const CommModel *model = maker->model;
    bool is_ordered = true, has_free = false, has_bound = false;
    for (uint32_t place = 0; place < group->size; place++)
        takers[place] = NO_POINT;
    for (uint32_t place = 0; place < group->size; place++) {
        PointRef end = comm_member_end(model, group, place, instance);
        Dependency on = end.location == NO_REF ? (Dependency){0} : comm_dependency(model, end);
        if (on.certainty != DEPENDENCY_ORDERS_CLOCKS)
            continue;
        *(waits_for_nobody(maker, end) ? &has_free : &has_bound) = true;
        if (on.group)
            takers[on.end - 1] = earlier_of(maker, takers[on.end - 1], end);
        else
            is_ordered &= put_before(maker, on.source, end);
    }
    if (has_free && !has_bound)
        return false;
    PointRef taker = NO_POINT;
    for (uint32_t place = group->size; place--;) {
        taker = earlier_of(maker, place + 1 == group->split ? NO_POINT : taker, takers[place]);
        PointRef begin = comm_member_arrival(model, group, place, instance);
        if (taker.location != NO_REF && begin.location != NO_REF)
            is_ordered &= put_before(maker, begin, taker);
    }
    return is_ordered;
}

static void order_collectives(ClockMaker *maker, const CommGroup *group)
{
    g_autofree PointRef *takers = g_new0(PointRef, group->size);
    for (uint32_t instance = 0; instance < group->instances; instance++) {
        if (order_instance(maker, group, instance, takers))
            continue;
        for (uint32_t place = 0; place < group->size; place++)
            drop_operation(maker, comm_member_end(maker->model, group, place, instance));
        maker->clocks->dropped_collectives++;
    }
}

/* Anchors. */

typedef struct {
    PredictedClock *clock;
    size_t begun;
    Anchor last;
    uint64_t offset; /* from the work clock */
} AnchorList;

static void add_anchor(AnchorList *list, Key from, uint64_t time)
{
    from = key_compare(from, list->last.from) < 0 ? list->last.from : from;
    list->last = (Anchor){from, MAX(time, list->last.time)};
    uint64_t offset = list->last.time - work_clock(list->clock->work, &list->begun, from.a);
    if (offset != list->offset)
        *(Anchor *)vec_extend(&list->clock->anchors.tail, sizeof(Anchor)) = list->last;
    list->offset = offset;
}

static bool list_anchors(const ClockMaker *maker, Ref location, PredictedClock *clock,
                         GError **error)
{
    enum { POINTS_BETWEEN_FLUSHES = 1 << 16 };

    const SyncPoint *points = comm_points(maker->model, location);
    uint32_t count = comm_count(maker->model, location);
    AnchorList list = {.clock = clock};
    for (uint32_t i = 0; i < count; i++) {
        const SyncPoint *point = &points[i];
        const PointTime *time = point_time(maker, (PointRef){location, i});
        uint64_t end;
        /* The end that follows such a begin stands for the same event. */
        if (point->kind != POINT_COLLECTIVE_BEGIN)
            add_anchor(&list, (Key){point->time, point->ordinal}, time->record);
        if (point_ends_call(point, points + count - 1, &end))
            add_anchor(&list, (Key){end, point->ordinal + (point->kind < EV_LIMIT)}, time->leave);
        if (i % POINTS_BETWEEN_FLUSHES == 0 &&
            !(spill_flush(&clock->anchors, 0, error) && job_continues(error)))
            return false;
    }
    vec_sort(&clock->dropped, compare_words);
    return spill_finish(&clock->anchors, error);
}

static bool finish_clock(void *data, size_t location, GError **error)
{
    const ClockMaker *maker = data;
    PredictedClock clock = maker->clocks->locations.at[location];
    bool ok = list_anchors(maker, (Ref)location, &clock, error);
    maker->clocks->locations.at[location] = clock;
    return ok;
}

bool predict_clocks(View *view, const Scenario *scenario, Prediction *prediction,
                    PredictedClocks *clocks, GError **error)
{
    ClockMaker maker = {view_comm(view, error), .clocks = clocks, .unsynced = scenario->unsynced};
    g_auto(Spill) times = {0};
    if (!maker.model || !spill_allocate(&times, maker.model->points * sizeof(PointTime), error))
        return false;
    prediction->points = maker.times = (PointTime *)times.tail.at;
    bool ok = predict(view, scenario, prediction, 1, error);
    prediction->points = NULL;
    for (Ref location = 0; ok && location < maker.model->locations.count; location++)
        vec_push(&clocks->locations, {.work = stretches_of(scenario->work, location)});
    for (Ref location = 0; location < clocks->locations.count; location++)
        order_messages(&maker, location);
    for (size_t group = 0; ok && group < maker.model->groups.count; group++)
        order_collectives(&maker, &maker.model->groups.at[group]);
    return ok &&
           pool_for_runs("placing events", clocks->locations.count, finish_clock, &maker, error);
}

void predicted_clocks_clear(PredictedClocks *clocks)
{
    vec_each (clock, &clocks->locations) {
        spill_clear(&clock->anchors);
        vec_free(&clock->dropped);
    }
    vec_free(&clocks->locations);
}

/* Reading. */

size_t predicted_clock_move(const PredictedClock *clock, uint64_t first, Event *events,
                            size_t count)
{
    if (!count)
        return 0;
    const Anchors anchors = {(const Anchor *)clock->anchors.tail.at,
                             clock->anchors.tail.count / sizeof(Anchor)};
    size_t passed =
        vec_bisect(&anchors, anchor, key_compare(anchor->from, (Key){events->time, first}) <= 0);
    size_t begun = vec_bisect(&clock->work, stretch, stretch->from < events->time);
    size_t moved = 0;
    for (size_t i = 0; i < count; passed++) {
        const Anchor *last = passed ? &anchors.at[passed - 1] : NULL;
        Anchor next = passed < anchors.count ? anchors.at[passed]
                                             : (Anchor){{UINT64_MAX, UINT64_MAX}, UINT64_MAX};
        size_t guess =
            i || !last ? begun : vec_bisect(&clock->work, stretch, stretch->from < last->from.a);
        uint64_t offset = last ? last->time - work_clock(clock->work, &guess, last->from.a) : 0;
        for (; i < count && (events[i].time < next.from.a ||
                             (events[i].time == next.from.a && first + i < next.from.b));
             i++) {
            uint64_t time = offset + work_clock(clock->work, &begun, events[i].time);
            time = MIN(time, next.time);
            moved += time != events[i].time;
            events[i].time = time;
        }
    }
    return moved;
}

uint64_t predicted_time(const PredictedClock *clock, uint64_t time, bool last)
{
    Event event = {.time = time};
    predicted_clock_move(clock, last ? FOREIGN_ORDINAL : 0, &event, 1);
    return event.time;
}
