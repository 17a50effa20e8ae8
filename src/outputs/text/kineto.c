/* as=kineto: a file for each rank, as PyTorch's profiler writes them. Calls are "X" events. */
#include "outputs/formats.h"
#include "outputs/text/thread_ids.h"
#include "outputs/text/trace_events.h"
#include "trace/devices.h"

/* Devices have the low pids, as in Kineto's own files. */
enum { HOST_PID = 100000 };

typedef struct {
    EventWords words;
    Indices next;             /* by location: the next of its file, or the number of locations */
    Indices firsts;           /* by rank */
    Indices first_activities; /* by location */
    Ref overhang;             /* an attribute, or NO_REF */
} KinetoWords;

/* A slice whose length is not known yet. */
typedef struct {
    uint64_t start;
    size_t text, text_end; /* in `held`; some of the slices inside it follow */
    size_t arguments;
} OpenSlice;

typedef struct {
    bool begun;
    Traversal traversal;
    VEC(OpenSlice) open;
    Bytes held;
    Ref stream;      /* whose activities are being written, once all calls are */
    size_t activity; /* of that stream */
} KinetoState;

typedef struct {
    EventWriter events;
    const KinetoWords *words;
    KinetoState *state;
} KinetoWriter;

/* What belongs to no rank, such as a node's power, goes with the first. */
static Ref file_of(View *view, Ref location)
{
    Ref rank = view_layout(view)->places.at[location].rank;
    return rank == NO_REF ? 0 : rank;
}

static void place_tracks(KinetoWords *own, View *view, const ThreadId *ids, const Streams *streams)
{
    g_auto(Table) pids = {0}; /* a file and a device, or NO_REF for the host -> its pid + 1 */
    auto_vec Indices devices = {0}, owners = {0};
    Ref count = view_location_count(view), files = MAX(layout_rank_count(view_layout(view)), 1);
    vec_pad(&devices, files);
    lane_owners(view->defs, &owners);
    for (Ref location = 0; location < count; location++) {
        Key key = {file_of(view, location), streams->device_of.at[location]};
        bool is_new = !table_get(&pids, key);
        if (is_new)
            table_set(&pids, key, 1 + (key.b == NO_REF ? HOST_PID + key.a : devices.at[key.a]++));
        vec_push(&own->words.tracks,
                 {(Ref)table_get(&pids, key) - 1, ids[owners.at[location]].thread + 1, is_new});
    }
    vec_pad(&own->next, count);
    for (Ref file = 0; file < files; file++)
        vec_push(&own->firsts, count);
    for (Ref location = count; location--;) {
        own->next.at[location] = own->firsts.at[file_of(view, location)];
        own->firsts.at[file_of(view, location)] = location;
    }
}

static bool compute_words(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    KinetoWords *own = result;
    const ThreadId *ids = view_thread_ids(view, error);
    const Streams *streams = ids ? view_streams(view, error) : NULL;
    if (!streams)
        return false;
    place_tracks(own, view, ids, streams);
    own->words.is_kineto = own->words.is_one_rank = true;
    own->overhang = NO_REF;
    for (Ref attribute = 0; attribute < defs_count(view->defs, SPACE_ATTRIBUTE); attribute++)
        if (g_str_equal(defs_name(view->defs, SPACE_ATTRIBUTE, attribute), OVERHANG_NAME))
            own->overhang = attribute;
    if (!event_words_fill(&own->words, view, error))
        return false;
    own->first_activities =
        device_work_first_activities(own->words.work, view_location_count(view));
    return true;
}

static void clear_words(void *result)
{
    KinetoWords *own = result;
    event_words_clear(&own->words);
    vec_free(&own->next);
    vec_free(&own->firsts);
    vec_free(&own->first_activities);
}

static void begin_slice(const KinetoWriter *writer, const CallTransition *move)
{
    KinetoState *state = writer->state;
    EventWriter held = writer->events;
    OpenSlice slice = {move->time, .text = state->held.count};
    held.out = &state->held;
    put_phrase(held.out, &held.words->regions, region_phrase(&held, move->slot));
    put_place(&held, state->traversal.location, move->time);
    slice.arguments = put_arguments(&held, move, NO_REF, 0);
    slice.text_end = state->held.count;
    vec_push(&state->open, slice);
}

