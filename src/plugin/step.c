/* A plugin's step as a StepClass. */
#include "plugin/audit.h"
#include "plugin/host.h"

typedef struct {
    StepClass class;
    Plugin *plugin;
    const FroomfsStep *step;
    VEC(Param) params;
} PluginStep;

typedef struct {
    Editor editor;
    PluginTrack track; /* where the script runs in the cursor */
    size_t piece;      /* where a recording is replayed */
    EditPlace place;
    bool audited;
} State;

typedef struct {
    Froomfs fs;
    const Recording *recording;
    Edits edits;
    size_t loaded; /* the number of the piece in `edits` + 1 */
} Workspace;

static bool define(View *view, GError **error)
{
    const PluginStep *own =
        (const PluginStep *)((const char *)view->class - offsetof(PluginStep, class.view));
    Script *script = view->data;
    *script = (Script){.plugin = own->plugin, own->step->name, view, view->input, .is_step = true};
    g_auto(Froomfs) fs = {script, IN_SETUP, .keys = own->step->keys, .arguments = view->config};
    if (!setup_run(&fs, own->step->setup, error))
        return false;
    if (fs.text && fs.text->len)
        g_string_append_printf(view->notes, "%s%s", fs.text->str,
                               g_str_has_suffix(fs.text->str, "\n") ? "" : "\n");
    return true;
}

static bool record(View *view, const Memo *memo G_GNUC_UNUSED, void *recording, GError **error)
{
    recording_begin(recording, view);
    g_auto(Froomfs) fs = {view->data, .recording = recording};
    return pass_run(&fs, error);
}

static bool open_script(Cursor *cursor, Script *script, GError **error)
{
    static const Memo memo = {sizeof(Recording), record, recording_clear};
    Workspace *work = cursor->context = g_new0(Workspace, 1);
    PluginTrack *track = &((State *)cursor->state)->track;
    track->location = cursor->location;
    work->fs = (Froomfs){script, IN_CALLBACK, .track = track};
    return script->order == FROOMFS_PARALLEL ||
           (work->recording = view_memo(script->view, &memo, error));
}

static bool open_cursor(Cursor *cursor, GError **error)
{
    return open_script(cursor, cursor->view->data, error);
}

static void close_cursor(Cursor *cursor)
{
    Workspace *work = cursor->context;
    context_clear(&work->fs);
    state_clear(&work->edits, sizeof work->edits, edits_visit);
    g_free(work);
}

static void visit(Visitor *visitor, void *data)
{
    State *state = data;
    editor_visit(visitor, &state->editor);
    track_visit(visitor, &state->track);
}

static bool touches(const Cursor *cursor, unsigned what)
{
    const Recording *recording = ((const Workspace *)cursor->context)->recording;
    return what & (recording ? recording->touches.at[cursor->location]
                             : ((const State *)cursor->state)->track.touches);
}

static bool load_piece(Workspace *work, const Section *section, size_t number, GError **error)
{
    if (work->loaded == number + 1)
        return true;
    auto_vec Bytes saved = {0};
    if (!spool_get(&work->recording->spool, &section->at[number], &saved, error))
        return false;
    state_clear(&work->edits, sizeof work->edits, edits_visit);
    work->loaded = number + 1;
    return state_load(&work->edits, sizeof work->edits, edits_visit, &saved, error);
}

static bool replay(const Editing *editing, GError **error)
{
    Workspace *work = editing->cursor->context;
    State *state = editing->cursor->state;
    const Section *section = &work->recording->sections.at[editing->cursor->location + 1];
    if (!editor_begin(editing, touches(editing->cursor, TOUCHES_CALLS), error))
        return false;
    for (; state->piece < section->count; state->piece++, state->place = (EditPlace){0}) {
        if (!load_piece(work, section, state->piece, error))
            return false;
        if (!editor_apply(editing, &work->edits, &state->place))
            break;
    }
    return true;
}

