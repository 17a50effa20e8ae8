/* Two passes: one learns what each column holds and how it is written, and one takes the values. */
#include "steps/combine/readings.h"

#include "base/pool.h"
#include "base/text.h"
#include "steps/combine/cells.h"
#include "steps/combine/keys.h"

#include <math.h>

/* A time of more than three years is taken for Unix time. */
#define FIRST_UNIX_TIME (100000000 * NANOSECONDS)

typedef struct {
    size_t numbers, texts;
    unsigned conventions;
    bool has_commas;    /* in numbers that do not show what they mean */
    bool unit_is_known; /* from the heading, or from a cell before */
} CsvColumn;

typedef struct {
    Readings *readings;
    Header *header;
    VEC(CsvColumn) columns;
    Rows rows;
    size_t timed_rows;
    GString *joined; /* a day and a time, or the keys */
    GTimeZone *zone;
} CsvReader;

static bool refuse(const char *cell, const char *reason, GError **error)
{
    enum { LONGEST = 60 };
    g_autofree char *start = g_strndup(cell, LONGEST), *plain = text_plain(start);
    return fail(error, ERROR_DAMAGED, "\"%s\" %s", plain, reason);
}

static void labels_add(Labels *labels, const char *value)
{
    if (!g_hash_table_contains(labels->places, value)) {
        vec_push(&labels->values, g_strdup(value));
        g_hash_table_add(labels->places, *vec_last(&labels->values));
    }
}

/* The shorter first, so that numbers come in their order. */
static int compare_labels(const void *a, const void *b)
{
    const char *x = *(char *const *)a, *y = *(char *const *)b;
    return strlen(x) != strlen(y) ? ORDER(strlen(x), strlen(y)) : strcmp(x, y);
}

static void labels_number(Labels *labels)
{
    vec_sort(&labels->values, compare_labels);
    for (size_t i = 0; i < labels->values.count; i++)
        g_hash_table_insert(labels->places, labels->values.at[i], GUINT_TO_POINTER(i));
}

static uint32_t labels_find(const Labels *labels, const char *value)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(labels->places, value));
}

static void labels_clear(Labels *labels)
{
    g_clear_pointer(&labels->places, g_hash_table_unref);
    vec_each (value, &labels->values)
        g_free(*value);
    vec_free(&labels->values);
}

static const char *key_cells(CsvReader *reader)
{
    return keys_join(&reader->header->keys, &reader->rows, reader->joined);
}

static const char *time_cell(CsvReader *reader)
{
    const char *time = row_cell(&reader->rows, reader->header->time);
    if (reader->header->day == NO_COLUMN)
        return time;
    g_string_printf(reader->joined, "%s %s", row_cell(&reader->rows, reader->header->day), time);
    return reader->joined->str;
}

static bool check_width(const CsvReader *reader, GError **error)
{
    const Header *header = reader->header;
    size_t width = row_width(&reader->rows), named = header->columns.count;
    while (named && !*header->columns.at[named - 1].cell)
        named--;
    while (width > named && !*row_cell(&reader->rows, width - 1))
        width--;
    return width == named ||
           fail(error, ERROR_DAMAGED, "the row has %zu cell%s, and the header has %zu; %s", width,
                plural(width), named,
                width < named ? "complete the row or remove it"
                              : "put a cell that holds the separator in quotes");
}

static bool survey_row(CsvReader *reader, GError **error)
{
    const Header *header = reader->header;
    Number number;
    Date date;
    labels_add(&reader->readings->hosts, row_cell(&reader->rows, header->host));
    labels_add(&reader->readings->indices, key_cells(reader));
    for (size_t i = 0; i < reader->columns.count; i++) {
        CsvColumn *column = &reader->columns.at[i];
        const char *cell = i == header->time ? time_cell(reader) : row_cell(&reader->rows, i);
        if (number_scan(cell, &number)) {
            column->numbers++;
            column->conventions |= number.shows;
            column->has_commas |= number.assumes == CONVENTION_COMMA;
        } else if (i == header->time && date_scan(cell, &date)) {
            column->conventions |= date.shows;
        } else {
            column->texts += !cell_is_missing(cell);
        }
    }
    return check_width(reader, error);
}

