/* Changing and adding events, and checking that each is a record that the view may hold. */
#include "plugin/audit.h"
#include "plugin/host.h"

#include <inttypes.h>
#include <otf2/otf2.h>

#define MAY_CHANGE(fs)                                                                             \
    DEMAND(fs, (fs)->phase == IN_CALLBACK && (fs)->script->is_step, "is for a step's callbacks")

/* The input is never written to, so the first change makes a copy. */
static Event *writable(FroomfsEvent *event)
{
    Froomfs *fs = event->fs;
    if (event == &fs->current && event->batch != &fs->changed) {
        event->event = batch_add_copy(&fs->changed, event->batch, event->event);
        event->batch = &fs->changed;
    }
    fs->eventful = true;
    return (Event *)event->event;
}

void froomfs_event_set_time(FroomfsEvent *event, uint64_t time)
{
    if (MAY_CHANGE(event->fs))
        writable(event)->time = time;
}

static bool fits(const Defs *defs, const Field *field, uint64_t word)
{
    switch (field->type) {
    case FIELD_U8:
        return word <= UINT8_MAX;
    case FIELD_U32:
    case FIELD_RANK:
        return word <= UINT32_MAX;
    case FIELD_REF:
        return defs_find(defs, field->space, word);
    default:
        return true;
    }
}

static void refuse_value(Froomfs *fs, const Event *event, size_t index, uint64_t word)
{
    const Field *field = value_field(event, index);
    const char *kind = event_kinds[event->kind].schema.name;
    if (field->type == FIELD_REF)
        froomfs_fail(fs, "the field %s of %s refers to a %s that is not defined", field->name, kind,
                     space_name(field->space));
    else
        froomfs_fail(fs, "the field %s of %s cannot be %" PRIu64, field->name, kind, word);
}

static void set_word(FroomfsEvent *handle, const char *function, FroomfsId index, bool is_real,
                     uint64_t word)
{
    Froomfs *fs = handle->fs;
    if (!context_allows(fs, index < froomfs_event_value_count(handle), function,
                        "finds no such value") ||
        !context_allows(fs, is_real == (value_type(handle, index) == FROOMFS_REAL), function,
                        "is not for a value of this type"))
        return;
    const Defs *defs = fs->script->view->defs;
    const Field *field = value_field(handle->event, index);
    if (!context_allows(fs, handle->event->kind != EV_METRIC || field->type == FIELD_METRIC,
                        function, "cannot change a sample's metric or types"))
        return;
    if (!fits(defs, field, word)) {
        refuse_value(fs, handle->event, index, word);
        return;
    }
    Event *event = writable(handle);
    if (event_is_plain_call(event))
        event->slot = region_slot((Ref)word);
    else
        event_fields(handle->batch, event)[index] = word;
    if (event_is_call(event) && field->space == SPACE_CONTEXT)
        event->slot = region_slot((Ref)defs_word(defs, SPACE_CONTEXT, word, CONTEXT_REGION));
}

static uint64_t bits_of(double value)
{
    return (OTF2_MetricValue){.floating_point = value}.unsigned_int;
}

void froomfs_event_set(FroomfsEvent *event, FroomfsId index, uint64_t value)
{
    if (MAY_CHANGE(event->fs))
        set_word(event, __func__, index, false, value);
}

void froomfs_event_set_real(FroomfsEvent *event, FroomfsId index, double value)
{
    if (MAY_CHANGE(event->fs))
        set_word(event, __func__, index, true, bits_of(value));
}

/* Even a context that has failed gets an event, so that the caller can go on. */
static FroomfsEvent *add(Froomfs *fs, FroomfsSide side, EventKind kind, size_t count)
{
    Batch *batch = &fs->added[side != FROOMFS_BEFORE];
    Event *event = batch_add(batch, kind, fs->now, count, 0);
    for (size_t i = 0; i < count; i++)
        event_fields(batch, event)[i] = value_field(event, i)->type == FIELD_REF ? NO_REF : 0;
    fs->newest = (FroomfsEvent){fs, batch, event, fs->track ? fs->track->location : 0};
    fs->eventful = true;
    return &fs->newest;
}

FroomfsEvent *froomfs_add(Froomfs *fs, FroomfsSide side, FroomfsId id)
{
    bool ok = MAY_CHANGE(fs) && DEMAND(fs, id < froomfs_kind_count(), "needs a kind of event") &&
              DEMAND(fs, EV_FIRST + id != EV_METRIC, "is not for samples; use froomfs_add_sample");
    Event model = {.kind = ok ? EV_FIRST + id : EV_ENTER};
    return add(fs, side, model.kind,
               event_is_plain_call(&model) ? 0 : event_kinds[model.kind].schema.fixed);
}

static FroomfsEvent *add_call(Froomfs *fs, FroomfsSide side, EventKind kind, FroomfsId region)
{
    FroomfsEvent *event = froomfs_add(fs, side, kind - EV_FIRST);
    froomfs_event_set(event, 0, region);
    return event;
}

FroomfsEvent *froomfs_add_enter(Froomfs *fs, FroomfsSide side, FroomfsId region)
{
    return add_call(fs, side, EV_ENTER, region);
}

FroomfsEvent *froomfs_add_leave(Froomfs *fs, FroomfsSide side, FroomfsId region)
{
    return add_call(fs, side, EV_LEAVE, region);
}

FroomfsEvent *froomfs_add_sample(Froomfs *fs, FroomfsSide side, FroomfsId metric, double value)
{
    const Script *script = fs->script;
    bool is_own = metric >= defs_count(script->input->defs, SPACE_METRIC) &&
                  metric < defs_count(script->view->defs, SPACE_METRIC);
    if (MAY_CHANGE(fs))
        DEMAND(fs, is_own, "refers to a metric that is not defined by this step");
    FroomfsEvent *sample = add(fs, side, EV_METRIC, METRIC_VALUES + 2);
    const uint64_t fields[] = {metric, OTF2_TYPE_DOUBLE, bits_of(value)};
    memcpy(event_fields(sample->batch, sample->event), fields, sizeof fields);
    return sample;
}

