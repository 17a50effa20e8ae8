#include "reports/render/data.h"

#include "base/escape.h"
#include "reports/render/render.h"

enum {
    JSON_VERSION = 1,
    /* Each row repeats its callers, so without a limit a table grows as the square of its depth. */
    DEEPEST_PATH = 1000,
};

static size_t name_index(const CallPaths *paths, uint32_t path)
{
    return path ? paths->all.at[path].routine + 1 : 0;
}

/* In CSV, semicolons part the regions, as in stacks.folded. */
static void add_name(PathNames *names, const char *raw)
{
    NameForms *json = &names->json, *csv = &names->csv;
    escape_append_json(phrases_begin(&json->cell), raw);
    escape_append_json(g_string_append(phrases_begin(&json->first), "["), raw);
    escape_append_json(g_string_append(phrases_begin(&json->later), ", "), raw);
    escape_append_csv(phrases_begin(&csv->cell), raw);
    escape_append_csv_part(g_string_append(phrases_begin(&csv->first), "\""), raw, true);
    escape_append_csv_part(g_string_append(phrases_begin(&csv->later), ";"), raw, false);
    for (NameForms *forms = json; forms; forms = forms == json ? csv : NULL) {
        phrases_end(&forms->cell);
        phrases_end(&forms->first);
        phrases_end(&forms->later);
    }
}

void path_names_make(PathNames *names, const Report *report)
{
    if (!report->paths || !report->routines->all.count)
        return;
    auto_vec VEC(const char *) used = {0};
    vec_pad(&used, report->routines->all.count + 1);
    for (uint32_t path = 0; path < report->paths->all.count; path++)
        used.at[name_index(report->paths, path)] = path_region(report, path);
    vec_each (raw, &used)
        add_name(names, *raw ? *raw : "");
}

static void clear_forms(NameForms *forms)
{
    phrases_clear(&forms->cell);
    phrases_clear(&forms->first);
    phrases_clear(&forms->later);
}

void path_names_clear(void *names)
{
    clear_forms(&((PathNames *)names)->json);
    clear_forms(&((PathNames *)names)->csv);
}

typedef struct {
    const Report *report;
    const NameForms *names;
    bool is_json;
    Bytes *out;
    /* What precedes a value: for each column, and then for the one that data may add to it. */
    Phrases leads;
    GString *escaped; /* a work area */
} DataWriter;

