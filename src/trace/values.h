/* The typed values of attributes and metrics. `type` is an OTF2_Type that is no reference. */
#pragma once

#include <otf2/otf2.h>
#include <stdbool.h>
#include <string.h>

static inline bool type_is_real(uint64_t type)
{
    return type == OTF2_TYPE_DOUBLE || type == OTF2_TYPE_FLOAT;
}

static inline bool type_is_signed(uint64_t type)
{
    return type >= OTF2_TYPE_INT8 && type <= OTF2_TYPE_INT64;
}

/* Wider than a double, so that the difference of two large counts is exact. */
static inline long double value_as_number(uint64_t type, uint64_t bits)
{
    double wide;
    float narrow;
    memcpy(&wide, &bits, sizeof wide);
    memcpy(&narrow, &(uint32_t){(uint32_t)bits}, sizeof narrow);
    if (type_is_real(type))
        return type == OTF2_TYPE_DOUBLE ? wide : narrow;
    return type_is_signed(type) ? (long double)(int64_t)bits : (long double)bits;
}

static inline double value_as_double(uint64_t type, uint64_t bits)
{
    return (double)value_as_number(type, bits);
}
