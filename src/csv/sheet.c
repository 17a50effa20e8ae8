#include "csv/sheet.h"

#include "base/pool.h"
#include "base/text.h"
#include "trace/names.h"

/* A time of more than three years is taken for Unix time. */
#define FIRST_UNIX_TIME (100000000 * NANOSECONDS)
#define HOUR (3600 * NANOSECONDS)

bool cell_refuse(const char *cell, const char *reason, GError **error)
{
    enum { LONGEST = 60 };
    g_autofree char *start = g_strndup(cell, LONGEST), *plain = text_plain(start);
    return fail(error, ERROR_DAMAGED, "\"%s\" %s", plain, reason);
}

unsigned local_zone_hash(void)
{
    g_autofree char *target = g_file_read_link("/etc/localtime", NULL);
    const char *zone = g_getenv("TZ") ? g_getenv("TZ") : target;
    return g_str_hash(zone ? zone : "");
}

static const char *time_cell(const Sheet *sheet, size_t column)
{
    if (sheet->header->day == NO_COLUMN)
        return sheet_cell(sheet, column);
    g_string_printf(sheet->joined, "%s %s", sheet_cell(sheet, sheet->header->day),
                    sheet_cell(sheet, column));
    return sheet->joined->str;
}

static size_t named_width(const Header *header)
{
    size_t named = header->columns.count;
    while (named && !*header->columns.at[named - 1].cell)
        named--;
    return named;
}

static bool check_width(const Sheet *sheet, GError **error)
{
    size_t width = row_width(&sheet->rows), named = named_width(sheet->header);
    while (width > named && !*sheet_cell(sheet, width - 1))
        width--;
    return width == named ||
           fail(error, ERROR_DAMAGED, "the row has %zu cell%s, and the header has %zu; %s", width,
                plural(width), named,
                width < named ? "complete the row or remove it"
                              : "put a cell that holds the separator in quotes");
}

/* A logger that is killed leaves a last line without its end, which lacks cells or its unit. */
static bool is_torn(const Sheet *sheet)
{
    const char *end = sheet->rows.place.next;
    size_t last = named_width(sheet->header) - 1;
    if (*end || strchr("\r\n", end[-1]) || !sheet->row_count)
        return false;
    const SheetColumn *column = &sheet->columns.at[last];
    Number number;
    return row_width(&sheet->rows) <= last ||
           (column->numbers && column->with_unit == column->numbers &&
            number_scan(sheet_cell(sheet, last), &number) &&
            strlen(number.unit) < MAX(strlen(sheet->header->columns.at[last].unit), 1));
}

static void survey_cell(const Sheet *sheet, size_t index, SheetColumn *column)
{
    bool is_time = index == sheet->header->time || index == sheet->end;
    const char *cell = is_time ? time_cell(sheet, index) : sheet_cell(sheet, index);
    Number number;
    Date date;
    if (number_scan(cell, &number)) {
        column->numbers++;
        column->plain += cell_whole_digits(cell) > 0;
        column->most_digits = MAX(column->most_digits, number.count);
        column->with_unit += *number.unit != 0;
        column->has_fractions |= number.exponent != 0;
        column->conventions |= number.shows;
        column->has_commas |= number.assumes == CONVENTION_COMMA;
    } else if (is_time && date_scan(cell, &date)) {
        sheet->columns.at[sheet->header->time].conventions |= date.shows;
    } else {
        column->texts += !cell_is_missing(cell);
    }
}

static bool survey_row(void *data, GError **error)
{
    Sheet *sheet = data;
    if (is_torn(sheet)) {
        sheet->torn_line = sheet->rows.line;
        return true;
    }
    sheet->row_count++;
    for (size_t i = 0; i < sheet->columns.count; i++)
        survey_cell(sheet, i, &sheet->columns.at[i]);
    return check_width(sheet, error);
}

