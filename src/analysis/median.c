#include "analysis/median.h"

/* Hoare's selection. */
uint64_t select_length(uint64_t *lengths, ptrdiff_t count, ptrdiff_t place)
{
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        uint64_t pivot = lengths[place];
        ptrdiff_t i = low, j = high;
        while (i <= j) {
            while (lengths[i] < pivot)
                i++;
            while (lengths[j] > pivot)
                j--;
            if (i > j)
                break;
            uint64_t moved = lengths[i];
            lengths[i++] = lengths[j];
            lengths[j--] = moved;
        }
        low = j < place ? i : low;
        high = place < i ? j : high;
    }
    return lengths[place];
}

void sample_medians(const SampledCalls *sample, size_t routines, double *medians)
{
    auto_vec Words starts = {0}, lengths = {0};
    vec_pad(&starts, routines + 1);
    vec_each (call, sample)
        starts.at[call->routine]++;
    for (size_t routine = 1; routine <= routines; routine++)
        starts.at[routine] += starts.at[routine - 1];
    vec_pad(&lengths, sample->count);
    vec_each (call, sample)
        lengths.at[--starts.at[call->routine]] = call->length;
    for (size_t routine = 0; routine < routines; routine++) {
        uint64_t *own = lengths.at + starts.at[routine];
        ptrdiff_t count = (ptrdiff_t)(starts.at[routine + 1] - starts.at[routine]);
        if (!count)
            continue;
        uint64_t upper = select_length(own, count, count / 2), lower = count % 2 ? upper : 0;
        for (ptrdiff_t i = 0; i < count / 2; i++)
            lower = MAX(lower, own[i]);
        medians[routine] = ((double)lower + (double)upper) / 2;
    }
}
