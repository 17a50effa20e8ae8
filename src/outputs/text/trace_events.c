#include "outputs/text/trace_events.h"

#include "base/escape.h"
#include "trace/devices.h"
#include "trace/names.h"

#include <math.h>
#include <otf2/otf2.h>

#define STREAM_NAME "stream"

/* The words. */

/* A region without a category gets the one that PyTorch's profiler would give it. */
static const char *usual_category(const Streams *streams, const Defs *defs, uint32_t slot,
                                  bool on_stream)
{
    static const char *const activities[] = {
        [ACTIVITY_NONE] = "gpu_user_annotation", [ACTIVITY_COMPUTE] = "kernel",
        [ACTIVITY_COMMUNICATION] = "kernel",     [ACTIVITY_COPY] = "gpu_memcpy",
        [ACTIVITY_MEMSET] = "gpu_memset",
    };
    unsigned paradigm = region_paradigm(defs, slot - 1);
    if (on_stream)
        return activities[streams->regions.at[slot].activity];
    return streams->devices.count && paradigm_is_gpu(paradigm) && paradigm != OTF2_PARADIGM_OPENACC
               ? "cuda_runtime"
               : name_of(paradigm_names, paradigm);
}

static const char *producer_name(const Defs *defs, Ref region)
{
    const char *name = defs_name(defs, SPACE_REGION, region);
    const char *canonical =
        defs_string(defs, defs_word(defs, SPACE_REGION, region, REGION_CANONICAL_NAME));
    bool is_marked =
        g_str_has_prefix(name, canonical) && g_str_equal(name + strlen(canonical), " (GPU)");
    return region == NO_REF ? "undefined" : is_marked ? canonical : name;
}

/* Readers of Kineto's files find the work of a device by its categories, old or new. */
static bool is_kineto_activity(const char *category)
{
    static const char *const names[] = {
        "kernel",    "gpu_memcpy", "gpu_memset", "gpu_user_annotation",
        "cuda_sync", "memcpy",     "memset",     NULL};
    return name_find(names, category) >= 0;
}

static void add_regions(EventWords *words, const Defs *defs)
{
    auto_vec VEC(const char *) categories = {0};
    vec_pad(&categories, words->routines->of_slot.count);
    vec_each (group, &defs->spaces[SPACE_GROUP])
        for (size_t i = GROUP_MEMBERS;
             (*group)->words[GROUP_TYPE] == OTF2_GROUP_TYPE_REGIONS && i < (*group)->count; i++)
            categories.at[region_slot((Ref)(*group)->words[i])] =
                defs_string(defs, (*group)->words[DEF_NAME]);
    vec_each (category, &categories)
        vec_push(&words->is_instant, g_strcmp0(*category, "cpu_instant_event") == 0);
    for (size_t on_stream = 0; on_stream <= MIN(words->streams->devices.count, 1); on_stream++) {
        for (uint32_t slot = 0; slot < categories.count; slot++) {
            const char *category = categories.at[slot];
            if (!category || (on_stream && words->is_kineto && !is_kineto_activity(category)))
                category = usual_category(words->streams, defs, slot, on_stream);
            GString *text = phrases_begin(&words->regions);
            g_string_append(text, ",\"name\":");
            escape_append_json(text, producer_name(defs, slot - 1));
            g_string_append(text, ",\"cat\":");
            escape_append_json(text, category);
            phrases_end(&words->regions);
        }
    }
}

/* An array of the one value that `raw` is; NULL if a step or a producer has left no JSON there. */
static json_object *parse_json(const char *raw)
{
    g_autofree char *text = g_strconcat("[", raw, "]", NULL);
    json_object *array = json_tokener_parse(text);
    if (array && json_object_array_length(array) == 1 && !strstr(raw, "NaN") &&
        !strstr(raw, "Infinity"))
        return array;
    json_object_put(array);
    return NULL;
}