static uint64_t overhang_of(const KinetoWriter *writer, const CallTransition *move)
{
    const Batch *batch = &writer->state->traversal.batch;
    for (uint32_t i = 0;
         move->cause == CALL_RECORDED && i < event_attribute_count(batch, move->event); i++)
        if (event_attributes(batch, move->event)[i].attribute == writer->words->overhang)
            return event_attributes(batch, move->event)[i].value;
    return 0;
}

/*
 * Of two slices with the same times, readers take the first for the outer one, unless all come in
 * the order of their ends. So a slice is followed by those that start with it, and by its first.
 */
static void end_slice(const KinetoWriter *writer, const CallTransition *move)
{
    KinetoState *state = writer->state;
    const EventWriter *events = &writer->events;
    Bytes *out = events->out, *held = &state->held;
    OpenSlice slice = state->open.at[--state->open.count];
    size_t before = out->count;
    uint64_t length = ticks_to_nanoseconds(&events->converter, move->time) -
                      ticks_to_nanoseconds(&events->converter, slice.start) +
                      overhang_of(writer, move);
    bool is_instant = !length && events->words->is_instant.at[move->slot];
    put_text(out, is_instant ? ",\n{\"ph\":\"i\",\"s\":\"t\"" : ",\n{\"ph\":\"X\"");
    put_bytes(out, held->at + slice.text, slice.text_end - slice.text);
    if (put_arguments(events, move, writer->words->overhang, slice.arguments))
        put_char(out, '}');
    if (!is_instant) {
        put_text(out, ",\"dur\":");
        put_microseconds(out, length);
    }
    put_char(out, '}');
    vec_append(out, held->at + slice.text_end, held->count - slice.text_end);
    held->count = slice.text;
    const OpenSlice *outer = state->open.count ? vec_last(&state->open) : NULL;
    if (outer && (outer->start == slice.start || outer->text_end == held->count)) {
        vec_append(held, out->at + before, out->count - before);
        out->count = before;
    }
}

static void write_call(void *writer, const TraversedCall *call G_GNUC_UNUSED,
                       const CallTransition *move)
{
    if (move->direction)
        (move->direction > 0 ? begin_slice : end_slice)(writer, move);
}

static void write_event(void *data, const Event *event)
{
    const KinetoWriter *writer = data;
    if (event->kind == EV_METRIC)
        put_counters(&writer->events, event);
}

static void arrive(void *data, Ref location)
{
    const KinetoWriter *writer = data;
    if (writer->words->words.owners.at[location] == location && location != writer->state->stream)
        put_track_names(&writer->events, location);
}

static Ref next_location(void *data, Ref location)
{
    return ((const KinetoWriter *)data)->words->next.at[location];
}

typedef struct {
    Bytes *out;
    json_object *job;
} KinetoHead;

static void write_member(void *data, const char *key, json_object *value)
{
    KinetoHead *head = data;
    if (!g_str_equal(key, "distributedInfo"))
        put_member(head->out, key, value);
    else if (!head->job && json_object_is_type(value, json_type_object))
        head->job = json_object_get(value);
}

/* What the source says of its job holds only as long as the rank has kept its number. */
static void write_job(View *view, Ref rank, Bytes *out)
{
    KinetoHead head = {out, NULL};
    json_object *stated = NULL;
    rank_members_each(view, rank, write_member, &head);
    head.job = head.job ? head.job : json_object_new_object();
    if (!json_object_object_get_ex(head.job, "rank", &stated) ||
        json_object_get_int64(stated) != rank) {
        json_object_object_del(head.job, "pg_config");
        json_object_object_add(head.job, "rank", json_object_new_int64(rank));
        json_object_object_add(head.job, "world_size",
                               json_object_new_int64(layout_rank_count(view_layout(view))));
    }
    put_member(out, "distributedInfo", head.job);
    json_object_put(head.job);
}

