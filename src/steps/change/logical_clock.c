#include "steps/change/logical_clock.h"

#include "comm/merge.h"
#include "comm/replay.h"
#include "steps/change/taut.h"

#define UNBOUNDED UINT64_MAX

typedef struct {
    Replay replay;
    const ClockCorrections *earlier;
    ClockCorrections *result;
    Words offsets; /* by process */
    /* As CommModel.collectives: the earliest corrected end of those that depend on that begin. */
    Words taken;
    atomic_uint_fast64_t unmet;
} LogicalClock;

static uint64_t first_offset(const LogicalClock *clock, Ref process)
{
    const Knots *knots = clock->earlier ? &clock->earlier->corrections.at[process] : NULL;
    return knots && knots->count ? vec_last(knots)->offset : 0;
}

/* Forward amortization. */

static uint64_t reach(void *data, PointRef ref, const SyncPoint *point)
{
    const LogicalClock *clock = data;
    uint64_t offset = clock->offsets.at[clock->replay.layout->places.at[ref.location].process];
    return point->time + MIN(offset, UINT64_MAX - point->time);
}

static bool complete(void *data, PointRef ref, const SyncPoint *point,
                     const Dependency *on G_GNUC_UNUSED, uint64_t released, GError **error)
{
    LogicalClock *clock = data;
    uint64_t *time = replay_time(&clock->replay, ref);
    if (released <= *time)
        return true;
    if (released > LAST_TICK || released - point->time > TAUT_HIGHEST)
        return fail(error, ERROR_INVALID,
                    "a correction of 2^62 ticks or more is past the limit; put repair or "
                    "align first");
    *time = released;
    clock->offsets.at[clock->replay.layout->places.at[ref.location].process] =
        released - point->time;
    clock->result->jumps++;
    return true;
}

/* Backward amortization. */

static uint64_t *taken_at(const LogicalClock *clock, const CommGroup *group, uint32_t place,
                          uint32_t instance)
{
    return &clock->taken.at[clock->replay.model->members.at[group->first + place].first + instance];
}

/* `by_all` is a work area: for each place, the earliest end that depends on all up to it. */
static void bound_instance(const LogicalClock *clock, const CommGroup *group, uint32_t instance,
                           uint64_t *by_all)
{
    const CommModel *model = clock->replay.model;
    memset(by_all, 0xff, group->size * sizeof *by_all);
    for (uint32_t place = 0; place < group->size; place++) {
        PointRef end = comm_member_end(model, group, place, instance);
        Dependency on = end.location == NO_REF ? (Dependency){0} : comm_dependency(model, end);
        if (on.certainty != DEPENDENCY_ORDERS_CLOCKS)
            continue;
        uint64_t *taken =
            on.group ? &by_all[on.end - 1] : taken_at(clock, group, on.first, instance);
        *taken = MIN(*taken, *replay_time(&clock->replay, end));
    }
    uint64_t earliest = UNBOUNDED;
    for (uint32_t place = group->size; place--;) {
        earliest = MIN(place + 1 == group->split ? UNBOUNDED : earliest, by_all[place]);
        if (comm_member_arrival(model, group, place, instance).location != NO_REF)
            *taken_at(clock, group, place, instance) =
                MIN(*taken_at(clock, group, place, instance), earliest);
    }
}

static void bound_collectives(LogicalClock *clock)
{
    const CommModel *model = clock->replay.model;
    auto_vec Words by_all = {0};
    memset(vec_extend(&clock->taken, model->collectives.count), 0xff,
           model->collectives.count * sizeof(uint64_t));
    vec_each (group, &model->groups) {
        for (uint32_t instance = 0; instance < group->instances; instance++)
            bound_instance(clock, group, instance, vec_reserve(&by_all, group->size));
    }
}

/* The latest corrected time that a point can have without making another too early. */
static uint64_t latest_time(const LogicalClock *clock, const SyncPoint *point)
{
    const CommModel *model = clock->replay.model;
    if (point_sends(point)) {
        const SyncPoint *receive = comm_find(model, point->partner);
        return receive && point_receives(receive) ? *replay_time(&clock->replay, point->partner)
                                                  : UNBOUNDED;
    }
    if (!(point->flags & POINT_IN_GROUP) || point_ends_collective(point))
        return UNBOUNDED;
    return *taken_at(clock, &model->groups.at[point->object], point->member.place,
                     point->member.instance);
}

static bool smooth_process(void *data, size_t index, GError **error)
{
    LogicalClock *clock = data;
    const Replay *replay = &clock->replay;
    Ref process = (Ref)index;
    if (replay->layout->places.at[process].process != process)
        return true;
    auto_vec PointMerge merge = point_merge_process(replay->model, replay->layout, process);
    uint64_t offset = first_offset(clock, process);
    bool communicates = false;
    Taut taut = {0};
    PointRef ref;
    for (const SyncPoint *point; (point = point_merge_next(&merge, &ref));) {
        uint64_t time = *replay_time(replay, ref), latest = latest_time(clock, point);
        Knot knot = {point->time, time - point->time, point->ordinal, ref.location};
        communicates |=
            latest != UNBOUNDED || point_receives(point) || point_ends_collective(point);
        if (knot.offset > offset) {
            offset = knot.offset;
            taut_floor(&taut, knot);
        } else if (latest != UNBOUNDED) {
            knot.offset = latest > time ? MIN(latest - point->time, TAUT_HIGHEST) : offset;
            taut_cap(&taut, knot);
            if (latest < time)
                clock->unmet++;
        }
    }
    if (communicates) {
        taut_finish(&taut, offset);
        clock->result->corrections.at[process] = taut.knots;
        taut.knots = (Knots){0};
    }
    taut_clear(&taut);
    return job_continues(error);
}

bool clock_correct(const CommModel *model, const Layout *layout, const ClockCorrections *earlier,
                   ClockCorrections *result, GError **error)
{
    LogicalClock clock = {{model, layout, DEPENDENCY_ORDERS_CLOCKS, .by_process = true,
                           .data = &clock, .reach = reach, .complete = complete},
                          earlier,
                          .result = result};
    vec_pad(&result->corrections, model->locations.count);
    for (Ref location = 0; location < model->locations.count; location++)
        vec_push(&clock.offsets, first_offset(&clock, location));
    bool ok = replay_run(&clock.replay, error);
    if (ok)
        bound_collectives(&clock);
    ok = ok && pool_for("correcting clocks", model->locations.count, smooth_process, &clock, error);
    result->unmet = clock.unmet;
    replay_clear(&clock.replay);
    vec_free(&clock.offsets);
    vec_free(&clock.taken);
    return ok;
}

void clock_corrections_clear(ClockCorrections *corrections)
{
    vec_each (knots, &corrections->corrections)
        vec_free(knots);
    vec_free(&corrections->corrections);
}
