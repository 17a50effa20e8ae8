/* What a plugin's setup can do: read arguments, ask for callbacks, and define. */
#include "plugin/host.h"
#include "steps/patterns.h"

#include <otf2/otf2.h>

#define IS_SETUP(fs) DEMAND(fs, (fs)->phase == IN_SETUP, "is for setup only")
#define MAY_DEFINE(fs, text)                                                                       \
    (DEMAND(fs, (fs)->phase == IN_SETUP && (fs)->script->is_step, "is for a step's setup only") && \
     DEMAND(fs, text, "needs a name"))

static size_t argument_count(const Froomfs *fs)
{
    return fs->arguments ? fs->arguments->raw.count : 0;
}

bool setup_run(Froomfs *fs, FroomfsFunc *setup, GError **error)
{
    setup(fs);
    context_close_readers(fs);
    dispatch_plan(fs->script);
    if (fs->arguments_used < argument_count(fs))
        froomfs_fail(fs, "\"%s\" is one argument too many",
                     fs->arguments->raw.at[fs->arguments_used]);
    return context_check(fs, error);
}

const char *froomfs_argument(Froomfs *fs, size_t index)
{
    if (!IS_SETUP(fs) || index >= argument_count(fs))
        return NULL;
    fs->arguments_used = MAX(fs->arguments_used, index + 1);
    return context_keep(fs, item_decode(fs->arguments->raw.at[index], false));
}

const char *froomfs_arguments(Froomfs *fs)
{
    if (!IS_SETUP(fs) || !argument_count(fs))
        return NULL;
    fs->arguments_used = argument_count(fs);
    return context_keep(fs, g_strjoinv(",", fs->arguments->raw.at));
}

const char *froomfs_option(Froomfs *fs, const char *key)
{
    for (size_t i = 0; IS_SETUP(fs) && fs->keys && fs->keys[i]; i++)
        if (g_strcmp0(fs->keys[i], key) == 0)
            return fs->arguments->options[i];
    DEMAND(fs, false, "needs one of the step's keys");
    return NULL;
}

void setup_choose_kinds(Froomfs *fs, const char *kinds, bool *chosen)
{
    for (EventKind kind = EV_FIRST; !kinds && kind < EV_LIMIT; kind++)
        chosen[kind] = true;
    g_auto(GStrv) names = g_strsplit(kinds ? kinds : "", ",", -1);
    for (char **name = names; *name; name++) {
        FroomfsId kind = froomfs_kind_find(g_strstrip(*name));
        if (kind == FROOMFS_NONE)
            froomfs_fail(fs, "there is no kind of event \"%s\"; see schema/ in a mount", *name);
        else
            chosen[EV_FIRST + kind] = true;
    }
}

/* Parses a text as a built-in step's arguments would be. */
static bool parse_items(Froomfs *fs, const ParamType *type, const char *text, void *value)
{
    g_auto(GStrv) items =
        *text ? g_strsplit(text, ",", type->is_list ? -1 : 1) : g_strdupv((char *[]){"", NULL});
    g_autoptr(GString) canonical = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    for (char **raw = items; *raw && !error; raw++) {
        g_autofree char *decoded = item_decode(*raw, false);
        if (!type->parse(&(Item){*raw, decoded}, value, &(Parsing){.canonical = canonical}, &error))
            froomfs_fail(fs, "%s", error->message);
    }
    return !error;
}

static const uint8_t *choose_regions(Froomfs *fs, const char *regions)
{
    if (regions && g_strcmp0(regions, fs->last_regions) == 0)
        return fs->last_chosen;
    Patterns patterns = {0};
    Bytes chosen = {0};
    if (regions && parse_items(fs, &regions_param, regions, &patterns)) {
        regions_choose(&patterns, fs->script->input->defs, &chosen);
        froomfs_defer(fs, g_free, chosen.at);
        fs->last_regions = context_keep(fs, g_strdup(regions));
        fs->last_chosen = chosen.at;
        if (fs->script->is_step)
            note_regions(fs->script->view, "Watches", &chosen);
    }
    regions_param.clear(&patterns);
    return chosen.at;
}

static bool subscribe(Froomfs *fs, const char *function, FroomfsOrder order, bool has_callback)
{
    if (!context_allows(fs, fs->phase == IN_SETUP, function, "is for setup only") ||
        !context_allows(fs, has_callback && (unsigned)order <= FROOMFS_TIME_ORDER, function,
                        "needs an order and a callback"))
        return false;
    fs->script->order = MAX(fs->script->order, order);
    return fs->script->has_callbacks = true;
}

