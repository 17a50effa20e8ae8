#include "codec/decode.h"

#include <otf2/otf2.h>

/* A batch of large events ends early, so that it stays in the processor's cache. */
enum { BATCH_WORDS = 8 * BATCH_EVENTS };

/* One event while it is being decoded. */
typedef struct {
    const Decoder *decoder;
    DecodeState *state;
    Batch *batch;
} Decoding;

static __attribute__((noinline)) void note_missing(const Decoding *decoding, Space space, uint64_t id)
{
    if (id_is_undefined(space, id))
        return;
    decoding->state->undefined++;
    if (decoding->decoder->missing)
        decoding->decoder->missing(decoding->decoder->data, space, id);
}

static inline Ref resolve(const Decoding *decoding, Space space, uint64_t local)
{
    const Locals *locals = decoding->decoder->locals;
    uint64_t id = locals_id(locals, space, local);
    Ref ref = global_ref(locals->globals, space, id);
    if (G_UNLIKELY(ref == NO_REF))
        note_missing(decoding, space, id);
    return ref;
}

static inline uint64_t read_field(const Decoding *decoding, const Field *field, Reader *reader)
{
    switch (field->type) {
    case FIELD_U8:
    case FIELD_TYPE:
        return read_fixed(reader, 1);
    case FIELD_U32:
    case FIELD_RANK:
        return read_compressed(reader, 4);
    case FIELD_TIME:
        return locals_correct(decoding->decoder->locals, read_fixed(reader, 8));
    case FIELD_REF:
        return resolve(decoding, field->space,
                       field->space == SPACE_IO_PARADIGM ? read_fixed(reader, 1)
                                                         : read_compressed(reader, 4));
    default:
        return read_compressed(reader, 8);
    }
}

/* Appends the fields to the batch's words, and gives their number. Later ones are passed over. */
static inline size_t read_fields(const Decoding *decoding, EventKind kind, Reader *reader)
{
    const Schema *schema = &event_kinds[kind].schema;
    Words *words = &decoding->batch->words;
    uint64_t *fields = vec_extend(words, schema->fixed);
    for (size_t i = 0; i < schema->fixed; i++)
        fields[i] = read_field(decoding, &schema->fields[i], reader);
    if (G_LIKELY(!schema->repeated))
        return schema->fixed;

    size_t count = kind == EV_METRIC ? read_fixed(reader, 1) : read_compressed(reader, 4);
    if (count > (size_t)(reader->end - reader->next)) {
        reader->bad = true;
        return schema->fixed;
    }
    fields = vec_extend(words, count * schema->repeated);
    for (size_t i = 0; i < count; i++) {
        if (kind == EV_METRIC) {
            *fields++ = read_fixed(reader, 1);
            *fields++ = read_compressed(reader, 8);
        } else {
            *fields++ = read_field(decoding, &schema->fields[schema->fixed], reader);
        }
    }
    return schema->fixed + count * schema->repeated;
}

static bool repeats(const Attribute *first, const Attribute *attribute)
{
    for (; first < attribute; first++)
        if (first->attribute == attribute->attribute)
            return true;
    return false;
}

/* Appends the attributes to the batch's words, and gives their number. */
static size_t read_attributes(const Decoding *decoding, Reader *reader)
{
    size_t count = read_compressed(reader, 4);
    if (count > MAX_ATTRIBUTES) {
        reader->bad = true;
        return 0;
    }
    Words *words = &decoding->batch->words;
    Attribute *first = (Attribute *)vec_reserve(words, 2 * count), *next = first;
    for (; count; count--) {
        next->attribute = resolve(decoding, SPACE_ATTRIBUTE, read_compressed(reader, 4));
        next->type = (uint32_t)read_fixed(reader, 1);
        ValueForm form = value_form(next->type);
        next->value = value_widen(form, form.compressed ? read_compressed(reader, form.width)
                                                        : read_fixed(reader, form.width));
        if (type_space(next->type) != SPACE_NONE)
            next->value = resolve(decoding, type_space(next->type), next->value);
        if (next->attribute == NO_REF || next->type - 1 >= OTF2_TYPE_LOCATION_GROUP ||
            repeats(first, next))
            decoding->state->left_out++;
        else
            next++;
    }
    words->count += 2 * (size_t)(next - first);
    return (size_t)(next - first);
}

