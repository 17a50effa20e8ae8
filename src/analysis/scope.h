/*
 * A cut does not change what happened. A receive whose send lies outside a window, or on a rank
 * that was left out, has waited all the same. So what looks across locations is analysed on the
 * uncut view, and then clipped.
 *
 * The uncut view is the chain without its last cuts. Steps after them that commute with a cut are
 * applied to it again; any other step ends the search.
 */
#pragma once

#include "trace/view.h"

typedef struct {
    View *uncut;       /* the view itself if it is not cut */
    uint64_t from, to; /* the ticks that the view has; `to` is not among them */
    Indices locations; /* by location of the uncut view: the view's, or NO_REF */
    /* Where a cut keeps other times on each location: those of any, or see scope_at. Else NULL. */
    const TimeSpans *spans;
    VEC(TimeSpans) location_spans; /* by location of the uncut view; and last, those of any */
    bool is_window;
    uint64_t uncut_start;
    View *rebuilt; /* a reference to `uncut`, if that is no view of the chain */
} Scope;

/* Reads no events. */
bool view_is_cut(const View *view);

/* Lives as long as the view. */
const Scope *view_scope(View *view, GError **error);

/* The scope of one location of the uncut view. What belongs to a location is clipped by this. */
static inline Scope scope_at(const Scope *scope, Ref uncut_location)
{
    Scope own = *scope;
    own.spans = scope->spans ? &scope->location_spans.at[uncut_location] : NULL;
    return own;
}

static inline bool scope_has(const Scope *scope, uint64_t time)
{
    return time >= scope->from && time < scope->to &&
           (!scope->spans || time_spans_have(scope->spans, time));
}

/* The ticks of [from, to) that the view has. */
static inline uint64_t scope_clip(const Scope *scope, uint64_t from, uint64_t to)
{
    from = MAX(from, scope->from);
    to = MIN(to, scope->to);
    if (G_UNLIKELY(scope->spans))
        return time_spans_clip(scope->spans, from, to);
    return to > from ? to - from : 0;
}

/* The first of those ticks that follow each other; it has no length if there is none. */
static inline TimeSpan scope_first_part(const Scope *scope, uint64_t from, uint64_t to)
{
    TimeSpan part = {MAX(from, scope->from), MIN(to, scope->to)};
    if (G_UNLIKELY(scope->spans))
        return time_spans_first_part(scope->spans, part.from, part.to);
    return part;
}

#define scope_each_part(span, scope, start, end)                                                   \
    for (TimeSpan span = scope_first_part(scope, start, end); span.from < span.to;                 \
         span = scope_first_part(scope, span.to, end))

/* The view's rank for a location of the uncut view; NO_REF if it has none there. */
Ref scope_rank(const Scope *scope, View *view, Ref uncut_location);

/* The same for a rank of the uncut view. A cut that keeps any of a rank keeps its first thread. */
Ref scope_own_rank(const Scope *scope, View *view, Ref uncut_rank);

/* The reverse. It takes time in the number of ranks. */
Ref scope_uncut_rank(const Scope *scope, View *view, Ref rank);

/* Where a rank was in the source, if that can be told; or else NO_REF. */
Ref view_source_rank(View *view, Ref rank);
