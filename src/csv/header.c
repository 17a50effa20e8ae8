#include "csv/header.h"

#include "csv/cells.h"
#include "trace/names.h"

enum { MOST_TITLE_ROWS = 1000 };

/* The reasons to take a column for the time, from the weakest. */
typedef enum { NOT_TIME, MENTIONS_TIME, HOLDS_DATE, NAMED_TIME } Evidence;
/* What a header's rating gains from the row below it. */
enum { FITS = 4, HAS_TIME = 8 };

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
        g_free(column->above);
        g_free(column->below);
        g_free(column->name);
        g_free(column->unit);
    }
    vec_free(&header->columns);
}

bool header_repeats(const Header *header, const Rows *rows)
{
    bool own = true, above = true, below = true;
    for (size_t i = 0; i < header->columns.count && (own || above || below); i++) {
        const Heading *heading = &header->columns.at[i];
        own &= g_str_equal(row_cell(rows, i), heading->cell);
        above &= !g_strcmp0(row_cell(rows, i), heading->above);
        below &= !g_strcmp0(row_cell(rows, i), heading->below);
    }
    return own || above || below;
}

/* "power [W]" and "power (W)" have a unit. */
static Heading read_heading(const char *cell)
{
    const char *name = cell + strspn(cell, "# ");
    const char *open = g_str_has_suffix(name, "]")   ? strrchr(name, '[')
                       : g_str_has_suffix(name, ")") ? strrchr(name, '(')
                                                     : NULL;
    if (!open || open == name)
        return (Heading){g_strdup(cell), .name = g_strdup(name), .unit = g_strdup("")};
    return (Heading){g_strdup(cell), .name = g_strchomp(g_strndup(name, (size_t)(open - name))),
                     .unit = g_strstrip(g_strndup(open + 1, strlen(open) - 2))};
}

/* The unit at the end of a name such as "time_ms", or NULL. */
static const char *trailing_unit(const char *name)
{
    const char *word = name + strlen(name);
    while (word > name && !strchr(" _./-", word[-1]))
        word--;
    return time_unit(word) ? word : NULL;
}

const char *heading_time_unit(const Heading *heading)
{
    return *heading->unit || !trailing_unit(heading->name) ? heading->unit
                                                           : trailing_unit(heading->name);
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

static int name_place(const Heading *heading, const char *const *names)
{
    g_autofree char *word = squeeze(heading->name, trailing_unit(heading->name));
    return name_find(names, word);
}

bool heading_is(const Heading *heading, const char *const *names)
{
    return name_place(heading, names) >= 0;
}

size_t header_column(const Header *header, const char *const *names)
{
    size_t column = NO_COLUMN;
    int best = INT_MAX;
    for (size_t i = 0; i < header->columns.count; i++) {
        int place = name_place(&header->columns.at[i], names);
        if (place >= 0 && place < best) {
            column = i;
            best = place;
        }
    }
    return column;
}

/* A number such as 20240531 is a date only under a heading that says so. */
static bool scan_date(const Heading *heading, const char *cell, Date *date)
{
    Number number;
    return date_scan(cell, date) &&
           (!number_scan(cell, &number) || heading_is(heading, NAMES("date", "day")));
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
    if (scan_date(heading, first, &date))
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
        if (scan_date(&header->columns.at[i], row_cell(first, i), &date) &&
            !(date.year && date.time))
            *(date.year ? &day : &hour) = i;
    bool is_hour = date_scan(row_cell(first, header->time), &date) && !date.year;
    bool apart = day != NO_COLUMN && hour != NO_COLUMN && (header->time == day || is_hour);
    header->day = apart ? day : NO_COLUMN;
    header->time = apart && header->time == day ? hour : header->time;
}

static Evidence assign_columns(Header *header, const Rows *first, const char *const *time_names)
{
    Evidence best = NOT_TIME;
    for (size_t i = 0; !time_names && i < header->columns.count; i++) {
        Evidence evidence = judge_column(&header->columns.at[i], row_cell(first, i));
        header->time = evidence > best ? i : header->time;
        best = MAX(best, evidence);
    }
    if (time_names && (header->time = header_column(header, time_names)) != NO_COLUMN)
        best = NAMED_TIME;
    if (best)
        find_day(header, first);
    return best;
}

bool cell_is_time(const char *cell)
{
    Number number;
    Date date;
    return (number_scan(cell, &number) && (!*number.unit || time_unit(number.unit))) ||
           date_scan(cell, &date);
}

/* How well a row does as the header, given the one after it; 0 for not at all. */
static unsigned rate(Header *header, const Rows *first, const char *const *time_names)
{
    Evidence evidence =
        header->columns.count > 1 ? assign_columns(header, first, time_names) : NOT_TIME;
    if (!evidence || cell_is_time(header->columns.at[header->time].cell))
        return 0;
    bool has_time = cell_is_time(row_cell(first, header->time));
    bool fits = row_width(first) == header->columns.count;
    /* Any sentence has spaces. */
    if (header->separator == ' ' && !(fits && has_time))
        return 0;
    /* Without data below it, a row must be clear about itself: the data may be malformed. */
    return has_time || evidence == NAMED_TIME ? evidence + FITS * fits + HAS_TIME * has_time : 0;
}

/* The cell of a row of units, without any brackets. */
static char *bare_unit(const char *cell)
{
    char *unit = g_strstrip(g_strdelimit(g_strdup(cell), "[]()", ' '));
    unit[cell_is_missing(unit) ? 0 : strlen(unit)] = 0;
    return unit;
}

/* Takes the row if it holds the units of the header above it. */
static bool take_units(Header *header, const Rows *row, const char *const *time_names)
{
    if (row_width(row) != header->columns.count ||
        assign_columns(header, row, time_names) != NAMED_TIME)
        return false;
    g_autofree char *time = bare_unit(row_cell(row, header->time));
    bool units = !*time || time_unit(time) || name_find(NAMES("utc", "hh:mm:ss"), time) >= 0;
    for (size_t i = 0; i < row_width(row); i++)
        units &= !strpbrk(row_cell(row, i), "0123456789");
    for (size_t i = 0; units && i < row_width(row); i++) {
        Heading *heading = &header->columns.at[i];
        heading->below = g_strdup(row_cell(row, i));
        if (!*heading->unit) {
            g_free(heading->unit);
            heading->unit = bare_unit(row_cell(row, i));
        }
    }
    header->data = units ? row->place : header->data;
    return units;
}

static bool has_same_cells(const Header *header, const Header *other)
{
    bool same = header->columns.count == other->columns.count;
    for (size_t i = 0; same && i < header->columns.count; i++)
        same = g_str_equal(header->columns.at[i].cell, other->columns.at[i].cell);
    return same;
}

/* Keeps the best header in `best`. Of equally good ones, and of repetitions, that is the first. */
static void try_separator(const char *text, char separator, const char *const *time_names,
                          Header *best, unsigned *best_rating)
{
    g_auto(Rows) rows;
    rows_begin(&rows, (RowPlace){text, 0}, separator, false);
    bool more = rows_next(&rows, NULL);
    for (int tried = 0; more && row_width(&rows) && tried < MOST_TITLE_ROWS; tried++) {
        Header header = {.separator = separator, .line = rows.line, .data = rows.place};
        for (size_t i = 0; i < row_width(&rows); i++)
            vec_push(&header.columns, read_heading(row_cell(&rows, i)));
        more = rows_next(&rows, NULL);
        if (more && take_units(&header, &rows, time_names))
            more = rows_next(&rows, NULL);
        unsigned rating = rate(&header, &rows, time_names);
        if (rating > *best_rating && !(*best_rating > HAS_TIME && has_same_cells(&header, best))) {
            Header worse = *best;
            *best = header;
            *best_rating = rating;
            header = worse;
        }
        header_clear(&header);
    }
}

static bool has_equal_names(const Header *header)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    vec_each (heading, &header->columns)
        if (*heading->name && !g_hash_table_add(names, heading->name))
            return true;
    return false;
}

