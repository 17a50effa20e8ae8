/*
 * as=chrome: the Trace Event Format. Calls are "B" and "E" events: unlike "X" events, their order
 * says how calls nest even where times are equal.
 */
#include "base/escape.h"
#include "outputs/formats.h"
#include "outputs/text/messages.h"
#include "outputs/text/put.h"
#include "outputs/text/thread_ids.h"
#include "outputs/text/tour.h"
#include "trace/names.h"

#include <math.h>
#include <otf2/otf2.h>

typedef struct {
    Phrases openings; /* of an "E" event, then of a "B" for each region slot */
    Phrases names[MAPPED_SPACES], members;
    Phrases thread_ids; /* by location: its pid and tid, and the key of the time */
} JsonFragments;

typedef struct {
    bool begun;
    Tour tour;
    MessageMatcher matcher;
    uint64_t flows;
} ChromeState;

typedef struct {
    View *view;
    const Defs *defs;
    const JsonFragments *words;
    const ThreadId *thread_ids;
    TickConverter converter;
    ChromeState *state;
    Bytes *out;
} JsonWriter;

static void add_openings(Phrases *openings, const Defs *defs)
{
    g_string_append(phrases_begin(openings), ",\n{\"ph\":\"E\"");
    phrases_end(openings);
    for (uint64_t slot = 0; slot <= defs_count(defs, SPACE_REGION); slot++) {
        GString *text = phrases_begin(openings);
        g_string_append(text, ",\n{\"ph\":\"B\",\"name\":");
        escape_append_json(text, slot ? defs_name(defs, SPACE_REGION, slot - 1) : "undefined");
        g_string_append_printf(text, ",\"cat\":\"%s\"",
                               name_of(paradigm_names, region_paradigm(defs, slot - 1)));
        phrases_end(openings);
    }
}

static bool compute_vocabulary(View *view, const Memo *memo G_GNUC_UNUSED, void *result,
                               GError **error)
{
    JsonFragments *words = result;
    const ThreadId *thread_ids = view_thread_ids(view, error);
    if (!thread_ids)
        return false;
    add_openings(&words->openings, view->defs);
    phrases_add_names(&words->members, view->defs, SPACE_MEMBER, escape_append_json);
    /* Only attributes refer to other names. */
    for (Space space = 0; defs_count(view->defs, SPACE_ATTRIBUTE) && space < MAPPED_SPACES; space++)
        phrases_add_names(&words->names[space], view->defs, space, escape_append_json);
    for (const ThreadId *thread_id = thread_ids; thread_id < thread_ids + view_location_count(view);
         thread_id++) {
        g_string_append_printf(phrases_begin(&words->thread_ids),
                               ",\"pid\":%u,\"tid\":%u,\"ts\":", thread_id->process,
                               thread_id->thread);
        phrases_end(&words->thread_ids);
    }
    return true;
}

static void clear_vocabulary(void *result)
{
    JsonFragments *words = result;
    phrases_clear(&words->openings);
    phrases_clear(&words->members);
    phrases_clear(&words->thread_ids);
    for (Space space = 0; space < MAPPED_SPACES; space++)
        phrases_clear(&words->names[space]);
}

static inline void put_place(const JsonWriter *writer, Ref location, uint64_t time)
{
    put_phrase(writer->out, &writer->words->thread_ids, location);
    put_microseconds(writer->out, ticks_to_nanoseconds(&writer->converter, time));
}

static void put_string(Bytes *out, const char *raw)
{
    g_autoptr(GString) text = g_string_new(NULL);
    escape_append_json(text, raw);
    put_bytes(out, text->str, text->len);
}

static void write_name(const JsonWriter *writer, const char *whose, Ref location, const char *name)
{
    put_text(writer->out, "\n{\"ph\":\"M\",\"name\":\"");
    put_text(writer->out, whose);
    put_text(writer->out, "_name\"");
    put_place(writer, location, 0);
    put_text(writer->out, ",\"args\":{\"name\":");
    put_string(writer->out, name);
    put_text(writer->out, "}}");
}