static void append_json_value(GString *text, const char *raw)
{
    json_object *array = *raw && strchr("[{\"tfn-0123456789", *raw) ? parse_json(raw) : NULL;
    if (array)
        g_string_append(text, json_object_to_json_string_ext(json_object_array_get_idx(array, 0),
                                                             JSON_C_TO_STRING_NOSLASHESCAPE));
    else
        escape_append_json(text, raw);
    json_object_put(array);
}

static void add_attributes(EventWords *words, const Defs *defs)
{
    vec_each (attribute, &defs->spaces[SPACE_ATTRIBUTE]) {
        vec_push(&words->is_stream,
                 g_str_equal(defs_string(defs, (*attribute)->words[DEF_NAME]), STREAM_NAME));
        vec_push(&words->is_json,
                 g_str_equal(defs_string(defs, (*attribute)->words[ATTRIBUTE_DESCRIPTION]),
                             JSON_DESCRIPTION));
    }
    if (!words->is_json.count)
        return;
    for (Space space = 0; space < MAPPED_SPACES; space++)
        phrases_add_names(&words->names[space], defs, space, escape_append_json);
    if (memchr(words->is_json.at, true, words->is_json.count))
        phrases_add_names(&words->values, defs, SPACE_STRING, append_json_value);
}

static Key call_key(Ref location, uint32_t routine, uint64_t enter)
{
    return (Key){(uint64_t)location << 32 | routine, enter};
}

/* Score-P's launches and kernels are tied by their order, which no other reader would see. */
static void add_correlations(EventWords *words)
{
    const DeviceWork *work = words->work;
    vec_each (activity, &work->activities) {
        const HostCall *launch = activity_launch(work, activity);
        if (!launch || !activity->kind || activity->tag.kind == TAG_CORRELATION)
            continue;
        table_set(&words->correlations,
                  call_key(activity->location, activity->routine, activity->begin),
                  activity->launch + UINT64_C(1));
        table_set(
            &words->correlations,
            call_key(launch->location, work->paths.all.at[launch->path].routine, launch->enter),
            activity->launch + UINT64_C(1));
    }
}

bool event_words_fill(EventWords *words, View *view, GError **error)
{
    if (!(words->streams = view_streams(view, error)) ||
        !(words->routines = view_routines(view, error)) ||
        (words->streams->devices.count && !(words->work = view_device_work(view, error))))
        return false;
    lane_owners(view->defs, &words->owners);
    add_regions(words, view->defs);
    add_attributes(words, view->defs);
    phrases_add_names(&words->members, view->defs, SPACE_MEMBER, escape_append_json);
    vec_each (track, &words->tracks) {
        g_string_append_printf(phrases_begin(&words->places),
                               ",\"pid\":%u,\"tid\":%u,\"ts\":", track->pid, track->tid);
        phrases_end(&words->places);
    }
    bool is_correlated = correlation_attribute(view->defs) != NO_REF;
    words->adds_streams = words->is_kineto || !is_correlated;
    if (words->work && !is_correlated)
        add_correlations(words);
    return true;
}

void event_words_clear(void *data)
{
    EventWords *words = data;
    vec_free(&words->tracks);
    vec_free(&words->owners);
    phrases_clear(&words->places);
    phrases_clear(&words->regions);
    phrases_clear(&words->members);
    phrases_clear(&words->values);
    for (Space space = 0; space < MAPPED_SPACES; space++)
        phrases_clear(&words->names[space]);
    vec_free(&words->is_json);
    vec_free(&words->is_stream);
    vec_free(&words->is_instant);
    table_clear(&words->correlations);
}

/* The events. */

static void put_json_string(Bytes *out, const char *raw)
{
    g_autoptr(GString) text = g_string_new(NULL);
    escape_append_json(text, raw);
    put_bytes(out, text->str, text->len);
}

static void begin_name(const EventWriter *writer, const char *whose, Ref location, const char *name)
{
    put_text(writer->out, ",\n{\"ph\":\"M\",\"name\":\"");
    put_text(writer->out, whose);
    put_text(writer->out, "_name\"");
    put_place(writer, location, view_timing(writer->view, NULL)->start);
    put_text(writer->out, ",\"args\":{\"name\":");
    put_json_string(writer->out, name);
}

