/* Writing text at the speed of events: no printf, and every name escaped only once. */
#pragma once

#include "outputs/text/digits.h"
#include "trace/ticks.h"
#include "trace/values.h"

/* For whole lines: makes room for `most` bytes, and gives the place to write them. */
static inline char *pen_down(Bytes *out, size_t most)
{
    return (char *)vec_reserve(out, most);
}

/* Keeps what lies before `pen`. */
static inline void pen_lift(Bytes *out, const char *pen)
{
    out->count = (size_t)(pen - (const char *)out->at);
}

static inline void put_bytes(Bytes *out, const void *bytes, size_t length)
{
    memcpy(vec_extend(out, length), bytes, length);
}

static inline void put_text(Bytes *out, const char *text)
{
    put_bytes(out, text, strlen(text));
}

static inline void put_char(Bytes *out, char character)
{
    vec_push(out, (uint8_t)character);
}

void put_unsigned(Bytes *out, uint64_t number);
void put_signed(Bytes *out, int64_t number);
/* Both keep every nanosecond. */
void put_seconds(Bytes *out, uint64_t nanoseconds);
void put_microseconds(Bytes *out, uint64_t nanoseconds);
/* Reads back as the same double; or is "nan", "inf" or "-inf". */
void put_double(Bytes *out, double number);

/* The value of an attribute or a metric, whose OTF2_Type is not a reference. */
void put_value(Bytes *out, uint64_t type, uint64_t bits);

/* One member's value in a Metric record. */
typedef struct {
    Ref member;
    uint64_t type, bits; /* the member's exponent has been applied */
} Sample;

/* Gives the sample at `index`, or false if there is none. */
bool metric_sample(const Defs *defs, const Batch *batch, const Event *event, size_t index,
                   Sample *sample);

/* Numbered pieces of text that are ready for output. A zeroed one is empty. */
typedef struct {
    GString *text;
    Words ends;
    size_t room; /* that spell_phrase may need */
} Phrases;

/* Gives the string to which the next phrase is to be appended. */
GString *phrases_begin(Phrases *phrases);
void phrases_end(Phrases *phrases);
void phrases_clear(void *phrases);

typedef void EscapeFunc(GString *text, const char *raw);
/* Adds the names of a space by slot: first `undefined`, then that of each definition. */
void phrases_add_names(Phrases *phrases, const Defs *defs, Space space, EscapeFunc *escape);

/* Most phrases are copied as one block of this size, whatever their length. */
enum { PHRASE_BLOCK = 64 };

static inline char *spell_phrase(char *pen, const Phrases *phrases, size_t index)
{
    const uint64_t *ends = phrases->ends.at + index;
    const char *text = phrases->text->str + ends[0];
    size_t length = ends[1] - ends[0];
    if (LIKELY(length <= PHRASE_BLOCK))
        memcpy(pen, text, PHRASE_BLOCK);
    else
        memcpy(pen, text, length);
    return pen + length;
}

static inline void put_phrase(Bytes *out, const Phrases *phrases, size_t index)
{
    pen_lift(out, spell_phrase(pen_down(out, phrases->room), phrases, index));
}

/* For phrases_add_names. */
static inline size_t name_slot(const Defs *defs, Space space, uint64_t ref)
{
    return ref < defs_count(defs, space) ? ref + 1 : 0;
}
