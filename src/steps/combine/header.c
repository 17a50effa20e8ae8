#include "steps/combine/header.h"

#include "steps/combine/cells.h"
#include "trace/names.h"

enum { MOST_TITLE_ROWS = 1000 };

/* The reasons to take a column for the time, from the weakest. */
typedef enum { NOT_TIME, MENTIONS_TIME, HOLDS_DATE, NAMED_TIME } Evidence;

int64_t time_unit(const char *word)
{
    static const struct {
        int64_t nanoseconds;
        const char *names[8];
    } units[] = {
        {1, {"ns", "nsec", "nanos", "nanoseconds"}},
        {1000, {"us", "µs", "μs", "usec", "micros", "microseconds"}},
        {1000000, {"ms", "msec", "millis", "milliseconds"}},
        {NANOSECONDS, {"s", "sec", "secs", "second", "seconds"}},
        {60 * NANOSECONDS, {"min", "minutes"}},
        {3600 * NANOSECONDS, {"h", "hours"}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (name_find(units[i].names, word) >= 0)
            return units[i].nanoseconds;
    return 0;
}

void header_clear(Header *header)
{
    vec_each (column, &header->columns) {
        g_free(column->cell);
        g_free(column->name);
        g_free(column->unit);
    }
    vec_free(&header->columns);
    vec_free(&header->keys);
}

bool header_splits_or_times(const Header *header, size_t column)
{
    vec_each (key, &header->keys)
        if (*key == column)
            return true;
    return column == header->time || column == header->day || column == header->host;
}

bool header_repeats(const Header *header, const Rows *rows)
{
    for (size_t i = 0; i < header->columns.count; i++)
        if (!g_str_equal(row_cell(rows, i), header->columns.at[i].cell))
            return false;
    return true;
}

/* "power [W]" and "power (W)" have a unit. */
static Heading read_heading(const char *cell)
{
    const char *name = cell + strspn(cell, "# ");
    const char *open = g_str_has_suffix(name, "]")   ? strrchr(name, '[')
                       : g_str_has_suffix(name, ")") ? strrchr(name, '(')
                                                     : NULL;
    if (!open || open == name)
        return (Heading){g_strdup(cell), g_strdup(name), g_strdup("")};
    return (Heading){g_strdup(cell), g_strchomp(g_strndup(name, (size_t)(open - name))),
                     g_strstrip(g_strndup(open + 1, strlen(open) - 2))};
}

/* The unit at the end of a name such as "time_ms", or NULL. */
static const char *trailing_unit(const char *name)
{
    const char *word = name + strlen(name);
    while (word > name && !strchr(" _./-", word[-1]))
        word--;
    return time_unit(word) ? word : NULL;
}

/* Compares letters and digits only, so that "Time stamp" is "timestamp". */
static char *squeeze(const char *name, const char *end)
{
    GString *word = g_string_new(NULL);
    for (; *name && name != end; name++)
        if (g_ascii_isalnum(*name))
            g_string_append_c(word, g_ascii_tolower(*name));
    return g_string_free(word, FALSE);
}

size_t header_column(const Header *header, const char *const *names)
{
    for (size_t i = 0; i < header->columns.count; i++) {
        g_autofree char *word = squeeze(header->columns.at[i].name, NULL);
        if (name_find(names, word) >= 0)
            return i;
    }
    return NO_COLUMN;
}

static Evidence judge_column(const Heading *heading, const char *first)
{
    static const char *const names[] = {"time", "timestamp", "datetime",    "t",
                                        "ts",   "elapsed",   "elapsedtime", "unixtime",
                                        "unix", "epochtime", "zeit",        NULL};
    const char *unit = trailing_unit(heading->name);
    g_autofree char *word = squeeze(heading->name, unit);
    Date date;
    if (name_find(names, word) >= 0)
        return NAMED_TIME;
    if (date_scan(first, &date))
        return HOLDS_DATE;
    return strstr(word, "time") || g_str_equal(word, "epoch") || (unit && !*word) ? MENTIONS_TIME
                                                                                  : NOT_TIME;
}

/* Where a date and a time of day stand in two columns, the latter is the time. */
static void find_day(Header *header, const Rows *first)
{
    Date date;
    size_t day = NO_COLUMN, hour = NO_COLUMN;
    for (size_t i = header->columns.count; i--;)
        if (date_scan(row_cell(first, i), &date) && !(date.year && date.time))
            *(date.year ? &day : &hour) = i;
    bool apart =
        day != NO_COLUMN && hour != NO_COLUMN && (header->time == day || header->time == hour);
    header->day = apart ? day : NO_COLUMN;
    header->time = apart ? hour : header->time;
}

static Evidence assign_columns(Header *header, const Rows *first)
{
    static const char *const hosts[] = {"host", "node", "hostname", "nodename", NULL};
    Evidence best = NOT_TIME;
    for (size_t i = 0; i < header->columns.count; i++) {
        Evidence evidence = judge_column(&header->columns.at[i], row_cell(first, i));
        header->time = evidence > best ? i : header->time;
        best = MAX(best, evidence);
    }
    find_day(header, first);
    header->host = header_column(header, hosts);
    Heading *time = &header->columns.at[header->time];
    if (!*time->unit && trailing_unit(time->name)) {
        g_free(time->unit);
        time->unit = g_strdup(trailing_unit(time->name));
    }
    return best;
}

static bool is_value(const char *cell)
{
    Number number;
    Date date;
    return (number_scan(cell, &number) && (!*number.unit || time_unit(number.unit))) ||
           date_scan(cell, &date);
}

/* How well a row does as the header, given the one after it; 0 for not at all. */
static unsigned rate(Header *header, const Rows *first)
{
    Evidence evidence = header->columns.count > 1 ? assign_columns(header, first) : NOT_TIME;
    if (!evidence || is_value(header->columns.at[header->time].cell))
        return 0;
    bool has_time = is_value(row_cell(first, header->time));
    bool fits = row_width(first) == header->columns.count;
    /* Without data below it, a row must be clear about itself: the data may be malformed. */
    return has_time || evidence == NAMED_TIME ? evidence + 4U * fits + 8U * has_time : 0;
}

/* The cell of a row of units, without any brackets. */
static char *bare_unit(const char *cell)
{
    char *unit = g_strstrip(g_strdelimit(g_strdup(cell), "[]()", ' '));
    unit[cell_is_missing(unit) ? 0 : strlen(unit)] = 0;
    return unit;
}

/* Takes the row if it holds the units of the header above it. */
static bool take_units(Header *header, const Rows *row)
{
    if (row_width(row) != header->columns.count || assign_columns(header, row) != NAMED_TIME)
        return false;
    g_autofree char *time = bare_unit(row_cell(row, header->time));
    bool units = !*time || time_unit(time) || !g_ascii_strcasecmp(time, "utc");
    for (size_t i = 0; i < row_width(row); i++)
        units &= !strpbrk(row_cell(row, i), "0123456789");
    for (size_t i = 0; units && i < row_width(row); i++) {
        Heading *heading = &header->columns.at[i];
        if (!*heading->unit) {
            g_free(heading->unit);
            heading->unit = bare_unit(row_cell(row, i));
        }
    }
    header->data = units ? row->place : header->data;
    return units;
}

/* Keeps the best header in `best`. Of equally good ones, that is the first. */
static void try_separator(const char *text, char separator, Header *best, unsigned *best_rating)
{
    g_auto(Rows) rows;
    rows_begin(&rows, (RowPlace){text, 0}, separator, false);
    bool more = rows_next(&rows, NULL);
    for (int tried = 0; more && row_width(&rows) && tried < MOST_TITLE_ROWS; tried++) {
        Header header = {.separator = separator, .data = rows.place};
        for (size_t i = 0; i < row_width(&rows); i++)
            vec_push(&header.columns, read_heading(row_cell(&rows, i)));
        more = rows_next(&rows, NULL);
        if (more && take_units(&header, &rows))
            more = rows_next(&rows, NULL);
        unsigned rating = rate(&header, &rows);
        if (rating > *best_rating) {
            Header worse = *best;
            *best = header;
            *best_rating = rating;
            header = worse;
        }
        header_clear(&header);
    }
}

bool header_find(Header *header, const char *text)
{
    unsigned rating = 0;
    for (const char *separator = "\t;,"; *separator; separator++)
        try_separator(text, *separator, header, &rating);
    return rating > 0;
}
