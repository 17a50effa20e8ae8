#include "steps/params.h"

#include "base/textfile.h"
#include "sources/table/format.h"

#include <inttypes.h>

enum { LARGEST_EXPONENT = 30 };
static const int64_t ONE = 1000000000000000;

/* Reads a decimal number, times 10 to the `scale`, and gives what follows it; or NULL. */
static const char *read_decimal(const char *text, int scale, __int128 *value)
{
    const __int128 limit = (__int128)ONE * ONE * 100000;
    bool point = false, digits = false;
    for (*value = 0; g_ascii_isdigit(*text) || (*text == '.' && !point); text++) {
        point |= *text == '.';
        if (*text == '.' || (point && *value >= limit))
            continue;
        if (*value >= limit)
            return NULL;
        *value = *value * 10 + (*text - '0');
        scale -= point;
        digits = true;
    }
    char *end = (char *)text;
    int64_t exponent = *text == 'e' || *text == 'E' ? g_ascii_strtoll(text + 1, &end, 10) : 0;
    if (!digits || exponent > LARGEST_EXPONENT || exponent < -LARGEST_EXPONENT)
        return NULL;
    for (scale += (int)exponent; scale < 0; scale++)
        *value /= 10;
    for (; scale > 0 && *value < limit; scale--)
        *value *= 10;
    if (*value >= limit)
        return NULL;
    for (text = end == text + 1 ? text : end; *text == ' ';)
        text++;
    return text;
}

static const struct {
    const char *name;
    int decimals, factor;
} units[] = {{"s", 15, 1}, {"ms", 12, 1}, {"us", 9, 1}, {"ns", 6, 1},    {"%", 15, 1},
             {"", 15, 1},  {"µs", 9, 1},  {"μs", 9, 1}, {"min", 15, 60}, {"h", 15, 3600}};

static void spell_duration(const Duration *duration, GString *text)
{
    __int128 amount = duration->amount < 0 ? -duration->amount : duration->amount;
    int64_t unit = ONE;
    size_t index = 0;
    for (; !duration->is_percent && amount && amount < unit && index < 3; index++)
        unit /= 1000;
    g_string_append_printf(text, "%s%" PRIu64 ".%015" PRIu64, duration->amount < 0 ? "-" : "",
                           (uint64_t)(amount / unit), (uint64_t)(amount % unit * (ONE / unit)));
    while (text->str[text->len - 1] == '0')
        g_string_truncate(text, text->len - 1);
    if (text->str[text->len - 1] == '.')
        g_string_truncate(text, text->len - 1);
    g_string_append(text, duration->is_percent ? "%" : units[index].name);
}

static bool read_duration(const char *text, Duration *duration, GString *canonical, GError **error)
{
    const __int128 longest = (__int128)ONE * 100000000000;
    const char *number = text + (*text == '-' || *text == '+');
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        const char *unit = read_decimal(number, units[i].decimals, &duration->amount);
        if (!unit || !g_str_equal(unit, units[i].name) ||
            duration->amount > longest / units[i].factor)
            continue;
        duration->amount *= *text == '-' ? -units[i].factor : units[i].factor;
        duration->is_percent = *unit == '%';
        duration->given = true;
        spell_duration(duration, canonical);
        return true;
    }
    return fail(error, ERROR_USAGE,
                "\"%s\" is not a time; write a number with ns, us, ms, s, min, h or %%", text);
}

static bool read_length(const char *text, Duration *duration, GString *canonical, GError **error)
{
    return read_duration(text, duration, canonical, error) &&
           (duration->amount >= 0 || fail(error, ERROR_USAGE, "the time %s is negative", text));
}

static bool parse_duration(const Item *item, void *value, Parsing *parsing, GError **error)
{
    return read_length(item->text, value, parsing->canonical, error);
}

static bool parse_signed_duration(const Item *item, void *value, Parsing *parsing, GError **error)
{
    return read_duration(item->text, value, parsing->canonical, error);
}

const ParamType duration_param = {.parse = parse_duration};
const ParamType signed_duration_param = {.parse = parse_signed_duration};