/* A column that does not show its decimal mark has that of the others, and else a point. */
static void settle_columns(CsvReader *reader)
{
    const Header *header = reader->header;
    unsigned common = 0;
    bool commas = false;
    for (size_t i = 0; i < reader->columns.count; i++) {
        CsvColumn *column = &reader->columns.at[i];
        const Heading *heading = &header->columns.at[i];
        bool ignored = !header_splits_or_times(header, i) &&
                       (!*heading->name || i == header->counter || column->texts > column->numbers);
        vec_push(&reader->readings->ignored, ignored);
        column->unit_is_known = *heading->unit;
        common |= ignored ? 0 : column->conventions & NUMBER_CONVENTIONS;
        commas |= !ignored && column->has_commas;
    }
    /* Semicolons make room for decimal commas. Elsewhere 1,234 stays unsettled. */
    if (!common)
        common = !commas ? CONVENTION_POINT : header->separator == ';' ? CONVENTION_COMMA : 0;
    vec_each (column, &reader->columns)
        column->conventions |= column->conventions & NUMBER_CONVENTIONS ? 0 : common;
}

static void settle_labels(Readings *readings)
{
    labels_number(&readings->hosts);
    labels_number(&readings->indices);
    vec_pad(&readings->samples, readings->hosts.values.count);
}

static bool settle_number(const CsvReader *reader, size_t column, const char *cell, Number *number,
                          GError **error)
{
    return number_settle(number, reader->columns.at[column].conventions) ||
           refuse(cell,
                  "may have decimals or thousands, and the file does not settle which; write "
                  "numbers with a decimal point and nothing between the thousands",
                  error);
}

/* Without a unit, the size of a Unix time tells whether it counts s, ms, us or ns. */
static int64_t guess_unit(const Number *number)
{
    int64_t unit = NANOSECONDS, whole;
    if (!number_times(number, 1, &whole))
        return unit;
    for (; unit > 1 && whole >= 100 * NANOSECONDS; whole /= 1000)
        unit /= 1000;
    return unit;
}

static bool read_count(const CsvReader *reader, const char *cell, Number *number, int64_t *time,
                       GError **error)
{
    if (!settle_number(reader, reader->header->time, cell, number, error))
        return false;
    const char *name =
        *number->unit ? number->unit : reader->header->columns.at[reader->header->time].unit;
    bool unnamed = !*name || !g_ascii_strcasecmp(name, "utc") || !g_ascii_strcasecmp(name, "unix");
    int64_t unit = unnamed ? guess_unit(number) : time_unit(name);
    if (!unit)
        return refuse(name, "is not a unit of time; use ns, us, ms, s, min or h", error);
    return number_times(number, unit, time) || refuse(cell, "is too large for a time", error);
}

static bool read_date(const CsvReader *reader, const char *cell, int64_t *time, bool *dated,
                      GError **error)
{
    g_autoptr(GError) reason = NULL;
    Date date;
    if (!date_scan(cell, &date))
        return refuse(cell, "is not a time; write seconds, Unix time or 2024-05-31 12:00:00.5",
                      error);
    *dated = date.year;
    date.zoned |= !g_ascii_strcasecmp(reader->header->columns.at[reader->header->time].unit, "utc");
    return date_value(date, reader->columns.at[reader->header->time].conventions, reader->zone,
                      time, &reason) ||
           refuse(cell, reason->message, error);
}

static bool read_time(CsvReader *reader, int64_t *time, GError **error)
{
    Readings *readings = reader->readings;
    const char *cell = time_cell(reader);
    Number number;
    bool counted = number_scan(cell, &number), dated = false;
    if (counted ? !read_count(reader, cell, &number, time, error)
                : !read_date(reader, cell, time, &dated, error))
        return false;
    dated |= counted && *time >= FIRST_UNIX_TIME;
    if (!reader->timed_rows++) {
        readings->dated = dated;
        readings->first = readings->last = *time;
    }
    readings->first = MIN(readings->first, *time);
    readings->last = MAX(readings->last, *time);
    return dated == readings->dated ||
           refuse(cell,
                  "and the first row's time are not both dates, nor both counted from the start; "
                  "if they are not seconds, name their unit, as in \"time [ns]\"",
                  error);
}

/* A cell may leave out its column's unit. After plain numbers, "1O" is a slip and not a unit. */
static bool check_unit(CsvReader *reader, size_t column, const char *cell, const char *unit,
                       GError **error)
{
    Heading *heading = &reader->header->columns.at[column];
    if (!reader->columns.at[column].unit_is_known ||
        (*unit && !*heading->unit && !g_ascii_isdigit(unit[-1]))) {
        g_free(heading->unit);
        heading->unit = g_strdup(unit);
        reader->columns.at[column].unit_is_known = true;
    }
    return !*unit || !g_ascii_strcasecmp(unit, heading->unit) ||
           refuse(cell, "has another unit than its column; give a column one unit", error);
}