/* Finishes a record that depends on its definition. False if readers would fail on it. */
static inline bool link_definition(const Defs *defs, Event *event, const uint64_t *fields)
{
    switch (event->kind) {
    case EV_METRIC:
        return fields[METRIC_REF] != NO_REF;
    case EV_PARAMETER_STRING:
    case EV_PARAMETER_INT:
    case EV_PARAMETER_UNSIGNED_INT:
        return defs_word(defs, SPACE_PARAMETER, fields[0], PARAMETER_TYPE) + EV_PARAMETER_STRING ==
               event->kind;
    case EV_CALLING_CONTEXT_ENTER:
    case EV_CALLING_CONTEXT_LEAVE:
        event->slot = region_slot((Ref)defs_word(defs, SPACE_CONTEXT, fields[0], CONTEXT_REGION));
        return fields[0] != NO_REF;
    case EV_CALLING_CONTEXT_SAMPLE:
        return fields[0] != NO_REF;
    default:
        return true;
    }
}

/* Adds the event whose content and attribute list, if `attributes` has any bytes, are given. */
static inline bool add_event(const Decoding *decoding, EventKind kind, Reader *content,
                             Reader *attributes)
{
    Batch *batch = decoding->batch;
    size_t start = batch->words.count, fields = 0;
    Event event = {.time = decoding->state->time, .kind = kind, .payload = (uint32_t)start + 1};
    vec_extend(&batch->words, 1);
    if (kind == EV_ENTER || kind == EV_LEAVE)
        event.slot = region_slot(resolve(decoding, SPACE_REGION, read_compressed(content, 4)));
    else
        fields = read_fields(decoding, kind, content);
    size_t listed = attributes->next ? read_attributes(decoding, attributes) : 0;
    batch->words.at[start] = payload_header(fields, listed);
    if (G_UNLIKELY(content->bad || attributes->bad))
        return false;

    bool kept = link_definition(decoding->decoder->defs, &event, event_fields(batch, &event));
    if (!kept || !(fields + listed)) {
        batch->words.count = start;
        event.payload = 0;
    }
    if (kept)
        batch->events.at[batch->events.count++] = event;
    decoding->state->left_out += !kept;
    decoding->state->records++;
    return true;
}

/* Like read_record, for a record that is only a compressed integer. */
static inline Reader read_terse(Reader *reader)
{
    const uint8_t *start = reader->next;
    unsigned size = (unsigned)read_fixed(reader, 1);
    if (size <= 8)
        read_fixed(reader, size);
    return (Reader){start, reader->next, reader->big_endian, false};
}

static DecodeStatus decode_time(const Decoder *decoder, DecodeState *state, Reader *reader)
{
    uint64_t time = locals_correct(decoder->locals, read_fixed(reader, 8));
    if (reader->bad)
        return DECODE_SHORT;
    if (time < state->time && !decoder->any_order)
        return DECODE_BACKWARD;
    state->time = time;
    return DECODE_FULL;
}

