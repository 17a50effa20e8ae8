#include "reports/report.h"

#include "reports/render/render.h"
#include "reports/warnings.h"

static const char *keep(Report *report, const char *text)
{
    return text ? g_string_chunk_insert_const(report->strings, text) : NULL;
}

void report_add_sentence(Report *report, Sentences *to, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    vec_push(to, keep(report, sentence));
}

void report_lead_warnings(Report *report)
{
    const char **all = report->warnings.at, *last = *vec_last(&report->warnings);
    memmove(all + 1, all, (report->warnings.count - 1) * sizeof *all);
    *all = last;
}

static Value value_of(Report *report, CellType type, Cell cell)
{
    if (type == CELL_TEXT)
        return (Value){.text = keep(report, cell.text)};
    return (Value){cell.in_ticks ? cell.number / (double)report->view->defs->resolution
                                 : cell.number};
}

void report_fact(Report *report, const char *key, CellType type, const char *title, Cell cell)
{
    vec_push(&report->facts, {{key, type, title, 0}, value_of(report, type, cell)});
}

ReportTable *report_table(const Report *report, const char *name)
{
    vec_each (table, &report->tables)
        if (g_str_equal(table->class->name, name))
            return table;
    return NULL;
}

const Value *report_find_fact(const Report *report, const char *key)
{
    vec_each (fact, &report->facts)
        if (g_str_equal(fact->column.key, key))
            return &fact->value;
    return NULL;
}

static ReportTable *table_of(const Report *report, const TableClass *class)
{
    ReportTable *table = report->tables.at;
    while (table->class != class)
        table++;
    return table;
}

void report_add_row(Report *report, const TableClass *class, const Cell *cells)
{
    ReportTable *table = table_of(report, class);
    Value *values = vec_extend(&table->values, table->width);
    for (size_t i = 0; i < table->width; i++)
        values[i] = value_of(report, class->columns[i].type, cells[i]);
    table->rows++;
}

void report_hide_last_row(Report *report, const TableClass *class)
{
    ReportTable *table = table_of(report, class);
    vec_pad(&table->hidden, table->rows);
    *vec_last(&table->hidden) = true;
}

static size_t find_column(const ReportTable *table, const char *key)
{
    size_t column = 0;
    while (!g_str_equal(table->class->columns[column].key, key))
        column++;
    return column;
}

Value table_value(const ReportTable *table, size_t row, const char *key)
{
    return table->values.at[row * table->width + find_column(table, key)];
}

/* What is not known comes last. */
static int compare_rows(const void *a, const void *b, void *column)
{
    double x = ((const Value *)a)[*(size_t *)column].number;
    double y = ((const Value *)b)[*(size_t *)column].number;
    return isnan(x) || isnan(y) ? ORDER(!isnan(y), !isnan(x)) : ORDER(y, x);
}

void report_sort_from(Report *report, const TableClass *class, size_t first_row, const char *key)
{
    ReportTable *table = table_of(report, class);
    size_t column = find_column(table, key);
    if (first_row < table->rows)
        g_qsort_with_data(table->values.at + first_row * table->width,
                          (int)(table->rows - first_row), table->width * sizeof(Value),
                          compare_rows, &column);
}

static const char *keep_and_free(Report *report, char *text)
{
    const char *kept = keep(report, text);
    g_free(text);
    return kept;
}

const char *report_name(Report *report, const char *raw)
{
    return keep_and_free(report, short_name(report->view, raw));
}

const char *report_path(Report *report, uint32_t path)
{
    return keep_and_free(report, spell_path(report, path));
}

const char *report_rank(Report *report, Ref rank)
{
    if (rank == NO_REF)
        return "no rank";
    g_autofree char *number = spell_rank(report, rank);
    return keep_and_free(report, g_strconcat("rank ", number, NULL));
}

const char *report_location(Report *report, Ref location)
{
    const LocationInfo *place = &view_layout(report->view)->places.at[location];
    const char *name = report_name(report, defs_name(report->view->defs, SPACE_LOCATION, location));
    if (place->rank == NO_REF)
        return name;
    const char *rank = report_rank(report, place->rank);
    return keep_and_free(report, place->thread == NO_REF
                                     ? g_strdup_printf("%s %s", rank, name)
                                     : g_strdup_printf("%s thread %u", rank, place->thread));
}

static void find_source_ranks(Report *report)
{
    bool is_renumbered = false;
    for (Ref rank = 0; rank < layout_rank_count(view_layout(report->view)); rank++) {
        vec_push(&report->source_ranks, view_source_rank(report->view, rank));
        is_renumbered |=
            *vec_last(&report->source_ranks) != rank && *vec_last(&report->source_ranks) != NO_REF;
    }
    if (!is_renumbered)
        vec_free(&report->source_ranks);
}

static bool place_window(Report *report, GError **error)
{
    View *view = report->view;
    const Scope *scope = view_scope(view, error);
    const Timing *timing = scope && scope->is_window ? view_timing(view, error) : NULL;
    if (!timing)
        return scope && !scope->is_window;
    uint64_t from = timing->start - scope->uncut_start, to = timing->end - scope->uncut_start;
    report_fact(report, "source_start_s", CELL_SECONDS, NULL, TICKS(from));
    report_fact(report, "source_end_s", CELL_SECONDS, NULL, TICKS(to));
    report_note(report, "This window lies from %s to %s in the source.",
                show_ticks(view, from).text, show_ticks(view, to).text);
    return true;
}

bool report_build(Report *report, const ReportClass *class, View *view,
                  const Analysis *const *likely, GError **error)
{
    *report = (Report){class, view, .strings = g_string_chunk_new(4096)};
    for (const TableClass *const *table = class->tables; table && *table; table++) {
        size_t width = 0;
        while ((*table)->columns[width].key)
            width++;
        vec_push(&report->tables, {*table, .width = width});
    }
    find_source_ranks(report);
    if (!view->class->compares) /* that repeats the warnings of each run */
        warn_of_steps(report);
    if (class->stands_alone)
        return class->build(report, view, error);
    return analyse_and_warn(report, likely, error) && class->build(report, view, error) &&
           place_window(report, error);
}

void report_clear(void *data)
{
    Report *report = data;
    vec_each (table, &report->tables) {
        vec_free(&table->values);
        vec_free(&table->hidden);
    }
    vec_free(&report->tables);
    if (report->owned)
        report->free_owned(report->owned);
    vec_free(&report->warnings);
    vec_free(&report->summary);
    vec_free(&report->notes);
    vec_free(&report->facts);
    vec_free(&report->source_ranks);
    g_clear_pointer(&report->strings, g_string_chunk_free);
}