static bool run_script(const Editing *editing, GError **error)
{
    Froomfs *fs = &((Workspace *)editing->cursor->context)->fs;
    Edits *edits = &fs->track->edits;
    dispatch_batch(fs, editing->batch, editing->cursor->ended);
    if (!context_check(fs, error) ||
        !editor_begin(editing, touches(editing->cursor, TOUCHES_CALLS), error))
        return false;
    editor_apply(editing, edits, &(EditPlace){0});
    edits->list.count = 0;
    batch_reset(&edits->added);
    return true;
}

static bool edit(Cursor *cursor, Batch *batch, GError **error)
{
    const Workspace *work = cursor->context;
    const Script *script = work->fs.script;
    Editing editing = {&((State *)cursor->state)->editor, cursor, script->view->defs, batch,
                       script->watches_calls};
    g_autofree char *complaint = NULL;
    return (work->recording ? replay : run_script)(&editing, error) &&
           editor_end(&editing, &complaint, error) &&
           (!complaint || script_fail(script, cursor->location, complaint, error));
}

static bool open_unaudited(Cursor *cursor, GError **error)
{
    return open_script(cursor, (Script *)cursor->view->config, error);
}

/* The audit reads a twin of the view, whose cursors do not wait for the audit. */
static bool audit(View *view, const Memo *memo G_GNUC_UNUSED, void *result G_GNUC_UNUSED,
                  GError **error)
{
    static const ViewClass unaudited = {.state_size = sizeof(State),
                                        .visit = visit,
                                        .open = open_unaudited,
                                        .close = close_cursor,
                                        .apply = edit};
    g_autoptr(View) twin = view_new(&unaudited, view->input, view->label);
    twin->config = view->data;
    g_autofree char *complaint = NULL;
    if (!view_define(twin, error) || !audit_whole(view->input, twin, &complaint, error))
        return false;
    return !complaint || script_fail(view->data, ALL_LOCATIONS, complaint, error);
}

static bool apply(Cursor *cursor, Batch *batch, GError **error)
{
    static const Memo memo = {1, audit, NULL};
    State *state = cursor->state;
    if (!edit(cursor, batch, error))
        return false;
    if (state->audited || !touches(cursor, TOUCHES_PAIRS))
        return true;
    return state->audited = view_memo(cursor->view, &memo, error) != NULL;
}

static bool parse_item(const Item *item, void *value, Parsing *parsing G_GNUC_UNUSED,
                       GError **error G_GNUC_UNUSED)
{
    Items *items = value;
    vec_push(items, g_strdup(item->raw));
    *vec_reserve(items, 1) = NULL;
    return true;
}

static void clear_items(void *value)
{
    g_strfreev(((Items *)value)->at);
}

const StepClass *plugin_step_new(Plugin *plugin, const FroomfsStep *step)
{
    static const ParamType items_param = {parse_item, clear_items, .is_list = true};
    PluginStep *own = g_new0(PluginStep, 1);
    size_t size = offsetof(Arguments, options);
    vec_push(&own->params, {NULL, &items_param, offsetof(Arguments, raw), OPTIONAL});
    for (const char *const *key = step->keys; key && *key; key++, size += sizeof(char *))
        vec_push(&own->params, {*key, &text_param, size, OPTIONAL});
    vec_push(&own->params, {0});
    own->plugin = plugin;
    own->step = step;
    own->class = (StepClass){
        .name = step->name,
        .usage = step->usage ? step->usage : step->name,
        .example = step->example ? step->example : step->name,
        .summary = step->summary,
        .params = own->params.at,
        .config_size = size,
        .is_volatile = true,
        .view = {.data_size = sizeof(Script),
                 .clear = script_clear,
                 .define = define,
                 .state_size = sizeof(State),
                 .visit = visit,
                 .open = open_cursor,
                 .close = close_cursor,
                 .apply = apply},
    };
    return &own->class;
}
