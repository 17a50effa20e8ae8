#include "csv/cells.h"

#include "trace/names.h"

#include <string.h>

bool cell_is_missing(const char *cell)
{
    static const char *const words[] = {"",     "-",   "--",   "–",    "—",    "?",    "n/a", "na",
                                        "n.a.", "nan", "-nan", "null", "none", "#n/a", "#nv", NULL};
    /* nvidia-smi writes [Not Supported] and the like, and spreadsheets #DIV/0!. */
    return !g_ascii_isdigit(*cell) &&
           (name_find(words, cell) >= 0 || (*cell == '[' && g_str_has_suffix(cell, "]")) ||
            (*cell == '#' && g_str_has_suffix(cell, "!")));
}

size_t cell_whole_digits(const char *cell)
{
    size_t digits = strspn(cell, "0123456789");
    return !cell[digits] || g_str_equal(cell + digits, ".0") ? digits : 0;
}

static bool skip(const char **text, const char *prefix)
{
    bool found = **text == *prefix && !strncmp(*text, prefix, strlen(prefix));
    *text += found ? strlen(prefix) : 0;
    return found;
}

static bool skip_blank(const char **text)
{
    return skip(text, " ") || skip(text, "\u00a0") || skip(text, "\u202f");
}

/* Gives the number of digits, of which no more than nine count. */
static int read_digits(const char **text, int *value)
{
    int width = 0;
    for (*value = 0; g_ascii_isdigit(**text); ++*text)
        if (width++ < 9)
            *value = *value * 10 + (**text - '0');
    return width;
}

/* What stands between the digits of a number, and how many of them precede it. */
typedef struct {
    char mark[MOST_DIGITS];
    int place[MOST_DIGITS];
    int count;
} Marks;

/* A blank stands for every mark that can only separate thousands. */
static void read_mantissa(const char **text, Number *number, Marks *marks)
{
    while (number->count < MOST_DIGITS && marks->count < MOST_DIGITS) {
        const char *after = *text;
        char mark = **text;
        if (g_ascii_isdigit(mark)) {
            number->digits[number->count++] = *(*text)++;
            continue;
        }
        if ((skip_blank(&after) || skip(&after, "'") || skip(&after, "’")) &&
            g_ascii_isdigit(*after))
            mark = ' ';
        else if (!skip(&after, ".") && !skip(&after, ","))
            return;
        *text = after;
        marks->mark[marks->count] = mark;
        marks->place[marks->count++] = number->count;
    }
}

/* Do the first `count` marks divide the digits before `end` into thousands? */
static bool are_thousands(const Number *number, const Marks *marks, int count, int end)
{
    for (int i = 0; i < count; i++)
        if (marks->mark[i] != marks->mark[0] || marks->place[i] != end - 3 * (count - i))
            return false;
    return !count || (marks->place[0] >= 1 && marks->place[0] <= 3 && number->digits[0] != '0');
}

static unsigned convention_of(char decimal_mark)
{
    return decimal_mark == '.' ? CONVENTION_POINT : decimal_mark == ',' ? CONVENTION_COMMA : 0;
}

static bool interpret_marks(Number *number, const Marks *marks, bool scientific)
{
    int last = marks->count - 1;
    if (last < 0)
        return true;
    unsigned convention = convention_of(marks->mark[last]);
    bool whole = !scientific && are_thousands(number, marks, marks->count, number->count);
    if (!convention || (last && marks->mark[last] == marks->mark[0])) {
        number->shows = convention ? convention ^ NUMBER_CONVENTIONS : 0;
        return whole;
    }
    number->exponent -= number->count - marks->place[last];
    *(whole ? &number->assumes : &number->shows) = convention;
    return are_thousands(number, marks, last, marks->place[last]);
}

static bool read_exponent(const char **text, int *exponent)
{
    const char *after = *text;
    if (!skip(&after, "e") && !skip(&after, "E"))
        return false;
    bool negative = !skip(&after, "+") && skip(&after, "-");
    if (!read_digits(&after, exponent))
        return false;
    *exponent *= negative ? -1 : 1;
    *text = after;
    return true;
}

bool number_scan(const char *cell, Number *number)
{
    Marks marks;
    marks.count = 0;
    *number = (Number){.negative = !skip(&cell, "+") && (skip(&cell, "-") || skip(&cell, "−"))};
    read_mantissa(&cell, number, &marks);
    bool scientific = read_exponent(&cell, &number->exponent);
    while (skip_blank(&cell))
        continue;
    number->unit = cell;
    return number->count && !strpbrk(cell, "0123456789 ,;") &&
           (!g_ascii_ispunct(*cell) || *cell == '%') && interpret_marks(number, &marks, scientific);
}

