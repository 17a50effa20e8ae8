/* The kinds of event and the values of an event, as a plugin sees them. */
#include "plugin/host.h"
#include "trace/values.h"

#include <otf2/otf2.h>

FroomfsId froomfs_kind_count(void)
{
    return EV_LIMIT - EV_FIRST;
}

static const Schema *schema_of(FroomfsId kind)
{
    static const Schema none;
    return kind < froomfs_kind_count() ? &event_kinds[EV_FIRST + kind].schema : &none;
}

const char *froomfs_kind_name(FroomfsId kind)
{
    return schema_of(kind)->name;
}

FroomfsId froomfs_kind_find(const char *name)
{
    EventKind kind = name ? kind_named(name) : 0;
    return kind ? (FroomfsId)(kind - EV_FIRST) : FROOMFS_NONE;
}

FroomfsId froomfs_field_count(FroomfsId kind)
{
    return (FroomfsId)schema_of(kind)->fixed + schema_of(kind)->repeated;
}

static FroomfsType type_of_field(const Field *field)
{
    switch (field->type) {
    case FIELD_I64:
        return FROOMFS_SIGNED;
    case FIELD_TIME:
        return FROOMFS_TIME;
    case FIELD_REF:
        return FROOMFS_REFERENCE;
    case FIELD_METRIC:
        return FROOMFS_VARYING;
    default:
        return FROOMFS_UNSIGNED;
    }
}

static FroomfsType type_of_value(uint64_t type)
{
    if (type_space(type) != SPACE_NONE)
        return FROOMFS_REFERENCE;
    if (type_is_real(type))
        return FROOMFS_REAL;
    return type_is_signed(type) ? FROOMFS_SIGNED : FROOMFS_UNSIGNED;
}

FroomfsField froomfs_field(FroomfsId kind, FroomfsId index)
{
    if (index >= froomfs_field_count(kind))
        return (FroomfsField){0};
    const Field *field = &schema_of(kind)->fields[index];
    return (FroomfsField){field->name, type_of_field(field), field_type_name(field->type),
                          field->space == SPACE_NONE ? NULL : space_name(field->space),
                          index >= schema_of(kind)->fixed};
}

FroomfsId froomfs_field_find(FroomfsId kind, const char *name)
{
    for (FroomfsId field = 0; field < froomfs_field_count(kind); field++)
        if (g_strcmp0(schema_of(kind)->fields[field].name, name) == 0)
            return field;
    return FROOMFS_NONE;
}

FroomfsId froomfs_event_kind(const FroomfsEvent *event)
{
    return event->event->kind - EV_FIRST;
}

uint64_t froomfs_event_time(const FroomfsEvent *event)
{
    return event->event->time;
}

FroomfsId froomfs_event_location(const FroomfsEvent *event)
{
    return event->location;
}

FroomfsId froomfs_event_region(const FroomfsEvent *event)
{
    return LIKELY(event_is_plain_call(event->event)) || event_is_call(event->event)
               ? event_region(event->event)
               : FROOMFS_NONE;
}

FroomfsId froomfs_event_value_count(const FroomfsEvent *event)
{
    return event_is_plain_call(event->event) ? 1 : event_field_count(event->batch, event->event);
}

FroomfsType value_type(const FroomfsEvent *event, size_t index)
{
    FroomfsType type = type_of_field(value_field(event->event, index));
    if (type != FROOMFS_VARYING)
        return type;
    /* A metric's value is a number of 64 bits, whatever its type claims. */
    uint64_t claimed = event_fields(event->batch, event->event)[index - 1];
    return claimed == OTF2_TYPE_DOUBLE  ? FROOMFS_REAL
           : claimed == OTF2_TYPE_INT64 ? FROOMFS_SIGNED
                                        : FROOMFS_UNSIGNED;
}

FroomfsValue froomfs_event_value(const FroomfsEvent *event, FroomfsId index)
{
    if (!DEMAND(event->fs, index < froomfs_event_value_count(event), "finds no such value"))
        return (FroomfsValue){"", .text = ""};
    const Field *field = value_field(event->event, index);
    uint64_t word = value_word(event->batch, event->event, index);
    const Defs *defs = event->fs->script->view->defs;
    return (FroomfsValue){field->name,
                          value_type(event, index),
                          {word},
                          field->type == FIELD_REF ? defs_name(defs, field->space, word) : ""};
}

FroomfsId froomfs_event_attribute_count(const FroomfsEvent *event)
{
    return event_attribute_count(event->batch, event->event);
}

FroomfsValue froomfs_event_attribute(const FroomfsEvent *event, FroomfsId index)
{
    if (!DEMAND(event->fs, index < froomfs_event_attribute_count(event), "finds no such attribute"))
        return (FroomfsValue){"", .text = ""};
    const Defs *defs = event->fs->script->view->defs;
    const Attribute *attribute = event_attributes(event->batch, event->event) + index;
    Space space = type_space(attribute->type);
    FroomfsValue value = {defs_name(defs, SPACE_ATTRIBUTE, attribute->attribute),
                          type_of_value(attribute->type),
                          {attribute->value},
                          space == SPACE_NONE ? "" : defs_name(defs, space, attribute->value)};
    if (attribute->type == OTF2_TYPE_FLOAT)
        value.as.real = (OTF2_AttributeValue){.uint32 = (uint32_t)attribute->value}.float32;
    return value;
}