static void write_process_name(const JsonWriter *writer, Ref location)
{
    uint64_t process = defs_word(writer->defs, SPACE_LOCATION, location, LOCATION_PROCESS);
    write_name(writer, "process", location, defs_name(writer->defs, SPACE_PROCESS, process));
}

static void arrive(void *data, Ref location)
{
    const JsonWriter *writer = data;
    const ThreadId *thread_id = &writer->thread_ids[location];
    if (!thread_id->thread && thread_id->process != writer->thread_ids[0].process) {
        put_char(writer->out, ',');
        write_process_name(writer, location);
    }
    if (defs_word(writer->defs, SPACE_LOCATION, location, LOCATION_TYPE) !=
        OTF2_LOCATION_TYPE_METRIC) {
        put_char(writer->out, ',');
        write_name(writer, "thread", location, defs_name(writer->defs, SPACE_LOCATION, location));
    }
}

static void put_arguments(const JsonWriter *writer, const Event *event)
{
    const Batch *batch = &writer->state->tour.batch;
    const Phrases *names = writer->words->names;
    Bytes *out = writer->out;
    uint32_t count = event_attribute_count(batch, event);
    for (uint32_t i = 0; i < count; i++) {
        const Attribute *attribute = &event_attributes(batch, event)[i];
        Space space = type_space(attribute->type);
        put_text(out, i ? "," : ",\"args\":{");
        put_phrase(out, &names[SPACE_ATTRIBUTE], attribute->attribute + 1);
        put_char(out, ':');
        if (space != SPACE_NONE)
            put_phrase(out, &names[space], name_slot(writer->defs, space, attribute->value));
        else if (isfinite(value_as_double(attribute->type, attribute->value)))
            put_value(out, attribute->type, attribute->value);
        else
            put_text(out, "null");
    }
    if (count)
        put_char(out, '}');
}

static void write_call(void *data, const Call *call, CallChange change, const Event *cause)
{
    const JsonWriter *writer = data;
    if (change == CALL_ABANDONED)
        return;
    const JsonFragments *words = writer->words;
    const Tour *tour = &writer->state->tour;
    bool begins = change == CALL_BEGINS || change == CALL_RESUMES;
    char *pen =
        pen_down(writer->out, words->openings.room + words->thread_ids.room + NUMBER_ROOM + 1);
    pen = spell_phrase(pen, &words->openings, begins ? call->slot + 1 : 0);
    pen = spell_phrase(pen, &words->thread_ids, tour->location);
    pen = spell_microseconds(pen, ticks_to_nanoseconds(&writer->converter, tour->time));
    if (cause && cause->payload) {
        pen_lift(writer->out, pen);
        put_arguments(writer, cause);
        pen = pen_down(writer->out, 1);
    }
    *pen++ = '}';
    pen_lift(writer->out, pen);
}

/* Counters belong to a process, so an id keeps apart those of its parts and of other scopes. */
static void put_counter_id(const JsonWriter *writer, Ref location, uint64_t metric)
{
    const Def *def = defs_at(writer->defs, SPACE_METRIC, metric);
    Space space = SPACE_LOCATION;
    uint64_t scope = location;
    if (def->kind == DEF_METRIC_INSTANCE) {
        space = schema_space(def_schema(def), def->words, INSTANCE_SCOPE);
        scope = def->words[INSTANCE_SCOPE];
    }
    uint64_t own = defs_word(writer->defs, SPACE_LOCATION, location, LOCATION_PROCESS);
    if (space == SPACE_NONE || (space == SPACE_PROCESS && scope == own) ||
        (space == SPACE_LOCATION && scope == location && !writer->thread_ids[location].thread))
        return;
    put_text(writer->out, ",\"id\":");
    if (space == SPACE_LOCATION && scope == location) {
        put_unsigned(writer->out, writer->thread_ids[location].thread);
    } else {
        g_autofree char *id =
            g_strdup_printf("%s #%u", defs_name(writer->defs, space, scope), (Ref)scope);
        put_string(writer->out, id);
    }
}