/* Takes any one timestamp, or event with its attribute list. DECODE_FULL means "go on". */
static DecodeStatus decode_any(const Decoding *decoding, Reader *source)
{
    Reader reader = *source, attributes = {0};
    unsigned kind = (unsigned)read_fixed(&reader, 1);
    if (kind == WIRE_TIMESTAMP) {
        DecodeStatus status = decode_time(decoding->decoder, decoding->state, &reader);
        if (status == DECODE_FULL)
            source->next = reader.next;
        return status;
    }
    if (kind == WIRE_ATTRIBUTES) {
        attributes = read_record(&reader);
        kind = (unsigned)read_fixed(&reader, 1);
    }
    if (G_UNLIKELY(reader.bad || kind < EV_FIRST || kind >= EV_LIMIT)) {
        if (reader.bad)
            return DECODE_SHORT;
        if (!attributes.next && (kind == WIRE_PADDING || kind == WIRE_END_OF_FILE))
            return kind == WIRE_PADDING ? DECODE_PADDING : DECODE_END;
        return kind < EV_FIRST ? DECODE_MALFORMED : DECODE_UNKNOWN_KIND;
    }
    Reader content = event_kinds[kind].terse ? read_terse(&reader) : read_record(&reader);
    if (reader.bad)
        return DECODE_SHORT;
    if (!add_event(decoding, kind, &content, &attributes))
        return DECODE_MALFORMED;
    source->next = reader.next;
    return DECODE_FULL;
}

/*
 * The fast path: timestamps within one clock interval, and plain Enter and Leave records of
 * defined regions. It stops before anything else, and leaves that to decode_any.
 */
static inline void decode_calls(const Decoding *decoding, const ClockInterval *clock,
                                Reader *reader, size_t limit)
{
    enum { LONGEST = WIRE_TIMESTAMP_SIZE + 6 };
    if (reader->end - reader->next <= LONGEST)
        return;
    const uint8_t *next = reader->next, *safe = reader->end - LONGEST;
    const Locals *locals = decoding->decoder->locals;
    const uint32_t *slots = locals->slots.at;
    const size_t slot_count = locals->slots.count;
    const ClockInterval line = *clock;
    /* The raw times that this line is for, and whose distance from its beginning fits a sign. */
    const uint64_t lowest =
        clock == locals->intervals.at ? line.begin - MIN(line.begin, INT64_MAX) : line.begin + 1;
    const uint64_t reach = line.begin + MIN(line.last - line.begin, INT64_MAX) - lowest;
    Batch *batch = decoding->batch;
    Event *first = batch->events.at + batch->events.count, *out = first;
    uint64_t time = decoding->state->time;

    for (Event *full = batch->events.at + limit; out < full && next < safe; out++) {
        if (*next == WIRE_TIMESTAMP) {
            uint64_t raw = load64(next + 1);
            uint64_t corrected = clock_shift(&line, raw, (double)(int64_t)(raw - line.begin));
            if (G_UNLIKELY(raw - lowest > reach || corrected < time))
                break;
            time = corrected;
            next += WIRE_TIMESTAMP_SIZE;
        }
        unsigned kind = next[0], size = next[1];
        if ((kind | 1) != EV_LEAVE || G_UNLIKELY(size > 4))
            break;
        uint64_t id = low_bytes(load64(next + 2), size);
        uint32_t slot = G_LIKELY(id < slot_count)
                            ? slots[id]
                            : region_slot(global_ref(locals->globals, SPACE_REGION,
                                                     locals_id(locals, SPACE_REGION, id)));
        if (G_UNLIKELY(!slot))
            break;
        *out = (Event){.time = time, .kind = kind, .slot = slot};
        next += 2 + size;
    }
    reader->next = next;
    batch->events.count += (size_t)(out - first);
    decoding->state->records += (size_t)(out - first);
    decoding->state->time = time;
}

DecodeStatus decode_events(const Decoder *decoder, DecodeState *state, Reader *reader, Batch *batch,
                           size_t limit)
{
    Decoding decoding = {decoder, state, batch};
    const ClockInterval *clock = decoder->locals->intervals.at;
    vec_reserve(&batch->events, limit - batch->events.count);
    for (;;) {
        if (!reader->big_endian)
            decode_calls(&decoding, clock, reader, limit);
        if (batch->events.count == limit || batch->words.count > BATCH_WORDS)
            return DECODE_FULL;
        if (reader->next < reader->end && *reader->next == WIRE_TIMESTAMP)
            clock = locals_interval(decoder->locals, load64(reader->next + 1));
        DecodeStatus status = decode_any(&decoding, reader);
        if (status != DECODE_FULL)
            return status;
    }
}