bool number_settle(Number *number, unsigned conventions)
{
    conventions &= NUMBER_CONVENTIONS;
    if (!number->assumes || conventions == number->assumes)
        return true;
    number->exponent = 0;
    return conventions && conventions != NUMBER_CONVENTIONS;
}

double number_value(const Number *number)
{
    char text[MOST_DIGITS + 16];
    g_snprintf(text, sizeof text, "%s%.*se%d", number->negative ? "-" : "", number->count,
               number->digits, number->exponent);
    return g_ascii_strtod(text, NULL);
}

bool number_times(const Number *number, int64_t factor, int64_t *product)
{
    const __int128 enough = (__int128)NANOSECONDS * NANOSECONDS * 1000;
    __int128 value = 0;
    int used = 0;
    while (used < number->count && value < enough)
        value = value * 10 + (number->digits[used++] - '0');
    int exponent = number->exponent + number->count - used;
    for (value *= factor; exponent < 0 && value; exponent++)
        value = (value + (exponent == -1 ? 5 : 0)) / 10;
    for (; exponent > 0 && value && value <= INT64_MAX; exponent--)
        value *= 10;
    *product = (int64_t)(number->negative ? -value : value);
    return value <= INT64_MAX;
}

/* The parts of a date in the order of writing, before it is known which is which. */
typedef struct {
    int values[3], widths[3], count;
    int hour;
    bool has_time, dotted;
} DateParts;

static bool finish_time(const char **text, Date *date, int minute, int second)
{
    date->time = ((int64_t)minute * 60 + second) * NANOSECONDS;
    if ((**text == '.' || **text == ',') && g_ascii_isdigit((*text)[1])) {
        int fraction;
        ++*text;
        for (int width = read_digits(text, &fraction); width < 9; width++)
            fraction *= 10;
        date->time += fraction;
    }
    return minute < 60 && second <= 60;
}

/* From the colon after the hour on. */
static bool read_time(const char **text, Date *date)
{
    int minute, second = 0;
    return skip(text, ":") && read_digits(text, &minute) == 2 &&
           (!skip(text, ":") || read_digits(text, &second) == 2) &&
           finish_time(text, date, minute, second);
}

static int take_digits(const char **text, int count)
{
    int value = 0;
    while (count--)
        value = value * 10 + (*(*text)++ - '0');
    return value;
}

/* ISO 8601's basic format: 20240531, and 120000 if that follows, with or without a mark between. */
static bool read_compact(const char **text, Date *date, DateParts *parts)
{
    static const char DIGITS[] = "0123456789";
    size_t width = strspn(*text, DIGITS);
    if (width != strlen("YYYYMMDD") && width != strlen("YYYYMMDDhhmmss"))
        return true;
    for (; parts->count < 3; parts->count++) {
        parts->widths[parts->count] = parts->count ? 2 : 4;
        parts->values[parts->count] = take_digits(text, parts->widths[parts->count]);
    }
    *text += **text && strchr("T_- ", **text);
    width = strspn(*text, DIGITS);
    if (width == strlen("hhmm") || width == strlen("hhmmss")) {
        parts->has_time = true;
        parts->hour = take_digits(text, 2);
        int minute = take_digits(text, 2);
        if (!finish_time(text, date, minute, take_digits(text, (int)width - 4)))
            return false;
    }
    return parts->values[0] / 100 == 20 &&
           g_date_valid_dmy((GDateDay)parts->values[2], (GDateMonth)parts->values[1],
                            (GDateYear)parts->values[0]);
}

static bool read_offset(const char **text, Date *date)
{
    int sign = *(*text)++ == '-' ? -1 : 1, hours, minutes = 0;
    int width = read_digits(text, &hours);
    if (width == 4) {
        minutes = hours % 100;
        hours /= 100;
    }
    if (!width || hours > 14 || (skip(text, ":") && read_digits(text, &minutes) != 2))
        return false;
    date->offset = sign * 60 * (60 * hours + minutes);
    return date->zoned = true;
}

static bool read_word(const char **text, Date *date, DateParts *parts)
{
    static const char *const months[] = {"jan", "feb", "mar", "apr", "may", "jun", "jul",
                                         "aug", "sep", "oct", "nov", "dec", NULL};
    static const char *const idle[] = {"t", "mon", "tue", "wed", "thu", "fri", "sat", "sun", NULL};
    static const char *const zones[] = {"z", "utc", "gmt", NULL};
    static const char *const halves[] = {"am", "pm", NULL};
    char word[4] = {0};
    for (size_t length = 0; g_ascii_isalpha(**text); ++*text)
        if (length < 3)
            word[length++] = **text;
    if (name_find(idle, word) >= 0)
        return true;
    if (name_find(zones, word) >= 0)
        return date->zoned = true;
    if (name_find(halves, word) >= 0 && parts->has_time && parts->hour <= 12) {
        parts->hour = parts->hour % 12 + 12 * name_find(halves, word);
        return true;
    }
    return !date->month && (date->month = name_find(months, word) + 1) > 0;
}

