/*
 * Coding the answer to a question of yes or no by what the answers were in several contexts.
 *
 * Each context counts its answers in a hashed table. The logarithms of their odds are added up with
 * weights that learn as they go. All of it is integer arithmetic, and part of the stored format of
 * call streams: no constant may change.
 */
#pragma once

#include "codec/coder.h"

enum { MIXER_CONTEXTS = 9, MIXER_HINTS = 2, MIXER_KINDS = 8, MIXER_CLASSES = 3 };

/* A logarithm to the base 2, of a count or of odds, in units of 1/256. */
typedef int32_t Log;
enum { LOG_ONE = 256 };

typedef struct {
    uint16_t check;
    uint8_t answers[2];
} Counter;

/* A zeroed Mixer knows nothing. Its table grows with use, up to 1 MiB. */
typedef struct {
    VEC(Counter) counters;
    size_t claimed; /* how often a context has taken a counter for itself */
    /* Each as its distance from the initial weight. */
    int32_t weights[MIXER_KINDS][MIXER_HINTS + MIXER_CONTEXTS * MIXER_CLASSES];
} Mixer;

typedef struct {
    unsigned kind;    /* questions of one kind share their weights */
    uint64_t subject; /* what is asked; it is part of every context */
    const uint64_t *contexts;
    unsigned context_count;
    Log hints[MIXER_HINTS]; /* the odds of a yes, by the caller's own reckoning */
    Log cost;               /* set by mixer_code: the bits that the answer took */
} Question;

/* As coder_bit. */
bool mixer_code(Mixer *mixer, Coder *coder, Question *question, bool answer);

/* Exact at powers of two, and linear between them. `number` is not 0. */
static inline Log log_of(uint64_t number)
{
    int zeros = __builtin_clzll(number);
    return (63 - zeros) * LOG_ONE + (Log)(number << zeros >> 55 & 0xff);
}

static inline uint64_t hash_pair(uint64_t a, uint64_t b)
{
    uint64_t hash = (a * 0x9e3779b97f4a7c15 + b + 1) * 0xd6e8feb86659fd93;
    return hash ^ hash >> 32;
}
