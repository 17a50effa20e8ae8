#include "survey/record_log.h"

#include "base/varint.h"

void record_log_add(Bytes *log, LogPosition *end, const Batch *batch, const Event *event,
                    uint64_t ordinal)
{
    varint_push(log, event->kind);
    varint_push(log, event->time - end->time);
    varint_push(log, ordinal - end->ordinal);
    for (size_t i = 0; i < event_kinds[event->kind].schema.fixed; i++)
        varint_push(log, event_fields(batch, event)[i]);
    *end = (LogPosition){log->count, event->time, ordinal};
}

bool record_log_next(const Bytes *log, LogPosition *position, Batch *batch)
{
    batch_reset(batch);
    if (position->offset >= log->count)
        return false;
    uint64_t kind = varint_read(log, &position->offset);
    if (kind >= EV_LIMIT)
        return false;
    position->time += varint_read(log, &position->offset);
    position->ordinal += varint_read(log, &position->offset);
    size_t count = event_kinds[kind].schema.fixed;
    const Event *event = batch_add(batch, (EventKind)kind, position->time, count, 0);
    for (size_t i = 0; i < count; i++)
        event_fields(batch, event)[i] = varint_read(log, &position->offset);
    return true;
}