/* A column that does not show its decimal mark has that of the others, and else a point. */
static void settle_columns(Sheet *sheet)
{
    unsigned common = 0;
    bool commas = false;
    for (size_t i = 0; i < sheet->columns.count; i++) {
        if (sheet_holds_text(sheet, i) || !*sheet->header->columns.at[i].name)
            continue;
        common |= sheet->columns.at[i].conventions & NUMBER_CONVENTIONS;
        commas |= sheet->columns.at[i].has_commas;
    }
    /* Semicolons make room for decimal commas. Elsewhere 1,234 stays unsettled. */
    if (!common)
        common = !commas                           ? CONVENTION_POINT
                 : sheet->header->separator == ';' ? CONVENTION_COMMA
                                                   : 0;
    vec_each (column, &sheet->columns)
        column->conventions |= column->conventions & NUMBER_CONVENTIONS ? 0 : common;
}

/* Titles are of no interest, but rows with a time may be what is left of another table. */
static void warn_of_rows_above(const Sheet *sheet, const char *text)
{
    const Header *header = sheet->header;
    size_t count = 0, first = 0;
    g_auto(Rows) rows;
    rows_begin(&rows, (RowPlace){text, 0}, header->separator, false);
    while (rows_next(&rows, NULL) && row_width(&rows) && rows.line < header->line)
        if (row_width(&rows) > 1 && cell_is_time(row_cell(&rows, header->time)) && !count++)
            first = rows.line;
    if (count)
        view_warn(sheet->view,
                  "Leaves out %s row%s with a time above the header of line %zu, from line %zu on.",
                  show_count(count).text, plural(count), header->line, first);
}

bool sheet_survey(Sheet *sheet, const char *text, GError **error)
{
    sheet->joined = g_string_new(NULL);
    sheet->zone = g_time_zone_new_local();
    vec_pad(&sheet->columns, sheet->header->columns.count);
    if (!sheet_each_row(sheet, survey_row, sheet, error))
        return false;
    settle_columns(sheet);
    warn_of_rows_above(sheet, text);
    if (sheet->rows.comments)
        view_note(sheet->view, "Lines below the header that begin with #, and are left out: %s.",
                  show_count(sheet->rows.comments).text);
    if (sheet->torn_line)
        view_warn(sheet->view, "Leaves out line %zu, the last, which is cut off.",
                  sheet->torn_line);
    return true;
}

void sheet_clear(Sheet *sheet)
{
    vec_free(&sheet->columns);
    g_clear_pointer(&sheet->zone, g_time_zone_unref);
    if (sheet->joined)
        g_string_free(g_steal_pointer(&sheet->joined), TRUE);
}

static bool is_data(Sheet *sheet)
{
    Rows *rows = &sheet->rows;
    if (header_repeats(sheet->header, rows) || rows->line == sheet->torn_line)
        return false;
    bool is_comment = sheet->names_lead && *sheet_cell(sheet, 0) == '#' &&
                      !cell_is_time(sheet_cell(sheet, sheet->header->time));
    rows->comments += is_comment;
    return !is_comment;
}

bool sheet_each_row(Sheet *sheet, bool (*visit)(void *data, GError **error), void *data,
                    GError **error)
{
    Rows *rows = &sheet->rows;
    bool ok;
    rows_begin(rows, sheet->header->data, sheet->header->separator, true);
    rows->full_width = sheet->names_lead ? sheet->header->columns.count : 0;
    while ((ok = rows_next(rows, error)) && row_width(rows))
        if (!(ok = job_continues(error) && (!is_data(sheet) || visit(data, error))))
            break;
    if (!ok)
        g_prefix_error(error, "%s: line %zu: ", sheet->path, rows->line);
    rows_clear(rows);
    return ok;
}

