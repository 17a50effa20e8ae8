/*
 * Following the tasks of one process from thread to thread. A task that stops inside calls, and
 * goes on elsewhere or never, leaves those calls where it stops and enters them where it goes on.
 */
#include "faults/plan.h"
#include "trace/timeline.h"

typedef struct {
    uint32_t slot;
    uint32_t enter; /* in a task: its record's index in TaskFollower.enters + 1, if that has more */
    EventRef stop;  /* the switch that has suspended it */
} TaskCall;

typedef struct {
    CallStack stack; /* whose suspended tasks are those of the whole process, while it is walked */
    Ref location;
    Indices slots; /* of the open calls, as if there were no tasks */
    bool tangled;  /* on that one stack, a Leave has not matched */
} TaskThread;

typedef struct {
    Repair *repair;
    VEC(TaskThread) threads;
    CallStack shared; /* only holds the suspended tasks */
    Batch enters;
    const MergedEvent *now;
    TaskThread *thread;
} TaskFollower;

static void trade_suspended(CallStack *a, CallStack *b)
{
    CallStack old = *a;
    a->suspended = b->suspended;
    a->suspended_index = b->suspended_index;
    b->suspended = old.suspended;
    b->suspended_index = old.suspended_index;
}

static FaultCounts *faults_of(const TaskFollower *follower, Ref location)
{
    return follower->repair->plans.at[location].found;
}

static void abandon(const TaskFollower *follower, const TaskCall *call, Fault fault)
{
    plan_flag(follower->repair, &call->stop, FLAG_ABANDON);
    faults_add(faults_of(follower, call->stop.location), fault, 1, call->stop.location,
               call->stop.time);
}

static void migrate(const TaskFollower *follower, const TaskCall *call, const EventRef *to)
{
    abandon(follower, call, FAULT_MIGRATED_CALL);
    plan_flag(follower->repair, to, FLAG_ADOPT);
    Batch *adopted = &follower->repair->plans.at[to->location].adopted;
    if (call->enter)
        batch_add_copy(adopted, &follower->enters, &follower->enters.events.at[call->enter - 1])
            ->time = to->ordinal;
    else
        batch_add_call(adopted, EV_ENTER, to->ordinal, call->slot - 1);
}

INLINED void follow_task(void *data, CallTransition move)
{
    TaskFollower *follower = data;
    TaskCall *top = move.top;
    if (move.cause == CALL_ABANDONED)
        abandon(follower, top, FAULT_OPEN_CALL);
    else if (transition_is_unbalanced(move))
        faults_add_call(faults_of(follower, follower->thread->location), &move,
                        follower->thread->location);
    if (!move.event)
        return;
    const MergedEvent *now = follower->now;
    EventRef here = {move.time, now->ordinal, now->location, move.event->kind};
    if (move.cause == CALL_SUSPENDED) {
        top->stop = here;
    } else if (move.cause == CALL_RESUMED) {
        if (top[1].stop.location != here.location)
            migrate(follower, &top[1], &here);
    } else if (move.direction > 0) {
        bool kept = move.event->payload && follower->thread->stack.task.b;
        if (kept)
            batch_add_copy(&follower->enters, now->batch, move.event);
        top[1].enter = kept ? (uint32_t)follower->enters.events.count : 0;
    }
}

static void follow_event(TaskFollower *follower, TaskThread *thread, const MergedEvent *now)
{
    const Event *event = now->event;
    size_t index = (size_t)(event - now->batch->events.at);
    if (event_enters(event))
        vec_push(&thread->slots, event->slot);
    else if (event_leaves(event))
        thread->tangled |=
            !thread->slots.count || thread->slots.at[--thread->slots.count] != event->slot;

    follower->now = now;
    follower->thread = thread;
    trade_suspended(&thread->stack, &follower->shared);
    walk_calls_between(&thread->stack, TaskCall, now->batch, index, index + 1, follow_task,
                       follower);
    trade_suspended(&thread->stack, &follower->shared);
}

static bool follow(TaskFollower *follower, Timeline *timeline, GError **error)
{
    for (MergedEvent now; timeline_next(timeline, &now, error);) {
        if (!now.event)
            return true;
        follow_event(follower, &follower->threads.at[timeline->tree.at[0].lane - 1], &now);
    }
    return false;
}

bool plan_tasks(View *view, Ref process, GError **error)
{
    const LocationInfo *places = view_layout(view->input)->places.at;
    TaskFollower follower = {.repair = view->data};
    g_auto(Timeline) timeline = {.view = view->input};
    for (EventKind kind = 0; kind < EV_LIMIT; kind++)
        timeline.skips[kind] = !event_moves_calls(&(Event){.kind = kind});
    for (Ref location = process; location != NO_REF; location = places[location].next) {
        timeline_add(&timeline, location);
        vec_push(&follower.threads, {.location = location});
        follower.repair->plans.at[location].found = g_new0(FaultCounts, 1);
    }
    bool ok = follow(&follower, &timeline, error);

    walk_calls_to_end(&follower.shared, TaskCall, follow_task, &follower);
    vec_each (thread, &follower.threads) {
        LocationPlan *plan = &follower.repair->plans.at[thread->location];
        follower.thread = thread;
        walk_calls_to_end(&thread->stack, TaskCall, follow_task, &follower);
        plan->nests = !thread->tangled && !thread->slots.count;
        if (plan->nests)
            g_clear_pointer(&plan->found, g_free);
        vec_free(&thread->slots);
    }
    vec_free(&follower.threads);
    batch_clear(&follower.enters);
    return ok;
}
