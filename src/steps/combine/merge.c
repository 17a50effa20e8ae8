/* merge: one trace from several. */
#include "steps/combine/merge.h"

#include "base/text.h"
#include "engine/views.h"

static bool parse_alignment(const Item *item, void *value, Parsing *parsing, GError **error)
{
    static const char REGION[] = "region:";
    Alignment *alignment = value;
    if (g_str_has_prefix(item->raw, REGION)) {
        alignment->how = ALIGN_REGION;
        Item name = {item->raw + strlen(REGION), item->text + strlen(REGION)};
        return region_param.parse(&name, &alignment->region, parsing, error);
    }
    alignment->how = g_str_equal(item->text, "clock") ? ALIGN_CLOCK : ALIGN_START;
    return alignment->how == ALIGN_CLOCK || g_str_equal(item->text, "start") ||
           fail(error, ERROR_USAGE, "align: takes clock, start or region:NAME, and not \"%s\"",
                item->text);
}

static void clear_alignment(void *value)
{
    region_param.clear(&((Alignment *)value)->region);
}

static bool choose_inputs(void *config, Parsing *parsing, GError **error)
{
    InputList *inputs = &((MergeConfig *)config)->inputs;
    if (inputs->count)
        return true;
    vec_each (input, &parsing->inputs->others)
        if ((*input)->is_trace)
            vec_push(inputs, *input);
    return inputs->count ||
           fail(error, ERROR_USAGE, "no input is a trace; name further traces after the source");
}

static bool has_deferred_input(const void *config)
{
    vec_each (input, &((const MergeConfig *)config)->inputs) {
        g_autoptr(View) view = input_view(*input, false, NULL);
        if (!view || view->deferred)
            return true;
    }
    return false;
}

static void note_parts(View *view)
{
    const Merge *merge = view->data;
    size_t first = layout_rank_count(view_layout(view->input));
    for (const MergedPart *part = merge->parts.at + 1; part <= vec_last(&merge->parts); part++) {
        Ref ranks = layout_rank_count(view_layout(part->view));
        Ref locations = view_location_count(part->view);
        view_note(view, "Adds %s: %u location%s, and %u rank%s from %zu on.", part->name, locations,
                  plural(locations), ranks, plural(ranks), first);
        first += ranks;
    }
}

static bool define(View *view, GError **error)
{
    Merge *merge = view->data;
    vec_push(&merge->parts, {view->input, .name = "the first trace"});
    vec_each (input, &((const MergeConfig *)view->config)->inputs) {
        View *other = views_open_other(view, *input, error);
        if (!other)
            return false;
        vec_push(&view->others, other);
        vec_push(&merge->parts, {other, .name = (*input)->name});
        if (!view_define(other, error))
            return false;
    }
    if (!merge_definitions(view, error))
        return false;
    note_parts(view);
    return true;
}

static void clear(void *data)
{
    Merge *merge = data;
    vec_each (part, &merge->parts) {
        remap_clear(&part->remap);
        vec_free(&part->rank_shifts);
    }
    vec_free(&merge->parts);
}

static void shift_ranks(const MergedPart *part, Batch *batch)
{
    batch_each (event, batch) {
        int rank = kind_find_field(event->kind, FIELD_RANK, SPACE_NONE);
        if (rank < 0)
            continue;
        uint64_t *fields = event_fields(batch, event);
        int window = kind_find_field(event->kind, FIELD_REF, SPACE_WINDOW);
        uint64_t comm = window >= 0
                            ? defs_word(part->view->defs, SPACE_WINDOW, fields[window], WINDOW_COMM)
                            : fields[kind_find_field(event->kind, FIELD_REF, SPACE_COMM)];
        fields[rank] = part_rank(part, comm, fields[rank]);
    }
}

static size_t part_of(const Cursor *cursor)
{
    const Merge *merge = cursor->view->data;
    return vec_bisect(&merge->parts, part, part->first_location <= cursor->location) - 1;
}

static bool open_location(Cursor *cursor, GError **error)
{
    return (cursor->context = (void *)merge_map(cursor->view, part_of(cursor), error)) != NULL;
}

static bool apply(Cursor *cursor, Batch *batch, GError **error G_GNUC_UNUSED)
{
    const MergedPart *part = &((const Merge *)cursor->view->data)->parts.at[part_of(cursor)];
    if (part->rank_shifts.count)
        shift_ranks(part, batch);
    remap_batch(&part->remap, batch);
    timemap_batch(cursor->context, cursor, batch);
    return true;
}

static const ParamType alignment_param = {parse_alignment, clear_alignment, .is_list = false};

const StepClass merge_step = {
    .name = "merge",
    .usage = "merge[=INPUT,...][,align:clock|start|region:NAME][,shift:TIME]",
    .example = "merge=worker1,worker2,align:start",
    .summary = "Makes one trace of this view and those inputs, or all that are traces. Their "
               "processes come last.",
    .params =
        (const Param[]){{NULL, &traces_param, offsetof(MergeConfig, inputs), OPTIONAL},
                        {"align", &alignment_param, offsetof(MergeConfig, alignment), OPTIONAL},
                        {"shift", &signed_duration_param, offsetof(MergeConfig, shift), OPTIONAL},
                        {0}},
    .config_size = sizeof(MergeConfig),
    .check = choose_inputs,
    .defers = has_deferred_input,
    .view = {.data_size = sizeof(Merge),
             .clear = clear,
             .define = define,
             .keeps_counts = true,
             .retime = merge_retime,
             .explain = merge_explain,
             .open = open_location,
             .apply = apply},
};
