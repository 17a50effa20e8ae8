#include "steps/combine/readings.h"

#include "steps/combine/keys.h"

#include <math.h>

typedef struct {
    Readings *readings;
    Sheet *sheet;
    const Keys *keys;
    Bytes has_value;  /* by column */
    Table identified; /* hosts and indices whose device has been noted */
    size_t row;
    GString *joined;
} SampleReader;

/* Gives its place, until the labels are sorted. */
static uint32_t labels_add(Labels *labels, const char *value)
{
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(labels->places, value));
    if (!number) {
        vec_push(&labels->values, g_strdup(value));
        number = labels->values.count;
        g_hash_table_insert(labels->places, *vec_last(&labels->values), GSIZE_TO_POINTER(number));
    }
    return (uint32_t)number - 1;
}

/* The shorter first, so that numbers come in their order. */
static int compare_labels(const void *a, const void *b)
{
    const char *x = *(char *const *)a, *y = *(char *const *)b;
    return strlen(x) != strlen(y) ? ORDER(strlen(x), strlen(y)) : strcmp(x, y);
}

/* Gives the new place for each earlier one. */
static Indices labels_sort(Labels *labels)
{
    Indices places = {0};
    vec_pad(&places, labels->values.count);
    vec_sort(&labels->values, compare_labels);
    for (uint32_t i = 0; i < labels->values.count; i++)
        places.at[labels_add(labels, labels->values.at[i])] = i;
    return places;
}

static void labels_clear(Labels *labels)
{
    g_clear_pointer(&labels->places, g_hash_table_unref);
    vec_each (value, &labels->values)
        g_free(*value);
    vec_free(&labels->values);
}

/* The cells of some columns in the present row, or their headings. */
static const char *join_cells(const SampleReader *reader, const Words *columns, bool headings)
{
    g_string_truncate(reader->joined, 0);
    vec_each (column, columns) {
        g_string_append(reader->joined, column == columns->at ? "" : ",");
        const char *cell = headings ? reader->sheet->header->columns.at[*column].name
                                    : sheet_cell(reader->sheet, *column);
        size_t digits = cell_whole_digits(cell);
        g_string_append_len(reader->joined, cell, digits ? (gssize)digits : -1);
    }
    return reader->joined->str;
}

/* A cell may leave out its column's unit. After plain numbers, "1O" is a slip and not a unit. */
static bool check_unit(SampleReader *reader, size_t column, const char *unit, GError **error)
{
    Heading *heading = &reader->readings->header.columns.at[column];
    if (*unit && !*heading->unit && (!reader->has_value.at[column] || !g_ascii_isdigit(unit[-1]))) {
        g_free(heading->unit);
        heading->unit = g_strdup(unit);
    }
    reader->has_value.at[column] = true;
    return !*unit || !g_ascii_strcasecmp(unit, heading->unit) ||
           cell_refuse(sheet_cell(reader->sheet, column),
                       "has another unit than its column; give a column one unit", error);
}

static bool read_value(SampleReader *reader, size_t column, double *value, GError **error)
{
    Number number;
    if (!sheet_number(reader->sheet, column, &number, error) ||
        !check_unit(reader, column, number.unit, error))
        return false;
    *value = number_value(&number);
    return isfinite(*value) ||
           cell_refuse(sheet_cell(reader->sheet, column), "is too large a number", error);
}

/* By text, since the places of labels change when they are sorted. */
static char *device_key(const Readings *readings, uint32_t host, uint32_t index)
{
    return g_strconcat(readings->hosts.values.at[host], "\n", readings->indices.values.at[index],
                       NULL);
}

const char *readings_device(const Readings *readings, uint32_t host, uint32_t index)
{
    g_autofree char *key = device_key(readings, host, index);
    return g_hash_table_lookup(readings->devices, key);
}

