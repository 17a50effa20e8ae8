#include "codec/decode_fast.h"

#include "codec/validity.h"

enum {
    LONGEST_INTEGER = 9,
    /* A timestamp, the head of a record and its fixed fields */
    MARGIN = WIRE_TIMESTAMP_SIZE + 2 + MAX_FIELDS * LONGEST_INTEGER,
};

static __attribute__((noinline, cold)) void set_clock(FastPath *path, uint64_t raw)
{
    const ClockInterval *line = locals_interval(path->locals, raw);
    path->clock = (FastClock){*line, raw, locals_correct(path->locals, raw) - raw,
                              .steady = clock_steady_for(line, raw)};
    /* The distance from the line's beginning must fit a signed number. */
    uint64_t highest = line->begin + MIN(line->last - line->begin, INT64_MAX);
    if (raw <= highest && line->begin - MIN(raw, line->begin) <= INT64_MAX)
        path->clock.span = highest - raw;
}

/* For a compound literal, GCC would first store zeros. */
static inline void event_set(Event *event, uint64_t time, unsigned kind, uint32_t slot)
{
    event->time = time;
    event->kind = kind;
    event->slot = slot;
    event->payload = 0;
}

static inline uint64_t correct(FastPath *path, uint64_t raw)
{
    const FastClock *clock = &path->clock;
    if (LIKELY(raw - clock->first < clock->steady))
        return raw + clock->shift;
    if (LIKELY(raw - clock->first < clock->span))
        return clock_shift(&clock->line, raw, (double)(int64_t)(raw - clock->line.begin));
    set_clock(path, raw);
    return raw + clock->shift;
}

static __attribute__((noinline, cold)) Ref look_up(const Locals *locals, Space space, uint32_t id)
{
    return global_ref(locals->globals, space, locals_id(locals, space, id));
}

static inline Ref resolve(FastPath *path, Space space, uint32_t id)
{
    uint64_t key = (uint64_t)(space + 1) << 32 | id;
    __auto_type recent = &path->recent[(id + 5 * (unsigned)space) % G_N_ELEMENTS(path->recent)];
    if (UNLIKELY(recent->key != key)) {
        recent->key = key;
        recent->ref = look_up(path->locals, space, id);
    }
    return recent->ref;
}

/* 0 if the region is undefined, or far and not among the latest. */
static inline uint32_t known_slot(const FastPath *path, uint64_t region)
{
    if (LIKELY(region < path->slots.count))
        return path->slots.at[region];
    __auto_type far = &path->far[region % G_N_ELEMENTS(path->far)];
    return LIKELY(far->region == region) ? far->slot : 0;
}

static __attribute__((noinline, cold)) uint32_t learn_slot(FastPath *path, uint32_t region)
{
    __auto_type far = &path->far[region % G_N_ELEMENTS(path->far)];
    far->region = region;
    return far->slot = region_slot(look_up(path->locals, SPACE_REGION, region));
}

static inline Ref read_ref(FastPath *path, Space space, Reader *reader)
{
    Ref ref = resolve(path, space, (uint32_t)read_compressed(reader, 4));
    reader->bad |= ref == NO_REF;
    return ref;
}

/* The content of a record that has a length. One that is long or near the end is bad. */
static inline Reader open_record(const FastPath *path, const uint8_t *record)
{
    const uint8_t *end = record + 2 + record[1];
    return (Reader){record + 2, end, .bad = record[1] == WIRE_LONG_LENGTH || end >= path->safe,
                    .unbounded = true};
}

static inline bool is_good(const Reader *content)
{
    return !content->bad && content->next <= content->end;
}

/* From here on, functions give the end of their record, or NULL if it is not for the fast path. */

static inline const uint8_t *decode_call(FastPath *path, const uint8_t *record, Event *event)
{
    Reader content = {record + 1, .unbounded = true};
    uint32_t region = (uint32_t)read_compressed(&content, 4), slot = known_slot(path, region);
    if (UNLIKELY(!slot))
        slot = learn_slot(path, region);
    event_set(event, event->time, *record, slot);
    return slot && !content.bad ? content.next : NULL;
}

static inline const uint8_t *decode_fields(FastPath *path, const uint8_t *record, uint64_t *word)
{
    const EventKindInfo *info = &event_kinds[*record];
    if (info->terse) {
        Reader content = {record + 1, .unbounded = true};
        *word = read_compressed(&content, info->schema.fields->type == FIELD_U32 ? 4 : 8);
        return content.bad ? NULL : content.next;
    }
    Reader content = open_record(path, record);
    for (const Field *field = info->schema.fields, *end = field + info->schema.fixed; field < end;
         field++) {
        if (field->type == FIELD_U64 || field->type == FIELD_I64)
            *word++ = read_compressed(&content, 8);
        else if (field->type == FIELD_U32 || field->type == FIELD_RANK)
            *word++ = read_compressed(&content, 4);
        else if (field->type == FIELD_REF && field->space != SPACE_IO_PARADIGM)
            *word++ = read_ref(path, field->space, &content);
        else if (field->type == FIELD_U8)
            *word++ = read_fixed(&content, 1);
        else
            return NULL;
    }
    return is_good(&content) ? content.end : NULL;
}

static inline const uint8_t *decode_sample(FastPath *path, const uint8_t *record, uint64_t *word,
                                           size_t *count)
{
    Reader content = open_record(path, record);
    word[METRIC_REF] = read_ref(path, SPACE_METRIC, &content);
    *count = METRIC_VALUES + 2 * read_fixed(&content, 1);
    for (size_t i = METRIC_VALUES; i < *count && is_good(&content); i += 2) {
        word[i] = read_fixed(&content, 1);
        word[i + 1] = read_compressed(&content, 8);
        content.bad |= !is_number(word[i]);
    }
    return is_good(&content) ? content.end : NULL;
}

