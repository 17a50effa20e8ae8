/*
 * A list is a count and that many pairs of an attribute and its value, all in base 128. The
 * attribute's definition has the type. The count 0 instead introduces the offsets of two lists,
 * for a slice's Enter and its Leave.
 */
#include "sources/chrome/chrome.h"

static void put_number(Bytes *store, uint64_t number)
{
    uint8_t *out = vec_reserve(store, 10);
    for (; number >= 0x80; number >>= 7)
        *out++ = (uint8_t)(number | 0x80);
    *out++ = (uint8_t)number;
    store->count = (size_t)(out - store->at);
}

static uint64_t get_number(const uint8_t **next)
{
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*next)++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
}

static uint32_t begin_list(Bytes *store, size_t count)
{
    vec_pad(store, 1);
    uint32_t offset = (uint32_t)store->count;
    put_number(store, count);
    return offset;
}

uint32_t attributes_append(Bytes *store, const Attribute *attributes, size_t count)
{
    uint32_t offset = count ? begin_list(store, count) : 0;
    for (size_t i = 0; i < count; i++) {
        put_number(store, attributes[i].attribute);
        put_number(store, attributes[i].value);
    }
    return offset;
}

uint32_t attributes_join(Bytes *store, uint32_t at_start, uint32_t at_end)
{
    if (!at_end)
        return at_start;
    uint32_t offset = begin_list(store, 0);
    put_number(store, at_start);
    put_number(store, at_end);
    return offset;
}

static uint64_t find_list(const Bytes *store, uint32_t offset, EventKind kind)
{
    if (!offset || store->at[offset])
        return kind == EV_ENTER ? offset : 0;
    const uint8_t *next = store->at + offset + 1;
    uint64_t at_start = get_number(&next);
    return kind == EV_ENTER ? at_start : get_number(&next);
}

void attributes_emit(const Bytes *store, const Defs *defs, const Slice *slice, EventKind kind,
                     uint64_t time, Batch *batch)
{
    uint64_t offset = find_list(store, slice->attributes, kind);
    const uint8_t *next = offset ? store->at + offset : NULL;
    size_t count = next ? get_number(&next) : 0;
    Event *event = batch_add(batch, kind, time, 0, count);
    event->slot = slice->slot;
    for (size_t i = 0; i < count; i++) {
        Attribute *attribute = &event_attributes(batch, event)[i];
        attribute->attribute = (Ref)get_number(&next);
        attribute->type =
            (uint32_t)defs_at(defs, SPACE_ATTRIBUTE, attribute->attribute)->words[ATTRIBUTE_TYPE];
        attribute->value = get_number(&next);
    }
}
