#include "analysis/scope.h"

/* The input of the earliest cut that counts; NULL without one. */
static View *find_uncut(const View *view)
{
    View *uncut = NULL;
    for (; view->class->cuts || view->class->commutes_with_cuts; view = view->input)
        uncut = view->class->cuts ? view->input : uncut;
    return uncut;
}

bool view_is_cut(const View *view)
{
    return find_uncut(view) != NULL;
}

/* A new reference to what `view` would be without the cuts since `base`. */
static View *without_cuts(View *view, View *base)
{
    if (view == base)
        return view_ref(base);
    g_autoptr(View) input = without_cuts(view->input, base);
    if (view->class->cuts)
        return g_steal_pointer(&input);
    return view_apply_again(view, input);
}

static Ref location_in(const View *base, View *view, Ref location)
{
    Origin origin = {view, location};
    while (origin.view && origin.view != base)
        origin = view_origin(origin.view, origin.location);
    return origin.view ? origin.location : NO_REF;
}

/* Narrows `spans` to what the cuts since `base` keep of one of the view's locations, or of any. */
static bool clip_spans(const View *base, View *view, Ref location, TimeSpans *spans, GError **error)
{
    for (; view != base; view = view->input) {
        const TimeSpans *kept =
            view->class->kept_times ? view->class->kept_times(view, location, error) : NULL;
        if (kept)
            time_spans_intersect(spans, kept);
        else if (view->class->kept_times)
            return false;
        location = location == ALL_LOCATIONS ? location : view_origin(view, location).location;
    }
    return true;
}

static bool find_spans(Scope *scope, const View *base, View *view, GError **error)
{
    const View *step = view;
    while (step != base && !step->class->kept_times)
        step = step->input;
    if (step == base)
        return true;
    vec_pad(&scope->location_spans, scope->locations.count + 1);
    scope->spans = vec_last(&scope->location_spans);
    for (size_t i = 0; i <= scope->locations.count; i++) {
        Ref location = i < scope->locations.count ? scope->locations.at[i] : ALL_LOCATIONS;
        if (location == NO_REF && i < scope->locations.count)
            continue;
        vec_push(&scope->location_spans.at[i], {0, UINT64_MAX});
        if (!clip_spans(base, view, location, &scope->location_spans.at[i], error))
            return false;
    }
    return true;
}

static bool compute_scope(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    Scope *scope = result;
    View *base = find_uncut(view);
    /* All cuts of one view share its uncut view, and so what has been analysed of that. */
    const Scope *outer = view->class->cuts ? view_scope(view->input, error) : NULL;
    if (view->class->cuts && !outer)
        return false;
    scope->uncut = outer ? outer->uncut : base ? (scope->rebuilt = without_cuts(view, base)) : view;
    scope->to = UINT64_MAX;
    if (base && !view_define(scope->uncut, error))
        return false;
    for (Ref location = 0; location < view_location_count(scope->uncut); location++)
        vec_push(&scope->locations, base ? NO_REF : location);
    if (!base)
        return true;
    for (Ref location = 0; location < view_location_count(view); location++)
        if (location_in(base, view, location) != NO_REF)
            scope->locations.at[location_in(base, view, location)] = location;
    const Timing *own = view_timing(view, error), *all = own ? view_timing(base, error) : NULL;
    if (!all)
        return false;
    scope->is_window = own->start > all->start || own->end < all->end;
    scope->uncut_start = all->start;
    scope->from = own->start > all->start ? own->start : 0;
    scope->to = own->end < all->end ? own->end : UINT64_MAX;
    return find_spans(scope, base, view, error);
}

static void clear_scope(void *result)
{
    Scope *scope = result;
    g_clear_pointer(&scope->rebuilt, view_unref);
    vec_free(&scope->locations);
    vec_each (spans, &scope->location_spans)
        vec_free(spans);
    vec_free(&scope->location_spans);
}

const Scope *view_scope(View *view, GError **error)
{
    static const Memo memo = {sizeof(Scope), compute_scope, clear_scope};
    return view_memo(view, &memo, error);
}

Ref scope_rank(const Scope *scope, View *view, Ref uncut_location)
{
    Ref location = uncut_location == NO_REF ? NO_REF : scope->locations.at[uncut_location];
    return location == NO_REF ? NO_REF : view_layout(view)->places.at[location].rank;
}

Ref scope_own_rank(const Scope *scope, View *view, Ref uncut_rank)
{
    if (uncut_rank == NO_REF)
        return NO_REF;
    return scope_rank(scope, view, view_layout(scope->uncut)->first_threads.at[uncut_rank]);
}

Ref scope_uncut_rank(const Scope *scope, View *view, Ref rank)
{
    Ref count = rank == NO_REF ? 0 : layout_rank_count(view_layout(scope->uncut));
    for (Ref uncut = 0; uncut < count; uncut++)
        if (scope_own_rank(scope, view, uncut) == rank)
            return uncut;
    return NO_REF;
}

Ref view_source_rank(View *view, Ref rank)
{
    Ref location = view_layout(view)->first_threads.at[rank];
    /* A merged trace is a source of its own, and an anonymized one must not tell. */
    for (; view->input && !view->others.count && !view->conceals; view = view->input) {
        Origin origin = view_origin(view, location);
        if (origin.view != view->input && !view->class->cuts)
            return NO_REF;
        location = origin.location;
    }
    return view_layout(view)->places.at[location].rank;
}
