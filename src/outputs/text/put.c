#include "outputs/text/put.h"

#include <math.h>
#include <otf2/otf2.h>

void put_unsigned(Bytes *out, uint64_t number)
{
    pen_lift(out, spell_unsigned(pen_down(out, NUMBER_ROOM), number));
}

void put_signed(Bytes *out, int64_t number)
{
    if (number < 0)
        put_char(out, '-');
    put_unsigned(out, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

void put_seconds(Bytes *out, uint64_t nanoseconds)
{
    pen_lift(out, spell_seconds(pen_down(out, NUMBER_ROOM), nanoseconds));
}

void put_microseconds(Bytes *out, uint64_t nanoseconds)
{
    pen_lift(out, spell_microseconds(pen_down(out, NUMBER_ROOM), nanoseconds));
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

void put_value(Bytes *out, uint64_t type, uint64_t bits)
{
    if (type_is_real(type))
        put_double(out, value_as_double(type, bits));
    else if (type_is_signed(type))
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
    size_t end = phrases->text->len;
    phrases->room = MAX(phrases->room, MAX(end - *vec_last(&phrases->ends), PHRASE_BLOCK));
    vec_push(&phrases->ends, end);
    /* A block can be read from the last phrase too. */
    g_string_truncate(g_string_set_size(phrases->text, end + PHRASE_BLOCK), end);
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
