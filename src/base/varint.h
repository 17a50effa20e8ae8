/* Numbers in seven bits a byte (LEB128). */
#pragma once

#include "base/vec.h"

static inline void varint_push(Bytes *bytes, uint64_t value)
{
    enum { LONGEST = 10 };
    uint8_t *to = vec_reserve(bytes, LONGEST);
    for (; value >= 0x80; value >>= 7)
        *to++ = (uint8_t)(value | 0x80);
    *to++ = (uint8_t)value;
    bytes->count = (size_t)(to - bytes->at);
}

/* Moves `offset` on past the number, which ends with the bytes at the latest. */
static inline uint64_t varint_read(const Bytes *bytes, size_t *offset)
{
    uint64_t value = 0;
    uint8_t byte = 0x80;
    for (unsigned shift = 0; byte & 0x80 && shift < 64 && *offset < bytes->count; shift += 7) {
        byte = bytes->at[(*offset)++];
        value |= (uint64_t)(byte & 0x7f) << shift;
    }
    return value;
}
