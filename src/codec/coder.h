/*
 * A binary arithmetic coder that runs in either direction, so that a model is written only once.
 * It is part of the stored format of call streams.
 */
#pragma once

#include "base/visit.h"

/* A probability in units of 2^-32. */
typedef uint32_t Chance;

/* A zeroed Coder encodes. */
typedef struct {
    uint64_t low, not_high; /* the interval; the upper end is inverted, so that zero is the start */
    uint64_t value;         /* while decoding: the next eight bytes */
    bool decoding;
    Bytes bytes; /* written; or to be read, after which zeros follow */
    size_t next; /* while decoding: in `bytes`, or past them */
} Coder;

static inline void coder_fetch(Coder *coder)
{
    uint8_t byte = coder->next < coder->bytes.count ? coder->bytes.at[coder->next] : 0;
    coder->value = coder->value << 8 | byte;
    coder->next++;
}

/* Encodes `bit`, or ignores it and decodes one. Gives the bit. */
static inline bool coder_bit(Coder *coder, Chance of_one, bool bit)
{
    uint64_t low = coder->low, high = ~coder->not_high;
    uint64_t middle = low + (uint64_t)((unsigned __int128)(high - low) * of_one >> 32);
    if (coder->decoding)
        bit = coder->value <= middle;
    low = bit ? low : middle + 1;
    high = bit ? middle : high;
    for (; UNLIKELY(!((low ^ high) >> 56)); low <<= 8, high = high << 8 | 0xff) {
        if (coder->decoding)
            coder_fetch(coder);
        else
            vec_push(&coder->bytes, (uint8_t)(low >> 56));
    }
    coder->low = low;
    coder->not_high = ~high;
    return bit;
}

/* Ends the encoding with a byte that lies in the interval when zeros follow it. */
static inline void coder_flush(Coder *coder)
{
    vec_push(&coder->bytes, (uint8_t)(~coder->not_high >> 56));
}
