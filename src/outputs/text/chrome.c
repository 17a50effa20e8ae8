/*
 * as=chrome: the Trace Event Format. Calls are "B" and "E" events: unlike "X" events, their order
 * says how calls nest even where times are equal.
 */
#include "comm/model.h"
#include "outputs/formats.h"
#include "outputs/text/thread_ids.h"
#include "outputs/text/trace_events.h"

typedef struct {
    EventWords words;
    const CommModel *model; /* NULL without communicators */
    Words first_flows;      /* by location: the id for its first point; then for the launches */
} ChromeWords;

/* One end of a message. */
typedef struct {
    uint64_t time, id, bytes;
    uint32_t tag;
    bool sends;
} FlowEnd;

typedef struct {
    bool begun;
    Traversal traversal;
    uint32_t point;       /* of the location: the one after that of its last message */
    VEC(FlowEnd) pending; /* until it is known whether their call ends in the same tick */
    size_t activity;      /* the next, once all calls are written */
} ChromeState;

typedef struct {
    EventWriter events;
    const ChromeWords *words;
    ChromeState *state;
} ChromeWriter;

/* Each device is a process, and follows the ranks. */
static void place_tracks(EventWords *words, const ThreadId *ids, const Streams *streams)
{
    g_auto(Table) named = {0};
    Ref processes = 0;
    for (Ref location = 0; location < streams->device_of.count; location++)
        processes = MAX(processes, ids[location].process + 1);
    vec_each (device, &streams->device_of) {
        const ThreadId *id = &ids[words->tracks.count];
        Ref pid = *device == NO_REF ? id->process : processes + *device;
        vec_push(&words->tracks, {pid, id->thread + 1, !table_set(&named, (Key){pid, 0}, 1)});
    }
}

static bool compute_words(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    ChromeWords *own = result;
    const ThreadId *ids = view_thread_ids(view, error);
    const Streams *streams = ids ? view_streams(view, error) : NULL;
    if (!streams || (defs_count(view->defs, SPACE_COMM) && !(own->model = view_comm(view, error))))
        return false;
    place_tracks(&own->words, ids, streams);
    own->words.is_one_rank = layout_rank_count(view_layout(view)) == 1;
    vec_push(&own->first_flows, 1);
    for (Ref location = 0; own->model && location < view_location_count(view); location++)
        vec_push(&own->first_flows,
                 *vec_last(&own->first_flows) + comm_count(own->model, location));
    return event_words_fill(&own->words, view, error);
}

static void clear_words(void *result)
{
    ChromeWords *own = result;
    event_words_clear(&own->words);
    vec_free(&own->first_flows);
}

/* Perfetto binds an arrow to a slice only before the slice's end, so it may be `early` by 1 ns. */
static void write_flows(const ChromeWriter *writer, uint64_t early)
{
    const EventWriter *events = &writer->events;
    Bytes *out = events->out;
    vec_each (end, &writer->state->pending) {
        put_text(out, end->sends ? ",\n{\"ph\":\"s\"" : ",\n{\"ph\":\"f\",\"bp\":\"e\"");
        put_text(out, ",\"name\":\"message\",\"cat\":\"mpi\",\"id\":");
        put_unsigned(out, end->id);
        put_phrase(out, &events->words->places, events->traversal->location);
        put_microseconds(out, ticks_to_nanoseconds(&events->converter, end->time) - early);
        if (end->sends) {
            put_text(out, ",\"args\":{\"bytes\":");
            put_unsigned(out, end->bytes);
            put_text(out, ",\"tag\":");
            put_unsigned(out, end->tag);
            put_char(out, '}');
        }
        put_char(out, '}');
    }
    writer->state->pending.count = 0;
}

static bool is_in_call(const CommModel *model, PointRef ref)
{
    return comm_path(model, ref) != ROOT_PATH;
}

static void note_message(const ChromeWriter *writer, const Event *event)
{
    const CommModel *model = writer->words->model;
    ChromeState *state = writer->state;
    PointRef ref = {state->traversal.location, state->point};
    while (comm_at(model, ref)->kind != event->kind)
        ref.index++;
    const SyncPoint *point = comm_at(model, ref), *partner = comm_find(model, point->partner);
    PointRef send = point_sends(point) ? ref : point->partner;
    bool is_drawn = partner && partner->kind < EV_LIMIT && is_in_call(model, ref) &&
                    is_in_call(model, point->partner);
    state->point = ref.index + 1;
    if (!is_drawn)
        return;
    if (state->pending.count && state->pending.at->time != event->time)
        write_flows(writer, 0);
    vec_push(&state->pending,
             {event->time, writer->words->first_flows.at[send.location] + send.index, point->bytes,
              (uint32_t)event_fields(&state->traversal.batch, event)[MESSAGE_TAG],
              point_sends(point)});
}