static void write_counters(void *data, const Event *event)
{
    const JsonWriter *writer = data;
    const Tour *tour = &writer->state->tour;
    Bytes *out = writer->out;
    Sample sample;
    for (size_t i = 0;
         event->kind == EV_METRIC && metric_sample(writer->defs, &tour->batch, event, i, &sample);
         i++) {
        /* JSON has no way to write these. */
        if (!isfinite(value_as_double(sample.type, sample.bits)))
            continue;
        put_text(out, ",\n{\"ph\":\"C\",\"name\":");
        put_phrase(out, &writer->words->members, sample.member + 1);
        put_counter_id(writer, tour->location, event_fields(&tour->batch, event)[METRIC_REF]);
        put_place(writer, tour->location, event->time);
        put_text(out, ",\"args\":{\"value\":");
        put_value(out, sample.type, sample.bits);
        put_text(out, "}}");
    }
}

static void put_flow_end(const JsonWriter *writer, const EventRef *where)
{
    put_text(writer->out, ",\"name\":\"message\",\"cat\":\"mpi\",\"id\":");
    put_unsigned(writer->out, writer->state->flows);
    put_place(writer, where->location, where->time);
}

static void write_flow(void *data, const Transfer *message)
{
    const JsonWriter *writer = data;
    Bytes *out = writer->out;
    if (!message_was_sent(message) || !message_was_received(message))
        return;
    writer->state->flows++;
    put_text(out, ",\n{\"ph\":\"s\"");
    put_flow_end(writer, operation_first(&message->send));
    put_text(out, ",\"args\":{\"bytes\":");
    put_unsigned(out, message->send.bytes);
    put_text(out, ",\"tag\":");
    put_unsigned(out, CHANNEL_TAG(message->send.channel));
    put_text(out, "}},\n{\"ph\":\"f\",\"bp\":\"e\"");
    put_flow_end(writer, operation_last(&message->receive));
    put_char(out, '}');
}

/* Up to the end of a first event, so that every other can begin with a comma. */
static void write_head(const JsonWriter *writer, const Timing *timing)
{
    Bytes *out = writer->out;
    put_text(out, "{\"displayTimeUnit\":\"ns\",");
    if (timing->date != NO_DATE) {
        put_text(out, "\"baseTimeNanoseconds\":");
        put_unsigned(out, timing->date);
        put_char(out, ',');
    }
    put_text(out, "\"traceEvents\":[");
    if (view_location_count(writer->view))
        write_process_name(writer, 0);
}

static bool write_trace(const Target *target, void *data, Bytes *out, bool *ended, GError **error)
{
    static const Memo vocabulary = {sizeof(JsonFragments), compute_vocabulary, clear_vocabulary};
    static const Guide guide = {arrive, write_call, write_counters};
    View *view = target->view;
    ChromeState *state = data;
    JsonWriter writer = {view, view->defs, .state = state, .out = out};
    if (!(writer.words = view_memo(view, &vocabulary, error)) ||
        !(writer.thread_ids = view_thread_ids(view, error)) ||
        !tick_converter_init(&writer.converter, view, error))
        return false;
    if (!state->begun) {
        write_head(&writer, view_timing(view, NULL));
        state->begun = true;
        state->tour.view = view;
    }
    if (!tour_is_over(&state->tour))
        return tour_continue(&state->tour, &guide, &writer, out, error);
    *ended = !defs_count(view->defs, SPACE_COMM);
    if (!*ended &&
        !messages_continue(&state->matcher, view, write_flow, &writer, out, ended, error))
        return false;
    if (*ended)
        put_text(out, "\n]}\n");
    return true;
}

static void visit(Visitor *visitor, void *data)
{
    ChromeState *state = data;
    tour_visit(visitor, &state->tour);
    matcher_visit(visitor, &state->matcher);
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
