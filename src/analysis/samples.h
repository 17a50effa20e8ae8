/* The regions that the samples of calling contexts have hit. */
#pragma once

#include "analysis/analysis.h"
#include "base/table.h"

/* Its result and state are a Table: a region slot -> the number of samples. */
extern const Analysis sample_analysis;

static inline const Table *view_samples(View *view, GError **error)
{
    return view_analysis(view, &sample_analysis, error);
}