static void put_owner(Bytes *out, const char *key, Ref id)
{
    put_char(out, ',');
    put_json_string(out, key);
    put_char(out, ':');
    put_unsigned(out, id);
}

void put_track_names(const EventWriter *writer, Ref location)
{
    const Defs *defs = writer->view->defs;
    const Streams *streams = writer->words->streams;
    const EventTrack *tracks = writer->words->tracks.at;
    const Layout *layout = view_layout(writer->view);
    bool on_device = is_stream(streams, location);
    if (tracks[location].names_process) {
        Ref rank = layout->places.at[location].rank;
        Ref host = rank == NO_REF ? location : layout->first_threads.at[rank];
        const char *name = on_device
                               ? streams->devices.at[streams->device_of.at[location]].name
                               : defs_name(defs, SPACE_PROCESS,
                                           defs_word(defs, SPACE_LOCATION, host, LOCATION_PROCESS));
        g_autofree char *with_rank = on_device && rank != NO_REF
                                         ? g_strdup_printf("rank %u, %s", rank, name)
                                         : g_strdup(name);
        begin_name(writer, "process", location,
                   writer->words->is_one_rank ? name_without_rank(name) : with_rank);
        if (on_device && rank != NO_REF)
            put_owner(writer->out, HOST_ARGUMENT, tracks[host].pid);
        put_text(writer->out, "}}");
    }
    if (defs_word(defs, SPACE_LOCATION, location, LOCATION_TYPE) == OTF2_LOCATION_TYPE_METRIC)
        return;
    begin_name(writer, "thread", location, defs_name(defs, SPACE_LOCATION, location));
    if (writer->words->owners.at[location] != location)
        put_owner(writer->out, LANE_ARGUMENT, tracks[writer->words->owners.at[location]].tid);
    put_text(writer->out, "}}");
}

void put_first_names(const EventWriter *writer, Ref location)
{
    put_text(writer->out, "\"traceEvents\":[");
    size_t comma = writer->out->count;
    if (location < view_location_count(writer->view)) {
        put_track_names(writer, location);
        vec_remove(writer->out, comma, 1);
    }
}

/* Readers take a number without a point or an exponent for an integer. */
static void put_number(Bytes *out, uint64_t type, uint64_t bits)
{
    if (!isfinite(value_as_double(type, bits))) {
        put_text(out, "null");
        return;
    }
    size_t start = out->count;
    put_value(out, type, bits);
    if (type_is_real(type) && !memchr(out->at + start, '.', out->count - start) &&
        !memchr(out->at + start, 'e', out->count - start))
        put_text(out, ".0");
}

static void put_attribute(const EventWriter *writer, const Attribute *attribute)
{
    const EventWords *words = writer->words;
    Space space = type_space(attribute->type);
    put_phrase(writer->out, &words->names[SPACE_ATTRIBUTE], attribute->attribute + 1);
    put_char(writer->out, ':');
    if (space != SPACE_NONE)
        put_phrase(writer->out,
                   space == SPACE_STRING && words->is_json.at[attribute->attribute]
                       ? &words->values
                       : &words->names[space],
                   name_slot(writer->view->defs, space, attribute->value));
    else
        put_number(writer->out, attribute->type, attribute->value);
}

static void begin_argument(Bytes *out, size_t *count)
{
    put_text(out, (*count)++ ? "," : ",\"args\":{");
}

static void put_correlation(const EventWriter *writer, Key call, size_t *count)
{
    uint64_t id = table_get(&writer->words->correlations, call);
    if (id) {
        begin_argument(writer->out, count);
        put_text(writer->out, "\"" CORRELATION_NAME "\":");
        put_unsigned(writer->out, id);
    }
}

/* Holistic Trace Analysis tells a device's work from the host's by this argument alone. */
static void put_stream(const EventWriter *writer, Ref location, size_t *count)
{
    begin_argument(writer->out, count);
    put_text(writer->out, "\"" STREAM_NAME "\":");
    put_unsigned(writer->out, writer->words->tracks.at[location].tid);
}