bool sheet_number(const Sheet *sheet, size_t column, Number *number, GError **error)
{
    const char *cell = sheet_cell(sheet, column);
    if (!number_scan(cell, number))
        return cell_refuse(cell, "is not a number; for none, leave the cell empty", error);
    return number_settle(number, sheet->columns.at[column].conventions) ||
           cell_refuse(cell,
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

/* `unit` applies where none is named, or is 0 for a guess. It becomes the one that is used. */
static bool read_count(const Sheet *sheet, size_t column, int64_t *unit, int64_t *time,
                       GError **error)
{
    Number number;
    if (!sheet_number(sheet, column, &number, error))
        return false;
    const char *name =
        *number.unit ? number.unit : heading_time_unit(&sheet->header->columns.at[column]);
    if (name_find(NAMES("", "utc", "unix"), name) < 0 && !(*unit = time_unit(name)))
        return cell_refuse(name, "is not a unit of time; use ns, us, ms, s, min or h", error);
    *unit = *unit ? *unit : guess_unit(&number);
    return number_times(&number, *unit, time) ||
           cell_refuse(sheet_cell(sheet, column), "is too large for a time", error);
}

static bool read_date(Sheet *sheet, size_t column, Date date, int64_t *time, GError **error)
{
    g_autoptr(GError) reason = NULL;
    date.zoned |= !g_ascii_strcasecmp(sheet->header->columns.at[column].unit, "utc");
    if (!date_value(date, sheet->columns.at[sheet->header->time].conventions, sheet->zone, time,
                    &reason))
        return cell_refuse(time_cell(sheet, column), reason->message, error);
    if (date.year)
        return true;
    /* A log that has only the time of day may run past midnight, and back for its next device. */
    int64_t step = sheet->times && date.time < 24 * HOUR ? date.time - sheet->time_of_day : 0;
    sheet->midnight += 24 * HOUR * ((step < -22 * HOUR) - (step > 22 * HOUR && sheet->midnight));
    sheet->time_of_day = date.time;
    return !__builtin_add_overflow(*time, sheet->midnight, time) ||
           cell_refuse(time_cell(sheet, column), "is too large for a time", error);
}

bool sheet_time(Sheet *sheet, size_t column, int64_t *time, GError **error)
{
    const char *cell = time_cell(sheet, column);
    Number number;
    Date date;
    bool is_number = number_scan(cell, &number) && sheet->header->day == NO_COLUMN;
    /* As Unix time in any unit, 20240531120000 would lie centuries away. */
    bool is_date = (!is_number || (number.count + number.exponent == strlen("YYYYMMDDhhmmss") &&
                                   !*heading_time_unit(&sheet->header->columns.at[column]))) &&
                   date_scan(cell, &date);
    if (!is_date && !is_number)
        return cell_refuse(cell, "is not a time; write seconds, Unix time or 2024-05-31 12:00:00.5",
                           error);
    /* An end has the unit of its start. */
    sheet->unit = is_date || column != sheet->end ? 0 : sheet->unit;
    if (is_date ? !read_date(sheet, column, date, time, error)
                : !read_count(sheet, column, &sheet->unit, time, error))
        return false;
    bool dated = is_date ? date.year != 0 : *time >= FIRST_UNIX_TIME;
    if (!sheet->times++) {
        sheet->dated = dated;
        sheet->first = sheet->last = *time;
    }
    sheet->first = MIN(sheet->first, *time);
    sheet->last = MAX(sheet->last, *time);
    return dated == sheet->dated ||
           cell_refuse(
               cell,
               "and the first row's time are not both dates, nor both counted from the start; "
               "if they are not seconds, name their unit, as in \"time [ns]\"",
               error);
}

bool sheet_duration(const Sheet *sheet, size_t column, int64_t unit, int64_t *duration,
                    GError **error)
{
    const char *cell = sheet_cell(sheet, column);
    Number number;
    Date date;
    if (number_scan(cell, &number))
        return read_count(sheet, column, &unit, duration, error);
    if (!date_scan(cell, &date) || date.year)
        return cell_refuse(cell, "is not a duration; write 1.5, 1500 ms or 0:00:01.5", error);
    *duration = date.time;
    return true;
}
