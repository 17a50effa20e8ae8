/* A Trace into the notation. */
#include "label.h"
#include "notation.h"
#include "test.h"

#include <inttypes.h>
#include <otf2/otf2.h>

static const char *label_of(const Trace *trace, const Record *definition);

/* With the fewest digits that give the same number back. */
static void append_real(GString *text, Type type, uint64_t bits)
{
    OTF2_AttributeValue narrow = {.uint32 = (uint32_t)bits}, wide = {.uint64 = bits};
    double value = type == TYPE_FLOAT ? narrow.float32 : wide.float64;
    char digits[G_ASCII_DTOSTR_BUF_SIZE];

    for (int precision = type == TYPE_FLOAT ? 6 : 15; precision <= 17; precision++) {
        g_snprintf(digits, sizeof digits, "%.*g", precision, value);
        double back = g_ascii_strtod(digits, NULL);
        if (type == TYPE_FLOAT ? (float)back == narrow.float32 : back == value)
            break;
    }
    g_string_append(text, digits);
}

static void append_value(GString *text, const Trace *trace, Type type, uint64_t value)
{
    const Record *definition = is_reference(type) ? trace_find(trace, type, value) : NULL;

    if (definition)
        g_string_append(text, label_of(trace, definition));
    else if (type == TYPE_TEXT)
        append_quoted(text, slot_text(value));
    else if (type == TYPE_FLOAT || type == TYPE_DOUBLE)
        append_real(text, type, value);
    else if (type >= TYPE_INT8 && type <= TYPE_INT64)
        g_string_append_printf(text, "%" PRId64, (int64_t)value);
    else if (value == NONE)
        g_string_append(text, "none");
    else if (type_word(type, value))
        g_string_append(text, type_word(type, value));
    else
        g_string_append_printf(text, "%s%" PRIu64, is_reference(type) ? "#" : "", value);
}

static void append_field(GString *text, const Trace *trace, const Record *record, unsigned place,
                         char separator)
{
    unsigned stride = layout_of(record->kind)->field[place].stride;
    unsigned first = stride ? place + stride - 1 : place;
    unsigned end = stride ? record->count : place + 1;

    for (unsigned slot = first; slot < end; slot += MAX(stride, 1)) {
        if (slot > first)
            g_string_append_c(text, separator);
        append_value(text, trace, slot_type(record->kind, record->field, slot),
                     record->field[slot]);
    }
}

static void append_pair(GString *text, const Trace *trace, const Record *record, const char *first,
                        char separator, const char *second)
{
    const Layout *layout = layout_of(record->kind);

    if (record_get(record, first) != NONE) {
        append_field(text, trace, record, (unsigned)layout_find(layout, first), 0);
        g_string_append_c(text, separator);
    }
    append_field(text, trace, record, (unsigned)layout_find(layout, second), 0);
}

static void append_label(GString *text, const Trace *trace, const Record *definition)
{
    const Layout *layout = layout_of(definition->kind);
    Kind kind = definition->kind;
    const char *name = trace_name(trace, TYPE_STRING, definition->field[1]);

    if (kind == KIND_Location)
        append_location(text, definition->field[0]);
    else if (kind == KIND_Callpath || kind == KIND_CallingContext)
        append_pair(text, trace, definition, "parent", '/', "region");
    else if (kind == KIND_Callsite || kind == KIND_SourceCodeLocation)
        append_pair(text, trace, definition, "file", ':', "line");
    else if (kind == KIND_MetricInstance)
        append_pair(text, trace, definition, "class", '@', "recorder");
    else if (kind == KIND_MetricClass)
        append_field(text, trace, definition, layout->count - 1, '+');
    else if (kind == KIND_Group && !*name)
        append_field(text, trace, definition, layout->count - 1, ',');
    else if (kind == KIND_Comm && strcmp(name, "MPI_COMM_WORLD") == 0)
        g_string_append(text, "world");
    else
        append_field(text, trace, definition, kind == KIND_DefMarker ? 2 : 1, 0);
    if (text->len == 0)
        g_string_append(text, "''");
}

static const char *label_of(const Trace *trace, const Record *definition)
{
    char *label = g_hash_table_lookup(trace->labels, definition);

    if (!label) {
        GString *text = g_string_new("");

        /* What a definition that is its own ancestor finds. */
        g_hash_table_insert(trace->labels, (Record *)definition, g_strdup("..."));
        append_label(text, trace, definition);
        label = g_string_free(text, FALSE);
        g_hash_table_insert(trace->labels, (Record *)definition, label);
    }
    return label;
}

