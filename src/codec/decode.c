#include "codec/decode.h"

#include "codec/decode_fast.h"
#include "codec/validity.h"

/* One event while it is being decoded. */
typedef struct {
    const Decoder *decoder;
    DecodeState *state;
    Batch *batch;
} Decoding;

static __attribute__((noinline)) Ref note_missing(const Decoding *decoding, Space space,
                                                  uint64_t id)
{
    const Decoder *decoder = decoding->decoder;
    if (id_is_undefined(space, id))
        return NO_REF;
    decoding->state->undefined++;
    return decoder->missing ? decoder->missing(decoder->data, space, id) : NO_REF;
}

static inline Ref resolve(const Decoding *decoding, Space space, uint64_t local)
{
    const Locals *locals = decoding->decoder->locals;
    uint64_t id = locals_id(locals, space, local);
    Ref ref = global_ref(locals->globals, space, id);
    return LIKELY(ref != NO_REF) ? ref : note_missing(decoding, space, id);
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
    if (LIKELY(!schema->repeated))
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
        next->value = read_value(reader, next->type);
        if (type_space(next->type) != SPACE_NONE)
            next->value = resolve(decoding, type_space(next->type), next->value);
        if (!attribute_is_valid(decoding->decoder->defs, first, next))
            decoding->state->left_out++;
        else
            next++;
    }
    words->count += 2 * (size_t)(next - first);
    return (size_t)(next - first);
}

/* Adds the event whose content and attribute list, if `attributes` has any bytes, are given. */
static inline bool add_event(const Decoding *decoding, EventKind kind, Reader *content,
                             Reader *attributes)
{
    Batch *batch = decoding->batch;
    size_t start = batch->words.count, fields = 0;
    Event event = {.time = decoding->state->time, .kind = kind, .payload = (uint32_t)start + 1};
    vec_extend(&batch->words, 1);
    if (is_call_record(kind))
        event.slot = region_slot(resolve(decoding, SPACE_REGION, read_compressed(content, 4)));
    else
        fields = read_fields(decoding, kind, content);
    size_t listed = attributes->next ? read_attributes(decoding, attributes) : 0;
    batch->words.at[start] = payload_header(fields, listed);
    if (UNLIKELY(content->bad || attributes->bad))
        return false;

    bool kept =
        link_definition(decoding->decoder->defs, &event, event_fields(batch, &event), fields);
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
    return (Reader){start, reader->next, .big_endian = reader->big_endian};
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
static inline DecodeStatus decode_any(const Decoding *decoding, Reader *source, bool big_endian)
{
    Reader reader = {source->next, source->end, .big_endian = big_endian}, attributes = {0};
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
    if (UNLIKELY(reader.bad || kind < EV_FIRST)) {
        if (reader.bad)
            return DECODE_SHORT;
        if (!attributes.next && (kind == WIRE_PADDING || kind == WIRE_END_OF_FILE))
            return kind == WIRE_PADDING ? DECODE_PADDING : DECODE_END;
        return DECODE_MALFORMED;
    }
    /* Every kind that a later OTF2 adds has a length, so that older readers can skip it. */
    bool is_known = kind < EV_LIMIT;
    Reader content =
        is_known && event_kinds[kind].terse ? read_terse(&reader) : read_record(&reader);
    if (reader.bad)
        return DECODE_SHORT;
    if (UNLIKELY(!is_known)) {
        decoding->state->unknown++;
        decoding->state->records++;
    } else if (!add_event(decoding, kind, &content, &attributes)) {
        return DECODE_MALFORMED;
    }
    source->next = reader.next;
    return DECODE_FULL;
}

/* Flattened, so that the byte order is a constant and the readers live in registers. */
static __attribute__((flatten, noinline)) DecodeStatus decode_one(const Decoding *decoding,
                                                                  Reader *reader)
{
    return reader->big_endian ? decode_any(decoding, reader, true)
                              : decode_any(decoding, reader, false);
}

DecodeStatus decode_events(const Decoder *decoder, DecodeState *state, Reader *reader, Batch *batch,
                           size_t limit)
{
    Decoding decoding = {decoder, state, batch};
    FastPath path = {decoder->defs, decoder->locals, .words = &batch->words};
    vec_reserve(&batch->events, limit - batch->events.count);
    while (batch->words.count <= BATCH_WORDS) {
        if (!reader->big_endian)
            fast_path_run(&path, state, reader, batch, limit);
        if (batch->events.count == limit)
            break;
        DecodeStatus status = decode_one(&decoding, reader);
        if (status != DECODE_FULL)
            return status;
    }
    return DECODE_FULL;
}
