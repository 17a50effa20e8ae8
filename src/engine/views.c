#include "engine/views.h"

#include "base/path.h"
#include "base/recent.h"
#include "engine/budget.h"

/* Their number is bounded: a view may hold more than memory, such as a plugin's temporary file. */
enum { MOST_VIEWS = 256, FOLLOWED_CHAINS = 8 };

/*
 * A reader has no file open between two files, and its view must not be made again for each. So the
 * latest chain stays whatever the budget. Readers may also take turns, which shows when a chain is
 * asked for just after it was evicted; from then on it stays too, until it is no longer followed.
 */
typedef struct {
    char *key;
    bool came_back;
} FollowedChain;

struct Views {
    Input *source;
    Lock lock; /* for the rest; no view is defined or freed under it */
    Recent *recent;
    VEC(FollowedChain) followed; /* the latest last */
    uint64_t made;
};

/* A path is looked up step by step, so a chain and its beginnings count as one. */
static void follow(Views *views, const char *key, bool was_made)
{
    FollowedChain chain = {0};
    for (size_t i = views->followed.count; !chain.key && i--;) {
        if (path_is_within(views->followed.at[i].key, key)) {
            chain = views->followed.at[i];
            chain.came_back |= was_made;
            vec_remove(&views->followed, i, 1);
        }
    }
    if (!chain.key) {
        bool goes_on =
            views->followed.count && path_is_within(key, vec_last(&views->followed)->key);
        if (goes_on || views->followed.count == FOLLOWED_CHAINS) {
            size_t replaced = goes_on ? views->followed.count - 1 : 0;
            g_free(views->followed.at[replaced].key);
            vec_remove(&views->followed, replaced, 1);
        }
        chain.key = g_strdup(key);
    }
    vec_push(&views->followed, chain);
}

static bool is_idle(const char *key, void *view, void *data)
{
    const Views *views = data;
    if (view_is_shared(view))
        return false;
    vec_each (chain, &views->followed)
        if ((chain->came_back || chain == vec_last(&views->followed)) &&
            path_is_within(chain->key, key))
            return false;
    return true;
}

static View *take_idle(Views *views, unsigned leave)
{
    HOLD(&views->lock);
    return recent_count(views->recent) > leave ? recent_take(views->recent, is_idle, views) : NULL;
}

static bool evict_views(void *views, size_t count)
{
    size_t evicted = 0;
    for (View *view; evicted < count && (view = take_idle(views, 0)); evicted++)
        view_unref(view);
    return evicted > 0;
}

Views *views_new(Input *source)
{
    Views *views = g_new(Views, 1);
    *views = (Views){source, .recent = recent_new(UINT_MAX, (GDestroyNotify)view_unref)};
    budget_set_evictor(evict_views, views);
    return views;
}

void views_free(Views *views)
{
    budget_set_evictor(NULL, NULL);
    recent_free(views->recent);
    vec_each (chain, &views->followed)
        g_free(chain->key);
    vec_free(&views->followed);
    g_free(views);
}

ViewFigures views_figures(Views *views)
{
    HOLD(&views->lock);
    return (ViewFigures){recent_count(views->recent), views->made - recent_count(views->recent)};
}

/* The view between a salvaged source and the first step. It has no label, as nobody named it. */
static View *salvage_view_new(const ViewClass *class, View *source)
{
    View *view = view_new(class, source, NULL);
    view->identity = g_strdup("");
    return view;
}

View *step_view_new(Step *step, View *input)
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

static char *key_of(const Chain *chain, size_t length, bool salvaged)
{
    GString *key = g_string_new(salvaged ? "salvaged" : "");
    for (size_t i = 0; i < length; i++)
        g_string_append_printf(key, "/%s", chain->steps.at[i]->identity);
    return g_string_free(key, FALSE);
}

/* The view of a chain's first `length` steps. The table of recent views holds the reference. */
static View *find_view(Views *views, const Chain *chain, size_t length, View *source,
                       const ViewClass *salvage)
{
    if (!length && !salvage)
        return source;
    g_autofree char *key = key_of(chain, length, salvage != NULL);
    View *view = recent_get(views->recent, key);
    if (view)
        return view;
    view = length ? step_view_new(chain->steps.at[length - 1],
                                  find_view(views, chain, length - 1, source, salvage))
                  : salvage_view_new(salvage, source);
    recent_put(views->recent, key, view);
    views->made++;
    return view;
}

static View *use_view(Views *views, const Chain *chain, View *source, const ViewClass *salvage,
                      bool *was_made)
{
    g_autofree char *key = key_of(chain, chain->steps.count, salvage != NULL);
    HOLD(&views->lock);
    uint64_t made = views->made;
    View *view = find_view(views, chain, chain->steps.count, source, salvage);
    *was_made = views->made != made;
    if (view != source)
        follow(views, key, *was_made);
    return view_ref(view);
}

View *views_get(Views *views, const Chain *chain, GError **error)
{
    const ViewClass *salvage = NULL;
    vec_each (step, &chain->steps)
        salvage = salvage ? salvage : (*step)->class->salvage;
    g_autoptr(View) source = input_view(views->source, salvage != NULL, error);
    if (!source)
        return NULL;
    bool was_made;
    View *view = use_view(views, chain, source, salvage, &was_made);
    /* Room is made before a new view needs it, and at the cost of whoever asks for one. */
    for (View *surplus; was_made && (surplus = take_idle(views, MOST_VIEWS));)
        view_unref(surplus);
    if (was_made)
        budget_enforce();
    budget_enforce_soon();
    return view;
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
