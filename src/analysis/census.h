/* The events and bytes of a view by kind of record, and its calls by paradigm. */
#pragma once

#include "analysis/analysis.h"

typedef struct {
    uint64_t events;
    uint64_t bytes; /* with attributes; a timestamp counts for the first record that has it */
} KindSize;

typedef struct {
    KindSize kinds[EV_LIMIT];
    KindSize all;                  /* without the framing of chunks */
    uint64_t calls[UINT8_MAX + 1]; /* by OTF2_Paradigm */
} Census;

extern const Analysis census_analysis;

static inline const Census *view_census(View *view, GError **error)
{
    return view_analysis(view, &census_analysis, error);
}
