#include "codec/decode.h"

#include <otf2/otf2.h>

/* A batch of large events ends early, so that it stays in the processor's cache. */
enum { BATCH_WORDS = 4 * BATCH_EVENTS };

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
    return G_LIKELY(ref != NO_REF) ? ref : note_missing(decoding, space, id);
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

/* Readers fail on an attribute that has no definition, or another type than that. */
static inline bool fits_definition(const Defs *defs, const Attribute *attribute)
{
    if (attribute->type - 1 >= OTF2_TYPE_LOCATION_GROUP)
        return false;
    const Def *def = defs_find(defs, SPACE_ATTRIBUTE, attribute->attribute);
    return def ? def->words[ATTRIBUTE_TYPE] == attribute->type : attribute->attribute != NO_REF;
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
        if (!fits_definition(decoding->decoder->defs, next) || repeats(first, next))
            decoding->state->left_out++;
        else
            next++;
    }
    words->count += 2 * (size_t)(next - first);
    return (size_t)(next - first);
}

static inline bool is_number(uint64_t type)
{
    return type - OTF2_TYPE_UINT8 <= OTF2_TYPE_DOUBLE - OTF2_TYPE_UINT8;
}

static inline bool has_only_numbers(const uint64_t *sample, size_t count)
{
    for (size_t i = METRIC_VALUES; i < count; i += 2)
        if (!is_number(sample[i]))
            return false;
    return true;
}