static void rename_column(Heading *heading, char *name)
{
    g_free(heading->name);
    heading->name = name;
}

/* The row above may name groups of columns: in each of them, or like merged cells in the first. */
static void take_groups(Header *header, const char *text)
{
    g_auto(Rows) rows;
    g_autoptr(GPtrArray) above = g_ptr_array_new_with_free_func(g_free);
    rows_begin(&rows, (RowPlace){text, 0}, header->separator, false);
    while (rows_next(&rows, NULL) && row_width(&rows) && rows.line < header->line) {
        g_ptr_array_set_size(above, 0);
        for (size_t i = 0; i < row_width(&rows); i++)
            g_ptr_array_add(above, g_strdup(row_cell(&rows, i)));
    }
    const char *group = "";
    for (size_t i = 0; above->len > 2 && i < header->columns.count; i++) {
        Heading *heading = &header->columns.at[i];
        heading->above = g_strdup(i < above->len ? above->pdata[i] : "");
        group = *heading->above ? heading->above : group;
        if (*group && *heading->name && i != header->time && i != header->day && i != header->host)
            rename_column(heading, g_strconcat(group, " ", heading->name, NULL));
    }
}

static void number_equal_names(Header *header)
{
    g_autoptr(GHashTable) uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    vec_each (heading, &header->columns) {
        while (*heading->name) {
            size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(uses, heading->name)) + 1;
            g_hash_table_insert(uses, g_strdup(heading->name), GSIZE_TO_POINTER(number));
            if (number == 1)
                break;
            rename_column(heading, g_strdup_printf("%s #%zu", heading->name, number));
        }
    }
}

bool header_find(Header *header, const char *text, const char *const *time_names)
{
    unsigned rating = 0;
    for (const char *separator = "\t;,"; *separator; separator++)
        try_separator(text, *separator, time_names, header, &rating);
    if (rating < HAS_TIME)
        try_separator(text, ' ', time_names, header, &rating);
    header->host = header_column(header, NAMES("host", "node", "hostname", "nodename"));
    if (header->host != NO_COLUMN && *header->columns.at[header->host].unit)
        header->host = NO_COLUMN;
    if (has_equal_names(header))
        take_groups(header, text);
    number_equal_names(header);
    return rating > 0;
}
