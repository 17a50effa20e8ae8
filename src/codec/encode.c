#include "codec/encode.h"

#include <otf2/otf2.h>

enum {
    END_MARK_SIZE = 2,
    LONGEST_CALL = WIRE_TIMESTAMP_SIZE + 6,
    LONGEST_HEAD = 10, /* a kind and a long length */
};

static inline uint8_t *write_ref(const Defs *defs, uint8_t *to, Space space, uint64_t ref)
{
    if (LIKELY(space != SPACE_LOCATION && space != SPACE_IO_PARADIGM))
        return write_u32(to, ref);
    if (space == SPACE_LOCATION)
        return write_unsigned(
            to, ref == NO_REF ? UINT64_MAX : defs_word(defs, space, ref, LOCATION_ID), UINT64_MAX);
    *to = (uint8_t)ref;
    return to + 1;
}

static inline uint8_t *write_field(const Defs *defs, uint8_t *to, const Field *field, uint64_t word)
{
    if (LIKELY(field->type == FIELD_U64))
        return write_unsigned(to, word, UINT64_MAX);
    switch (field->type) {
    case FIELD_U8:
    case FIELD_TYPE:
        *to = (uint8_t)word;
        return to + 1;
    case FIELD_U32:
    case FIELD_RANK:
        return write_u32(to, word);
    case FIELD_I64:
        return write_signed(to, word);
    case FIELD_TIME:
        store64(to, word);
        return to + 8;
    case FIELD_REF:
        return write_ref(defs, to, field->space, word);
    default:
        return write_unsigned(to, word, UINT64_MAX);
    }
}

static __attribute__((noinline, flatten)) uint8_t *
write_attributes(const Defs *defs, uint8_t *to, const Attribute *attribute, size_t count)
{
    to = write_small(to, count);
    for (; count; count--, attribute++) {
        ValueForm form = value_form(attribute->type);
        uint64_t bits = low_bytes(attribute->value, form.width);
        to = write_u32(to, attribute->attribute);
        *to++ = (uint8_t)attribute->type;
        if (type_space(attribute->type) != SPACE_NONE) {
            to = write_ref(defs, to, type_space(attribute->type), attribute->value);
        } else if (!form.compressed) {
            store64(to, bits);
            to += form.width;
        } else {
            to = form.is_signed ? write_signed(to, bits)
                                : write_unsigned(to, bits, low_bytes(UINT64_MAX, form.width));
        }
    }
    return to;
}

/* Gives a record its kind and length. Its content was written from `record` + 2 up to `end`. */
static inline uint8_t *close_record(uint8_t *record, unsigned kind, uint8_t *end)
{
    size_t length = (size_t)(end - record) - 2;
    record[0] = (uint8_t)kind;
    record[1] = (uint8_t)MIN(length, WIRE_LONG_LENGTH);
    if (LIKELY(length < WIRE_LONG_LENGTH))
        return end;
    memmove(record + LONGEST_HEAD, record + 2, length);
    store64(record + 2, length);
    return end + 8;
}

static inline uint8_t *write_call(uint8_t *to, const Event *event)
{
    *to = (uint8_t)event->kind;
    return write_u32(to + 1, event_region(event));
}

static __attribute__((noinline, flatten)) uint8_t *
write_sample(uint8_t *record, const uint64_t *fields, size_t count)
{
    uint8_t *to = write_u32(record + 2, fields[METRIC_REF]);
    *to++ = (uint8_t)(count / 2);
    for (size_t i = METRIC_VALUES; i < count; i += 2) {
        *to++ = (uint8_t)fields[i];
        to = write_unsigned(to, fields[i + 1], UINT64_MAX);
    }
    return close_record(record, EV_METRIC, to);
}

static __attribute__((noinline, flatten)) uint8_t *write_record(const Defs *defs, uint8_t *record,
                                                                EventKind kind,
                                                                const uint64_t *fields,
                                                                size_t count)
{
    const Schema *schema = &event_kinds[kind].schema;
    const size_t fixed = MIN(schema->fixed, count);
    const bool terse = event_kinds[kind].terse;
    uint8_t *to = record + 2 - terse;
    for (size_t i = 0; i < fixed; i++)
        to = write_field(defs, to, &schema->fields[i], fields[i]);
    if (UNLIKELY(schema->repeated)) {
        to = write_u32(to, count - fixed);
        for (size_t i = fixed; i < count; i++)
            to = write_field(defs, to, &schema->fields[fixed], fields[i]);
    }
    *record = (uint8_t)kind;
    return terse ? to : close_record(record, kind, to);
}

