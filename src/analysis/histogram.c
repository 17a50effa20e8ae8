#include "analysis/histogram.h"

void histograms_begin(Histograms *histograms, size_t routines)
{
    vec_pad(&histograms->firsts, routines);
    vec_pad(&histograms->pages, OCTAVES);
    vec_pad(&histograms->bins, BINS_PER_OCTAVE);
}

uint32_t histograms_add_page(Histograms *histograms, uint32_t routine, uint32_t octave)
{
    uint32_t *first = &histograms->firsts.at[routine], page = (uint32_t)histograms->bins.count;
    if (!*first) {
        *first = (uint32_t)histograms->pages.count;
        vec_pad(&histograms->pages, *first + OCTAVES);
    }
    vec_pad(&histograms->bins, page + BINS_PER_OCTAVE);
    return histograms->pages.at[*first + octave] = page;
}

/* The length that has `place` shorter ones before it. */
static double length_at(const Histograms *histograms, uint32_t routine, uint64_t place)
{
    const uint32_t *pages = &histograms->pages.at[histograms->firsts.at[routine]];
    for (uint32_t octave = 0; octave < OCTAVES; octave++) {
        for (uint32_t i = 0; pages[octave] && i < BINS_PER_OCTAVE; i++) {
            const HistogramBin *bin = &histograms->bins.at[pages[octave] + i];
            if (place < bin->count)
                return (double)bin->sum / (double)bin->count;
            place -= bin->count;
        }
    }
    return 0;
}

double histograms_median(const Histograms *histograms, uint32_t routine, uint64_t count)
{
    return (length_at(histograms, routine, (count - 1) / 2) +
            length_at(histograms, routine, count / 2)) /
           2;
}

void histograms_visit(Visitor *visitor, Histograms *histograms)
{
    visit_vec(visitor, &histograms->firsts);
    visit_vec(visitor, &histograms->pages);
    visit_vec(visitor, &histograms->bins);
}
