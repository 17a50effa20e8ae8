#include "steps/combine/keys.h"

#include "base/pool.h"
#include "base/table.h"
#include "steps/combine/cells.h"

/* Up to here, an index that differs in every row is one look at that many devices. */
enum { MOST_DEVICES = 64 };

typedef struct {
    size_t rows;
    Bytes irregular; /* by column: a cell is anything but a small whole number */
    Bytes numeric;   /* by column: a cell is a number */
    bool index_repeats;
} ColumnKinds;

static bool next_row(const Header *header, Rows *rows)
{
    while (rows_next(rows, NULL) && row_width(rows) && job_continues(NULL))
        if (!header_repeats(header, rows))
            return true;
    return false;
}

static bool is_small_whole(const char *cell)
{
    enum { MOST_PLACES = 7 };
    size_t digits = strspn(cell, "0123456789");
    return digits && digits <= MOST_PLACES && !cell[digits];
}

static GHashTable *names_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* Numbers the different texts from 1. */
static size_t number_of(GHashTable *names, const char *text)
{
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(names, text));
    if (!number) {
        number = g_hash_table_size(names) + 1;
        g_hash_table_insert(names, g_strdup(text), GSIZE_TO_POINTER(number));
    }
    return number;
}

static void take_census(const Header *header, size_t index, ColumnKinds *kinds)
{
    g_autoptr(GHashTable) indices = names_new();
    g_auto(Rows) rows;
    Number number;
    vec_pad(&kinds->irregular, header->columns.count);
    vec_pad(&kinds->numeric, header->columns.count);
    for (rows_begin(&rows, header->data, header->separator, true); next_row(header, &rows);) {
        kinds->rows++;
        kinds->index_repeats =
            kinds->index_repeats || number_of(indices, row_cell(&rows, index)) < kinds->rows;
        for (size_t i = 0; i < header->columns.count; i++) {
            kinds->irregular.at[i] |= !is_small_whole(row_cell(&rows, i));
            kinds->numeric.at[i] = kinds->numeric.at[i] || number_scan(row_cell(&rows, i), &number);
        }
    }
}

const char *keys_join(const Words *columns, const Rows *rows, GString *text)
{
    g_string_truncate(text, 0);
    vec_each (column, columns) {
        g_string_append(text, column == columns->at ? "" : ",");
        g_string_append(text, row_cell(rows, *column));
    }
    return text->str;
}

/*
 * Do these columns go through the same few values at each moment, once each? A load that is sampled
 * faster than its clock ticks does not. A tenth of the rows may be missing.
 */
static bool enumerates(const Header *header, const Words *columns, size_t row_count)
{
    g_autoptr(GHashTable) moments = names_new(), values = names_new();
    g_autoptr(GString) text = g_string_new(NULL);
    g_auto(Table) seen = {0};
    g_auto(Rows) rows;
    auto_vec Words known = {0};
    vec_push(&known, header->time);
    vec_push(&known, header->day);
    vec_push(&known, header->host);
    vec_each (key, &header->keys)
        vec_push(&known, *key);
    for (rows_begin(&rows, header->data, header->separator, true); next_row(header, &rows);) {
        Key pair = {number_of(moments, keys_join(&known, &rows, text)), 0};
        pair.b = number_of(values, keys_join(columns, &rows, text));
        size_t grid = (size_t)g_hash_table_size(moments) * g_hash_table_size(values);
        if (table_set(&seen, pair, 1) || grid - grid / 10 > row_count)
            return false;
    }
    return g_hash_table_size(moments) > 1 && g_hash_table_size(values) > 1;
}

/* Are there values left if these columns are keys too? */
static bool leaves_values(const Header *header, const ColumnKinds *kinds, size_t taken)
{
    size_t left = 0;
    for (size_t i = 0; i < header->columns.count; i++)
        left += kinds->numeric.at[i] && *header->columns.at[i].name && i != header->counter &&
                !header_splits_or_times(header, i);
    return left > taken;
}

static bool may_be_key(const Header *header, const ColumnKinds *kinds, size_t column)
{
    return column != NO_COLUMN && !header_splits_or_times(header, column) &&
           !kinds->irregular.at[column] && !*header->columns.at[column].unit;
}

static bool try_keys(Header *header, const ColumnKinds *kinds, const Words *columns)
{
    if (!leaves_values(header, kinds, columns->count) || !enumerates(header, columns, kinds->rows))
        return false;
    vec_each (column, columns)
        vec_push(&header->keys, *column);
    return true;
}

/* These names also head loads and counts. One alone may tell the rows apart, or all together. */
static void find_devices(Header *header, const ColumnKinds *kinds)
{
    static const char *const names[] = {"socket", "cpu", "device", "gpu"};
    auto_vec Words all = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        uint64_t column = header_column(header, (const char *const[]){names[i], NULL});
        if (!may_be_key(header, kinds, column))
            continue;
        if (try_keys(header, kinds, &(Words){.at = &column, .count = 1}))
            return;
        vec_push(&all, column);
    }
    if (all.count > 1)
        try_keys(header, kinds, &all);
}

void keys_find(Header *header)
{
    size_t index = header_column(header, (const char *const[]){"index", NULL});
    size_t rank = header_column(header, (const char *const[]){"rank", "mpirank", NULL});
    ColumnKinds kinds = {0};
    take_census(header, index, &kinds);
    /* Data frames number their rows in a column of this name too. */
    bool counts_rows = kinds.rows > MOST_DEVICES && !kinds.index_repeats;
    header->counter = counts_rows ? index : NO_COLUMN;
    if (index != NO_COLUMN && !counts_rows)
        vec_push(&header->keys, index);
    if (may_be_key(header, &kinds, rank) && leaves_values(header, &kinds, 1))
        vec_push(&header->keys, rank);
    find_devices(header, &kinds);
    vec_free(&kinds.irregular);
    vec_free(&kinds.numeric);
}
