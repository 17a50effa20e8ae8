#include "comm/handoff_waits.h"

#include "comm/dependency.h"

TimeSpans comm_handoff_waits(const CommModel *model, Ref location)
{
    TimeSpans waits = {0};
    uint32_t count = model->locations.at[location].has_handoffs ? comm_count(model, location) : 0;
    for (PointRef ref = {location, 0}; ref.index < count; ref.index++) {
        const SyncPoint *point = comm_at(model, ref);
        if (point->kind != EV_THREAD_WAIT && point->kind != POINT_DEVICE_SYNC)
            continue;
        const SyncPoint *source = comm_find(model, comm_dependency(model, ref).source);
        if (source && source->enter > point->enter)
            vec_push(&waits, {point->enter, MIN(source->enter, point->leave)});
    }
    time_spans_unite(&waits);
    return waits;
}