bool duration_ticks(const Duration *duration, View *view, __int128 *ticks, GError **error)
{
    const Timing *timing = duration->is_percent ? view_timing(view, error) : NULL;
    if (duration->is_percent && !timing)
        return false;
    __int128 whole = timing ? timing->end - timing->start : view->defs->resolution;
    __int128 unit = timing ? (__int128)100 * ONE : ONE;
    __int128 amount = duration->amount < 0 ? -duration->amount : duration->amount;
    *ticks = amount / unit * whole + (amount % unit * whole + unit - 1) / unit;
    *ticks = duration->amount < 0 ? -*ticks : *ticks;
    return true;
}

static bool parse_interval(const Item *item, void *value, Parsing *parsing, GError **error)
{
    WindowBounds *interval = value;
    const char *dots = strstr(item->text, "..");
    if (!dots || dots[2] == '.')
        return fail(error, ERROR_USAGE, "\"%s\" is not a window; write A..B, as in 1s..2.5s",
                    item->text);
    g_autofree char *from = g_strndup(item->text, (size_t)(dots - item->text));
    if (*from && !read_length(from, &interval->from, parsing->canonical, error))
        return false;
    interval->by_length = dots[2] == '+';
    const char *to = dots + 2 + interval->by_length;
    g_string_append(parsing->canonical, interval->by_length ? "..+" : "..");
    if ((*to || interval->by_length) && !read_length(to, &interval->to, parsing->canonical, error))
        return false;
    if (interval->by_length)
        return interval->to.amount > 0 || fail(error, ERROR_USAGE, "the window must have a length");
    bool comparable = !interval->from.amount || !interval->to.amount ||
                      interval->from.is_percent == interval->to.is_percent;
    return !interval->to.given || !comparable || interval->from.amount < interval->to.amount ||
           fail(error, ERROR_USAGE, "the window must end after it begins");
}

const ParamType interval_param = {.parse = parse_interval};

bool parse_count(const char *text, uint64_t *count, GError **error)
{
    guint64 number;
    if (!g_ascii_string_to_unsigned(text, 10, 0, INT64_MAX, &number, NULL))
        return fail(error, ERROR_USAGE, "\"%s\" is not a whole number", text);
    *count = number;
    return true;
}

static bool parse_list(const Item *item, void *value, Parsing *parsing G_GNUC_UNUSED,
                       GError **error)
{
    NumberList *list = value;
    bool inverts = !list->bounds.count && g_str_has_prefix(item->raw, "not:");
    g_auto(GStrv) ends = g_strsplit(item->text + (inverts ? strlen("not:") : 0), "-", 2);
    uint64_t first, last = UINT64_MAX;
    if (!ends[0] || !parse_count(g_strstrip(ends[0]), &first, NULL) ||
        (ends[1] && *ends[1] && !parse_count(g_strstrip(ends[1]), &last, NULL)) || last < first)
        return fail(error, ERROR_USAGE,
                    "\"%s\" is not a number or range; write a list like 0-3,8,16-", item->text);
    list->inverted |= inverts;
    vec_push(&list->bounds, first);
    vec_push(&list->bounds, ends[1] ? last : first);
    return true;
}

static void clear_list(void *value)
{
    vec_free(&((NumberList *)value)->bounds);
}

const ParamType list_param = {parse_list, clear_list, .is_list = true};

bool list_has(const NumberList *list, uint64_t number)
{
    for (size_t i = 0; i < list->bounds.count; i += 2)
        if (list->bounds.at[i] <= number && number <= list->bounds.at[i + 1])
            return !list->inverted;
    return list->inverted;
}

static bool parse_count_item(const Item *item, void *value, Parsing *parsing G_GNUC_UNUSED,
                             GError **error)
{
    return parse_count(item->text, value, error);
}

const ParamType count_param = {.parse = parse_count_item};

bool parse_size(const char *text, uint64_t *size, GError **error)
{
    static const char PREFIXES[] = "KMGTP";
    __int128 thousandths;
    const char *unit = read_decimal(text, 3, &thousandths);
    const char *prefix = unit && *unit ? strchr(PREFIXES, g_ascii_toupper(*unit)) : NULL;
    int shift = prefix ? 10 * (int)(prefix - PREFIXES + 1) : 0;
    if (prefix)
        unit += unit[1] == 'i' ? 2 : 1;
    if (!unit || (*unit && g_ascii_strcasecmp(unit, "B") != 0) ||
        thousandths / 1000 > INT64_MAX >> shift)
        return fail(error, ERROR_USAGE, "\"%s\" is not a size; write one like 500M or 2G", text);
    *size = (uint64_t)((thousandths << shift) / 1000);
    return true;
}