size_t put_arguments(const EventWriter *writer, const CallTransition *move, Ref left_out,
                     size_t count)
{
    const Batch *batch = &writer->traversal->batch;
    if (move->cause != CALL_RECORDED)
        return count;
    const EventWords *words = writer->words;
    Ref location = writer->traversal->location;
    bool lacks_stream = move->direction > 0 && words->adds_streams &&
                        is_stream(words->streams, location) &&
                        words->streams->regions.at[move->slot].activity;
    for (uint32_t i = 0; i < event_attribute_count(batch, move->event); i++) {
        const Attribute *attribute = &event_attributes(batch, move->event)[i];
        if (attribute->attribute == left_out)
            continue;
        begin_argument(writer->out, &count);
        put_attribute(writer, attribute);
        lacks_stream &= !words->is_stream.at[attribute->attribute];
    }
    if (move->direction > 0 && words->correlations.count)
        put_correlation(writer,
                        call_key(location, routine_of(words->routines, move->slot), move->time),
                        &count);
    if (lacks_stream)
        put_stream(writer, location, &count);
    return count;
}

/* Counters belong to a process, so an id keeps apart those of its parts and of other scopes. */
static void put_counter_id(const EventWriter *writer, Ref location, uint64_t metric)
{
    const Def *def = defs_at(writer->view->defs, SPACE_METRIC, metric);
    const EventTrack *track = &writer->words->tracks.at[location];
    Space space = SPACE_LOCATION;
    uint64_t scope = location;
    if (def->kind == DEF_METRIC_INSTANCE) {
        space = schema_space(def_schema(def), def->words, INSTANCE_SCOPE);
        scope = def->words[INSTANCE_SCOPE];
    }
    uint64_t own = defs_word(writer->view->defs, SPACE_LOCATION, location, LOCATION_PROCESS);
    if (space == SPACE_NONE || (space == SPACE_PROCESS && scope == own) ||
        (space == SPACE_LOCATION && scope == location && track->tid == 1))
        return;
    put_text(writer->out, ",\"id\":");
    if (space == SPACE_LOCATION && scope == location) {
        put_char(writer->out, '"');
        put_unsigned(writer->out, track->tid);
        put_char(writer->out, '"');
    } else {
        g_autofree char *id =
            g_strdup_printf("%s #%u", defs_name(writer->view->defs, space, scope), (Ref)scope);
        put_json_string(writer->out, id);
    }
}

void put_counters(const EventWriter *writer, const Event *event)
{
    const Traversal *traversal = writer->traversal;
    Bytes *out = writer->out;
    Sample sample;
    for (size_t i = 0; event->kind == EV_METRIC &&
                       metric_sample(writer->view->defs, &traversal->batch, event, i, &sample);
         i++) {
        /* JSON has no way to write these. */
        if (!isfinite(value_as_double(sample.type, sample.bits)))
            continue;
        put_text(out, ",\n{\"ph\":\"C\",\"name\":");
        put_phrase(out, &writer->words->members, sample.member + 1);
        put_counter_id(writer, traversal->location,
                       event_fields(&traversal->batch, event)[METRIC_REF]);
        put_place(writer, traversal->location, event->time);
        put_text(out, ",\"args\":{\"value\":");
        put_value(out, sample.type, sample.bits);
        put_text(out, "}}");
    }
}

static void put_copy(const EventWriter *writer, const StreamActivity *copy)
{
    static const char *const names[] = {"Memcpy", "Memcpy HtoD", "Memcpy DtoH", "Memcpy DtoD"};
    Bytes *out = writer->out;
    size_t count = 1;
    put_text(out, ",\n{\"ph\":\"X\",\"name\":");
    put_json_string(out, names[copy->direction]);
    put_text(out, ",\"cat\":\"gpu_memcpy\"");
    put_place(writer, copy->location, copy->begin);
    put_text(out, ",\"dur\":");
    put_microseconds(out, ticks_to_nanoseconds(&writer->converter, copy->end) -
                              ticks_to_nanoseconds(&writer->converter, copy->begin));
    put_text(out, ",\"args\":{\"bytes\":");
    put_unsigned(out, copy->bytes);
    put_correlation(writer, call_key(copy->location, OUTSIDE, copy->begin), &count);
    put_stream(writer, copy->location, &count);
    put_text(out, "}}");
}