/* The index of a rank that is none in the record's communicator or window; or -1. */
static int stray_rank(const Froomfs *fs, const Batch *batch, const Event *event)
{
    int rank = event->payload ? kind_find_field(event->kind, FIELD_RANK, SPACE_NONE) : -1;
    if (rank < 0)
        return -1;
    const uint64_t *fields = event_fields(batch, event);
    /* The highest numbers stand for no root, for all of a window, and the like. */
    if (fields[rank] >= OTF2_COLLECTIVE_ROOT_THIS_GROUP &&
        !(event_kinds[event->kind].classes & CLASS_P2P))
        return -1;
    View *input = fs->script->input;
    int window = kind_find_field(event->kind, FIELD_REF, SPACE_WINDOW);
    uint64_t comm = window >= 0 ? defs_word(input->defs, SPACE_WINDOW, fields[window], WINDOW_COMM)
                                : fields[kind_find_field(event->kind, FIELD_REF, SPACE_COMM)];
    return layout_peer(view_layout(input), comm, fs->track->location, fields[rank]) == NO_REF ? rank
                                                                                              : -1;
}

static void check_record(Froomfs *fs, const Batch *batch, const Event *event, bool check_rank)
{
    int rank = check_rank ? stray_rank(fs, batch, event) : -1;
    if (rank >= 0)
        refuse_value(fs, event, (size_t)rank, event_fields(batch, event)[rank]);
    const Timing *timing = event->time != fs->now ? context_timing(fs) : NULL;
    if (timing && (event->time < timing->start || event->time > timing->end))
        froomfs_fail(fs,
                     "it moves an event to tick %" PRIu64 ", and the clock runs from %" PRIu64
                     " to %" PRIu64,
                     event->time, timing->start, timing->end);
}

static void check_added(Froomfs *fs, const Batch *batch)
{
    batch_each (event, batch) {
        size_t count = event_is_plain_call(event) ? 1 : event_field_count(batch, event);
        for (size_t i = 0; i < count; i++)
            if (value_field(event, i)->type == FIELD_REF && value_word(batch, event, i) == NO_REF)
                refuse_value(fs, event, i, NO_REF);
        check_record(fs, batch, event, true);
    }
}

static inline uint8_t touches_of(const Event *event)
{
    return event_moves_calls(event) ? TOUCHES_CALLS : event_has_partner(event) * TOUCHES_PAIRS;
}

/* Moves the events to the track, as an edit at the input's event of this ordinal. */
static inline void add_edit(PluginTrack *track, uint64_t ordinal, Batch *events, Action action)
{
    if (action == EDIT_INSERT && !events->events.count)
        return;
    for (; ordinal - track->edited > UINT32_MAX; track->edited += UINT32_MAX)
        vec_push(&track->edits.list, {UINT32_MAX, 0, EDIT_INSERT});
    vec_push(&track->edits.list,
             {(uint32_t)(ordinal - track->edited), (uint32_t)events->events.count, action});
    track->edited = ordinal + (action != EDIT_INSERT);
    batch_each (event, events) {
        track->touches |= touches_of(event);
        batch_add_copy(&track->edits.added, events, event);
    }
    batch_reset(events);
}

static __attribute__((noinline)) Action check_changes(Froomfs *fs, Action action)
{
    Batch *before = &fs->added[FROOMFS_BEFORE];
    check_added(fs, before);
    check_added(fs, &fs->added[FROOMFS_AFTER]);
    if (fs->changed.events.count && action != EDIT_DROP) {
        /* A rank that was wrong in the input is not the plugin's fault. */
        check_record(fs, &fs->changed, fs->changed.events.at,
                     stray_rank(fs, fs->batch, &fs->batch->events.at[fs->index]) < 0);
        batch_move_tail(&fs->changed, 0, before);
        action = EDIT_REPLACE;
    }
    batch_reset(&fs->changed);
    fs->current.batch = fs->batch;
    fs->eventful = false;
    return action;
}

static __attribute__((flatten, noinline)) void commit_any(Froomfs *fs, FroomfsVerdict verdict)
{
    PluginTrack *track = fs->track;
    Action action = verdict == FROOMFS_KEEP ? EDIT_INSERT : EDIT_DROP;
    if (action == EDIT_DROP && !fs->script->is_step)
        froomfs_fail(fs, "a report cannot drop an event");
    if (fs->eventful)
        action = check_changes(fs, action);
    if (action != EDIT_INSERT)
        track->touches |= touches_of(&fs->batch->events.at[fs->index]);
    uint64_t ordinal = track->first + fs->index;
    add_edit(track, ordinal, &fs->added[FROOMFS_BEFORE], action);
    add_edit(track, ordinal + fs->has_event, &fs->added[FROOMFS_AFTER], EDIT_INSERT);
}

/* A filter drops a good part of all events, and does nothing else to them. */
void change_commit(Froomfs *fs, FroomfsVerdict verdict)
{
    PluginTrack *track = fs->track;
    uint64_t kept = track->first + fs->index - track->edited;
    if (UNLIKELY(verdict == FROOMFS_KEEP || fs->eventful || !fs->script->is_step ||
                 kept > UINT32_MAX)) {
        commit_any(fs, verdict);
        return;
    }
    track->touches |= touches_of(&fs->batch->events.at[fs->index]);
    track->edited += kept + 1;
    vec_push(&track->edits.list, {(uint32_t)kept, 0, EDIT_DROP});
}