static bool parse_size_item(const Item *item, void *value, Parsing *parsing G_GNUC_UNUSED,
                            GError **error)
{
    return parse_size(item->text, value, error);
}

const ParamType size_param = {.parse = parse_size_item};

static void clear_text(void *value)
{
    g_free(*(char **)value);
}

static bool parse_text(const Item *item, void *value, Parsing *parsing G_GNUC_UNUSED,
                       GError **error G_GNUC_UNUSED)
{
    *(char **)value = g_strdup(item->text);
    return true;
}

static bool parse_glob(const Item *item, void *value, Parsing *parsing G_GNUC_UNUSED,
                       GError **error G_GNUC_UNUSED)
{
    *(char **)value = item_decode(item->raw, true);
    return true;
}

const ParamType text_param = {.parse = parse_text, .clear = clear_text};
const ParamType glob_param = {.parse = parse_glob, .clear = clear_text};

GRegex *parse_regex(const char *text, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GRegex *regex = g_regex_new(valid, 0, 0, &failure);
    if (!regex)
        (void)fail(error, ERROR_USAGE, "%s (a comma in it is written %%2C)", failure->message);
    return regex;
}

static bool parse_regex_item(const Item *item, void *value, Parsing *parsing G_GNUC_UNUSED,
                             GError **error)
{
    return (*(GRegex **)value = parse_regex(item->text, error)) != NULL;
}

static void clear_regex(void *value)
{
    g_clear_pointer((GRegex **)value, g_regex_unref);
}

const ParamType regex_param = {.parse = parse_regex_item, .clear = clear_regex};

static bool parse_input_text(const Item *item, void *value, Parsing *parsing, GError **error)
{
    enum { LIMIT = 1 << 30 };
    InputText *file = value;
    file->input = inputs_find(parsing->inputs, item->text, error);
    /* A table of intervals may hold measurements too. */
    if (file->input && file->input->is_trace && !table_format.claims(file->input->path, false))
        return fail(error, ERROR_USAGE, "the input %s is a trace, not a file of text", item->text);
    if (!file->input || !(file->text = textfile_read(file->input->path, LIMIT, error)))
        return false;
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_MD5, file->text, -1);
    g_string_append(parsing->version, digest);
    return true;
}

static void clear_input_text(void *value)
{
    g_free(((InputText *)value)->text);
}

const ParamType input_text_param = {.parse = parse_input_text, .clear = clear_input_text};

static bool parse_input(const Item *item, void *value, Parsing *parsing, GError **error)
{
    Input *input = inputs_find(parsing->inputs, item->text, error);
    if (!input)
        return false;
    vec_push((InputList *)value, input);
    return input->is_trace ||
           fail(error, ERROR_USAGE, "the input %s is not a trace; for a CSV file, use metrics=%s",
                input->name, item->raw);
}

static void clear_inputs(void *value)
{
    vec_free((InputList *)value);
}

const ParamType traces_param = {parse_input, clear_inputs, .is_list = true};

static bool parse_factor(const Item *item, void *value, Parsing *parsing, GError **error)
{
    enum { DECIMALS = 12, LARGEST = 1000000 };
    __int128 amount;
    const char *rest = read_decimal(item->text, DECIMALS, &amount);
    if (!rest || *rest || amount > (__int128)LARGEST * FACTOR_ONE)
        return fail(error, ERROR_USAGE,
                    "\"%s\" is not a factor; write a number from 1e-12 to 1e6, like 0.5 or 2",
                    item->text);
    *(Factor *)value = (Factor){(uint64_t)amount, true};
    uint64_t fraction = (uint64_t)amount % FACTOR_ONE;
    int digits = DECIMALS;
    for (; fraction && fraction % 10 == 0; digits--)
        fraction /= 10;
    g_string_printf(parsing->canonical, "%" PRIu64, (uint64_t)amount / FACTOR_ONE);
    if (fraction)
        g_string_append_printf(parsing->canonical, ".%0*" PRIu64, digits, fraction);
    return true;
}

const ParamType factor_param = {.parse = parse_factor};