static inline uint8_t *write_event(const Defs *defs, uint8_t *to, const Batch *batch,
                                   const Event *event)
{
    const uint64_t *fields = event_fields(batch, event);
    size_t count = event_field_count(batch, event),
           attributes = event_attribute_count(batch, event);
    if (attributes)
        to = close_record(
            to, WIRE_ATTRIBUTES,
            write_attributes(defs, to + 2, event_attributes(batch, event), attributes));
    if (is_call_record(event->kind))
        return write_call(to, event);
    if (event->kind == EV_METRIC)
        return write_sample(to, fields, count);
    return write_record(defs, to, event->kind, fields, count);
}

/* No fewer bytes than write_event needs. */
static inline size_t size_bound(const Batch *batch, const Event *event)
{
    size_t per_field = event->kind == EV_PROGRAM_BEGIN ? 5 : 9;
    return (size_t)2 * (LONGEST_HEAD + 5) + per_field * event_field_count(batch, event) +
           (size_t)15 * event_attribute_count(batch, event);
}

size_t encoded_size(const Defs *defs, const Batch *batch, const Event *event)
{
    uint8_t small[1024];
    size_t bound = size_bound(batch, event) + WIRE_SLACK;
    if (bound <= sizeof small)
        return (size_t)(write_event(defs, small, batch, event) - small);
    g_autofree uint8_t *large = g_malloc(bound);
    return (size_t)(write_event(defs, large, batch, event) - large);
}

void encoder_begin(Encoder *encoder, const Defs *defs, uint8_t *chunk, uint64_t events_before)
{
    *encoder = (Encoder){defs, chunk, chunk + WIRE_HEADER_SIZE, .before = events_before};
    chunk[0] = WIRE_CHUNK_MARK;
    chunk[1] = WIRE_LITTLE_ENDIAN;
    store64(chunk + 2, events_before + 1);
}

/* libotf2 cannot seek in a file whose last chunk is full, so one byte always stays free. */
static inline const uint8_t *chunk_limit(const Encoder *encoder)
{
    return encoder->start + EVENT_CHUNK_SIZE - END_MARK_SIZE - 1;
}

size_t encoder_room(const Encoder *encoder)
{
    return (size_t)(chunk_limit(encoder) - encoder->next);
}

static inline uint8_t *write_time(uint8_t *to, uint64_t time, uint64_t before)
{
    if (UNLIKELY(time == before))
        return to;
    *to = WIRE_TIMESTAMP;
    store64(to + 1, time);
    return to + WIRE_TIMESTAMP_SIZE;
}

/* Gives the end of the event and its timestamp, or NULL if they might not fit. */
static inline uint8_t *add_any(const Encoder *encoder, uint8_t *to, const Batch *batch,
                               const Event *event, uint64_t before)
{
    /* Copies, since for all the compiler knows, any byte that is written changes the originals. */
    const Batch own = {.words.at = batch->words.at};
    const Event now = *event;
    if (WIRE_TIMESTAMP_SIZE + size_bound(&own, &now) > (size_t)(chunk_limit(encoder) - to))
        return NULL;
    return write_event(encoder->defs, write_time(to, now.time, before), &own, &now);
}

__attribute__((flatten)) size_t encoder_add(Encoder *encoder, const Batch *batch, size_t first)
{
    if (first == batch->events.count)
        return first;
    const Event *event = batch->events.at + first, *end = batch->events.at + batch->events.count;
    const uint8_t *last_call = chunk_limit(encoder) - LONGEST_CALL;
    uint8_t *to = encoder->next;
    /* Each chunk begins with a timestamp. */
    uint64_t time = encoder->events ? encoder->time : ~event->time;
    for (; event < end && LIKELY(to <= last_call); event++) {
        const uint64_t now = event->time;
        if (LIKELY(is_call_record(event->kind)) && LIKELY(!event->payload) && LIKELY(event->slot)) {
            const uint64_t kind = event->kind, region = event_region(event);
            const uint64_t size = encoded_call_size(event->slot);
            to = write_time(to, now, time);
            store64(to, kind | (size - 2) << 8 | region << 16);
            to += size;
        } else {
            uint8_t *after = add_any(encoder, to, batch, event, time);
            if (UNLIKELY(!after))
                break;
            to = after;
        }
        time = now;
    }
    size_t stop = (size_t)(event - batch->events.at);
    encoder->events += stop - first;
    encoder->next = to;
    encoder->time = time;
    return stop;
}

size_t encoder_end(Encoder *encoder, bool last)
{
    size_t used = (size_t)(encoder->next - encoder->start);
    store64(encoder->start + 10, encoder->before + encoder->events);
    if (!last) {
        memset(encoder->next, WIRE_PADDING, EVENT_CHUNK_SIZE - used);
        return EVENT_CHUNK_SIZE;
    }
    encoder->next[0] = WIRE_END_OF_FILE;
    encoder->next[1] = WIRE_END_OF_BUFFER;
    return used + END_MARK_SIZE;
}
