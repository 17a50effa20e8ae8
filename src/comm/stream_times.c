#include "comm/stream_times.h"

/* In the model: the path of what has run until a point. */
static uint32_t path_before(const CommModel *model, PointRef ref)
{
    uint32_t count = comm_count(model, ref.location);
    while (ref.index < count && comm_at(model, ref)->kind == POINT_STREAM_WAIT)
        ref.index++;
    if (ref.index == count)
        return ROOT_PATH;
    const SyncPoint *point = comm_at(model, ref);
    bool is_launched = point->kind == POINT_DEVICE_BEGIN && point->partner.location != NO_REF;
    return comm_path(model, is_launched ? point->partner : ref);
}

void stream_times_add(PathTimes *times, const CommModel *model, Ref stream, uint64_t from,
                      uint64_t to)
{
    if (from >= to)
        return;
    auto_vec Indices scratch = {0};
    for (PointRef ref = {stream, comm_seek(model, stream, from)}; from < to; ref.index++) {
        uint64_t end =
            ref.index < comm_count(model, stream) ? MIN(comm_at(model, ref)->time, to) : to;
        if (end <= from)
            continue;
        /* For each short interval, call_paths_adopt would take time linear in all paths. */
        uint32_t path =
            call_paths_copy(&times->paths, &model->paths, path_before(model, ref), &scratch);
        vec_pad(&times->ticks, times->paths.all.count);
        times->ticks.at[path] += end - from;
        from = end;
    }
}
