/* Sets of ticks. */
#pragma once

#include "base/vec.h"

typedef struct {
    uint64_t from, to; /* `to` is not in it */
} TimeSpan;

/* In order, and apart from each other. */
typedef VEC(TimeSpan) TimeSpans;

/* Makes a set of any list. Spans without length stay, as they hold the calls of no length. */
void time_spans_unite(TimeSpans *spans);
/* Keeps what also lies in `others`. */
void time_spans_intersect(TimeSpans *spans, const TimeSpans *others);

bool time_spans_have(const TimeSpans *spans, uint64_t time);
/* How many ticks of [from, to) they have. */
uint64_t time_spans_clip(const TimeSpans *spans, uint64_t from, uint64_t to);
/* The first of those ticks that follow each other; it has no length if there is none. */
TimeSpan time_spans_first_part(const TimeSpans *spans, uint64_t from, uint64_t to);

/* The length of a union of intervals, which are added in the order of their starts. */
typedef struct {
    uint64_t ticks, end;
} Coverage;

static inline void coverage_add(Coverage *coverage, TimeSpan span)
{
    if (span.to > coverage->end) {
        coverage->ticks += span.to - MAX(span.from, coverage->end);
        coverage->end = span.to;
    }
}
