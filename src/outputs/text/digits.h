/*
 * Decimal numbers without printf. Each function writes at `pen`, and gives the place after what it
 * has written. It may spoil bytes beyond that, within NUMBER_ROOM of where it began.
 */
#pragma once

#include "base/vec.h"

enum { NUMBER_ROOM = 32, EIGHT_DIGITS = 100000000 };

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
static inline char *spell_digits(char *pen, uint32_t number, unsigned width)
{
    uint64_t digits = spread_digits(number);
    unsigned unused =
        width == 8 ? 0 : (unsigned)__builtin_ctzll(digits | (uint64_t)1 << (64 - 8 * width)) / 8;
    uint64_t text = GUINT64_TO_LE((digits | 0x3030303030303030) >> 8 * unused);
    memcpy(pen, &text, sizeof text);
    return pen + sizeof text - unused;
}

/* Has at least `width` digits, up to eight. */
static inline __attribute__((always_inline)) char *spell_padded(char *pen, uint64_t number,
                                                                unsigned width)
{
    if (number < EIGHT_DIGITS)
        return spell_digits(pen, (uint32_t)number, width);
    uint64_t upper = number / EIGHT_DIGITS;
    if (upper < 10)
        *pen++ = (char)('0' + upper);
    else if (upper < EIGHT_DIGITS)
        pen = spell_digits(pen, (uint32_t)upper, 1);
    else
        pen = spell_digits(spell_digits(pen, (uint32_t)(upper / EIGHT_DIGITS), 1),
                           upper % EIGHT_DIGITS, 8);
    return spell_digits(pen, number % EIGHT_DIGITS, 8);
}

static inline char *spell_unsigned(char *pen, uint64_t number)
{
    return spell_padded(pen, number, 1);
}

static inline char *spell_seconds(char *pen, uint64_t nanoseconds)
{
    uint64_t tenths = nanoseconds / EIGHT_DIGITS;
    if (tenths < 100)
        *pen++ = (char)('0' + tenths / 10);
    else
        pen = spell_unsigned(pen, tenths / 10);
    *pen++ = '.';
    *pen++ = (char)('0' + tenths % 10);
    return spell_digits(pen, nanoseconds % EIGHT_DIGITS, 8);
}

static inline char *spell_microseconds(char *pen, uint64_t nanoseconds)
{
    pen = spell_padded(pen, nanoseconds, 4);
    pen[0] = pen[-1];
    pen[-1] = pen[-2];
    pen[-2] = pen[-3];
    pen[-3] = '.';
    return pen + 1;
}
