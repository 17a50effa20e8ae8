/* Running a script whose callbacks need an order that the scheduler of analyses does not have. */
#include "plugin/host.h"
#include "trace/timeline.h"

/* The edits that wait to be spooled, on all locations together, and on any one. */
enum { WAITING_EDITS = 1 << 20, SMALLEST_PIECE = 16, LARGEST_PIECE = 1 << 13 };

void recording_begin(Recording *recording, const View *view)
{
    vec_pad(&recording->sections, (size_t)view_location_count(view) + 2);
    vec_pad(&recording->touches, view_location_count(view));
}

void recording_clear(void *data)
{
    Recording *recording = data;
    vec_each (section, &recording->sections)
        vec_free(section);
    vec_free(&recording->sections);
    vec_free(&recording->touches);
    spool_clear(&recording->spool);
}

/* Spools the track's edits if they number at least `least`, which is not 0. */
static void spool_edits(Froomfs *fs, size_t least)
{
    PluginTrack *track = fs->track;
    Edits *edits = &track->edits;
    if (edits->list.count + edits->added.events.count < least)
        return;
    /* A saved state has its arrays' addresses too, but loading does not use them. */
    auto_vec Bytes saved = {0};
    state_save(edits, sizeof *edits, edits_visit, &saved);
    GError *error = NULL;
    SpoolPiece piece;
    if (spool_put(&fs->recording->spool, saved.at, saved.count, &piece, &error))
        vec_push(&fs->recording->sections.at[track->location + 1], piece);
    else
        context_take_error(fs, error);
    fs->recording->touches.at[track->location] = track->touches;
    edits->list.count = 0;
    batch_reset(&edits->added);
}

static void feed(Froomfs *fs, const Batch *batch, bool is_last)
{
    Lock *lock = &fs->script->plugin->lock;
    bool alone = fs->script->order != FROOMFS_PARALLEL;
    if (alone)
        pthread_mutex_lock(lock);
    dispatch_batch(fs, batch, is_last);
    if (alone)
        pthread_mutex_unlock(lock);
    spool_edits(fs, is_last ? 1 : LARGEST_PIECE);
}

static bool run_location(Froomfs *fs, PluginTrack *track, GError **error)
{
    g_autoptr(Cursor) cursor = cursor_open(fs->script->input, track->location, error);
    g_auto(Batch) batch = {0};
    fs->track = track;
    while (cursor && !cursor->ended && !fs->error) {
        if (!cursor_next(cursor, &batch, WANT_ALL, error))
            return false;
        feed(fs, &batch, cursor->ended);
    }
    return cursor != NULL;
}

/* All stay to the end of the pass, since shared state may point into the local. */
typedef VEC(PluginTrack) PassTracks;

static bool run_in_turn(Froomfs *fs, PassTracks *tracks, GError **error)
{
    vec_each (track, tracks) {
        if (!fs->error && !run_location(fs, track, error))
            return false;
        state_clear(&track->edits, sizeof track->edits, edits_visit);
    }
    return true;
}

static size_t piece_size(const PassTracks *tracks)
{
    return CLAMP(WAITING_EDITS / tracks->count, SMALLEST_PIECE, LARGEST_PIECE);
}

static void on_every_track(Froomfs *fs, PassTracks *tracks, FroomfsFunc *dispatch, size_t least)
{
    HOLD(&fs->script->plugin->lock);
    vec_each (track, tracks) {
        fs->track = track;
        dispatch(fs);
        spool_edits(fs, least);
    }
}

/* All tracks have the same intervals, so the first stands for all. */
static bool end_intervals_until(Froomfs *fs, PassTracks *tracks, uint64_t time, GError **error)
{
    while (tracks->at->intervals_left && tracks->at->interval_end <= time && !fs->error) {
        if (!job_continues(error))
            return false;
        on_every_track(fs, tracks, dispatch_interval, piece_size(tracks));
    }
    return true;
}

static void take_merged(Froomfs *fs, PluginTrack *track, const MergedEvent *now)
{
    HOLD(&fs->script->plugin->lock);
    fs->track = track;
    size_t index = (size_t)(now->event - now->batch->events.at);
    track->first = now->ordinal - index;
    dispatch_event(fs, now->batch, index);
}

static void stop_skipping_calls(Timeline *timeline)
{
    for (EventKind kind = 0; kind < EV_LIMIT; kind++)
        timeline->skips[kind] &= !event_moves_calls(&(Event){.kind = kind});
}

static bool run_by_time(Froomfs *fs, PassTracks *tracks, GError **error)
{
    const Script *script = fs->script;
    g_auto(Timeline) timeline = {.view = script->input};
    /* A trigger must find its place among the events, so none can be passed over. */
    bool sees_all = script->on_interval || script->on_end;
    for (EventKind kind = 0; kind < EV_LIMIT; kind++)
        timeline.skips[kind] = !sees_all && !script->hooks[kind].count;
    timeline_add_all(&timeline);
    /* This opens all cursors, which may run an earlier step of the same plugin, before its lock. */
    MergedEvent now;
    if (!timeline_next(&timeline, &now, error))
        return false;
    size_t least = piece_size(tracks);
    on_every_track(fs, tracks, dispatch_begin, least);
    while (now.event && !fs->error) {
        if (!end_intervals_until(fs, tracks, now.event->time, error))
            return false;
        PluginTrack *track = &tracks->at[now.location];
        bool followed = track->follows_calls;
        take_merged(fs, track, &now);
        if (track->follows_calls != followed)
            stop_skipping_calls(&timeline);
        spool_edits(fs, least);
        if (!timeline_next(&timeline, &now, error))
            return false;
    }
    if (!end_intervals_until(fs, tracks, UINT64_MAX, error))
        return false;
    on_every_track(fs, tracks, dispatch_end, 1);
    return true;
}

static bool run_together(void *data, size_t index G_GNUC_UNUSED, GError **error)
{
    Froomfs *fs = data;
    PassTracks tracks = {0};
    for (Ref location = 0; location < view_location_count(fs->script->input); location++)
        vec_push(&tracks, {.location = location});
    fs->phase = IN_CALLBACK;
    bool ok =
        !tracks.count ||
        (fs->script->order == FROOMFS_TIME_ORDER ? run_by_time : run_in_turn)(fs, &tracks, error);
    fs->phase = IN_FINISH;
    fs->track = NULL;
    vec_each (track, &tracks) {
        vec_push(&fs->shared.deferred, {g_free, g_steal_pointer(&track->local.bytes.at)});
        state_clear(track, sizeof *track, track_visit);
    }
    vec_free(&tracks);
    return ok && context_check(fs, error);
}

void pass_finish(Froomfs *fs)
{
    context_spool_text(fs);
    fs->phase = IN_FINISH;
    fs->section = fs->recording->sections.count - 1;
    if (fs->script->on_finish && !fs->error) {
        HOLD(&fs->script->plugin->lock);
        fs->script->on_finish(fs);
    }
    context_spool_text(fs);
}

bool pass_run(Froomfs *fs, GError **error)
{
    if (fs->script->has_callbacks && !pool_for(fs->script->name, 1, run_together, fs, error))
        return false;
    pass_finish(fs);
    return context_check(fs, error);
}
