/* What the definition of a metric's member says about its values. */
#pragma once

#include "trace/defs.h"

#include <math.h>
#include <otf2/otf2.h>

/* The factor from a sample's value to the member's unit. */
static inline long double member_scale(const uint64_t *member)
{
    return powl(member[MEMBER_BASE] == OTF2_BASE_BINARY ? 2 : 10, (int64_t)member[MEMBER_EXPONENT]);
}
