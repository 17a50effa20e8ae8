/* Between scheduler.c, which decides what runs when, and pass.c, which runs it. */
#pragma once

#include "analysis/analysis.h"

typedef struct {
    const Analysis *analysis;
    void *result;
} AnalysisResult;

typedef VEC(AnalysisResult) AnalysisResults;

/* Feeds all events of the view to results that have been begun. */
bool analysis_pass(View *view, const AnalysisResults *results, GError **error);
