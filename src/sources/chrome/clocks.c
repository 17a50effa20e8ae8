/* Times that a profiler has got wrong: CUPTI gives 0, or a far later end, where it has lost one. */
#include "sources/chrome/collection.h"

/* Something is out of place if it is this many times as far away as all the rest is long. */
enum { REMOTE = 100 };
#define SECOND INT64_C(1000000000)

/* A slice at time 0 is lost if the others are dated, or if it is a kernel and they are far away. */
static void check_starts(Collection *collection)
{
    int64_t first = INT64_MAX;
    vec_each (thread, &collection->threads) {
        size_t zeros = vec_bisect(&thread->slices, slice, slice->start <= 0);
        if (zeros < thread->slices.count)
            first = MIN(first, thread->slices.at[zeros].start);
    }
    if (first == INT64_MAX || first < SECOND || first / REMOTE < collection->last - first)
        return;
    vec_each (thread, &collection->threads) {
        size_t zeros = vec_bisect(&thread->slices, slice, slice->start <= 0);
        if (!thread->is_stream && first < EARLIEST_DATE)
            continue;
        collection->remarks[REMARK_TIME_ZERO] += zeros;
        if (collection->salvaging)
            vec_remove(&thread->slices, 0, zeros);
    }
}

static bool is_work(const Collection *collection, const Slice *slice)
{
    SliceKind kind = slice_region(collection, slice)->kind;
    return kind == SLICE_KERNEL || kind == SLICE_TRANSFER;
}

/*
 * A stream runs one kernel after the other. So one that lasts through the next, and for long after
 * anything else has begun, has at the latest ended when the next began.
 */
static void check_ends(Collection *collection)
{
    int64_t first = INT64_MAX, last = INT64_MIN;
    vec_each (thread, &collection->threads) {
        size_t zeros = vec_bisect(&thread->slices, slice, slice->start <= 0);
        if (zeros < thread->slices.count) {
            first = MIN(first, thread->slices.at[zeros].start);
            last = MAX(last, vec_last(&thread->slices)->start);
        }
    }
    vec_each (thread, &collection->threads) {
        Slice *before = NULL;
        for (size_t i = 0; thread->is_stream && i < thread->slices.count; i++) {
            Slice *slice = &thread->slices.at[i];
            if (!is_work(collection, slice))
                continue;
            if (before && before->start > 0 && before->start < slice->start &&
                (before->end - MAX(last, slice->end)) / 2 > MAX(last, slice->end) - first) {
                collection->remarks[REMARK_OUTLASTING]++;
                before->end = collection->salvaging ? slice->start : before->end;
            }
            before = slice;
        }
    }
}

void clocks_check(Collection *collection)
{
    check_starts(collection);
    check_ends(collection);
}
