/*
 * The lengths of calls by routine, in bins that are 1/64 of a power of two wide. A bin also has the
 * sum of its lengths, so a median is exact where they are equal, and else within 1.6%.
 */
#pragma once

#include "base/visit.h"

enum { BINS_PER_OCTAVE = 64, OCTAVES = 59 };

typedef struct {
    uint64_t count, sum;
} HistogramBin;

/* A bin apart from its histograms. */
typedef struct {
    uint32_t routine, number;
    HistogramBin bin;
} NumberedBin;

/* Zeroed at first. Memory is taken an octave at a time. */
typedef struct {
    Indices firsts; /* by routine: where its octaves begin in `pages`; 0 while it has none */
    Indices pages;  /* where the octave's bins begin; likewise */
    VEC(HistogramBin) bins;
} Histograms;

static inline uint32_t histogram_number(uint64_t length)
{
    unsigned shift = 57 - (unsigned)__builtin_clzll(length | BINS_PER_OCTAVE);
    return shift * BINS_PER_OCTAVE + (uint32_t)(length >> shift);
}

void histograms_begin(Histograms *histograms, size_t routines);
uint32_t histograms_add_page(Histograms *histograms, uint32_t routine, uint32_t octave);

static inline HistogramBin *histograms_bin(Histograms *histograms, uint32_t routine,
                                           uint32_t number)
{
    uint32_t octave = number / BINS_PER_OCTAVE;
    uint32_t page = histograms->pages.at[histograms->firsts.at[routine] + octave];
    if (G_UNLIKELY(!page))
        page = histograms_add_page(histograms, routine, octave);
    return &histograms->bins.at[page + number % BINS_PER_OCTAVE];
}

/* Of a routine that has `count` lengths, at least one. */
double histograms_median(const Histograms *histograms, uint32_t routine, uint64_t count);

void histograms_visit(Visitor *visitor, Histograms *histograms);
