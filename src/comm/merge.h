/* The points of several locations in time order. Ties go to the lower location. */
#pragma once

#include "comm/model.h"

typedef struct {
    SyncPoint *next, *end;
    PointRef ref;
} PointStream;

/* A heap. A zeroed one is empty; free it as any array. */
typedef VEC(PointStream) PointMerge;

static inline bool point_stream_precedes(const PointStream *a, const PointStream *b)
{
    return key_compare((Key){a->next->time, a->ref.location},
                       (Key){b->next->time, b->ref.location}) < 0;
}

static inline void point_merge_add(PointMerge *merge, Ref location, SyncPoint *points, size_t count)
{
    if (!count)
        return;
    PointStream added = {points, points + count, {location, 0}};
    size_t hole = merge->count;
    vec_extend(merge, 1);
    for (; hole && point_stream_precedes(&added, &merge->at[(hole - 1) / 2]); hole = (hole - 1) / 2)
        merge->at[hole] = merge->at[(hole - 1) / 2];
    merge->at[hole] = added;
}

/* NULL at the end. */
static inline SyncPoint *point_merge_next(PointMerge *merge, PointRef *ref)
{
    if (!merge->count)
        return NULL;
    PointStream *at = merge->at, moved = *at;
    SyncPoint *point = moved.next++;
    *ref = moved.ref;
    moved.ref.index++;
    if (moved.next == moved.end)
        moved = at[--merge->count];
    size_t hole = 0;
    for (size_t child; (child = 2 * hole + 1) < merge->count; hole = child) {
        child += child + 1 < merge->count && point_stream_precedes(&at[child + 1], &at[child]);
        if (!point_stream_precedes(&at[child], &moved))
            break;
        at[hole] = at[child];
    }
    at[hole] = moved;
    return point;
}

/* The points of a process's threads. */
static inline PointMerge point_merge_process(const CommModel *model, const Layout *layout,
                                             Ref process)
{
    PointMerge merge = {0};
    for (Ref location = process; location != NO_REF; location = layout->places.at[location].next)
        point_merge_add(&merge, location, comm_points(model, location),
                        comm_count(model, location));
    return merge;
}
