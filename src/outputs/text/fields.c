#include "outputs/text/fields.h"

#include "base/text.h"
#include "trace/names.h"

#include <inttypes.h>

// clang-format off
static const char *const collective_names[] = {
    "barrier", "bcast", "gather", "gatherv", "scatter", "scatterv", "allgather", "allgatherv",
    "alltoall", "alltoallv", "alltoallw", "allreduce", "reduce", "reduce_scatter", "scan", "exscan",
    "reduce_scatter_block", "create_handle", "destroy_handle", "allocate", "deallocate",
    "create_handle_and_allocate", "destroy_handle_and_deallocate", NULL,
};

/* The fields whose values have names; in any kind of record, unless one is given. */
static const struct {
    const char *field, *record;
    const char *const *names;
} enumerations[] = {
    {"collectiveOp", NULL, collective_names},
    {"paradigm", NULL, paradigm_names},
    {"model", NULL, paradigm_names},
    {"role", NULL, role_names},
    {"type", "Location", location_type_names},
    {"type", "LocationGroup", (const char *const[]){"unknown", "process", "accelerator", NULL}},
    {"type", "Group", (const char *const[]){"unknown", "locations", "regions", "metric",
                                            "comm_locations", "comm_group", "comm_self", NULL}},
    {"mode", "IoOperationBegin", (const char *const[]){"read", "write", "flush", NULL}},
};
// clang-format on

void append_quoted(GString *text, const char *raw)
{
    g_autofree char *plain = text_plain(raw);
    g_string_append_c(text, '"');
    for (const char *next = plain; *next; next++) {
        if (*next == '"')
            g_string_append_c(text, '\\');
        g_string_append_c(text, *next);
    }
    g_string_append_c(text, '"');
}

static void add_names(Phrases *names, const Defs *defs, Space space)
{
    bool is_text = space == SPACE_STRING || space == SPACE_TEXT;
    g_string_append(phrases_begin(names), "undefined");
    phrases_end(names);
    for (Ref ref = 0; ref < defs_count(defs, space); ref++) {
        const char *name = defs_name(defs, space, ref);
        if (*name || is_text)
            append_quoted(names->text, name);
        else
            g_string_append_printf(names->text, "#%u", ref);
        phrases_end(names);
    }
}

static void add_kind(Phrases *kinds, const Schema *schema)
{
    g_string_append(phrases_begin(kinds), schema->name ? schema->name : "");
    phrases_end(kinds);
    for (size_t i = 0; i < MAX_FIELDS; i++) {
        if (schema->fields[i].name)
            g_string_append_printf(kinds->text, " %s=", schema->fields[i].name);
        phrases_end(kinds);
    }
}

static bool compute(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    Lexicon *lexicon = result;
    const Defs *defs = lexicon->defs = view->defs;
    for (Space space = 0; space < SPACE_COUNT; space++)
        add_names(&lexicon->names[space], defs, space);
    for (EventKind kind = 0; kind < EV_LIMIT; kind++)
        add_kind(&lexicon->kinds, &event_kinds[kind].schema);
    vec_each (location, &defs->spaces[SPACE_LOCATION]) {
        g_string_append_printf(phrases_begin(&lexicon->locations), " %" PRIu64 " ",
                               (*location)->words[LOCATION_ID]);
        phrases_end(&lexicon->locations);
    }
    return tick_converter_init(&lexicon->converter, view, error);
}

static void clear(void *result)
{
    Lexicon *lexicon = result;
    for (Space space = 0; space < SPACE_COUNT; space++)
        phrases_clear(&lexicon->names[space]);
    phrases_clear(&lexicon->locations);
    phrases_clear(&lexicon->kinds);
}

const Lexicon *view_lexicon(View *view, GError **error)
{
    static const Memo memo = {sizeof(Lexicon), compute, clear};
    return view_memo(view, &memo, error);
}

static void put_name(Bytes *out, const Lexicon *lexicon, Space space, uint64_t ref)
{
    put_phrase(out, &lexicon->names[space], name_slot(lexicon->defs, space, ref));
}

static void put_enumerated(Bytes *out, const Schema *schema, const Field *field, uint64_t value)
{
    for (size_t i = 0; i < G_N_ELEMENTS(enumerations); i++) {
        if (strcmp(enumerations[i].field, field->name) != 0 ||
            (enumerations[i].record && strcmp(enumerations[i].record, schema->name) != 0))
            continue;
        const char *name = name_of(enumerations[i].names, value);
        /* A value from a later OTF2 keeps its number. */
        if (!value || strcmp(name, "unknown") != 0) {
            put_text(out, name);
            return;
        }
    }
    put_unsigned(out, value);
}

