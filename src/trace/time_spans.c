#include "trace/time_spans.h"

void time_spans_unite(TimeSpans *spans)
{
    size_t count = 0;
    vec_sort(spans, compare_words);
    vec_each (span, spans) {
        if (count && span->from <= spans->at[count - 1].to)
            spans->at[count - 1].to = MAX(spans->at[count - 1].to, span->to);
        else
            spans->at[count++] = *span;
    }
    spans->count = count;
}

void time_spans_intersect(TimeSpans *spans, const TimeSpans *others)
{
    TimeSpans both = {0};
    for (size_t i = 0, j = 0; i < spans->count && j < others->count;) {
        TimeSpan a = spans->at[i], b = others->at[j];
        if (MAX(a.from, b.from) <= MIN(a.to, b.to))
            vec_push(&both, {MAX(a.from, b.from), MIN(a.to, b.to)});
        *(a.to < b.to ? &i : &j) += 1;
    }
    vec_free(spans);
    *spans = both;
}

bool time_spans_have(const TimeSpans *spans, uint64_t time)
{
    size_t count = vec_bisect(spans, span, span->from <= time);
    return count && (time < spans->at[count - 1].to || time == spans->at[count - 1].from);
}

uint64_t time_spans_clip(const TimeSpans *spans, uint64_t from, uint64_t to)
{
    uint64_t ticks = 0;
    for (size_t i = vec_bisect(spans, span, span->to <= from);
         from < to && i < spans->count && spans->at[i].from < to; i++)
        ticks += MIN(spans->at[i].to, to) - MAX(spans->at[i].from, from);
    return ticks;
}

TimeSpan time_spans_first_part(const TimeSpans *spans, uint64_t from, uint64_t to)
{
    size_t next = vec_bisect(spans, span, span->to <= from);
    while (next < spans->count && spans->at[next].from == spans->at[next].to)
        next++;
    return next < spans->count
               ? (TimeSpan){MAX(from, spans->at[next].from), MIN(to, spans->at[next].to)}
               : (TimeSpan){0, 0};
}
