#include "sources/chrome/records.h"

#include "base/text.h"
#include "trace/devices.h"

#include <errno.h>
#include <inttypes.h>
#include <otf2/otf2.h>
#include <stdio.h>

/* Finer than a tick, so that the end of a slice is rounded once, and so stays within its parent. */
typedef __int128 Femtoseconds;
enum { DECIMALS = 9, PER_NANOSECOND = 1000000 };
#define PER_MICROSECOND ((Femtoseconds)1000 * PER_NANOSECOND)
/* Keeps sums and differences of times within 63 bits. In Unix time, it is the year 2116. */
#define MAX_TIME (((Femtoseconds)1 << 62) * PER_NANOSECOND - PER_MICROSECOND)

void records_reset(Records *records)
{
    records->records.count = records->arguments.count = records->texts.count = 0;
    records->mended = records->unreadable = 0;
    vec_push(&records->texts, 0);
}

void records_clear(Records *records)
{
    vec_free(&records->records);
    vec_free(&records->arguments);
    vec_free(&records->texts);
}

static TextAt keep_text(Records *records, const char *text)
{
    if (!*text)
        return 0;
    const char *end;
    g_autofree char *valid = g_utf8_validate(text, -1, &end) ? NULL : g_utf8_make_valid(text, -1);
    TextAt at = (TextAt)records->texts.count;
    vec_append(&records->texts, valid ? valid : text,
               (valid ? strlen(valid) : (size_t)(end - text)) + 1);
    return at;
}

/* A string's content; for any other value, its JSON, with numbers as the file spells them. */
static const char *text_of(json_object *value)
{
    if (json_object_is_type(value, json_type_string))
        return json_object_get_string(value);
    return json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);
}

/* Decimal microseconds, digit by digit: at today's Unix time a double is 250 ns coarse. */
static bool parse_time(const char *text, Femtoseconds *time)
{
    enum { MAX_DIGITS = 30, MAX_EXPONENT = 400 };
    while (*text == ' ')
        text++;
    bool negative = *text == '-', fraction = false, any = false;
    Femtoseconds value = 0;
    long exponent = DECIMALS, digits = 0;
    for (text += negative || *text == '+'; g_ascii_isdigit(*text) || (*text == '.' && !fraction);
         text++) {
        if (*text == '.') {
            fraction = true;
        } else if (digits < MAX_DIGITS) {
            value = value * 10 + (*text - '0');
            digits += value != 0;
            exponent -= fraction;
            any = true;
        } else {
            exponent += !fraction;
        }
    }
    if (g_ascii_tolower(*text) == 'e' && text[1]) {
        long power = strtol(text + 1, (char **)&text, 10);
        exponent += CLAMP(power, -MAX_EXPONENT, MAX_EXPONENT);
    }
    for (; exponent < 0; exponent++)
        value /= 10;
    for (; exponent > 0 && value <= MAX_TIME; exponent--)
        value *= 10;
    *time = negative ? -value : value;
    return any && !text[strspn(text, " ")];
}

/* json-c keeps the digits of a double, and printing them costs two allocations. */
static const char *digits_of(json_object *value, char buffer[24])
{
    if (json_object_is_type(value, json_type_int)) {
        snprintf(buffer, 24, "%" PRId64, json_object_get_int64(value));
        return buffer;
    }
    const char *digits =
        json_object_is_type(value, json_type_double) ? json_object_get_userdata(value) : NULL;
    return digits || !value ? digits : text_of(value);
}

static int64_t to_nanoseconds(Femtoseconds time)
{
    return (int64_t)((time + (time < 0 ? -PER_NANOSECOND : PER_NANOSECOND) / 2) / PER_NANOSECOND);
}

static uint64_t integer_bits(json_object *value)
{
    int64_t number = json_object_get_int64(value);
    return number == INT64_MAX ? g_ascii_strtoull(text_of(value), NULL, 10) : (uint64_t)number;
}

static Label read_label(Records *records, json_object *value)
{
    if (json_object_is_type(value, json_type_int))
        return (Label){integer_bits(value), 0, true};
    const char *text = text_of(value);
    char *end = NULL;
    errno = 0;
    uint64_t number = g_ascii_isdigit(text[*text == '-'])
                          ? g_ascii_strtoull(text, &end, text[1] == 'x' ? 16 : 10)
                          : 0;
    /* A table of data that went through floating point has 7.0 for 7. */
    if (end && errno != ERANGE && (!*end || g_str_equal(end, ".0")))
        return (Label){number, 0, true};
    return (Label){0, keep_text(records, *text ? text : "unnamed"), true};
}

static void read_argument(Records *records, const char *name, json_object *value)
{
    Argument argument = {.name = keep_text(records, name)};
    if (json_object_is_type(value, json_type_int)) {
        argument.value = integer_bits(value);
        bool large = argument.value > INT64_MAX && json_object_get_int64(value) > 0;
        bool correlates = json_object_get_int64(value) >= 0 && g_str_equal(name, CORRELATION_NAME);
        argument.type = large || correlates ? OTF2_TYPE_UINT64 : OTF2_TYPE_INT64;
    } else if (json_object_is_type(value, json_type_double)) {
        double number = json_object_get_double(value);
        memcpy(&argument.value, &number, sizeof number);
        argument.type = OTF2_TYPE_DOUBLE;
    } else if (g_str_equal(name, CORRELATION_NAME) &&
               g_ascii_string_to_unsigned(text_of(value), 10, 0, UINT64_MAX, &argument.value,
                                          NULL)) {
        argument.type = OTF2_TYPE_UINT64;
    } else {
        argument.value = keep_text(records, text_of(value));
        argument.type = OTF2_TYPE_STRING;
        argument.is_json = !json_object_is_type(value, json_type_string);
    }
    vec_push(&records->arguments, argument);
}

