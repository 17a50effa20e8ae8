#include "trace/devices.h"

#include <otf2/otf2.h>

ActivityKind device_activity(unsigned role)
{
    switch (role) {
    case OTF2_REGION_ROLE_COLL_ONE2ALL:
    case OTF2_REGION_ROLE_COLL_ALL2ONE:
    case OTF2_REGION_ROLE_COLL_ALL2ALL:
    case OTF2_REGION_ROLE_COLL_OTHER:
    case OTF2_REGION_ROLE_POINT2POINT:
        return ACTIVITY_COMMUNICATION;
    case OTF2_REGION_ROLE_DATA_TRANSFER:
        return ACTIVITY_COPY;
    case OTF2_REGION_ROLE_ARTIFICIAL:
        return ACTIVITY_NONE;
    default:
        return ACTIVITY_COMPUTE;
    }
}

bool kernel_communicates(const char *name)
{
    if (g_str_has_prefix(name, "void "))
        name += strlen("void ");
    else if (g_str_has_prefix(name, "_Z"))
        name += strspn(name, "_Z0123456789");
    return g_str_has_prefix(name, "nccl") || g_str_has_prefix(name, "rccl") ||
           g_str_has_prefix(name, "msccl");
}

Ref correlation_attribute(const Defs *defs)
{
    for (Ref attribute = 0; attribute < defs_count(defs, SPACE_ATTRIBUTE); attribute++)
        if (defs_word(defs, SPACE_ATTRIBUTE, attribute, ATTRIBUTE_TYPE) == OTF2_TYPE_UINT64 &&
            g_str_equal(defs_name(defs, SPACE_ATTRIBUTE, attribute), CORRELATION_NAME))
            return attribute;
    return NO_REF;
}

void lane_owners(const Defs *defs, Indices *owners)
{
    for (Ref location = 0; location < defs_count(defs, SPACE_LOCATION); location++)
        vec_push(owners, location);
    vec_each (detail, &defs->spaces[SPACE_DETAIL]) {
        const uint64_t *words = (*detail)->words;
        if ((*detail)->kind == DEF_LOCATION_PROPERTY &&
            words[PROPERTY_TYPE] == OTF2_TYPE_LOCATION && words[PROPERTY_VALUE] < owners->count &&
            g_str_equal(defs_string(defs, words[PROPERTY_NAME]), LANE_PROPERTY))
            owners->at[words[PROPERTY_OWNER]] = (Ref)words[PROPERTY_VALUE];
    }
}