static bool take_row(void *data, GError **error)
{
    SampleReader *reader = data;
    Readings *readings = reader->readings;
    const Sheet *sheet = reader->sheet;
    uint32_t host = labels_add(&readings->hosts, sheet_cell(sheet, sheet->header->host));
    vec_pad(&readings->samples, readings->hosts.values.count);
    MetricReading sample = {
        .time = reader->keys->rows.at[reader->row++].time,
        .line = (uint32_t)sheet->rows.line,
        .index = labels_add(&readings->indices, join_cells(reader, &reader->keys->columns, false))};
    if (reader->keys->identities.count &&
        !table_set(&reader->identified, (Key){host, sample.index}, 1))
        g_hash_table_insert(readings->devices, device_key(readings, host, sample.index),
                            g_strdup(join_cells(reader, &reader->keys->identities, false)));
    for (; sample.column < sheet->columns.count; sample.column++) {
        if (!keys_leave_value(reader->keys, sheet->header, sample.column) ||
            cell_is_missing(sheet_cell(sheet, sample.column)))
            continue;
        if (!read_value(reader, sample.column, &sample.value, error))
            return false;
        vec_push(&readings->samples.at[host], sample);
    }
    return true;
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

/* Gives the number of samples. */
static size_t put_in_order(Readings *readings)
{
    auto_vec Indices hosts = labels_sort(&readings->hosts);
    auto_vec Indices indices = labels_sort(&readings->indices);
    auto_vec VEC(Samples) unsorted = {0};
    size_t count = 0;
    vec_append(&unsorted, readings->samples.at, readings->samples.count);
    vec_each (samples, &unsorted) {
        vec_each (sample, samples)
            sample->index = indices.at[sample->index];
        vec_sort(samples, compare_samples);
        readings->samples.at[hosts.at[samples - unsorted.at]] = *samples;
        count += samples->count;
    }
    return count;
}

static void note_columns(const SampleReader *reader)
{
    const Header *header = reader->sheet->header;
    View *view = reader->sheet->view;
    vec_each (column, &reader->keys->columns)
        view_note(view, "The column \"%s\" tells series apart.", header->columns.at[*column].cell);
    for (size_t i = 0; i < header->columns.count; i++)
        if (reader->keys->unused.at[i] && *header->columns.at[i].name && i != header->time &&
            i != header->day && i != header->host)
            view_note(view, "Leaves out the column \"%s\", which holds no measurements.",
                      header->columns.at[i].cell);
}

static bool read_samples(Readings *readings, Sheet *sheet, const Keys *keys, GError **error)
{
    g_autoptr(GString) joined = g_string_new(NULL);
    SampleReader reader = {readings, sheet, keys, .joined = joined};
    vec_pad(&reader.has_value, sheet->columns.count);
    readings->hosts.places = g_hash_table_new(g_str_hash, g_str_equal);
    readings->indices.places = g_hash_table_new(g_str_hash, g_str_equal);
    readings->key_names = g_strdup(join_cells(&reader, &keys->columns, true));
    readings->devices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    readings->dated = sheet->dated;
    readings->first = sheet->first;
    readings->last = sheet->last;
    note_columns(&reader);
    bool ok = sheet_each_row(sheet, take_row, &reader, error);
    vec_free(&reader.has_value);
    table_clear(&reader.identified);
    return ok &&
           (put_in_order(readings) ||
            fail(error, ERROR_DAMAGED,
                 "%s: line %zu: no column below this header holds numbers to go with the times",
                 sheet->path, sheet->header->data.lines));
}

bool readings_parse(Readings *readings, View *view, const char *path, const char *text,
                    GError **error)
{
    if (!header_find(&readings->header, text, NULL))
        return fail(error, ERROR_DAMAGED,
                    "%s: line 1: no header with a column of times follows; write one like "
                    "\"time,power [W]\", with commas, semicolons, tabs or spaces",
                    path);
    g_auto(Sheet)
        sheet = {.view = view, .path = path, .header = &readings->header, .end = NO_COLUMN};
    g_auto(Keys) keys = {0};
    return sheet_survey(&sheet, text, error) && keys_find(&keys, &sheet, error) &&
           read_samples(readings, &sheet, &keys, error) &&
           readings_judge_series(readings, view, path, error);
}

void readings_clear(Readings *readings)
{
    header_clear(&readings->header);
    labels_clear(&readings->hosts);
    labels_clear(&readings->indices);
    g_free(readings->key_names);
    g_clear_pointer(&readings->devices, g_hash_table_unref);
    vec_each (samples, &readings->samples)
        vec_free(samples);
    vec_free(&readings->samples);
    vec_free(&readings->modes);
}
