#include "engine/views.h"

#include "base/recent.h"

/* Views beyond these are made again when they are needed, unless an open file holds them. */
enum { KEPT_VIEWS = 256 };

struct Views {
    Input *source;
    Lock lock;
    Recent *recent;
};

Views *views_new(Input *source)
{
    Views *views = g_new(Views, 1);
    *views = (Views){source, .recent = recent_new(KEPT_VIEWS, (GDestroyNotify)view_unref)};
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
    View *view = view_new(&step->class->view, input, step->text);
    view->config = step->config;
    view->identity = step->class->is_volatile ? NULL : g_strdup(step->identity);
    view->deferred |= step->class->defers && step->class->defers(step->config);
    view->conceals = step->class->conceals;
    view_keep(view, step_ref(step), (GDestroyNotify)step_unref);
    return view;
}

View *views_get(Views *views, const Chain *chain, GError **error)
{
    const ViewClass *salvage = NULL;
    vec_each (step, &chain->steps)
        salvage = salvage ? salvage : (*step)->class->salvage;
    g_autoptr(View) source = input_view(views->source, salvage != NULL, error);
    if (!source)
        return NULL;

    HOLD(&views->lock);
    g_autoptr(GString) key = g_string_new(salvage ? "salvaged" : "");
    View *view = salvage ? recent_get(views->recent, key->str) : source;
    if (!view)
        recent_put(views->recent, key->str, view = salvage_view_new(salvage, source));
    vec_each (step, &chain->steps) {
        View *input = view;
        g_string_append_printf(key, "/%s", (*step)->identity);
        view = recent_get(views->recent, key->str);
        if (!view)
            recent_put(views->recent, key->str, view = step_view_new(*step, input));
    }
    return view_ref(view);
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