static void add_hooks(Froomfs *fs, const char *kinds, const char *regions, Hook hook)
{
    Script *script = fs->script;
    bool chosen[EV_LIMIT] = {0};
    setup_choose_kinds(fs, kinds, chosen);
    hook.regions = choose_regions(fs, regions);
    for (EventKind kind = EV_FIRST; kind < EV_LIMIT; kind++) {
        if (!chosen[kind])
            continue;
        hook.on_call = event_is_call(&(Event){.kind = kind});
        script->watches_calls |= hook.on_call;
        vec_push(&script->hooks[kind], hook);
    }
}

void froomfs_on_event(Froomfs *fs, FroomfsOrder order, const char *kinds, const char *regions,
                      FroomfsEventFunc *callback)
{
    if (subscribe(fs, __func__, order, callback))
        add_hooks(fs, kinds, regions, (Hook){.on_event = callback});
}

void froomfs_on_region(Froomfs *fs, FroomfsOrder order, const char *regions, FroomfsFunc *callback)
{
    if (subscribe(fs, __func__, order, callback))
        add_hooks(fs, "Enter,CallingContextEnter", regions, (Hook){.on_region = callback});
}

static bool set_single(Froomfs *fs, const char *function, FroomfsOrder order, FroomfsFunc **place,
                       FroomfsFunc *callback)
{
    if (!subscribe(fs, function, order, callback) ||
        !context_allows(fs, !*place, function, "takes only one callback"))
        return false;
    *place = callback;
    return true;
}

void froomfs_on_interval(Froomfs *fs, FroomfsOrder order, const char *interval,
                         FroomfsFunc *callback)
{
    Script *script = fs->script;
    if (!set_single(fs, __func__, order, &script->on_interval, callback))
        return;
    if (parse_items(fs, &duration_param, interval ? interval : "", &script->interval) &&
        !script->interval.amount)
        froomfs_fail(fs, "an interval must be longer than 0");
}

void froomfs_on_begin(Froomfs *fs, FroomfsOrder order, FroomfsFunc *callback)
{
    set_single(fs, __func__, order, &fs->script->on_begin, callback);
}

void froomfs_on_end(Froomfs *fs, FroomfsOrder order, FroomfsFunc *callback)
{
    set_single(fs, __func__, order, &fs->script->on_end, callback);
}

void froomfs_on_finish(Froomfs *fs, FroomfsFunc *callback)
{
    if (DEMAND(fs, !fs->script->is_step, "is for reports only"))
        set_single(fs, __func__, FROOMFS_PARALLEL, &fs->script->on_finish, callback);
}

FroomfsId froomfs_define_string(Froomfs *fs, const char *text)
{
    return MAY_DEFINE(fs, text) ? defs_intern(fs->script->view->defs, text) : FROOMFS_NONE;
}

FroomfsId froomfs_define_region(Froomfs *fs, const char *name)
{
    if (!MAY_DEFINE(fs, name))
        return FROOMFS_NONE;
    Defs *defs = fs->script->view->defs;
    Ref title = defs_intern(defs, name), empty = defs_intern(defs, "");
    return defs_add(defs, DEF_REGION, title, title, empty, OTF2_REGION_ROLE_ARTIFICIAL,
                    OTF2_PARADIGM_USER, OTF2_REGION_FLAG_NONE, empty, 0, 0);
}

FroomfsId froomfs_define_metric(Froomfs *fs, const char *name, const char *unit)
{
    if (!MAY_DEFINE(fs, name))
        return FROOMFS_NONE;
    Defs *defs = fs->script->view->defs;
    Ref title = defs_intern(defs, name), empty = defs_intern(defs, "");
    Ref member =
        defs_add(defs, DEF_MEMBER, title, empty, OTF2_METRIC_TYPE_USER, OTF2_METRIC_ABSOLUTE_POINT,
                 OTF2_TYPE_DOUBLE, OTF2_BASE_DECIMAL, 0, defs_intern(defs, unit ? unit : ""));
    return defs_add(defs, DEF_METRIC_CLASS, OTF2_METRIC_ASYNCHRONOUS, OTF2_RECORDER_KIND_CPU,
                    member);
}
