/* The events and their bytes, by kind and by region. It is the result of census_consumer. */
#pragma once

#include "reports/pass.h"
#include "steps/shrink/sizes.h"

static inline const Sizes *view_census(View *view, GError **error)
{
    return pass_result(view, &census_consumer, error);
}
