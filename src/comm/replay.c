/*
 * A runner goes on until it has to wait. Then the runner that it waits for goes on until it has
 * reached that point, and so on: the waiting runners form a stack, on which a cycle shows at once.
 */
#include "comm/replay.h"

#include "comm/merge.h"

typedef struct {
    PointMerge merge;
    const SyncPoint *point; /* the next to complete; NULL at the end */
    PointRef ref;
    PointRef owes; /* on the stack: what the runner below it waits for */
    bool stacked, at_collective, gives_up;
} Runner;

typedef struct {
    Replay *replay;
    VEC(Runner) runners; /* by location */
    Indices reached;     /* by location: how many of its points */
    Indices stack;
    Indices ready; /* for each side of each instance: how many of its places are known */
    Words latest;  /* as CommModel.collectives: the latest time up to that place of its side */
} ReplayRun;

static Ref runner_of(const ReplayRun *run, Ref location)
{
    return run->replay->by_process ? run->replay->layout->places.at[location].process : location;
}

static bool is_reached(const ReplayRun *run, PointRef ref)
{
    return ref.index < run->reached.at[ref.location];
}

static void advance(ReplayRun *run, Runner *runner)
{
    Replay *replay = run->replay;
    const SyncPoint *point = runner->point = point_merge_next(&runner->merge, &runner->ref);
    if (!point || is_reached(run, runner->ref))
        return;
    PointRef next = runner->ref;
    uint32_t count = comm_count(replay->model, next.location);
    do {
        *replay_time(replay, next) =
            replay->reach(replay->data, next, comm_at(replay->model, next));
    } while (++next.index < count && replay->by_call &&
             points_share_call(point, comm_at(replay->model, next)));
    run->reached.at[next.location] = next.index;
}

static uint64_t *latest_at(const ReplayRun *run, const Dependency *on, uint32_t place)
{
    const GroupMember *member = &run->replay->model->members.at[on->group->first + place];
    return on->instance < member->count ? &run->latest.at[member->first + on->instance] : NULL;
}

/* Of the places from the first up to `end`, which are known. */
static uint64_t latest_before(const ReplayRun *run, const Dependency *on, uint32_t end)
{
    while (end-- > on->first)
        if (latest_at(run, on, end))
            return *latest_at(run, on, end);
    return 0;
}

/* Gives a point that is still to be reached, or else NO_POINT; and the latest time so far. */
static PointRef find_due(ReplayRun *run, const Dependency *on, uint64_t *released)
{
    const Replay *replay = run->replay;
    if (!on->group) {
        *released = is_reached(run, on->source) ? *replay_time(replay, on->source) : 0;
        return is_reached(run, on->source) ? NO_POINT : on->source;
    }
    uint32_t *ready =
        &run->ready.at[2 * (on->group->first_instance + on->instance) + (on->first > 0)];
    *ready = MAX(*ready, on->first);
    *released = latest_before(run, on, MIN(*ready, on->end));
    for (; *ready < on->end; ++*ready) {
        PointRef begin = comm_member_arrival(replay->model, on->group, *ready, on->instance);
        if (begin.location != NO_REF && !is_reached(run, begin))
            return begin;
        if (begin.location != NO_REF)
            *released = replay->join
                            ? replay->join(replay->data, *released, *replay_time(replay, begin))
                            : MAX(*released, *replay_time(replay, begin));
        if (latest_at(run, on, *ready))
            *latest_at(run, on, *ready) = *released;
    }
    return NO_POINT;
}

static Runner *top(const ReplayRun *run)
{
    return &run->runners.at[*vec_last(&run->stack)];
}

static void push(ReplayRun *run, Ref number, PointRef owes)
{
    run->runners.at[number].stacked = true;
    run->runners.at[number].owes = owes;
    vec_push(&run->stack, number);
}

static void pop(ReplayRun *run)
{
    top(run)->stacked = false;
    run->stack.count--;
}

/* One runner of the cycle goes on without waiting. What a collective waits for is the less sure. */
static void break_cycle(ReplayRun *run, const Runner *bottom)
{
    Runner *victim = top(run);
    for (size_t depth = run->stack.count; depth-- && !victim->at_collective;) {
        Runner *runner = &run->runners.at[run->stack.at[depth]];
        victim = runner->at_collective ? runner : victim;
        if (runner == bottom)
            break;
    }
    while (top(run) != victim)
        pop(run);
    victim->gives_up = true;
    run->replay->broken_cycles++;
}

/* Completes the runner's next point, or else leaves on top of the stack whoever can go on. */
static bool step(ReplayRun *run, Runner *runner, GError **error)
{
    Replay *replay = run->replay;
    Dependency on = comm_dependency(replay->model, runner->ref);
    uint64_t released = 0;
    if (on.certainty < replay->least_certainty)
        on = (Dependency){.source = NO_POINT};
    PointRef due = on.certainty ? find_due(run, &on, &released) : NO_POINT;
    if (due.location != NO_REF && !runner->gives_up) {
        Ref giver = runner_of(run, due.location);
        runner->at_collective = point_ends_collective(runner->point);
        if (run->runners.at[giver].stacked)
            break_cycle(run, &run->runners.at[giver]);
        else
            push(run, giver, due);
        return true;
    }
    runner->gives_up = false;
    if (!replay->complete(replay->data, runner->ref, runner->point, &on, released, error))
        return false;
    comm_prefetch_partner(replay->model, runner->ref);
    advance(run, runner);
    return runner->ref.index % 4096 || job_continues(error);
}

static void prepare(ReplayRun *run)
{
    Replay *replay = run->replay;
    const CommModel *model = replay->model;

    vec_pad(&run->runners, model->locations.count);
    vec_pad(&run->reached, model->locations.count);
    vec_pad(&run->ready, 2 * model->instances);
    vec_pad(&run->latest, model->collectives.count);
    for (Ref location = 0; location < model->locations.count; location++)
        point_merge_add(&run->runners.at[runner_of(run, location)].merge, location,
                        comm_points(model, location), comm_count(model, location));
    vec_each (runner, &run->runners)
        advance(run, runner);
}

bool replay_run(Replay *replay, GError **error)
{
    if (!spill_allocate(&replay->times, replay->model->points * sizeof(uint64_t), error))
        return false;
    ReplayRun run = {.replay = replay};
    bool ok = true;
    prepare(&run);
    for (Ref first = 0; ok && first < run.runners.count; first++) {
        for (push(&run, first, NO_POINT); ok && run.stack.count;) {
            Runner *runner = top(&run);
            if (!runner->point ||
                (runner->owes.location != NO_REF && is_reached(&run, runner->owes)))
                pop(&run);
            else
                ok = step(&run, runner, error);
        }
    }
    vec_each (runner, &run.runners)
        vec_free(&runner->merge);
    vec_free(&run.runners);
    vec_free(&run.reached);
    vec_free(&run.stack);
    vec_free(&run.ready);
    vec_free(&run.latest);
    return ok;
}

void replay_clear(Replay *replay)
{
    spill_clear(&replay->times);
}
