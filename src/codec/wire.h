/* The bytes of OTF2's chunked files: framing, and integers as they are stored. */
#pragma once

#include "trace/event_kinds.h"

enum {
    /* A chunk begins with a mark, the byte order, and its first and last event's number. */
    WIRE_CHUNK_MARK = 0x03,
    WIRE_LITTLE_ENDIAN = 0x42,
    WIRE_BIG_ENDIAN = 0x23,
    WIRE_HEADER_SIZE = 18,

    WIRE_PADDING = 0x00, /* up to the end of the chunk */
    WIRE_END_OF_FILE = 0x02,
    WIRE_END_OF_BUFFER = 0x01, /* follows WIRE_END_OF_FILE */
    WIRE_TIMESTAMP = 0x05,
    WIRE_TIMESTAMP_SIZE = 9,
    WIRE_ATTRIBUTES = 0x06,

    WIRE_ALL_ONES = 0xff,    /* as the byte count of an integer */
    WIRE_LONG_LENGTH = 0xff, /* as a record's length: eight bytes follow */

    WIRE_SLACK = 32, /* what the fast paths may touch beyond the data */
};

/* Is it Enter or Leave, whose content is only a region? */
static inline bool is_call_record(size_t kind)
{
    return kind - EV_ENTER <= EV_LEAVE - EV_ENTER;
}

static inline uint64_t load64(const uint8_t *from)
{
    uint64_t value;
    memcpy(&value, from, sizeof value);
    return GUINT64_FROM_LE(value);
}

static inline void store64(uint8_t *to, uint64_t value)
{
    value = GUINT64_TO_LE(value);
    memcpy(to, &value, sizeof value);
}

/* The low `size` bytes of a word, for a size up to 8. */
static inline uint64_t low_bytes(uint64_t word, unsigned size)
{
    static const uint64_t masks[] = {0,
                                     0xff,
                                     0xffff,
                                     0xffffff,
                                     0xffffffff,
                                     0xffffffffff,
                                     0xffffffffffff,
                                     0xffffffffffffff,
                                     0xffffffffffffffff};
    return word & masks[size];
}

/*
 * Reads bytes that have WIRE_SLACK more behind them. Reading past `end` is harmless: it sets `bad`
 * and gives zeros, so a caller checks once, after a whole record.
 */
typedef struct {
    const uint8_t *next, *end;
    bool big_endian, bad;
    bool unbounded; /* the caller has seen to it that there are enough bytes, and checks `end` */
} Reader;

static inline uint64_t read_fixed(Reader *reader, unsigned size)
{
    if (!reader->unbounded && UNLIKELY(size > (size_t)(reader->end - reader->next))) {
        reader->bad = true;
        return 0;
    }
    uint64_t value = low_bytes(load64(reader->next), size);
    reader->next += size;
    if (UNLIKELY(reader->big_endian) && size)
        value = GUINT64_SWAP_LE_BE(value) >> (64 - 8 * size);
    return value;
}

/* A compressed integer whose type has `width` bytes. */
static inline uint64_t read_compressed(Reader *reader, unsigned width)
{
    unsigned size = (unsigned)read_fixed(reader, 1);
    if (LIKELY(size <= width))
        return read_fixed(reader, size);
    reader->bad |= size != WIRE_ALL_ONES;
    return low_bytes(UINT64_MAX, width);
}

/* Reads a record's length, and moves on past the record. Gives a reader of its content. */
static inline Reader read_record(Reader *reader)
{
    uint64_t length = read_fixed(reader, 1);
    if (UNLIKELY(length == WIRE_LONG_LENGTH))
        length = read_fixed(reader, 8);
    if (UNLIKELY(length > (size_t)(reader->end - reader->next))) {
        reader->bad = true;
        length = 0;
    }
    reader->next += length;
    return (Reader){reader->next - length, reader->next, reader->big_endian, .bad = reader->bad};
}

/* Reads a chunk's mark and byte order. */
static inline bool read_chunk_mark(Reader *reader)
{
    uint64_t mark = read_fixed(reader, 1), order = read_fixed(reader, 1);
    reader->big_endian = order == WIRE_BIG_ENDIAN;
    return mark == WIRE_CHUNK_MARK && (reader->big_endian || order == WIRE_LITTLE_ENDIAN);
}

/* The writers give the end of what they wrote, and may touch eight bytes beyond it. */
static inline uint8_t *write_signed(uint8_t *to, uint64_t value)
{
    unsigned size = (unsigned)(71 - __builtin_clzll(value | 1)) / 8 - !value;
    *to = (uint8_t)size;
    store64(to + 1, value);
    return to + 1 + size;
}

static inline uint8_t *write_unsigned(uint8_t *to, uint64_t value, uint64_t all_ones)
{
    if (LIKELY(value != all_ones))
        return write_signed(to, value);
    *to = WIRE_ALL_ONES;
    return to + 1;
}

/* Like write_signed, and a little faster, for a value whose highest bit is clear. */
static inline uint8_t *write_small(uint8_t *to, uint64_t value)
{
    size_t size = ((63 ^ (unsigned)__builtin_clzll(2 * value + 1)) + 7) / 8;
    *to = (uint8_t)size;
    store64(to + 1, value);
    return to + 1 + size;
}

static inline uint8_t *write_u32(uint8_t *to, uint64_t value)
{
    return LIKELY(value < UINT32_MAX) ? write_small(to, value)
                                      : write_unsigned(to, value, UINT32_MAX);
}

/* How a value of an OTF2_Type is stored. */
typedef struct {
    uint8_t width;
    bool compressed, is_signed;
} ValueForm;

static inline ValueForm value_form(uint64_t type)
{
    /* None; unsigned and signed of 8 to 64 bits; float; double; string, attribute, location */
    static const ValueForm forms[] = {{8, 1, 0}, {1, 0, 0}, {2, 0, 0}, {4, 1, 0}, {8, 1, 0},
                                      {1, 0, 1}, {2, 0, 1}, {4, 1, 1}, {8, 1, 1}, {4, 0, 0},
                                      {8, 0, 0}, {4, 1, 0}, {4, 1, 0}, {8, 1, 0}};
    enum { LAST_REFERENCE = 25 };
    if (type < G_N_ELEMENTS(forms))
        return forms[type];
    return (ValueForm){type <= LAST_REFERENCE ? 4 : 8, true, false};
}

/* A value as a FIELD_VALUE holds it, from its stored bytes. */
static inline uint64_t value_widen(ValueForm form, uint64_t bits)
{
    unsigned spare = 64 - 8 * form.width;
    return form.is_signed ? (uint64_t)((int64_t)(bits << spare) >> spare)
                          : low_bytes(bits, form.width);
}

static inline uint64_t read_value(Reader *reader, uint64_t type)
{
    ValueForm form = value_form(type);
    return value_widen(form, form.compressed ? read_compressed(reader, form.width)
                                             : read_fixed(reader, form.width));
}
