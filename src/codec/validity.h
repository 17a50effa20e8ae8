/* Which decoded records and attributes readers can take. The decoder leaves out the others. */
#pragma once

#include "trace/batch.h"
#include "trace/defs.h"

#include <otf2/otf2.h>

static inline bool repeats(const Attribute *first, const Attribute *attribute)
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

/* `first` begins the list that `attribute` is about to join. */
static inline bool attribute_is_valid(const Defs *defs, const Attribute *first,
                                      const Attribute *attribute)
{
    return fits_definition(defs, attribute) && !repeats(first, attribute);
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