static void clear_writer(DataWriter *writer)
{
    phrases_clear(&writer->leads);
    g_string_free(writer->escaped, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DataWriter, clear_writer)

/* To twelve decimals, which for seconds is finer than any clock. */
static inline char *spell_decimal(char *pen, double number)
{
    const int64_t ONE = 1000000000000;
    double size = fabs(number);
    int64_t whole = (int64_t)size, fraction = (int64_t)((size - (double)whole) * 1e12 + 0.5);
    if (UNLIKELY(fraction == ONE)) {
        whole++;
        fraction = 0;
    }
    if (UNLIKELY(number < 0) && (whole || fraction))
        *pen++ = '-';
    if (whole < 10)
        *pen++ = (char)('0' + whole);
    else
        pen = spell_unsigned(pen, (uint64_t)whole);
    if (!fraction)
        return pen;
    *pen++ = '.';
    pen = spell_digits(pen, (uint32_t)((uint64_t)fraction / 10000), 8);
    pen = spell_digits(pen, (uint32_t)((uint64_t)fraction % 10000), 4);
    while (pen[-1] == '0')
        pen--;
    return pen;
}

static inline void put_number(DataWriter *writer, double number, CellType type)
{
    enum { ROOM = 2 * NUMBER_ROOM };
    char *pen = pen_down(writer->out, ROOM);
    if (LIKELY(fabs(number) < 0x1p63) && (type != CELL_REAL || number == floor(number)))
        pen = spell_decimal(pen, number);
    else if (isfinite(number))
        pen += strlen(g_ascii_formatd(pen, ROOM, "%.15g", number));
    else if (writer->is_json)
        pen = stpcpy(pen, "null");
    pen_lift(writer->out, pen);
}

static void put_string(DataWriter *writer, const char *raw)
{
    g_string_truncate(writer->escaped, 0);
    if (raw)
        (writer->is_json ? escape_append_json : escape_append_csv)(writer->escaped, raw);
    else if (writer->is_json)
        g_string_append(writer->escaped, "null");
    put_bytes(writer->out, writer->escaped->str, writer->escaped->len);
}

static void put_region(DataWriter *writer, uint32_t path)
{
    put_phrase(writer->out, &writer->names->cell, name_index(writer->report->paths, path));
}

static void put_path(DataWriter *writer, uint32_t path)
{
    const CallPath *paths = writer->report->paths->all.at;
    const Phrases *first = &writer->names->first, later = writer->names->later;
    uint32_t parts[DEEPEST_PATH];
    size_t count = 0, room = first->room + PHRASE_BLOCK;
    for (uint32_t each = path; each && count < DEEPEST_PATH; each = paths[each].parent) {
        uint32_t name = parts[count++] = paths[each].routine + 1;
        room += later.ends.at[name + 1] - later.ends.at[name];
    }
    if (!count) {
        put_text(writer->out, writer->is_json ? "[]" : "");
    } else if (count == 1 && !writer->is_json) {
        put_region(writer, path);
    } else {
        char *pen = spell_phrase(pen_down(writer->out, room), first, parts[--count]);
        while (count)
            pen = spell_phrase(pen, &later, parts[--count]);
        *pen = writer->is_json ? ']' : '"';
        pen_lift(writer->out, pen + 1);
    }
}

/* The innermost calls of a table's paths lie all over memory. Each takes some rows to arrive. */
static inline void prefetch_paths(const Report *report, const ReportTable *table, size_t row,
                                  size_t column)
{
    enum { CALLS = 3, ROWS_PER_CALL = 2 };
    const CallPath *paths = report->paths->all.at;
    for (size_t call = 0; call < CALLS && row + (size_t)CALLS * ROWS_PER_CALL < table->rows;
         call++) {
        size_t ahead = row + (CALLS - call) * ROWS_PER_CALL;
        double number = table->values.at[ahead * table->width + column].number;
        uint32_t path = isnan(number) ? ROOT_PATH : (uint32_t)number;
        for (size_t outer = 0; outer < call; outer++)
            path = paths[path].parent;
        __builtin_prefetch(&paths[path]);
    }
}

/* The key of the column that data adds after this one, or NULL. */
static char *added_key(const Report *report, const Column *column)
{
    if (column->type == CELL_RANK && report->source_ranks.count)
        return g_strconcat("source_", column->key, NULL);
    return column->type == CELL_PATH ? g_strdup("region") : NULL;
}

static void add_leads(DataWriter *writer, const Column *column)
{
    g_autofree char *added = added_key(writer->report, column);
    const char *keys[] = {column->key, added ? added : ""};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        GString *lead = phrases_begin(&writer->leads);
        if (writer->leads.ends.count > 1)
            g_string_append(lead, writer->is_json ? ", " : ",");
        if (writer->is_json)
            g_string_append_printf(lead, "\"%s\": ", keys[i]);
        phrases_end(&writer->leads);
    }
}

static inline void put_cell(DataWriter *writer, size_t place, CellType type, Value value)
{
    const Indices *source_ranks = &writer->report->source_ranks;
    put_phrase(writer->out, &writer->leads, 2 * place);
    if (type == CELL_TEXT) {
        put_string(writer, value.text);
        return;
    }
    bool is_known = !isnan(value.number);
    if (type == CELL_PATH && is_known) {
        put_path(writer, (uint32_t)value.number);
        put_phrase(writer->out, &writer->leads, 2 * place + 1);
        put_region(writer, (uint32_t)value.number);
        return;
    }
    put_number(writer, value.number, type);
    if (type == CELL_PATH || (type == CELL_RANK && source_ranks->count)) {
        put_phrase(writer->out, &writer->leads, 2 * place + 1);
        put_number(writer, is_known ? cell_ref(source_ranks->at[(Ref)value.number]).number : NAN,
                   CELL_RANK);
    }
}