/* Times stay those of the source's clock, unless that would have begun before 1970. */
static TickConverter converter_for(const View *view, const Timing *timing)
{
    TickConverter own = tick_converter_new(0, view->defs->resolution);
    return timing->end <= own.most_ticks / 2 &&
                   ticks_to_nanoseconds(&own, timing->start) <= timing->date
               ? own
               : tick_converter_new(timing->start, view->defs->resolution);
}

static void write_head(const EventWriter *writer, Ref rank, const Timing *timing)
{
    Bytes *out = writer->out;
    uint64_t base = timing->date - ticks_to_nanoseconds(&writer->converter, timing->start);
    put_text(out, "{\"schemaVersion\":1,\"displayTimeUnit\":\"ns\",");
    if (timing->date != NO_DATE && base) {
        put_text(out, "\"baseTimeNanoseconds\":");
        put_unsigned(out, base);
        put_char(out, ',');
    }
    write_job(writer->view, rank, out);
}

static void write_activities(const KinetoWriter *writer)
{
    KinetoState *state = writer->state;
    const DeviceWork *work = writer->words->words.work;
    while (writer->events.out->count < BLOCK_SIZE && state->stream < writer->words->next.count) {
        size_t index = writer->words->first_activities.at[state->stream] + state->activity++;
        const StreamActivity *activity =
            work && index < work->activities.count ? &work->activities.at[index] : NULL;
        if (activity && activity->location == state->stream) {
            put_activity(&writer->events, activity,
                         activity->tag.kind == TAG_CORRELATION ? activity->tag.id
                                                               : activity->launch + UINT64_C(1));
        } else {
            state->stream = writer->words->next.at[state->stream];
            state->activity = 0;
        }
    }
}

static bool write_rank(const Target *target, void *data, Bytes *out, bool *ended, GError **error)
{
    static const Memo memo = {sizeof(KinetoWords), compute_words, clear_words};
    static const TraversalCallbacks callbacks = {arrive, write_call, write_event,
                                                 .next = next_location};
    View *view = target->view;
    KinetoState *state = data;
    const KinetoWords *words = view_memo(view, &memo, error);
    const Timing *timing = words ? view_timing(view, error) : NULL;
    if (!timing)
        return false;
    KinetoWriter writer = {
        {view, &words->words, converter_for(view, timing), &state->traversal, out}, words, state};
    if (!state->begun) {
        Ref rank = file_of(view, target->location);
        write_head(&writer.events, rank, timing);
        state->begun = true;
        state->traversal.view = view;
        state->traversal.location = state->stream = words->firsts.at[rank];
        put_first_names(&writer.events, state->stream);
        if (!rank)
            put_markers(&writer.events, state->stream);
    }
    if (!traversal_continue(&state->traversal, &callbacks, &writer, out, error))
        return false;
    write_activities(&writer);
    *ended = state->stream == words->next.count;
    if (*ended)
        put_text(out, "\n]}\n");
    return true;
}

static void visit(Visitor *visitor, void *data)
{
    KinetoState *state = data;
    traversal_visit(visitor, &state->traversal);
    visit_vec(visitor, &state->open);
    visit_vec(visitor, &state->held);
}

static char *name_for(View *view, Ref location)
{
    const Layout *layout = view_layout(view);
    Ref rank = layout->places.at[location].rank;
    return rank != NO_REF && layout->first_threads.at[rank] == location
               ? g_strdup_printf("rank-%u.json", rank)
               : NULL;
}

static const FileClass *const *classes(void)
{
    static const FileClass file = {
        .name = "rank-N.json",
        .per_location = true,
        .name_for = name_for,
        .write = write_rank,
        .state_size = sizeof(KinetoState),
        .visit = visit,
    };
    static const FileClass *const all[] = {&file, NULL};
    return all;
}

const Folder kineto_output = {FOLDER_MEMO, "as=kineto", "rank-N.json for Holistic Trace Analysis",
                              .classes = classes};
