/*
 * A list is a count and that many pairs of an attribute and its value, all as varints. The
 * attribute's definition has the type. The count 0 instead introduces the offsets of two lists,
 * for a slice's Enter and its Leave.
 */
#include "base/varint.h"
#include "sources/chrome/collection.h"

static uint32_t begin_list(Bytes *store, size_t count)
{
    vec_pad(store, 1);
    uint32_t offset = (uint32_t)store->count;
    varint_push(store, count);
    return offset;
}

uint32_t attributes_append(Bytes *store, const Attribute *attributes, size_t count)
{
    uint32_t offset = count ? begin_list(store, count) : 0;
    for (size_t i = 0; i < count; i++) {
        varint_push(store, attributes[i].attribute);
        varint_push(store, attributes[i].value);
    }
    return offset;
}

uint32_t attributes_join(Bytes *store, uint32_t at_start, uint32_t at_end)
{
    if (!at_end)
        return at_start;
    uint32_t offset = begin_list(store, 0);
    varint_push(store, at_start);
    varint_push(store, at_end);
    return offset;
}

static uint32_t find_list(const Bytes *store, uint32_t offset, EventKind kind)
{
    if (!offset || store->at[offset])
        return kind == EV_ENTER ? offset : 0;
    size_t next = offset + 1;
    uint64_t at_start = varint_read(store, &next);
    return (uint32_t)(kind == EV_ENTER ? at_start : varint_read(store, &next));
}

AttributeList attributes_list(const Bytes *store, const Slice *slice, EventKind kind)
{
    uint32_t offset = find_list(store, slice->attributes, kind);
    AttributeList list = {store, offset, 0};
    list.left = offset ? varint_read(store, &list.next) : 0;
    return list;
}

Attribute attributes_next(AttributeList *list)
{
    Attribute attribute = {.attribute = (Ref)varint_read(list->store, &list->next)};
    attribute.value = varint_read(list->store, &list->next);
    list->left--;
    return attribute;
}

bool attributes_get(const Bytes *store, const Slice *slice, Ref attribute, uint64_t *value)
{
    for (AttributeList list = attributes_list(store, slice, EV_ENTER); list.left;) {
        Attribute next = attributes_next(&list);
        if (next.attribute == attribute) {
            *value = next.value;
            return true;
        }
    }
    return false;
}

void attributes_add(Bytes *store, Slice *slice, EventKind kind, Ref attribute, uint64_t value)
{
    Attribute all[MAX_ARGUMENTS];
    size_t count = 0;
    AttributeList list = attributes_list(store, slice, kind);
    if (list.left == MAX_ARGUMENTS || store->count > UINT32_MAX / 2)
        return;
    while (list.left) {
        all[count] = attributes_next(&list);
        count += all[count].attribute != attribute;
    }
    all[count++] = (Attribute){attribute, .value = value};
    uint32_t lists[] = {find_list(store, slice->attributes, EV_ENTER),
                        find_list(store, slice->attributes, EV_LEAVE)};
    lists[kind == EV_LEAVE] = attributes_append(store, all, count);
    slice->attributes = attributes_join(store, lists[0], lists[1]);
}
