/* A report for people: as text, and as parts of a page. */
#include "base/escape.h"
#include "reports/render/grid.h"
#include "reports/render/render.h"

enum { PATH_WIDTH = 48, LEAST_PARTING_WIDTH = 10, DEEPEST_INDENT = 16 };

/* The end of a path tells most, so outer calls give way first. A short name keeps its caller. */
char *spell_path(const Report *report, uint32_t path)
{
    GString *text = g_string_new(NULL);
    for (unsigned parts = 0; path || !parts; parts++) {
        uint32_t parent = report->paths->all.at[path].parent;
        g_autofree char *name = short_name(report->view, path_region(report, path));
        g_autofree char *part = g_strconcat(name, parts ? "/" : "", NULL);
        bool is_enough = parts > 1 || text->len > PATH_WIDTH / 2;
        if (is_enough && text->len + strlen(part) + (parent ? 4 : 0) > PATH_WIDTH) {
            g_string_prepend(text, ".../");
            break;
        }
        g_string_prepend(text, part);
        path = parent;
    }
    return g_string_free(text, FALSE);
}

static char *indent_path(const Report *report, uint32_t path)
{
    unsigned depth = 0;
    for (uint32_t each = path; each; each = report->paths->all.at[each].parent)
        depth++;
    const char *name = path_region(report, path);
    return depth <= DEEPEST_INDENT
               ? g_strdup_printf("%*s%s", 2 * ((int)MAX(depth, 1) - 1), "", name)
               : g_strdup_printf("%*s[%u] %s", 2 * (DEEPEST_INDENT - 1), "", depth, name);
}

char *spell_rank(const Report *report, Ref rank)
{
    Ref source = rank < report->source_ranks.count ? report->source_ranks.at[rank] : NO_REF;
    return source == NO_REF || source == rank
               ? g_strdup_printf("%u", rank)
               : g_strdup_printf("%u (%u in the source)", rank, source);
}

/* In full if it is whole or large, and else to four digits. */
static char *spell_real(double number)
{
    double size = fabs(number);
    if (size < 0x1p63 && (size >= 1000 || size == floor(size)))
        return g_strconcat(number < 0 ? "-" : "", show_count((uint64_t)llround(size)).text, NULL);
    return g_strdup_printf("%.4g", number);
}

static char *spell_cell(const Report *report, const Column *column, Value value)
{
    if (column->type == CELL_TEXT)
        return g_strdup(value.text ? value.text : "-");
    if (isnan(value.number) || (value.number == 0 && column->flags & COLUMN_SPARSE))
        return g_strdup("-");
    const char *sign = value.number < 0 ? "-" : "";
    switch (column->type) {
    case CELL_COUNT:
        return spell_real(round(value.number));
    case CELL_NUMBER:
        return g_strdup_printf("%.0f", value.number);
    case CELL_SECONDS:
        return g_strconcat(sign, show_seconds(fabs(value.number)).text, NULL);
    case CELL_BYTES:
    case CELL_BANDWIDTH:
        return g_strconcat(sign, show_bytes(fabs(value.number)).text,
                           column->type == CELL_BYTES ? "" : "/s", NULL);
    case CELL_SHARE:
        return g_strdup(show_percent(value.number, 1).text);
    case CELL_RANK:
        return spell_rank(report, (Ref)value.number);
    case CELL_PATH:
        return (column->flags & COLUMN_INDENTED ? indent_path : spell_path)(report,
                                                                            (uint32_t)value.number);
    default:
        return spell_real(value.number);
    }
}

static bool is_shown(const Column *column, bool continued)
{
    return column->title &&
           (column->flags & COLUMN_KEY || !(column->flags & COLUMN_CONTINUED) != continued);
}

static bool is_hidden(const ReportTable *table, size_t row)
{
    return row < table->hidden.count && table->hidden.at[row];
}

static bool is_shortened_path(const Column *column)
{
    return column->type == CELL_PATH && !(column->flags & COLUMN_INDENTED);
}

/* Maps each shown path's text to the longest path that all with this text begin with. */
static GHashTable *find_stems(const Report *report, const ReportTable *table, size_t most_rows)
{
    GHashTable *stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t row = 0, shown = 0; row < table->rows && (!most_rows || shown < most_rows); row++) {
        shown += !is_hidden(table, row);
        for (size_t i = 0; i < table->width && !is_hidden(table, row); i++) {
            double number = table->values.at[row * table->width + i].number;
            if (!table->class->columns[i].title || !is_shortened_path(&table->class->columns[i]) ||
                isnan(number))
                continue;
            uint32_t path = (uint32_t)number, stem = path;
            char *text = spell_path(report, path);
            void *known;
            if (g_hash_table_lookup_extended(stems, text, NULL, &known))
                stem = GPOINTER_TO_UINT(known);
            while (stem != path) {
                uint32_t *later = stem > path ? &stem : &path;
                *later = report->paths->all.at[*later].parent;
            }
            g_hash_table_insert(stems, text, GUINT_TO_POINTER(stem));
        }
    }
    return stems;
}