static void put_field(Bytes *out, const Lexicon *lexicon, const Schema *schema,
                      const uint64_t *words, size_t index)
{
    const Field *field = schema_field(schema, index);
    Space space = schema_space(schema, words, index);
    uint64_t word = words[index];
    if (space != SPACE_NONE)
        put_name(out, lexicon, space, word);
    else if (field->type == FIELD_VALUE || field->type == FIELD_METRIC)
        put_value(out, words[index - 1], word);
    else if (field->type == FIELD_TIME)
        put_seconds(out, ticks_to_nanoseconds(&lexicon->converter, word));
    else if (field->type == FIELD_I64)
        put_signed(out, (int64_t)word);
    else if (field->type == FIELD_U8)
        put_enumerated(out, schema, field, word);
    else if (word == (field->type == FIELD_U64 ? UINT64_MAX : UINT32_MAX))
        put_text(out, "undefined");
    else
        put_unsigned(out, word);
}

static void put_samples(Bytes *out, const Lexicon *lexicon, const Batch *batch, const Event *event)
{
    Sample sample;
    for (size_t i = 0; metric_sample(lexicon->defs, batch, event, i, &sample); i++) {
        put_char(out, ' ');
        put_name(out, lexicon, SPACE_MEMBER, sample.member);
        put_char(out, '=');
        put_value(out, sample.type, sample.bits);
    }
}

static void put_payload(Bytes *out, const Lexicon *lexicon, const Batch *batch, const Event *event)
{
    const Schema *schema = &event_kinds[event->kind].schema;
    if (event->kind == EV_METRIC) {
        /* Instances of one class differ only in their number. */
        put_text(out, " metric=#");
        put_unsigned(out, event_fields(batch, event)[METRIC_REF]);
        put_samples(out, lexicon, batch, event);
    }
    for (size_t i = 0; event->kind != EV_METRIC && i < event_field_count(batch, event); i++) {
        size_t field = (size_t)(schema_field(schema, i) - schema->fields);
        put_phrase(out, &lexicon->kinds, event->kind * (1 + MAX_FIELDS) + 1 + field);
        put_field(out, lexicon, schema, event_fields(batch, event), i);
    }
    for (size_t i = 0; i < event_attribute_count(batch, event); i++) {
        const Attribute *attribute = &event_attributes(batch, event)[i];
        put_text(out, " @");
        put_name(out, lexicon, SPACE_ATTRIBUTE, attribute->attribute);
        put_char(out, '=');
        if (type_space(attribute->type) == SPACE_NONE)
            put_value(out, attribute->type, attribute->value);
        else
            put_name(out, lexicon, type_space(attribute->type), attribute->value);
    }
}

void put_event(Bytes *out, const Lexicon *lexicon, Ref location, const Batch *batch,
               const Event *event)
{
    const Phrases *regions = &lexicon->names[SPACE_REGION];
    char *pen = pen_down(out, NUMBER_ROOM + lexicon->locations.room + lexicon->kinds.room +
                                  regions->room + 2);
    pen = spell_seconds(pen, ticks_to_nanoseconds(&lexicon->converter, event->time));
    pen = spell_phrase(pen, &lexicon->locations, location);
    pen = spell_phrase(pen, &lexicon->kinds, (size_t)event->kind * (1 + MAX_FIELDS));
    if (event->kind == EV_ENTER || event->kind == EV_LEAVE) {
        *pen++ = ' ';
        pen = spell_phrase(pen, regions, event->slot);
    }
    if (event->payload) {
        pen_lift(out, pen);
        put_payload(out, lexicon, batch, event);
        pen = pen_down(out, 1);
    }
    *pen++ = '\n';
    pen_lift(out, pen);
}

void put_definition(Bytes *out, const Lexicon *lexicon, Space space, Ref ref, const uint64_t *words)
{
    const Def *def = defs_at(lexicon->defs, space, ref);
    const Schema *schema = def_schema(def);
    put_text(out, schema->name);
    if (space != SPACE_DETAIL) {
        put_text(out, " #");
        put_unsigned(out, ref);
    }
    for (size_t i = 0; i < def->count; i++) {
        const Field *field = schema_field(schema, i);
        if (field->type == FIELD_TYPE)
            continue;
        if (i > schema->fixed && schema->repeated == 1) {
            put_char(out, ',');
        } else {
            put_char(out, ' ');
            put_text(out, field->name);
            put_char(out, '=');
        }
        put_field(out, lexicon, schema, words, i);
        /* Many definitions share a name, such as the first threads of all processes. */
        Space target = schema_space(schema, words, i);
        if (target != SPACE_NONE && target != SPACE_STRING && target != SPACE_TEXT &&
            *defs_name(lexicon->defs, target, words[i])) {
            put_char(out, '#');
            put_unsigned(out, words[i]);
        }
    }
    put_char(out, '\n');
}