static void append_fields(GString *text, const Trace *trace, const Record *record,
                          const char *label)
{
    const Layout *layout = layout_of(record->kind);

    for (unsigned place = label != NULL; place < layout->count; place++) {
        const Field *field = &layout->field[place];
        g_autofree char *preset = field_default(record->kind, field, label);
        size_t start = text->len;

        g_string_append_printf(text, preset ? " %s=" : " ", field->name);
        size_t value = text->len;
        append_field(text, trace, record, place, ',');
        if (g_strcmp0(preset, text->str + value) == 0 ||
            (record->kind == KIND_Location && g_strcmp0(preset, "auto") == 0))
            g_string_truncate(text, start);
    }
}

void record_print(GString *text, const Trace *trace, const Record *record)
{
    const Layout *layout = layout_of(record->kind);
    const char *label = layout->space != TYPE_NONE ? label_of(trace, record) : NULL;

    if (record->kind < EVENT_KIND_COUNT)
        g_string_append_printf(text, "%" PRIu64 " ", record->time);
    if (record->kind == KIND_Enter || record->kind == KIND_Leave) {
        g_string_append_c(text, record->kind == KIND_Enter ? '+' : '-');
        append_field(text, trace, record, 0, 0);
    } else {
        g_string_append_printf(text, label ? "%s %s" : "%s", layout->word, label);
        append_fields(text, trace, record, label);
    }
    for (unsigned i = 0; i < record->attribute_count; i++) {
        const Attribute *attribute = &record->attribute[i];

        append_value(g_string_append(text, " @"), trace, TYPE_ATTRIBUTE, attribute->id);
        append_value(g_string_append(text, "="), trace, (Type)attribute->type, attribute->value);
    }
}

static void append_events(GString *text, const Trace *trace, const Location *location)
{
    for (unsigned i = 0; i < location->events->len; i++)
        record_print(g_string_append(text, i ? "; " : ""), trace, location->events->pdata[i]);
}

static int compare_locations(const void *a, const void *b)
{
    return compare_location_ids(((const Location *)a)->id, ((const Location *)b)->id);
}

const char *trace_events_text(const Trace *trace)
{
    g_autoptr(GSList) sorted = NULL;
    GString *text = g_string_new("");

    for (unsigned i = 0; i < trace->locations->len; i++)
        sorted = g_slist_prepend(sorted, trace->locations->pdata[i]);
    sorted = g_slist_sort(sorted, compare_locations);
    for (const GSList *link = sorted; link; link = link->next) {
        const Location *location = link->data;

        append_location(text, location->id);
        append_events(g_string_append(text, location->events->len ? ": " : ":"), trace, location);
        g_string_append_c(text, '\n');
    }
    return test_keep(g_string_free(text, FALSE));
}

const char *events_of(const char *anchor)
{
    g_autoptr(Trace) trace = trace_read(anchor);

    return trace_events_text(trace);
}

const char *location_events(const char *anchor, const char *label)
{
    g_autoptr(Trace) trace = trace_read(anchor);
    const Location *location = trace_location(trace, location_id(label));
    GString *text = g_string_new("");

    require(location, "%s has no location %s", anchor, label);
    append_events(text, trace, location);
    return test_keep(g_string_free(text, FALSE));
}

const char *trace_definitions_text(const Trace *trace, const char *words)
{
    g_auto(GStrv) wanted = words ? split_unquoted(words, " ") : NULL;
    GString *text = g_string_new("");

    for (unsigned i = 0; i < trace->definitions->len; i++) {
        const Record *record = trace->definitions->pdata[i];
        Kind kind = record->kind;

        if (wanted ? g_strv_contains((const char *const *)wanted, layout_of(kind)->word)
                   : kind != KIND_String && kind != KIND_Archive && kind != KIND_Property) {
            record_print(text, trace, record);
            g_string_append_c(text, '\n');
        }
    }
    return test_keep(g_string_free(text, FALSE));
}

const char *definitions_of(const char *anchor, const char *words)
{
    g_autoptr(Trace) trace = trace_read(anchor);

    return trace_definitions_text(trace, words);
}

/* Single spaces, and a line break only before a location's label or a definition. */
static const char *normal_form(const char *notation)
{
    g_auto(GStrv) statements = split_unquoted(notation, ";\n");
    GString *text = g_string_new("");

    for (char **statement = statements; *statement; statement++) {
        g_auto(GStrv) words = split_unquoted(*statement, " ");
        g_autofree char *joined = g_strjoinv(" ", words);

        if (!*words)
            continue;
        if (!g_ascii_isdigit(**words) || g_str_has_suffix(*words, ":"))
            g_string_append(text, text->len ? "\n" : "");
        else
            g_string_append(text, text->len && text->str[text->len - 1] == ':' ? " " : "; ");
        g_string_append(text, joined);
    }
    return test_keep(g_string_free(text, FALSE));
}

void assert_statements_at(const char *file, int line, const char *actual, const char *expected)
{
    assert_text_at(file, line, normal_form(actual), normal_form(expected));
}