/* Paths that differ only in what is left out get the call at which they part. */
static char *spell_apart(const Report *report, GHashTable *stems, uint32_t path)
{
    g_autofree char *text = spell_path(report, path);
    uint32_t stem = GPOINTER_TO_UINT(g_hash_table_lookup(stems, text));
    if (stem == path || !g_str_has_prefix(text, ".../"))
        return g_steal_pointer(&text);
    while (report->paths->all.at[path].parent != stem)
        path = report->paths->all.at[path].parent;
    g_autofree char *name = short_name(report->view, path_region(report, path));
    GString *apart = g_string_new(stem ? ".../" : "");
    unsigned room = PATH_WIDTH - MIN(text_width(text), PATH_WIDTH) + LEAST_PARTING_WIDTH;
    text_append_column(apart, name, MIN(text_width(name), room));
    g_string_append_printf(apart, "/%s", text);
    return g_string_free(apart, FALSE);
}

/* `left_out` gets the number of rows past `most_rows`. */
static Grid *table_grid(const Report *report, const ReportTable *table, bool continued,
                        size_t most_rows, size_t *left_out)
{
    const Column *columns = table->class->columns;
    Grid *grid = grid_new();
    for (const Column *column = columns; column->key; column++)
        if (is_shown(column, continued))
            grid_add_column(grid, column->title,
                            column->type == CELL_TEXT || column->type == CELL_PATH);
    g_autoptr(GHashTable) stems = find_stems(report, table, most_rows);
    *left_out = 0;
    for (size_t row = 0, shown = 0; row < table->rows; row++) {
        if (is_hidden(table, row))
            continue;
        if (most_rows && shown++ >= most_rows) {
            ++*left_out;
            continue;
        }
        for (size_t i = 0; i < table->width; i++) {
            if (!is_shown(&columns[i], continued))
                continue;
            Value value = table->values.at[row * table->width + i];
            g_autofree char *cell = is_shortened_path(&columns[i]) && !isnan(value.number)
                                        ? spell_apart(report, stems, (uint32_t)value.number)
                                        : spell_cell(report, &columns[i], value);
            grid_add_cell(grid, cell);
        }
    }
    return grid;
}

static Grid *facts_grid(const Report *report)
{
    Grid *grid = grid_new();
    grid_add_column(grid, "", true);
    grid_add_column(grid, "", true);
    vec_each (fact, &report->facts) {
        g_autofree char *cell =
            fact->column.title ? spell_cell(report, &fact->column, fact->value) : NULL;
        if (cell) {
            grid_add_cell(grid, fact->column.title);
            grid_add_cell(grid, cell);
        }
    }
    return grid;
}

static void begin_paragraph(GString *text)
{
    if (text->len)
        g_string_append_c(text, '\n');
}

static void append_sentence(GString *text, const char *lead, const char *raw)
{
    g_autoptr(GString) plain = g_string_new(lead);
    text_append_plain(plain, raw);
    text_append_wrapped(text, plain->str, 0);
}

static void append_sentences(GString *text, const char *lead, const Sentences *sentences)
{
    if (sentences->count)
        begin_paragraph(text);
    vec_each (sentence, sentences)
        append_sentence(text, lead, *sentence);
}

static void append_grid(GString *text, const Grid *grid, const char *heading)
{
    if (!grid_has_rows(grid))
        return;
    begin_paragraph(text);
    if (heading)
        append_sentence(text, "", heading);
    grid_append(grid, text);
}

static void append_table(const Report *report, const ReportTable *table, bool continued,
                         GString *text)
{
    const TableClass *class = table->class;
    size_t left_out;
    g_autoptr(Grid) grid = table_grid(report, table, continued, class->most_rows, &left_out);
    append_grid(text, grid, continued ? class->continued_heading : class->heading);
    if (left_out && grid_has_rows(grid))
        g_string_append_printf(text, "and %s more\n", show_count(left_out).text);
}

void render_text(const Report *report, GString *text)
{
    g_autoptr(Grid) facts = facts_grid(report);
    append_sentences(text, "Warning: ", &report->warnings);
    append_sentences(text, "", &report->summary);
    append_grid(text, facts, NULL);
    vec_each (table, &report->tables) {
        append_table(report, table, false, text);
        if (table->class->continued_heading)
            append_table(report, table, true, text);
    }
    append_sentences(text, "", &report->notes);
}

void render_html_sentences(const Sentences *sentences, const char *class, GString *text)
{
    vec_each (sentence, sentences) {
        g_string_append_printf(text, "<p class=\"%s\">", class);
        escape_append_xml(text, *sentence);
        g_string_append(text, "</p>\n");
    }
}

void render_html_facts(const Report *report, GString *text)
{
    g_autoptr(Grid) facts = facts_grid(report);
    grid_append_html(facts, text);
}

size_t render_html_table(const Report *report, const ReportTable *table, size_t most_rows,
                         GString *text)
{
    size_t left_out;
    g_autoptr(Grid) grid = table_grid(report, table, false, most_rows, &left_out);
    grid_append_html(grid, text);
    return left_out;
}

void render_html(const Report *report, GString *text)
{
    render_html_sentences(&report->warnings, "warning", text);
    render_html_sentences(&report->summary, "answer", text);
    render_html_facts(report, text);
    vec_each (table, &report->tables) {
        size_t left_out;
        g_autoptr(Grid) grid = table_grid(report, table, false, table->class->most_rows, &left_out);
        if (table->class->heading && grid_has_rows(grid))
            render_html_sentences(&(Sentences){(const char **)&table->class->heading, 1, 1},
                                  "heading", text);
        grid_append_html(grid, text);
    }
    render_html_sentences(&report->notes, "note", text);
}