static bool read_value(CsvReader *reader, size_t column, double *value, GError **error)
{
    const char *cell = row_cell(&reader->rows, column);
    Number number;
    if (!number_scan(cell, &number))
        return refuse(cell, "is not a number; for no sample, leave the cell empty", error);
    if (!settle_number(reader, column, cell, &number, error) ||
        !check_unit(reader, column, cell, number.unit, error))
        return false;
    *value = number_value(&number);
    return isfinite(*value) || refuse(cell, "is too large a number", error);
}

static bool take_row(CsvReader *reader, GError **error)
{
    Readings *readings = reader->readings;
    const Header *header = reader->header;
    Samples *samples =
        &readings->samples.at[labels_find(&readings->hosts, row_cell(&reader->rows, header->host))];
    MetricReading sample = {.line = (uint32_t)reader->rows.line,
                            .index = labels_find(&readings->indices, key_cells(reader))};
    if (!read_time(reader, &sample.time, error))
        return false;
    for (; sample.column < reader->columns.count; sample.column++) {
        if (readings->ignored.at[sample.column] || header_splits_or_times(header, sample.column) ||
            cell_is_missing(row_cell(&reader->rows, sample.column)))
            continue;
        if (!read_value(reader, sample.column, &sample.value, error))
            return false;
        vec_push(samples, sample);
    }
    return true;
}

static bool each_row(CsvReader *reader, bool (*visit)(CsvReader *, GError **), const char *path,
                     GError **error)
{
    bool ok;
    rows_begin(&reader->rows, reader->header->data, reader->header->separator, true);
    while ((ok = rows_next(&reader->rows, error)) && row_width(&reader->rows))
        if (!(ok = job_continues(error) &&
                   (header_repeats(reader->header, &reader->rows) || visit(reader, error))))
            break;
    if (!ok)
        g_prefix_error(error, "%s: line %zu: ", path, reader->rows.line);
    rows_clear(&reader->rows);
    return ok;
}

static int compare_samples(const void *a, const void *b)
{
    const MetricReading *x = a, *y = b;
    if (x->time != y->time)
        return ORDER(x->time, y->time);
    if (x->index != y->index)
        return ORDER(x->index, y->index);
    return x->column != y->column ? ORDER(x->column, y->column) : ORDER(x->line, y->line);
}

static bool read_rows(CsvReader *reader, const char *path, GError **error)
{
    if (!each_row(reader, survey_row, path, error))
        return false;
    settle_columns(reader);
    settle_labels(reader->readings);
    if (!each_row(reader, take_row, path, error))
        return false;
    size_t count = 0;
    vec_each (samples, &reader->readings->samples) {
        vec_sort(samples, compare_samples);
        count += samples->count;
    }
    return count || fail(error, ERROR_DAMAGED,
                         "%s: line %zu: no column below this header holds numbers to go with the "
                         "times",
                         path, reader->header->data.lines);
}

bool readings_parse(Readings *readings, const char *path, const char *text, GError **error)
{
    if (!header_find(&readings->header, text))
        return fail(error, ERROR_DAMAGED,
                    "%s: line 1: no header with a column of times follows; write one like "
                    "\"time,power [W]\", with commas, semicolons or tabs",
                    path);
    keys_find(&readings->header);
    g_autoptr(GString) joined = g_string_new(NULL);
    g_autoptr(GTimeZone) zone = g_time_zone_new_local();
    CsvReader reader = {readings, &readings->header, .joined = joined, .zone = zone};
    vec_pad(&reader.columns, readings->header.columns.count);
    readings->hosts.places = g_hash_table_new(g_str_hash, g_str_equal);
    readings->indices.places = g_hash_table_new(g_str_hash, g_str_equal);
    bool ok = read_rows(&reader, path, error);
    vec_free(&reader.columns);
    return ok;
}

void readings_clear(Readings *readings)
{
    header_clear(&readings->header);
    labels_clear(&readings->hosts);
    labels_clear(&readings->indices);
    vec_each (samples, &readings->samples)
        vec_free(samples);
    vec_free(&readings->samples);
    vec_free(&readings->ignored);
}
