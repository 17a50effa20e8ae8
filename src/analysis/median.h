/*
 * The median length of each routine's calls, from a uniform sample of bounded size.
 *
 * Each call has a hash of its time and location. With N calls of a routine, those are in the sample
 * whose hash lies in the lowest `size` / N of the range: all, up to `size` calls. Whoever has seen
 * only some of the calls keeps more than that, so the result does not depend on how the work was
 * shared.
 */
#pragma once

#include "base/vec.h"

typedef struct {
    uint64_t length;
    uint32_t routine, hash;
} SampledCall;

typedef VEC(SampledCall) SampledCalls;

/* For each routine. All together stay within 2^18 calls, unless that would leave each too few. */
static inline uint64_t sample_size(size_t routines)
{
    return CLAMP((1 << 18) / routines, 1 << 9, 1 << 16);
}

static inline uint32_t call_hash(uint64_t time, uint32_t location)
{
    uint64_t mixed = (time + ((uint64_t)location << 40)) * 0x9e3779b97f4a7c15;
    return (uint32_t)((mixed ^ mixed >> 29) * 0xd6e8feb86659fd93 >> 32);
}

static inline bool is_sampled(uint32_t hash, uint64_t calls, uint64_t size)
{
    return (unsigned __int128)hash * calls < size << 32;
}

/* The length that sorting would put at `place`. Afterwards none before it is greater. */
uint64_t select_length(uint64_t *lengths, ptrdiff_t count, ptrdiff_t place);

/* Fills `medians`, by routine, for those that have calls in the sample. */
void sample_medians(const SampledCalls *sample, size_t routines, double *medians);
