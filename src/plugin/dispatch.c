/* Running a script's callbacks on one location. */
#include "plugin/host.h"

#include "base/text.h"

enum { MOST_INTERVALS = 1000000 };

void track_visit(Visitor *visitor, void *state)
{
    PluginTrack *track = state;
    stack_visit(visitor, &track->calls.stack);
    edits_visit(visitor, &track->edits);
    /* Such state may hold pointers, so it is made again from the location's start. */
    if (visitor->mode == VISIT_SAVE && (track->local.bytes.at || track->local.deferred.at))
        visitor->refused = true;
    if (visitor->mode == VISIT_FREE)
        plugin_store_release(&track->local);
}

static void trigger(Froomfs *fs, FroomfsFunc *callback, uint64_t time)
{
    if (fs->error)
        return;
    fs->now = time;
    fs->has_event = false;
    callback(fs);
    change_commit(fs, FROOMFS_KEEP);
}

static void plan_intervals(Froomfs *fs)
{
    const Timing *timing = context_timing(fs);
    GError *error = NULL;
    __int128 length = 0;
    if (!timing || !duration_ticks(&fs->script->interval, fs->script->input, &length, &error)) {
        context_take_error(fs, error);
        return;
    }
    PluginTrack *track = fs->track;
    track->follows_calls = true;
    track->intervals_left = length ? (uint64_t)((timing->end - timing->start) / length) : 0;
    track->interval_ticks = (uint64_t)length;
    track->interval_end = timing->start + track->interval_ticks;
    if (track->intervals_left > MOST_INTERVALS)
        froomfs_fail(fs, "its interval passes %s times, and the limit is %s; take a longer one",
                     show_count(track->intervals_left).text, show_count(MOST_INTERVALS).text);
}

void dispatch_begin(Froomfs *fs)
{
    fs->track->begun = true;
    if (fs->script->on_interval)
        plan_intervals(fs);
    if (fs->script->on_begin && context_timing(fs))
        trigger(fs, fs->script->on_begin, fs->timing->start);
}

void dispatch_interval(Froomfs *fs)
{
    PluginTrack *track = fs->track;
    trigger(fs, fs->script->on_interval, track->interval_end);
    track->interval_end += track->interval_ticks;
    track->intervals_left--;
}

void dispatch_end(Froomfs *fs)
{
    if (fs->script->on_end && context_timing(fs))
        trigger(fs, fs->script->on_end, fs->timing->end);
}

/* Takes the track's calls up to this index of the batch. */
static void follow_calls(Froomfs *fs, size_t end)
{
    PluginTrack *track = fs->track;
    if (!track->follows_calls || !fs->batch)
        return;
    calls_follow(&track->calls, fs->batch, track->followed - MIN(track->followed, track->first),
                 end);
    track->followed = track->first + end;
}

const CallStack *dispatch_stack(Froomfs *fs)
{
    PluginTrack *track = fs->track;
    GError *error = NULL;
    if (!track->follows_calls && (fs->batch || track->first)) {
        track->follows_calls = true;
        if (!calls_catch_up(&track->calls, fs->script->input, track->location, track->first,
                            &error))
            context_take_error(fs, error);
    }
    bool includes_event =
        fs->batch && fs->has_event && !event_leaves(&fs->batch->events.at[fs->index]);
    follow_calls(fs, fs->index + includes_event);
    return &track->calls.stack;
}

static uint32_t innermost_slot(Froomfs *fs)
{
    const CallStack *stack = dispatch_stack(fs);
    return stack_depth(stack, PluginCall) ? stack_top(stack, PluginCall)->slot : 0;
}

static FroomfsVerdict run_hooks(Froomfs *fs, FroomfsEvent *handle)
{
    const Event *event = handle->event;
    FroomfsVerdict verdict = FROOMFS_KEEP;
    vec_each (hook, &fs->script->hooks[event->kind]) {
        if (hook->regions && !hook->regions[hook->on_call ? event->slot : innermost_slot(fs)])
            continue;
        if (verdict != FROOMFS_KEEP || fs->error)
            break;
        if (hook->on_region)
            hook->on_region(fs);
        else
            verdict = hook->on_event(fs, handle);
    }
    return verdict;
}