static inline const uint8_t *decode_attributes(FastPath *path, const uint8_t *record,
                                               Attribute *first, size_t *count)
{
    Reader content = open_record(path, record);
    *count = read_compressed(&content, 4);
    for (Attribute *next = first; (size_t)(next - first) < *count && is_good(&content); next++) {
        next->attribute = read_ref(path, SPACE_ATTRIBUTE, &content);
        next->type = (uint32_t)read_fixed(&content, 1);
        Space space = type_space(next->type);
        next->value = LIKELY(space == SPACE_NONE) ? read_value(&content, next->type)
                                                  : read_ref(path, space, &content);
        /* The id of a location is wider than other references. */
        content.bad |= space == SPACE_LOCATION || !attribute_is_valid(path->defs, first, next);
    }
    return is_good(&content) ? content.end : NULL;
}

/* Room for the payload of a record with this length. Each word takes a byte or more. */
static inline uint64_t *reserve_payload(FastPath *path, size_t length)
{
    return vec_reserve(path->words, 1 + MAX_FIELDS + length) + 1;
}

static inline void keep_payload(FastPath *path, Event *event, size_t fields, size_t attributes)
{
    Words *words = path->words;
    words->at[words->count] = payload_header(fields, attributes);
    if (fields + attributes) {
        event->payload = (uint32_t)words->count + 1;
        words->count += 1 + fields + 2 * attributes;
    }
}

/* These fill in an event that has its time and zeros. */

static __attribute__((noinline, flatten)) const uint8_t *
take_sample(FastPath *path, const uint8_t *record, Event *event)
{
    size_t count;
    const uint8_t *end = decode_sample(path, record, reserve_payload(path, record[1]), &count);
    if (end)
        keep_payload(path, event, count, 0);
    return end;
}

static __attribute__((noinline, flatten)) const uint8_t *
take_record(FastPath *path, const uint8_t *record, Event *event)
{
    if (UNLIKELY(is_call_record(*record)))
        return decode_call(path, record, event);
    if (*record <= EV_LEAVE || *record >= EV_LIMIT || event_kinds[*record].schema.repeated)
        return NULL;
    size_t count = event_kinds[*record].schema.fixed;
    uint64_t *fields = reserve_payload(path, 0);
    const uint8_t *end = decode_fields(path, record, fields);
    if (!end || !link_definition(path->defs, event, fields, count))
        return NULL;
    keep_payload(path, event, count, 0);
    return end;
}

static __attribute__((noinline, flatten)) const uint8_t *
take_attributed(FastPath *path, const uint8_t *list, Event *event)
{
    Reader content = open_record(path, list);
    if (content.bad)
        return NULL;
    const uint8_t *record = content.end, *end;
    size_t before = path->words->count, count;
    if (LIKELY(is_call_record(*record))) {
        end = decode_call(path, record, event);
    } else {
        event->kind = *record;
        end = (*record == EV_METRIC ? take_sample : take_record)(path, record, event);
    }
    /* The payload is opened again, since the attributes follow the fields. */
    size_t fields = event->payload ? path->words->count - event->payload : 0;
    path->words->count = before;
    if (!end ||
        !decode_attributes(path, list,
                           (Attribute *)(reserve_payload(path, fields + list[1]) + fields), &count))
        return NULL;
    keep_payload(path, event, fields, count);
    return end;
}

static inline const uint8_t *take_other(FastPath *path, const uint8_t *record, Event *event)
{
    if (path->words->count > BATCH_WORDS)
        return NULL;
    if (*record == EV_METRIC)
        return take_sample(path, record, event);
    if (*record == WIRE_ATTRIBUTES)
        return take_attributed(path, record, event);
    return take_record(path, record, event);
}

/*
 * A record's place follows from the size of the one before it, and waiting for each size to be
 * loaded would bound the speed. So `head`, the first bytes of the record, is loaded one call early.
 */
void fast_path_run(FastPath *path, DecodeState *state, Reader *reader, Batch *batch, size_t limit)
{
    Event *first = batch->events.at + batch->events.count, *out = first;
    const uint8_t *next = reader->next;
    uint64_t time = state->time, head = load64(next + WIRE_TIMESTAMP_SIZE);
    path->full = batch->events.at + limit;
    path->safe = reader->end - MIN(reader->end - next, MARGIN);
    path->slots = path->locals->slots;
    for (; LIKELY(out < path->full) && LIKELY(next < path->safe); out++) {
        if (LIKELY(*next == WIRE_TIMESTAMP)) {
            uint64_t corrected = correct(path, load64(next + 1));
            if (UNLIKELY(corrected < time))
                break;
            time = corrected;
            next += WIRE_TIMESTAMP_SIZE;
        } else {
            head = load64(next);
        }
        size_t kind = (uint8_t)head, size = (uint8_t)(head >> 8);
        uint32_t slot;
        if (LIKELY(is_call_record(kind)) && LIKELY(size <= 4) &&
            LIKELY(slot = known_slot(path, low_bytes(load64(next + 2), size)))) {
            event_set(out, time, kind, slot);
            head = load64(next + 2 + WIRE_TIMESTAMP_SIZE) >> 8 * size;
            next += 2 + size;
            continue;
        }
        event_set(out, time, *next, 0);
        const uint8_t *after = take_other(path, next, out);
        if (UNLIKELY(!after))
            break;
        next = after;
        head = load64(next + WIRE_TIMESTAMP_SIZE);
    }
    batch->events.count += (size_t)(out - first);
    state->records += (size_t)(out - first);
    state->time = time;
    reader->next = next;
}
