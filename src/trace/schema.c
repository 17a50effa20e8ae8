#include "trace/schema.h"

#include "trace/def_kinds.h"

#include <otf2/otf2.h>

static Space member_space(uint64_t group_type)
{
    switch (group_type) {
    case OTF2_GROUP_TYPE_LOCATIONS:
    case OTF2_GROUP_TYPE_COMM_LOCATIONS:
        return SPACE_LOCATION;
    case OTF2_GROUP_TYPE_REGIONS:
        return SPACE_REGION;
    case OTF2_GROUP_TYPE_METRIC:
        return SPACE_MEMBER;
    default:
        return SPACE_NONE;
    }
}

static Space scope_space(const Schema *schema, uint64_t scope)
{
    /* Markers count their scopes from "global", metric instances from "location". */
    static const Space spaces[] = {SPACE_NONE, SPACE_LOCATION, SPACE_PROCESS,
                                   SPACE_NODE, SPACE_GROUP,    SPACE_COMM};
    scope += schema != &def_kinds[DEF_MARKER].schema;
    return scope < G_N_ELEMENTS(spaces) ? spaces[scope] : SPACE_NONE;
}

Space schema_space(const Schema *schema, const uint64_t *words, size_t index)
{
    const Field *field = schema_field(schema, index);
    switch (field->type) {
    case FIELD_VALUE:
        return type_space(words[index - 1]);
    case FIELD_MEMBER:
        return member_space(words[GROUP_TYPE]);
    case FIELD_SCOPE:
        return scope_space(schema, words[index - 1]);
    default:
        return field->space;
    }
}

const char *space_name(Space space)
{
    static const char *const names[SPACE_COUNT] = {
        [SPACE_STRING] = "string",
        [SPACE_ATTRIBUTE] = "attribute",
        [SPACE_LOCATION] = "location",
        [SPACE_REGION] = "region",
        [SPACE_GROUP] = "group",
        [SPACE_METRIC] = "metric",
        [SPACE_COMM] = "communicator",
        [SPACE_PARAMETER] = "parameter",
        [SPACE_WINDOW] = "window",
        [SPACE_SOURCE_LINE] = "source line",
        [SPACE_CONTEXT] = "calling context",
        [SPACE_INTERRUPT] = "interrupt generator",
        [SPACE_FILE] = "file",
        [SPACE_HANDLE] = "I/O handle",
        [SPACE_PROCESS] = "location group",
        [SPACE_NODE] = "system tree node",
        [SPACE_CALLSITE] = "call site",
        [SPACE_CALLPATH] = "call path",
        [SPACE_MEMBER] = "metric member",
        [SPACE_DIMENSION] = "dimension",
        [SPACE_TOPOLOGY] = "topology",
        [SPACE_IO_PARADIGM] = "I/O paradigm",
        [SPACE_PARADIGM] = "paradigm",
        [SPACE_DETAIL] = "property",
        [SPACE_TEXT] = "text",
        [SPACE_MARKER_KIND] = "marker kind",
        [SPACE_MARKER] = "marker",
    };
    return names[space];
}

const char *field_type_name(FieldType type)
{
    static const char *const names[] = {
        [FIELD_U8] = "uint8",     [FIELD_U32] = "uint32",    [FIELD_U64] = "uint64",
        [FIELD_I64] = "int64",    [FIELD_TIME] = "time",     [FIELD_REF] = "reference",
        [FIELD_RANK] = "rank",    [FIELD_TYPE] = "type",     [FIELD_VALUE] = "value",
        [FIELD_METRIC] = "value", [FIELD_MEMBER] = "member", [FIELD_SCOPE] = "scope",
    };
    return names[type];
}
