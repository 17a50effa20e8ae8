#include "engine/views.h"

#include "base/recent.h"

/*
 * Views beyond these are made again when they are needed, unless an open file holds them. A view's
 * memory follows its locations, so fewer are kept of a trace that has many.
 */
enum { MOST_VIEWS = 256, FEWEST_VIEWS = 16, KEPT_LOCATIONS = 1 << 20 };

struct Views {
    Input *source;
    Lock lock;
    Recent *recent;
};

Views *views_new(Input *source)
{
    Views *views = g_new(Views, 1);
    const View *plain = source->views[0];
    unsigned limit = KEPT_LOCATIONS / (plain->deferred ? 1 : view_location_count(plain) + 1);
    *views = (Views){source, .recent = recent_new(CLAMP(limit, FEWEST_VIEWS, MOST_VIEWS),
                                                  (GDestroyNotify)view_unref)};
    return views;
}

void views_free(Views *views)
{
    recent_free(views->recent);
    g_free(views);
}

/* The view between a salvaged source and the first step. It has no label, as nobody named it. */
static View *salvage_view_new(const ViewClass *class, View *source)
{
    View *view = view_new(class, source, NULL);
    view->identity = g_strdup("");
    return view;
}

static View *step_view_new(Step *step, View *input)
{
    /* The arguments of a step that conceals may name what it hides. */
    const char *label = step->class->conceals ? step->class->name : step->text;
    View *view = view_new(&step->class->view, input, label);
    view->config = step->config;
    view->identity = step->class->is_volatile ? NULL : g_strdup(step->identity);
    view->deferred |= step->class->defers && step->class->defers(step->config);
    view->conceals = step->class->conceals;
    view_keep(view, step_ref(step), (GDestroyNotify)step_unref);
    return view;
}

/* The view of a chain's first `length` steps. The table of recent views holds the reference. */
static View *find_view(Views *views, const Chain *chain, size_t length, View *source,
                       const ViewClass *salvage)
{
    if (!length && !salvage)
        return source;
    g_autoptr(GString) key = g_string_new(salvage ? "salvaged" : "");
    for (size_t i = 0; i < length; i++)
        g_string_append_printf(key, "/%s", chain->steps.at[i]->identity);
    View *view = recent_get(views->recent, key->str);
    if (view)
        return view;
    view = length ? step_view_new(chain->steps.at[length - 1],
                                  find_view(views, chain, length - 1, source, salvage))
                  : salvage_view_new(salvage, source);
    recent_put(views->recent, key->str, view);
    return view;
}

View *views_get(Views *views, const Chain *chain, GError **error)
{
    const ViewClass *salvage = NULL;
    vec_each (step, &chain->steps)
        salvage = salvage ? salvage : (*step)->class->salvage;
    g_autoptr(View) source = input_view(views->source, salvage != NULL, error);
    HOLD(&views->lock);
    return source ? view_ref(find_view(views, chain, chain->steps.count, source, salvage)) : NULL;
}

View *views_open_other(const View *step, Input *input, GError **error)
{
    g_autoptr(View) source = input_view(input, step->salvaging, error);
    if (!source || !step->salvaging)
        return g_steal_pointer(&source);
    while (step->input->input)
        step = step->input;
    return salvage_view_new(step->class, source);
}

void view_spell_chain(const View *view, GString *text)
{
    size_t start = text->len;
    if (!view->input || !view->label)
        return;
    if (!view->conceals)
        view_spell_chain(view->input, text);
    g_string_append_printf(text, "%s%s", text->len > start ? "/" : "", view->label);
}
