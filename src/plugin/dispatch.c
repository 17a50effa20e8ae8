/* Running a script's callbacks on one location. */
#include "plugin/host.h"

#include "base/text.h"

enum { MAX_TICKS = 1000000 };

void track_visit(Visitor *visitor, void *state)
{
    Track *track = state;
    stack_visit(visitor, &track->calls.stack);
    edits_visit(visitor, &track->edits);
    /* Such state may hold pointers, so it is made again from the location's start. */
    if (visitor->mode == VISIT_SAVE && (track->local.bytes.at || track->local.deferred.at))
        visitor->refused = true;
    if (visitor->mode == VISIT_FREE)
        store_release(&track->local);
}

static void trigger(Froomfs *fs, FroomfsFunc *callback, uint64_t time)
{
    if (fs->error)
        return;
    fs->now = time;
    callback(fs);
    change_commit(fs, NULL, NULL, FROOMFS_KEEP);
}

static void plan_ticks(Froomfs *fs)
{
    const Timing *timing = context_timing(fs);
    GError *error = NULL;
    __int128 length = 0;
    if (!timing || !duration_ticks(&fs->script->interval, fs->script->input, &length, &error)) {
        context_take_error(fs, error);
        return;
    }
    Track *track = fs->track;
    track->ticks_left = length ? (uint64_t)((timing->end - timing->start) / length) : 0;
    track->tick_length = (uint64_t)length;
    track->next_tick = timing->start + track->tick_length;
    if (track->ticks_left > MAX_TICKS)
        froomfs_fail(fs, "its interval passes %s times, and the limit is %s; take a longer one",
                     show_count(track->ticks_left).text, show_count(MAX_TICKS).text);
}

void dispatch_begin(Froomfs *fs)
{
    fs->track->begun = true;
    if (fs->script->on_interval)
        plan_ticks(fs);
    if (fs->script->on_begin && context_timing(fs))
        trigger(fs, fs->script->on_begin, fs->timing->start);
}

void dispatch_tick(Froomfs *fs)
{
    Track *track = fs->track;
    trigger(fs, fs->script->on_interval, track->next_tick);
    track->next_tick += track->tick_length;
    track->ticks_left--;
}

void dispatch_end(Froomfs *fs)
{
    if (fs->script->on_end && context_timing(fs))
        trigger(fs, fs->script->on_end, fs->timing->end);
}

static inline uint32_t slot_around(const Track *track, const Event *event)
{
    if (event_is_call(event))
        return event->slot;
    const Frame *innermost = stack_top(&track->calls.stack, Frame);
    return innermost ? innermost->slot : 0;
}

static inline void run_hooks(Froomfs *fs, const Batch *batch, const Event *event)
{
    FroomfsVerdict verdict = FROOMFS_KEEP;
    fs->now = event->time;
    fs->current = (FroomfsEvent){fs, batch, event, fs->track->location};
    vec_each (hook, &fs->script->hooks[event->kind]) {
        if (hook->regions && !hook->regions[slot_around(fs->track, event)])
            continue;
        if (fs->error)
            break;
        if (hook->on_region)
            hook->on_region(fs);
        else if ((verdict = hook->on_event(fs, &fs->current)) != FROOMFS_KEEP)
            break;
    }
    if (verdict != FROOMFS_KEEP || fs->eventful)
        change_commit(fs, batch, event, verdict);
}

void dispatch_event(Froomfs *fs, const Batch *batch, const Event *event)
{
    Track *track = fs->track;
    bool follows_calls = fs->script->follows_calls;
    if (follows_calls)
        calls_before(&track->calls, batch, event);
    if (fs->script->hooks[event->kind].count)
        run_hooks(fs, batch, event);
    if (follows_calls)
        calls_after(&track->calls, event);
}

static void tick_until(Froomfs *fs, uint64_t time)
{
    while (G_UNLIKELY(fs->track->ticks_left) && fs->track->next_tick <= time && !fs->error)
        dispatch_tick(fs);
}

__attribute__((flatten)) static void dispatch_events(Froomfs *fs, const Batch *batch)
{
    const Script *script = fs->script;
    Track *track = fs->track;
    const Event *events = batch->events.at;
    uint64_t first = track->ordinal;
    bool follows_calls = script->follows_calls;
    size_t count = batch->events.count;
    for (size_t i = 0; i < count; i++) {
        if (!follows_calls && !script->hooks[events[i].kind].count)
            continue;
        track->ordinal = first + i;
        tick_until(fs, events[i].time);
        dispatch_event(fs, batch, &events[i]);
    }
    track->ordinal = first + count;
}

void dispatch_batch(Froomfs *fs, const Batch *batch, bool is_last)
{
    if (!fs->track->begun)
        dispatch_begin(fs);
    dispatch_events(fs, batch);
    if (is_last) {
        tick_until(fs, UINT64_MAX);
        dispatch_end(fs);
    }
}