static const char names[][9] = {"ph",      "ts",       "dur", "pid", "tid",   "name",
                                "cat",     "args",     "id",  "id2", "scope", "bind_id",
                                "flow_in", "flow_out", "s",   "bp",  "sf"};

typedef union {
    struct {
        json_object *ph, *ts, *dur, *pid, *tid, *name, *cat, *args;
        json_object *id, *id2, *scope, *bind_id, *flow_in, *flow_out, *s, *bp, *sf;
    };
    json_object *all[G_N_ELEMENTS(names)];
} Members;

bool record_reads_member(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_str_equal(name, names[i]))
            return true;
    return false;
}

/* One walk through the few members that an event has is cheaper than a lookup of each. */
static Members find_members(json_object *event)
{
    Members found = {0};
    json_object_object_foreach (event, key, value) {
        for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
            if (key[0] == names[i][0] && strcmp(key, names[i]) == 0) {
                found.all[i] = value;
                break;
            }
        }
    }
    return found;
}

static void read_id(Records *records, const Members *members, Record *record)
{
    json_object *id = members->id;
    if (members->id2) {
        record->local_id = json_object_object_get_ex(members->id2, "local", &id);
        record->global_id =
            !record->local_id && json_object_object_get_ex(members->id2, "global", &id);
    }
    if (members->bind_id && (record->phase == 'X' || record->phase == 'B')) {
        id = members->bind_id;
        record->flows_in = json_object_get_boolean(members->flow_in);
        record->flows_out = json_object_get_boolean(members->flow_out);
    }
    if (id)
        record->id = read_label(records, id);
    if (members->scope)
        record->scope = keep_text(records, text_of(members->scope));
}

TimesVerdict record_set_times(Record *record, const char *ts, const char *dur)
{
    Femtoseconds start = 0, length = 0;
    record->start = record->end = NO_TIME;
    if (!ts || record->phase == 'M')
        return TIMES_RIGHT;
    if (!parse_time(ts, &start) || start > MAX_TIME || start < -MAX_TIME)
        return TIMES_WRONG_TS;
    if (dur && record->phase == 'X' && (!parse_time(dur, &length) || start + length > MAX_TIME))
        return TIMES_WRONG_DUR;
    record->start = to_nanoseconds(start);
    /* Perfetto writes -1 for a slice that had not ended. */
    if (length >= 0 || length == -PER_MICROSECOND)
        record->end = length < 0 ? UNFINISHED : to_nanoseconds(start + length);
    return TIMES_RIGHT;
}

static void read_rest(Records *records, const Members *members, Record *record)
{
    if (members->pid)
        record->process = read_label(records, members->pid);
    /* uftrace gives no tid for a process's main thread. */
    record->thread = members->tid ? read_label(records, members->tid) : record->process;
    if (members->name)
        record->name = keep_text(records, text_of(members->name));
    if (members->cat)
        record->category = keep_text(records, text_of(members->cat));
    if (members->sf)
        record->frame = read_label(records, members->sf);
    record->is_global = members->s && g_str_equal(text_of(members->s), "g");
    record->binds_enclosing = members->bp && g_str_equal(text_of(members->bp), "e");
    read_id(records, members, record);
    record->first_argument = (uint32_t)records->arguments.count;
    if (json_object_is_type(members->args, json_type_object)) {
        json_object_object_foreach (members->args, key, value) {
            read_argument(records, key, value);
        }
    } else if (members->args) {
        read_argument(records, "args", members->args);
    }
    record->argument_count = (uint32_t)records->arguments.count - record->first_argument;
}

bool records_add(Records *records, json_object *event, GError **error)
{
    if (event && !json_object_is_type(event, json_type_object))
        return fail(error, ERROR_DAMAGED,
                    "an event of a Chrome trace must be an object, not this %s",
                    json_type_to_name(json_object_get_type(event)));
    if (!event || !json_object_object_length(event))
        return true;
    Members members = find_members(event);
    const char *phase = members.ph ? text_of(members.ph) : "";
    Record record = {.phase = g_ascii_isgraph(phase[0]) && !phase[1] ? phase[0] : 0};
    char buffers[2][24];
    TimesVerdict verdict = record_set_times(&record, digits_of(members.ts, buffers[0]),
                                            digits_of(members.dur, buffers[1]));
    if (verdict != TIMES_RIGHT) {
        bool in_ts = verdict == TIMES_WRONG_TS;
        g_autofree char *shown = text_plain(text_of(in_ts ? members.ts : members.dur));
        return fail(error, ERROR_DAMAGED,
                    "this event's \"%s\" is \"%.60s\"; it must be microseconds, such as 12.5, "
                    "and below 4.6e15",
                    in_ts ? "ts" : "dur", shown);
    }
    read_rest(records, &members, &record);
    vec_push(&records->records, record);
    return true;
}
