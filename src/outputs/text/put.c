#include "outputs/text/put.h"

#include <math.h>
#include <otf2/otf2.h>

enum { EIGHT_DIGITS = 100000000 };

/* One digit in each byte, the first in the lowest: halves are divided side by side in one word. */
static inline uint64_t spread_digits(uint32_t number)
{
    uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007f;
    uint64_t twos = (fours - 100 * hundreds) << 16 | hundreds;
    uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;
    return (twos - 10 * tens) << 8 | tens;
}

/* A number of at most eight digits, with zeros before it until it has `width`. */
static inline void put_digits(Bytes *out, uint32_t number, unsigned width)
{
    uint64_t digits = spread_digits(number);
    unsigned unused = (unsigned)__builtin_ctzll(digits | (uint64_t)1 << (64 - 8 * width)) / 8;
    uint64_t text = GUINT64_TO_LE((digits | 0x3030303030303030) >> 8 * unused);
    memcpy(vec_reserve(out, sizeof text), &text, sizeof text);
    out->count += sizeof text - unused;
}

void put_unsigned(Bytes *out, uint64_t number)
{
    if (number < EIGHT_DIGITS) {
        put_digits(out, (uint32_t)number, 1);
    } else {
        put_unsigned(out, number / EIGHT_DIGITS);
        put_digits(out, number % EIGHT_DIGITS, 8);
    }
}

void put_signed(Bytes *out, int64_t number)
{
    if (number < 0)
        put_char(out, '-');
    put_unsigned(out, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

void put_seconds(Bytes *out, uint64_t nanoseconds)
{
    put_unsigned(out, nanoseconds / 1000000000);
    put_bytes(out, (char[]){'.', (char)('0' + nanoseconds / EIGHT_DIGITS % 10)}, 2);
    put_digits(out, nanoseconds % EIGHT_DIGITS, 8);
}

void put_microseconds(Bytes *out, uint64_t nanoseconds)
{
    put_unsigned(out, nanoseconds / 1000);
    put_char(out, '.');
    put_digits(out, nanoseconds % 1000, 3);
}

void put_double(Bytes *out, double number)
{
    if (fabs(number) < 1e15 && number == (double)(int64_t)number) {
        put_signed(out, (int64_t)number);
        return;
    }
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.15g", number), NULL) != number)
        g_ascii_dtostr(text, sizeof text, number);
    put_text(out, isnan(number) ? "nan" : text);
}

static bool is_signed(uint64_t type)
{
    return type >= OTF2_TYPE_INT8 && type <= OTF2_TYPE_INT64;
}

double value_as_double(uint64_t type, uint64_t bits)
{
    union {
        uint64_t bits;
        double number;
    } wide = {bits};
    union {
        uint32_t bits;
        float number;
    } narrow = {(uint32_t)bits};
    if (type == OTF2_TYPE_DOUBLE || type == OTF2_TYPE_FLOAT)
        return type == OTF2_TYPE_DOUBLE ? wide.number : narrow.number;
    return is_signed(type) ? (double)(int64_t)bits : (double)bits;
}

void put_value(Bytes *out, uint64_t type, uint64_t bits)
{
    if (type == OTF2_TYPE_DOUBLE || type == OTF2_TYPE_FLOAT)
        put_double(out, value_as_double(type, bits));
    else if (is_signed(type))
        put_signed(out, (int64_t)bits);
    else
        put_unsigned(out, bits);
}

bool metric_sample(const Defs *defs, const Batch *batch, const Event *event, size_t index,
                   Sample *sample)
{
    const uint64_t *fields = event_fields(batch, event);
    const Def *class = defs_metric_class(defs, fields[METRIC_REF]);
    size_t field = METRIC_VALUES + 2 * index;
    if (!class || CLASS_MEMBERS + index >= class->count || field >= event_field_count(batch, event))
        return false;
    *sample = (Sample){(Ref) class->words[CLASS_MEMBERS + index], fields[field], fields[field + 1]};
    const uint64_t *member = defs_at(defs, SPACE_MEMBER, sample->member)->words;
    double exponent = (double)(int64_t)member[MEMBER_EXPONENT];
    if (exponent != 0) {
        /* Dividing keeps 1234 thousandths at 1.234, which multiplying by 0.001 need not. */
        double factor = pow(member[MEMBER_BASE] == OTF2_BASE_BINARY ? 2 : 10, fabs(exponent));
        double value = value_as_double(sample->type, sample->bits);
        value = exponent < 0 ? value / factor : value * factor;
        sample->type = OTF2_TYPE_DOUBLE;
        memcpy(&sample->bits, &value, sizeof value);
    }
    return true;
}

bool ruler_init(Ruler *ruler, View *view, GError **error)
{
    const Timing *timing = view_timing(view, error);
    if (timing)
        *ruler = (Ruler){timing->start, view->defs->resolution};
    return timing != NULL;
}

GString *phrases_begin(Phrases *phrases)
{
    if (!phrases->text) {
        phrases->text = g_string_new(NULL);
        vec_push(&phrases->ends, 0);
    }
    return phrases->text;
}

void phrases_end(Phrases *phrases)
{
    vec_push(&phrases->ends, phrases->text->len);
}

void phrases_clear(void *data)
{
    Phrases *phrases = data;
    if (phrases->text)
        g_string_free(g_steal_pointer(&phrases->text), TRUE);
    vec_free(&phrases->ends);
}

void phrases_add_names(Phrases *phrases, const Defs *defs, Space space, EscapeFunc *escape)
{
    for (size_t slot = 0; slot <= defs_count(defs, space); slot++) {
        escape(phrases_begin(phrases), slot ? defs_name(defs, space, slot - 1) : "undefined");
        phrases_end(phrases);
    }
}
