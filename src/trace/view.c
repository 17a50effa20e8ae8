#include "trace/view.h"

#include "base/text.h"

typedef struct {
    const Memo *memo;
    View *view;
    Once once;
    void *result;
} MemoSlot;

View *view_new(const ViewClass *class, View *input, const char *label)
{
    View *view = g_new(View, 1);
    *view = (View){.class = class,
                   .input = input ? view_ref(input) : NULL,
                   .label = g_strdup(label),
                   .deferred = class->reads_events || (input && input->deferred),
                   .salvaging = input && input->salvaging,
                   .notes = g_string_new(NULL),
                   .warnings = g_string_new(NULL),
                   .references = 1};
    return view;
}

View *view_apply_again(const View *step, View *input)
{
    View *view = view_new(step->class, input, step->label);
    view->config = step->config;
    view->identity = g_strdup(step->identity);
    view->deferred |= step->deferred;
    view->conceals = step->conceals;
    return view;
}

void view_keep(View *view, void *owner, GDestroyNotify release)
{
    view->owner = owner;
    view->release_owner = release;
}

View *view_ref(View *view)
{
    view->references++;
    return view;
}

static void forget_result(MemoSlot *slot)
{
    if (slot->result && slot->memo->clear)
        slot->memo->clear(slot->result);
    g_clear_pointer(&slot->result, g_free);
}

static void free_memo(void *data)
{
    MemoSlot *slot = data;
    forget_result(slot);
    once_clear(&slot->once);
    g_free(slot);
}

static void undefine(View *view)
{
    g_slist_free_full(atomic_exchange(&view->memos, NULL), free_memo);
    if (view->data && view->class->clear)
        view->class->clear(view->data);
    g_clear_pointer(&view->data, g_free);
    if (view->layout)
        layout_free(view->layout);
    view->layout = NULL;
    g_clear_pointer(&view->defs, defs_free);
    vec_free(&view->origins);
    vec_each (other, &view->others)
        view_unref(*other);
    vec_free(&view->others);
    g_string_truncate(view->notes, 0);
    g_string_truncate(view->warnings, 0);
}

void view_unref(View *view)
{
    if (--view->references)
        return;
    undefine(view);
    once_clear(&view->defined);
    if (view->owner)
        view->release_owner(view->owner);
    if (view->input)
        view_unref(view->input);
    g_string_free(view->notes, TRUE);
    g_string_free(view->warnings, TRUE);
    g_free(view->identity);
    g_free(view->label);
    g_free(view);
}

static bool check_limits(const Defs *defs, GError **error)
{
    if (defs_count(defs, SPACE_REGION) > MAX_REGIONS)
        return fail(error, ERROR_DAMAGED, "more regions than the limit of %d", MAX_REGIONS);
    if (defs_count(defs, SPACE_LOCATION) > MAX_LOCATIONS)
        return fail(error, ERROR_DAMAGED, "more locations than the limit of %d", MAX_LOCATIONS);
    return true;
}

static bool define(void *data, GError **error)
{
    View *view = data;
    if (view->input && !view_define(view->input, error))
        return false;
    view->defs = view->input ? defs_derive(view->input->defs) : defs_new();
    view->data = g_malloc0(view->class->data_size);
    if ((!view->class->define || view->class->define(view, error)) &&
        check_limits(view->defs, error))
        return true;
    if (view->input && view->label)
        g_prefix_error(error, "%s: ", view->label);
    undefine(view);
    return false;
}

bool view_define(View *view, GError **error)
{
    return once_run(&view->defined, define, view, error);
}

Origin view_origin(const View *view, Ref location)
{
    return view->origins.count ? view->origins.at[location] : (Origin){view->input, location};
}

const Layout *view_layout(View *view)
{
    if (view->layout)
        return view->layout;
    HOLD(&view->lock);
    if (!view->layout)
        view->layout = layout_new(view->defs);
    return view->layout;
}