/* Finishes a record that depends on its definition. False if readers would fail on it. */
static inline bool link_definition(const Defs *defs, Event *event, const uint64_t *fields,
                                   size_t count)
{
    switch (event->kind) {
    case EV_METRIC:
        return fields[METRIC_REF] != NO_REF && has_only_numbers(fields, count);
    case EV_PARAMETER_STRING:
    case EV_PARAMETER_INT:
    case EV_PARAMETER_UNSIGNED_INT:
        if (fields[0] >= defs_count(defs, SPACE_PARAMETER))
            return fields[0] != NO_REF;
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
static inline DecodeStatus decode_any(const Decoding *decoding, Reader *source, bool big_endian)
{
    Reader reader = {source->next, source->end, big_endian, false}, attributes = {0};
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

/* What the fast path needs of the clock interval in force. */
typedef struct {
    ClockInterval line;
    uint64_t lowest, reach; /* the raw times that it is for, as far as their distance fits a sign */
} FastClock;

static FastClock fast_clock(const Locals *locals, uint64_t raw)
{
    const ClockInterval *line = locals_interval(locals, raw);
    uint64_t lowest =
        line == locals->intervals.at ? line->begin - MIN(line->begin, INT64_MAX) : line->begin + 1;
    return (FastClock){*line, lowest,
                       line->begin + MIN(line->last - line->begin, INT64_MAX) - lowest};
}

/* The fast path's position, and what it needs less often than for every event. */
typedef struct {
    const Locals *locals;
    const uint8_t *next, *safe; /* a timestamp and a call that begin before `safe` are all there */
    uint64_t time;
    Words *words;
    FastClock clock;
    struct {
        uint32_t id, slot;
    } far[32]; /* the latest regions whose ids are too high for locals->slots */
} FastPath;

static __attribute__((noinline)) uint32_t far_slot(FastPath *path, uint64_t id)
{
    __auto_type known = &path->far[id % G_N_ELEMENTS(path->far)];
    if (known->id != id) {
        known->id = (uint32_t)id;
        known->slot = region_slot(global_ref(path->locals->globals, SPACE_REGION,
                                             locals_id(path->locals, SPACE_REGION, id)));
    }
    return known->slot;
}

/* Adds the words of a short sample of a defined metric, and gives its end; or NULL. */
static inline const uint8_t *decode_sample(const FastPath *path, const uint8_t *record)
{
    const uint8_t *next = record + 2, *end = next + record[1];
    if (end > path->safe || record[1] == WIRE_LONG_LENGTH || *next > 4 ||
        path->words->count > BATCH_WORDS)
        return NULL;
    uint64_t id = locals_id(path->locals, SPACE_METRIC, low_bytes(load64(next + 1), *next));
    Ref metric = global_ref(path->locals->globals, SPACE_METRIC, id);
    next += 1 + *next;
    size_t fields = METRIC_VALUES + 2 * (size_t)*next++;
    uint64_t *word = vec_reserve(path->words, 1 + fields), *last = word + fields;
    *word++ = payload_header(fields, 0);
    *word++ = metric;
    for (; word < last; word += 2) {
        size_t size = next[1];
        if (size > 8 || next > end || !is_number(next[0]))
            return NULL;
        word[0] = next[0];
        word[1] = low_bytes(load64(next + 2), size);
        next += 2 + size;
    }
    if (next > end || metric == NO_REF)
        return NULL;
    path->words->count += 1 + fields;
    return end;
}

/*
 * The fast path: timestamps within one clock interval, plain Enter and Leave records of defined
 * regions, and samples. It stops before anything else, which is left to decode_any.
 */
static __attribute__((noinline)) Event *decode_common(FastPath *path, Event *out, const Event *full)
{
    const uint32_t *slots = path->locals->slots.at;
    const size_t slot_count = path->locals->slots.count;
    const FastClock *clock = &path->clock;
    const uint8_t *next = path->next, *after;
    uint64_t time = path->time;
    for (; out < full && next < path->safe; out++, next = after) {
        if (*next == WIRE_TIMESTAMP) {
            uint64_t raw = load64(next + 1);
            uint64_t corrected =
                clock_shift(&clock->line, raw, (double)(int64_t)(raw - clock->line.begin));
            if (G_UNLIKELY(raw - clock->lowest > clock->reach || corrected < time))
                break;
            time = corrected;
            next += WIRE_TIMESTAMP_SIZE;
        }
        size_t kind = next[0], size = next[1];
        if (G_LIKELY((kind | 1) == EV_LEAVE && size <= 4)) {
            uint64_t id = low_bytes(load64(next + 2), size);
            uint32_t slot = G_LIKELY(id < slot_count) ? slots[id] : far_slot(path, id);
            if (G_UNLIKELY(!slot))
                break;
            *out = (Event){.time = time, .kind = kind, .slot = slot};
            after = next + 2 + size;
            continue;
        }
        *out =
            (Event){.time = time, .kind = EV_METRIC, .payload = (uint32_t)path->words->count + 1};
        if (kind != EV_METRIC || !(after = decode_sample(path, next)))
            break;
    }
    path->next = next;
    path->time = time;
    return out;
}

static void run_fast_path(FastPath *path, DecodeState *state, Reader *reader, Batch *batch,
                          size_t limit)
{
    path->next = reader->next;
    path->time = state->time;
    Event *first = batch->events.at + batch->events.count;
    size_t count = (size_t)(decode_common(path, first, batch->events.at + limit) - first);
    batch->events.count += count;
    state->records += count;
    state->time = path->time;
    reader->next = path->next;
}

/* Flattened, so that the byte order is a constant and the readers live in registers. */
__attribute__((flatten)) DecodeStatus decode_events(const Decoder *decoder, DecodeState *state,
                                                    Reader *reader, Batch *batch, size_t limit)
{
    enum { LONGEST_CALL = WIRE_TIMESTAMP_SIZE + 6 };
    Decoding decoding = {decoder, state, batch};
    FastPath path = {decoder->locals,
                     .safe = reader->end - MIN(reader->end - reader->next, LONGEST_CALL),
                     .words = &batch->words, .clock = fast_clock(decoder->locals, 0)};
    vec_reserve(&batch->events, limit - batch->events.count);
    while (batch->words.count <= BATCH_WORDS) {
        if (!reader->big_endian)
            run_fast_path(&path, state, reader, batch, limit);
        if (batch->events.count == limit)
            break;
        if (reader->next < reader->end && *reader->next == WIRE_TIMESTAMP)
            path.clock = fast_clock(decoder->locals, load64(reader->next + 1));
        DecodeStatus status = reader->big_endian ? decode_any(&decoding, reader, true)
                                                 : decode_any(&decoding, reader, false);
        if (status != DECODE_FULL)
            return status;
    }
    return DECODE_FULL;
}