/* Gives true once the table has ended. */
static bool put_rows(DataWriter *writer, const ReportTable *table, size_t *row)
{
    const Column *columns = table->class->columns;
    phrases_clear(&writer->leads);
    for (size_t i = 0; i < table->width; i++)
        add_leads(writer, &columns[i]);
    for (; *row < table->rows && writer->out->count < BLOCK_SIZE; ++*row) {
        const Value *values = table->values.at + *row * table->width;
        if (writer->is_json && *row)
            put_char(writer->out, ',');
        if (writer->is_json)
            put_text(writer->out, "\n   {");
        for (size_t i = 0; i < table->width; i++) {
            if (columns[i].type == CELL_PATH)
                prefetch_paths(writer->report, table, *row, i);
            put_cell(writer, i, columns[i].type, values[i]);
        }
        put_char(writer->out, writer->is_json ? '}' : '\n');
    }
    return *row == table->rows;
}

#define put_printed(writer, ...)                                                                   \
    (g_string_printf((writer)->escaped, __VA_ARGS__),                                              \
     put_text((writer)->out, (writer)->escaped->str))

static void put_sentences(DataWriter *writer, const char *key, const Sentences *sentences)
{
    put_printed(writer, ",\n \"%s\": [", key);
    vec_each (sentence, sentences) {
        put_text(writer->out, sentence == sentences->at ? "" : ",\n  ");
        put_string(writer, *sentence);
    }
    put_char(writer->out, ']');
}

static void begin_json_table(DataWriter *writer, size_t index)
{
    if (index < writer->report->tables.count)
        put_printed(writer, "%s\n  \"%s\": [", index ? "," : "",
                    writer->report->tables.at[index].class->name);
}

static void begin_json(DataWriter *writer)
{
    const Report *report = writer->report;
    put_printed(writer, "{\"report\": \"%s\", \"version\": %d", report->class->name, JSON_VERSION);
    put_sentences(writer, "warnings", &report->warnings);
    put_sentences(writer, "summary", &report->summary);
    put_text(writer->out, ",\n \"facts\": {");
    vec_each (fact, &report->facts) {
        add_leads(writer, &fact->column);
        put_cell(writer, (size_t)(fact - report->facts.at), fact->column.type, fact->value);
    }
    put_text(writer->out, "},\n \"tables\": {");
    begin_json_table(writer, 0);
}

bool render_json(const Report *report, const PathNames *names, DataPosition *next, Bytes *out)
{
    g_auto(DataWriter) writer = {report, &names->json, true, out, .escaped = g_string_new(NULL)};
    if (!next->has_begun)
        begin_json(&writer);
    next->has_begun = true;
    for (; next->table < report->tables.count; next->row = 0) {
        if (!put_rows(&writer, &report->tables.at[next->table], &next->row))
            return false;
        put_char(out, ']');
        begin_json_table(&writer, ++next->table);
    }
    put_char(out, '}');
    put_sentences(&writer, "notes", &report->notes);
    put_text(out, "}\n");
    return true;
}

bool render_csv(const Report *report, const PathNames *names, const ReportTable *table,
                DataPosition *next, Bytes *out)
{
    g_auto(DataWriter) writer = {report, &names->csv, false, out, .escaped = g_string_new(NULL)};
    for (const Column *column = table->class->columns; !next->has_begun && column->key; column++) {
        g_autofree char *added = added_key(report, column);
        put_printed(&writer, "%s%s%s%c", column->key, added ? "," : "", added ? added : "",
                    column[1].key ? ',' : '\n');
    }
    next->has_begun = true;
    return put_rows(&writer, table, &next->row);
}