static void arrive(void *data, Ref location)
{
    const ChromeWriter *writer = data;
    writer->state->point = 0;
    if (location)
        put_track_names(&writer->events, location);
}

static void write_call(void *data, const TraversedCall *call, const CallTransition *move)
{
    const ChromeWriter *writer = data;
    const EventWriter *events = &writer->events;
    const EventWords *words = events->words;
    if (!move->direction)
        return;
    uint64_t time = ticks_to_nanoseconds(&events->converter, move->time);
    if (UNLIKELY(writer->state->pending.count))
        write_flows(writer, move->direction < 0 &&
                                time == ticks_to_nanoseconds(&events->converter,
                                                             writer->state->pending.at->time) &&
                                time > ticks_to_nanoseconds(&events->converter, call->start));
    static const char openings[][sizeof ",\n{\"ph\":\"B\""] = {",\n{\"ph\":\"E\"",
                                                               ",\n{\"ph\":\"B\""};
    char *pen = pen_down(events->out, sizeof *openings + words->regions.room + words->places.room +
                                          NUMBER_ROOM + 1);
    pen = mempcpy(pen, openings[move->direction > 0], sizeof *openings - 1);
    if (move->direction > 0)
        pen = spell_phrase(pen, &words->regions, region_phrase(events, call->slot));
    pen = spell_phrase(pen, &words->places, events->traversal->location);
    pen = spell_microseconds(pen, time);
    if (words->correlations.count || (move->event && move->event->payload)) {
        pen_lift(events->out, pen);
        if (put_arguments(events, move, NO_REF, 0))
            put_char(events->out, '}');
        pen = pen_down(events->out, 1);
    }
    *pen++ = '}';
    pen_lift(events->out, pen);
}

static void write_event(void *data, const Event *event)
{
    const ChromeWriter *writer = data;
    const SyncPoint like = {.kind = event->kind};
    if (event->kind == EV_METRIC)
        put_counters(&writer->events, event);
    else if (writer->words->model && (point_sends(&like) || point_receives(&like)))
        note_message(writer, event);
}

static void leave(void *writer)
{
    write_flows(writer, 0);
}

static void write_head(View *view, Bytes *out)
{
    const Timing *timing = view_timing(view, NULL);
    put_text(out, "{\"displayTimeUnit\":\"ns\",");
    if (timing->date != NO_DATE) {
        put_text(out, "\"baseTimeNanoseconds\":");
        put_unsigned(out, timing->date);
        put_char(out, ',');
    }
    if (layout_rank_count(view_layout(view)) == 1)
        rank_members_each(view, 0, put_member, out);
}

static bool write_trace(const Target *target, void *data, Bytes *out, bool *ended, GError **error)
{
    static const Memo memo = {sizeof(ChromeWords), compute_words, clear_words};
    static const TraversalCallbacks callbacks = {arrive, write_call, write_event, .leave = leave};
    View *view = target->view;
    ChromeState *state = data;
    const ChromeWords *words = view_memo(view, &memo, error);
    if (!words)
        return false;
    ChromeWriter writer = {
        {view, &words->words, .traversal = &state->traversal, out}, words, state};
    if (!tick_converter_init(&writer.events.converter, view, error))
        return false;
    if (!state->begun) {
        write_head(view, out);
        put_first_names(&writer.events, 0);
        put_markers(&writer.events, 0);
        state->begun = true;
        state->traversal.view = view;
    }
    if (!traversal_continue(&state->traversal, &callbacks, &writer, out, error))
        return false;
    const StreamActivities none = {0};
    const StreamActivities *all = words->words.work ? &words->words.work->activities : &none;
    for (; out->count < BLOCK_SIZE && state->activity < all->count; state->activity++)
        put_activity(&writer.events, &all->at[state->activity],
                     *vec_last(&words->first_flows) + state->activity);
    *ended = traversal_is_over(&state->traversal) && state->activity == all->count;
    if (*ended)
        put_text(out, "\n]}\n");
    return true;
}

static void visit(Visitor *visitor, void *data)
{
    ChromeState *state = data;
    traversal_visit(visitor, &state->traversal);
    visit_vec(visitor, &state->pending);
}

static const FileClass *const *classes(void)
{
    static const FileClass file = {
        .name = "trace.json",
        .write = write_trace,
        .state_size = sizeof(ChromeState),
        .visit = visit,
    };
    static const FileClass *const all[] = {&file, NULL};
    return all;
}

const Folder chrome_output = {FOLDER_MEMO, "as=chrome",
                              "trace.json for Perfetto and chrome://tracing", .classes = classes};
