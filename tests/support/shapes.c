#include "shapes.h"

#include "test.h"
#include "trace.h"

static char *complaint;

static OTF2_ErrorCode remember(void *data G_GNUC_UNUSED, const char *file G_GNUC_UNUSED,
                               uint64_t line G_GNUC_UNUSED, const char *function G_GNUC_UNUSED,
                               OTF2_ErrorCode code, const char *message, va_list arguments)
{
    if (!complaint)
        complaint = g_strdup_vprintf(message, arguments);
    return code;
}

const char *otf2_complaint(void)
{
    OTF2_Error_RegisterCallback(remember, NULL);
    return complaint ? test_keep(g_steal_pointer(&complaint)) : "";
}

uint64_t value_bits(uint64_t type, OTF2_AttributeValue value)
{
    switch (type) {
    case TYPE_UINT8:
        return value.uint8;
    case TYPE_UINT16:
        return value.uint16;
    case TYPE_UINT32:
    case TYPE_FLOAT:
        return value.uint32;
    case TYPE_INT8:
        return (uint64_t)(int64_t)value.int8;
    case TYPE_INT16:
        return (uint64_t)value.int16;
    case TYPE_INT32:
        return (uint64_t)value.int32;
    case TYPE_UINT64:
    case TYPE_INT64:
    case TYPE_DOUBLE:
    case TYPE_LOCATION:
        return value.uint64;
    default:
        return value.uint32 == UINT32_MAX ? NONE : value.uint32;
    }
}

OTF2_AttributeValue bits_value(uint64_t type, uint64_t bits)
{
    OTF2_AttributeValue value = {.uint64 = 0};

    if (type == TYPE_UINT8 || type == TYPE_INT8)
        value.uint8 = (uint8_t)bits;
    else if (type == TYPE_UINT16 || type == TYPE_INT16)
        value.uint16 = (uint16_t)bits;
    else if (type == TYPE_UINT64 || type == TYPE_INT64 || type == TYPE_DOUBLE ||
             type == TYPE_LOCATION)
        value.uint64 = bits;
    else
        value.uint32 = (uint32_t)bits;
    return value;
}