static bool compute_timing(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    Timing *timing = result;
    timing->date = NO_DATE;
    if (view->input) {
        const Timing *before = view_timing(view->input, error);
        if (!before)
            return false;
        *timing = (Timing){before->start, before->end, before->date, {0}};
        vec_append(&timing->markers, before->markers.at, before->markers.count);
    }
    return view->class->retime(view, timing, error);
}

static void clear_timing(void *result)
{
    vec_free(&((Timing *)result)->markers);
}

const Timing *view_timing(View *view, GError **error)
{
    static const Memo memo = {sizeof(Timing), compute_timing, clear_timing};
    while (!view->class->retime)
        view = view->input;
    return view_memo(view, &memo, error);
}

bool view_quick_count(View *view, Ref location, uint64_t *count, GError **error)
{
    if (view->class->count)
        return view->class->count(view, location, count, error);
    Origin origin = view_origin(view, location);
    *count = UNKNOWN_COUNT;
    return !view->class->keeps_counts || !origin.view ||
           view_quick_count(origin.view, origin.location, count, error);
}

bool view_verify(View *view, Ref location, GError **error)
{
    if (view->class->verify && !view->class->verify(view, location, error))
        return false;
    if (location != ALL_LOCATIONS) {
        Origin origin = view_origin(view, location);
        return !origin.view || view_verify(origin.view, origin.location, error);
    }
    vec_each (other, &view->others)
        if (!view_verify(*other, ALL_LOCATIONS, error))
            return false;
    return !view->input || view_verify(view->input, ALL_LOCATIONS, error);
}

bool view_identity(const View *view, GString *text)
{
    if (!view->identity || (view->input && !view_identity(view->input, text)))
        return false;
    g_string_append_printf(text, "/%s", view->identity);
    vec_each (other, &view->others)
        if (!view_identity(*other, text))
            return false;
    return true;
}

void view_note(View *view, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    text_append_plain(view->notes, line);
    g_string_append_c(view->notes, '\n');
}

void timing_move_start(Timing *timing, uint64_t start, uint64_t resolution)
{
    __int128 date = timing->date + ((__int128)start - timing->start) * 1000000000 / resolution;
    if (timing->date != NO_DATE)
        timing->date = date >= 0 && date < NO_DATE ? (uint64_t)date : NO_DATE;
    timing->start = start;
}

bool view_survey(View *view, const char *label, const LoopResults *results, LoopFunc *body,
                 void *data, GError **error)
{
    g_autoptr(GString) topic = g_string_new(NULL);
    for (; view; view = view->input)
        g_string_append_printf(topic, "/%s", view->label ? view->label : "");
    return team_for(label, topic->str, results, body, data, error);
}

/* Some are asked for with each batch, so this takes no lock. */
static MemoSlot *find_memo(View *view, const Memo *memo)
{
    for (GSList *link = view->memos; link; link = link->next)
        if (((MemoSlot *)link->data)->memo == memo)
            return link->data;
    return NULL;
}

static MemoSlot *add_memo(View *view, const Memo *memo)
{
    HOLD(&view->lock);
    MemoSlot *slot = find_memo(view, memo);
    if (slot)
        return slot;
    slot = g_new(MemoSlot, 1);
    *slot = (MemoSlot){.memo = memo, .view = view};
    view->memos = g_slist_prepend(view->memos, slot);
    return slot;
}

static bool compute_memo(void *data, GError **error)
{
    MemoSlot *slot = data;
    slot->result = g_malloc0(slot->memo->size);
    if (slot->memo->compute(slot->view, slot->memo, slot->result, error))
        return true;
    forget_result(slot);
    return false;
}

void *view_memo(View *view, const Memo *memo, GError **error)
{
    MemoSlot *slot = find_memo(view, memo);
    slot = slot ? slot : add_memo(view, memo);
    return once_run(&slot->once, compute_memo, slot, error) ? slot->result : NULL;
}