void dispatch_plan(Script *script)
{
    static const uint8_t never = 0, always = 1;
    for (EventKind kind = 0; kind < EV_LIMIT; kind++) {
        size_t count = script->hooks[kind].count;
        const Hook *only = count == 1 ? script->hooks[kind].at : NULL;
        Route route = {run_hooks, count ? &always : &never, 0};
        if (only && only->on_call && only->regions)
            route = (Route){run_hooks, only->regions, UINT32_MAX};
        if (only && only->on_event && (only->on_call || !only->regions))
            route.callback = only->on_event;
        script->routes[kind] = route;
        script->wanted[kind] = count > 0;
        script->has_masks |= route.mask != 0;
    }
}

/* Choosing first, without a branch, leaves the loop of callbacks nothing to mispredict. */
static size_t choose_due(const Script *script, const Event *event, const Event *end,
                         const Event **due)
{
    size_t count = 0;
    for (; !script->has_masks && event < end; event++) {
        due[count] = event;
        count += script->wanted[event->kind];
    }
    for (; event < end; event++) {
        const Route *route = &script->routes[event->kind];
        due[count] = event;
        count += route->chosen[event->slot & route->mask];
    }
    return count;
}

static void run_some(Froomfs *fs, size_t first, size_t end)
{
    const Route *routes = fs->script->routes;
    const Event *events = fs->batch->events.at, *due[BATCH_EVENTS];
    size_t count = choose_due(fs->script, events + first, events + end, due);
    for (size_t i = 0; i < count; i++) {
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): each that counts is set
        const Event *event = fs->current.event = due[i];
        fs->index = (size_t)(event - events);
        fs->now = event->time;
        FroomfsVerdict verdict = routes[event->kind].callback(fs, &fs->current);
        if (LIKELY(verdict == FROOMFS_KEEP && !fs->eventful))
            continue;
        change_commit(fs, verdict);
        if (fs->error)
            return;
    }
}

/* Runs the hooks for the events of fs->batch from fs->index up to `end`. */
static void run_events(Froomfs *fs, size_t end)
{
    fs->has_event = true;
    fs->current = (FroomfsEvent){fs, fs->batch, NULL, fs->track->location};
    for (size_t first = fs->index; first < end && !fs->error; first += BATCH_EVENTS)
        run_some(fs, first, MIN(first + BATCH_EVENTS, end));
    fs->index = end;
}

static void leave_batch(Froomfs *fs)
{
    follow_calls(fs, fs->index);
    fs->track->first += fs->index;
    fs->batch = NULL;
    fs->index = 0;
}

void dispatch_event(Froomfs *fs, const Batch *batch, size_t index)
{
    fs->batch = batch;
    fs->index = index;
    /* The events before it have been followed, or were of no interest. */
    if (fs->track->follows_calls)
        fs->track->followed = fs->track->first + index;
    run_events(fs, index + 1);
    leave_batch(fs);
}

static void end_intervals_until(Froomfs *fs, uint64_t time)
{
    while (fs->track->intervals_left && fs->track->interval_end <= time && !fs->error)
        dispatch_interval(fs);
}

void dispatch_batch(Froomfs *fs, const Batch *batch, bool is_last)
{
    const PluginTrack *track = fs->track;
    if (!track->begun)
        dispatch_begin(fs);
    fs->batch = batch;
    while (fs->index < batch->events.count && !fs->error) {
        end_intervals_until(fs, batch->events.at[fs->index].time);
        run_events(fs, track->intervals_left && !fs->error
                           ? vec_bisect(&batch->events, event, event->time < track->interval_end)
                           : batch->events.count);
    }
    leave_batch(fs);
    if (is_last) {
        end_intervals_until(fs, UINT64_MAX);
        dispatch_end(fs);
    }
}