static bool read_part(const char **text, Date *date, DateParts *parts)
{
    if (g_ascii_isalpha(**text))
        return read_word(text, date, parts);
    if (parts->has_time && (**text == '+' || **text == '-'))
        return read_offset(text, date);
    int value, width = read_digits(text, &value);
    if (!width) {
        parts->dotted |= **text == '.';
        return skip_blank(text) || strchr(",/.-", *(*text)++);
    }
    if (**text == ':' && !parts->has_time) {
        parts->has_time = true;
        parts->hour = value;
        return width <= 4 && read_time(text, date);
    }
    if (parts->count == 3)
        return false;
    parts->values[parts->count] = value;
    parts->widths[parts->count++] = width;
    return width <= 2 || width == 4;
}

static void assign_parts(Date *date, const DateParts *parts)
{
    const int *values = parts->values;
    bool year_first = parts->widths[0] == 4;
    int year = year_first ? 0 : parts->count - 1;
    date->year = values[year] + (parts->widths[year] == 4 ? 0 : 2000);
    date->day = values[year_first ? parts->count - 1 : 0];
    if (date->month)
        return;
    date->month = values[1];
    /* Nobody who writes dots puts the month first. */
    date->may_swap = !year_first && !parts->dotted && date->day != date->month;
    if (date->may_swap)
        date->shows = date->day > 12     ? CONVENTION_DAY_FIRST
                      : date->month > 12 ? CONVENTION_MONTH_FIRST
                                         : 0;
}

bool date_scan(const char *cell, Date *date)
{
    DateParts parts = {0};
    *date = (Date){0};
    if (!read_compact(&cell, date, &parts))
        return false;
    while (*cell)
        if (!read_part(&cell, date, &parts))
            return false;
    date->time += (int64_t)parts.hour * 3600 * NANOSECONDS;
    if (!parts.count)
        return parts.has_time && !date->month;
    if (parts.count != (date->month ? 2 : 3) || parts.hour > 24)
        return false;
    assign_parts(date, &parts);
    return date->year > 0;
}

/* `seconds` counts as if the zone were UTC. */
static bool find_offset(GTimeZone *zone, int64_t seconds, int *offset, GError **error)
{
    int standard = g_time_zone_find_interval(zone, G_TIME_TYPE_STANDARD, seconds);
    int summer = g_time_zone_find_interval(zone, G_TIME_TYPE_DAYLIGHT, seconds);
    if (standard < 0 || standard != summer)
        return fail(error, ERROR_DAMAGED,
                    "is skipped or repeated when the local clocks change; write the times with "
                    "their zone, or set TZ to the one that they are in");
    *offset = g_time_zone_get_offset(zone, standard);
    return true;
}

bool date_value(Date date, unsigned conventions, GTimeZone *zone, int64_t *time, GError **error)
{
    enum { UNIX_EPOCH_DAY = 719163, FIRST_YEAR = 1970, LAST_YEAR = 2200 };
    *time = date.time;
    if (!date.year)
        return true;
    conventions &= CONVENTION_DAY_FIRST | CONVENTION_MONTH_FIRST;
    if (date.may_swap && conventions != CONVENTION_DAY_FIRST &&
        conventions != CONVENTION_MONTH_FIRST)
        return fail(error, ERROR_DAMAGED,
                    "may have the day or the month first, and the file does not settle which; "
                    "write dates as 2024-05-31");
    bool swaps = date.may_swap && conventions == CONVENTION_MONTH_FIRST;
    GDateDay day = (GDateDay)(swaps ? date.month : date.day);
    GDateMonth month = (GDateMonth)(swaps ? date.day : date.month);
    if (date.year < FIRST_YEAR || date.year > LAST_YEAR ||
        !g_date_valid_dmy(day, month, (GDateYear)date.year))
        return fail(error, ERROR_DAMAGED, "is not a date from %d to %d", FIRST_YEAR, LAST_YEAR);
    GDate calendar;
    g_date_clear(&calendar, 1);
    g_date_set_dmy(&calendar, day, month, (GDateYear)date.year);
    int64_t midnight = ((int64_t)g_date_get_julian(&calendar) - UNIX_EPOCH_DAY) * 24 * 3600;
    if (!date.zoned && !find_offset(zone, midnight + date.time / NANOSECONDS, &date.offset, error))
        return false;
    *time += (midnight - date.offset) * NANOSECONDS;
    return true;
}
