/* A report for programs: as JSON, and a table as CSV. Names are whole, and no row is left out. */
#include "base/escape.h"
#include "outputs/text/put.h"
#include "reports/render/render.h"

enum {
    JSON_VERSION = 1,
    /* Each row repeats its callers, so without a limit a table grows as the square of its depth. */
    DEEPEST_PATH = 1000,
};

typedef struct {
    const Report *report;
    bool is_json;
    GString *text;
    VEC(char *) names; /* by routine + 1, as they are written, once they are needed */
    Indices path;      /* a work area */
    GString *joined;   /* likewise */
} DataWriter;

static void clear_writer(DataWriter *writer)
{
    vec_each (name, &writer->names)
        g_free(*name);
    vec_free(&writer->names);
    vec_free(&writer->path);
    if (writer->joined)
        g_string_free(writer->joined, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DataWriter, clear_writer)

/* To twelve decimals, which for seconds is finer than any clock. */
static void put_number(DataWriter *writer, double number, CellType type)
{
    const uint64_t MILLION = 1000000;
    char digits[G_ASCII_DTOSTR_BUF_SIZE + NUMBER_ROOM], *pen = digits;
    double size = fabs(number);
    if (!isfinite(number)) {
        g_string_append(writer->text, writer->is_json ? "null" : "");
        return;
    }
    if (size >= 0x1p63 || (type == CELL_REAL && size != floor(size))) {
        g_string_append(writer->text, g_ascii_formatd(digits, sizeof digits, "%.15g", number));
        return;
    }
    uint64_t whole = (uint64_t)size;
    uint64_t fraction = (uint64_t)llrint((size - (double)whole) * 1e12);
    whole += fraction / (MILLION * MILLION);
    fraction %= MILLION * MILLION;
    if (number < 0 && (whole || fraction))
        *pen++ = '-';
    pen = spell_unsigned(pen, whole);
    if (fraction) {
        *pen++ = '.';
        pen = spell_padded(spell_padded(pen, fraction / MILLION, 6), fraction % MILLION, 6);
        while (pen[-1] == '0')
            pen--;
    }
    g_string_append_len(writer->text, digits, pen - digits);
}

static void put_string(DataWriter *writer, const char *raw)
{
    if (raw)
        (writer->is_json ? escape_append_json : escape_append_csv)(writer->text, raw);
    else if (writer->is_json)
        g_string_append(writer->text, "null");
}

/* What precedes a value. */
static void put_key(DataWriter *writer, const char *prefix, const char *key, bool is_first)
{
    GString *text = writer->text;
    if (!is_first)
        g_string_append(text, writer->is_json ? ", " : ",");
    if (writer->is_json)
        g_string_append(g_string_append(g_string_append(g_string_append_c(text, '"'), prefix), key),
                        "\": ");
}

static const char *json_region(DataWriter *writer, uint32_t path)
{
    size_t index = path ? writer->report->paths->all.at[path].routine + 1 : 0;
    vec_pad(&writer->names, index + 1);
    if (!writer->names.at[index]) {
        GString *name = g_string_new(NULL);
        escape_append_json(name, path_region(writer->report, path));
        writer->names.at[index] = g_string_free(name, FALSE);
    }
    return writer->names.at[index];
}

/* In CSV, semicolons part the regions, as in stacks.folded. */
static void put_path(DataWriter *writer, uint32_t path)
{
    Indices *parts = &writer->path;
    for (; path && parts->count < DEEPEST_PATH; path = writer->report->paths->all.at[path].parent)
        vec_push(parts, path);
    writer->joined = writer->joined ? g_string_truncate(writer->joined, 0) : g_string_new(NULL);
    GString *to = writer->is_json ? g_string_append_c(writer->text, '[') : writer->joined;
    while (parts->count) {
        path = parts->at[--parts->count];
        g_string_append(to, writer->is_json ? json_region(writer, path)
                                            : path_region(writer->report, path));
        if (parts->count)
            g_string_append(to, writer->is_json ? ", " : ";");
    }
    if (writer->is_json)
        g_string_append_c(to, ']');
    else
        put_string(writer, to->str);
}

static void put_cell(DataWriter *writer, const Column *column, Value value, bool is_first)
{
    const Report *report = writer->report;
    bool is_known = column->type == CELL_TEXT || !isnan(value.number);
    put_key(writer, "", column->key, is_first);
    if (column->type == CELL_TEXT)
        put_string(writer, value.text);
    else if (column->type == CELL_PATH && is_known)
        put_path(writer, (uint32_t)value.number);
    else
        put_number(writer, value.number, column->type);
    if (column->type == CELL_PATH) {
        put_key(writer, "", "region", false);
        if (is_known && writer->is_json)
            g_string_append(writer->text, json_region(writer, (uint32_t)value.number));
        else
            put_string(writer, is_known ? path_region(report, (uint32_t)value.number) : NULL);
    } else if (column->type == CELL_RANK && report->source_ranks.count) {
        put_key(writer, "source_", column->key, false);
        put_number(writer,
                   is_known ? cell_ref(report->source_ranks.at[(Ref)value.number]).number : NAN,
                   CELL_RANK);
    }
}

static void put_row(DataWriter *writer, const ReportTable *table, size_t row)
{
    for (size_t i = 0; i < table->width; i++)
        put_cell(writer, &table->class->columns[i], table->values.at[row * table->width + i], !i);
}

static void put_sentences(DataWriter *writer, const char *key, const Sentences *sentences)
{
    g_string_append_printf(writer->text, ",\n \"%s\": [", key);
    vec_each (sentence, sentences) {
        g_string_append(writer->text, sentence == sentences->at ? "" : ",\n  ");
        put_string(writer, *sentence);
    }
    g_string_append_c(writer->text, ']');
}

void render_json(const Report *report, GString *text)
{
    g_auto(DataWriter) writer = {report, true, .text = text};
    g_string_append_printf(text, "{\"report\": \"%s\", \"version\": %d", report->class->name,
                           JSON_VERSION);
    put_sentences(&writer, "warnings", &report->warnings);
    put_sentences(&writer, "summary", &report->summary);
    g_string_append(text, ",\n \"facts\": {");
    vec_each (fact, &report->facts)
        put_cell(&writer, &fact->column, fact->value, fact == report->facts.at);
    g_string_append(text, "},\n \"tables\": {");
    vec_each (table, &report->tables) {
        g_string_append_printf(text, "%s\n  \"%s\": [", table == report->tables.at ? "" : ",",
                               table->class->name);
        for (size_t row = 0; row < table->rows; row++) {
            g_string_append(text, row ? ",\n   {" : "\n   {");
            put_row(&writer, table, row);
            g_string_append_c(text, '}');
        }
        g_string_append_c(text, ']');
    }
    g_string_append_c(text, '}');
    put_sentences(&writer, "notes", &report->notes);
    g_string_append(text, "}\n");
}

void render_csv(const Report *report, const ReportTable *table, GString *text)
{
    g_auto(DataWriter) writer = {report, false, .text = text};
    for (const Column *column = table->class->columns; column->key; column++) {
        g_string_append_printf(text, "%s%s", column == table->class->columns ? "" : ",",
                               column->key);
        if (column->type == CELL_PATH)
            g_string_append(text, ",region");
        else if (column->type == CELL_RANK && report->source_ranks.count)
            g_string_append_printf(text, ",source_%s", column->key);
    }
    g_string_append_c(text, '\n');
    for (size_t row = 0; row < table->rows; row++) {
        put_row(&writer, table, row);
        g_string_append_c(text, '\n');
    }
}