static void put_launch_end(const EventWriter *writer, const char *phase, uint64_t flow,
                           Ref location, uint64_t time)
{
    put_text(writer->out, ",\n{\"ph\":");
    put_text(writer->out, phase);
    put_text(writer->out, ",\"name\":\"ac2g\",\"cat\":\"ac2g\",\"id\":");
    put_unsigned(writer->out, flow);
    put_place(writer, location, time);
    put_char(writer->out, '}');
}

void put_activity(const EventWriter *writer, const StreamActivity *activity, uint64_t flow)
{
    const HostCall *launch = activity_launch(writer->words->work, activity);
    if (activity->routine == OUTSIDE)
        put_copy(writer, activity);
    /* An arrow at a slice without length would be bound to the one around it. */
    if (!launch || launch->enter == launch->leave || activity->begin == activity->end)
        return;
    put_launch_end(writer, "\"s\"", flow, launch->location, launch->enter);
    put_launch_end(writer, "\"f\",\"bp\":\"e\"", flow, activity->location, activity->begin);
}

void put_markers(const EventWriter *writer, Ref location)
{
    const Defs *defs = writer->view->defs;
    const Timing *timing = view_timing(writer->view, NULL);
    vec_each (marker, &timing->markers) {
        if (marker->hidden || location == view_location_count(writer->view))
            continue;
        uint64_t text =
            defs_word(defs, SPACE_MARKER, (uint64_t)(marker - timing->markers.at), MARKER_TEXT);
        put_text(writer->out, ",\n{\"ph\":\"i\",\"s\":\"g\",\"name\":");
        put_json_string(writer->out, defs_name(defs, SPACE_TEXT, text));
        put_place(writer, location, marker->time);
        put_char(writer->out, '}');
    }
}

/* The root of the system tree is no host. */
static void visit_host(const Defs *defs, uint64_t node, MemberFunc *visit, void *data)
{
    if (node == NO_REF || defs_word(defs, SPACE_NODE, node, NODE_PARENT) == NO_REF)
        return;
    g_autofree char *valid = g_utf8_make_valid(defs_name(defs, SPACE_NODE, node), -1);
    json_object *name = json_object_new_string(valid);
    visit(data, "host_name", name);
    json_object_put(name);
}

void rank_members_each(View *view, Ref rank, MemberFunc *visit, void *data)
{
    const Defs *defs = view->defs;
    uint64_t process = defs_word(defs, SPACE_LOCATION, view_layout(view)->first_threads.at[rank],
                                 LOCATION_PROCESS);
    vec_each (detail, &defs->spaces[SPACE_DETAIL]) {
        const uint64_t *words = (*detail)->words;
        if ((*detail)->kind != DEF_PROCESS_PROPERTY || words[PROPERTY_OWNER] != process ||
            words[PROPERTY_TYPE] != OTF2_TYPE_STRING)
            continue;
        const char *name = defs_string(defs, words[PROPERTY_NAME]);
        json_object *array = g_str_has_prefix(name, JSON_PROPERTY_PREFIX)
                                 ? parse_json(defs_string(defs, words[PROPERTY_VALUE]))
                                 : NULL;
        if (array)
            visit(data, name + strlen(JSON_PROPERTY_PREFIX), json_object_array_get_idx(array, 0));
        json_object_put(array);
    }
    visit_host(defs, defs_word(defs, SPACE_PROCESS, process, PROCESS_NODE), visit, data);
}

void put_member(void *out, const char *key, json_object *value)
{
    put_json_string(out, key);
    put_char(out, ':');
    /* Holistic Trace Analysis finds the rank by a pattern that needs a space after the colon. */
    put_text(out, json_object_to_json_string_ext(value, JSON_C_TO_STRING_SPACED |
                                                            JSON_C_TO_STRING_NOSLASHESCAPE));
    put_char(out, ',');
}
