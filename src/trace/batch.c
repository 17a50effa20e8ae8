#include "trace/batch.h"

void event_truncate_attributes(Batch *batch, Event *event, uint32_t count)
{
    uint32_t fields = event_field_count(batch, event);
    if (fields || count)
        batch->words.at[event->payload - 1] = payload_header(fields, count);
    else
        event->payload = 0;
}

Event *batch_add(Batch *batch, EventKind kind, uint64_t time, size_t fields, size_t attributes)
{
    Event *event = vec_extend(&batch->events, 1);
    *event = (Event){.time = time, .kind = kind};
    if (fields || attributes) {
        event->payload = (uint32_t)batch->words.count + 1;
        *vec_extend(&batch->words, 1 + fields + 2 * attributes) =
            payload_header(fields, attributes);
    }
    return event;
}

Event *batch_add_fields(Batch *batch, EventKind kind, uint64_t time, const uint64_t *fields,
                        size_t count)
{
    Event *event = batch_add(batch, kind, time, count, 0);
    for (size_t i = 0; i < count; i++)
        event_fields(batch, event)[i] = fields[i];
    return event;
}

Event *batch_add_call(Batch *batch, EventKind kind, uint64_t time, Ref region)
{
    Event *event = batch_add(batch, kind, time, 0, 0);
    event->slot = region_slot(region);
    return event;
}

/* Copies the payload, if there is one, and gives the event as it must read in `batch`. */
static Event adopt(Batch *batch, const Batch *from, const Event *event)
{
    Event copy = *event;
    if (event->payload) {
        size_t words = event_field_count(from, event) + 2 * event_attribute_count(from, event);
        copy.payload = (uint32_t)batch->words.count + 1;
        vec_append(&batch->words, event_fields(from, event) - 1, 1 + words);
    }
    return copy;
}

Event *batch_add_copy(Batch *batch, const Batch *from, const Event *event)
{
    vec_push(&batch->events, adopt(batch, from, event));
    return vec_last(&batch->events);
}

Event *batch_add_closer(Batch *batch, const Batch *from, const Event *opener, uint64_t time)
{
    const EventKindInfo *info = &event_kinds[opener->kind];
    EventKind kind = event_enters(opener) ? opener->kind + 1 : info->closer;
    /* A closer repeats fields of its opener, but for a program's exit status: that is unknown. */
    const uint64_t unknown_status = (uint64_t)INT64_MIN;
    const uint64_t *fields = NULL;
    if (opener->payload)
        fields =
            kind == EV_PROGRAM_END ? &unknown_status : event_fields(from, opener) + info->key_first;
    size_t count = kind == EV_LEAVE || !fields ? 0 : event_kinds[kind].schema.fixed;
    Event *closer = batch_add_fields(batch, kind, time, fields, count);
    closer->slot = opener->slot;
    return closer;
}

void batch_insert(Batch *batch, size_t index, const Batch *from)
{
    size_t count = from->events.count, later = batch->events.count - index;
    if (!count)
        return;
    vec_extend(&batch->events, count);
    Event *gap = batch->events.at + index;
    memmove(gap + count, gap, later * sizeof *gap);
    batch_each (event, from)
        *gap++ = adopt(batch, from, event);
}

void batch_move_tail(Batch *batch, size_t index, Batch *to)
{
    for (size_t i = index; i < batch->events.count; i++)
        batch_add_copy(to, batch, &batch->events.at[i]);
    batch->events.count = index;
}

void batch_visit(Visitor *visitor, Batch *batch)
{
    visit_vec(visitor, &batch->events);
    visit_vec(visitor, &batch->words);
}

void batch_visit_scratch(Visitor *visitor, Batch *batch)
{
    visit_scratch(visitor, &batch->events);
    visit_scratch(visitor, &batch->words);
}

void batch_clear(Batch *batch)
{
    vec_free(&batch->events);
    vec_free(&batch->words);
}
