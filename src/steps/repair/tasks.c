/*
 * Following the tasks of one process from thread to thread. A task that stops inside calls, and
 * goes on elsewhere or never, leaves those calls where it stops and enters them where it goes on.
 */
#include "steps/repair/repair.h"
#include "trace/timeline.h"

typedef struct {
    Task task, interrupted; /* as in a CallStack */
    Batch enters;           /* of its open calls */
    EventRef stop;          /* the switch that has suspended it */
} TaskCalls;

typedef struct {
    TaskCalls running;
    Indices slots; /* of the open calls, as if there were no tasks */
    bool tangled;  /* on that one stack, a Leave has not matched */
} TaskThread;

typedef struct {
    Repair *repair;
    VEC(TaskThread) threads;
    VEC(TaskCalls) suspended;
    Table places; /* task -> its place in `suspended` + 1 */
} Following;

static void enter(TaskThread *thread, const MergedEvent *now)
{
    vec_push(&thread->slots, now->event->slot);
    if (thread->running.task.b)
        batch_add_copy(&thread->running.enters, now->batch, now->event);
}

static void leave(TaskThread *thread, uint32_t slot)
{
    thread->tangled |= !thread->slots.count || thread->slots.at[--thread->slots.count] != slot;
    Batch *enters = &thread->running.enters;
    size_t depth = enters->events.count;
    while (depth && enters->events.at[depth - 1].slot != slot)
        depth--;
    while (depth && enters->events.count >= depth) {
        uint32_t payload = enters->events.at[--enters->events.count].payload;
        enters->words.count = payload ? payload - 1 : enters->words.count;
    }
}

/* Removes a task from the suspended ones. One that is not among them has no calls. */
static TaskCalls take(Following *following, Task task)
{
    size_t place = table_set(&following->places, task, 0);
    if (!place)
        return (TaskCalls){.task = task};
    TaskCalls taken = following->suspended.at[place - 1];
    following->suspended.at[place - 1] = following->suspended.at[--following->suspended.count];
    if (place <= following->suspended.count)
        table_set(&following->places, following->suspended.at[place - 1].task, place);
    return taken;
}

static void abandon(const Following *following, TaskCalls *calls)
{
    if (calls->stop.kind)
        plan_flag(following->repair, &calls->stop, FLAG_ABANDON);
    batch_clear(&calls->enters);
}

static void suspend(Following *following, TaskCalls *running, EventRef stop)
{
    if (!running->enters.events.count) {
        batch_clear(&running->enters);
        return;
    }
    /* In a broken trace, a task may have run on two threads at once. */
    TaskCalls twin = take(following, running->task);
    abandon(following, &twin);
    running->stop = stop;
    vec_push(&following->suspended, *running);
    table_set(&following->places, running->task, following->suspended.count);
}

static void migrate(const Following *following, const TaskCalls *calls, const EventRef *to)
{
    plan_flag(following->repair, &calls->stop, FLAG_ABANDON | FLAG_MOVES);
    plan_flag(following->repair, to, FLAG_ADOPT);
    Batch *adopted = &following->repair->plans.at[to->location].adopted;
    batch_each (event, &calls->enters)
        batch_add_copy(adopted, &calls->enters, event)->time = to->ordinal;
}

static void switch_task(Following *following, TaskThread *thread, const MergedEvent *now)
{
    Task before = thread->running.task;
    Task task = stack_next_task(&(CallStack){.task = before, thread->running.interrupted},
                                now->batch, now->event);
    EventRef where = {now->event->time, now->ordinal, now->location, now->event->kind};
    if (key_equal(task, before))
        return;
    suspend(following, &thread->running, where);
    thread->running = take(following, task);
    if (!thread->running.stop.kind && !event_completes_task(now->event))
        thread->running.interrupted = before;
    if (thread->running.stop.kind && thread->running.stop.location != now->location)
        migrate(following, &thread->running, &where);
}

static bool follow(Following *following, Timeline *timeline, GError **error)
{
    for (MergedEvent now; timeline_next(timeline, &now, error);) {
        if (!now.event)
            return true;
        TaskThread *thread = &following->threads.at[timeline->tree.at[0].lane - 1];
        if (event_enters(now.event))
            enter(thread, &now);
        else if (event_leaves(now.event))
            leave(thread, now.event->slot);
        else
            switch_task(following, thread, &now);
    }
    return false;
}

bool plan_tasks(View *view, Ref process, GError **error)
{
    const LocationInfo *places = view_layout(view->input)->places.at;
    Following following = {.repair = view->data};
    g_auto(Timeline) timeline = {.view = view->input};
    for (EventKind kind = 0; kind < EV_LIMIT; kind++) {
        const Event event = {.kind = kind};
        timeline.skips[kind] =
            !event_enters(&event) && !event_leaves(&event) && !event_switches_task(&event);
    }
    for (Ref location = process; location != NO_REF; location = places[location].next)
        timeline_add(&timeline, location);
    vec_pad(&following.threads, timeline.lanes.count);
    bool ok = follow(&following, &timeline, error);

    vec_each (calls, &following.suspended)
        abandon(&following, calls);
    for (size_t lane = 0; lane < following.threads.count; lane++) {
        TaskThread *thread = &following.threads.at[lane];
        following.repair->plans.at[timeline.lanes.at[lane].location].nests =
            !thread->tangled && !thread->slots.count;
        batch_clear(&thread->running.enters);
        vec_free(&thread->slots);
    }
    vec_free(&following.threads);
    vec_free(&following.suspended);
    table_clear(&following.places);
    return ok;
}
