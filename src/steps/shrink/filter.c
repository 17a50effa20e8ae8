/* filter: what a run under a Score-P or TAU filter file would have recorded. */
#include "analysis/filterable.h"
#include "steps/params.h"
#include "steps/patterns.h"
#include "steps/shrink/prune.h"
#include "steps/shrink/rules.h"

typedef struct {
    InputText file;
    Rules rules;
} FilterConfig;

static bool check(void *data, Parsing *parsing G_GNUC_UNUSED, GError **error)
{
    FilterConfig *config = data;
    if (rules_parse(&config->rules, config->file.text, error))
        return true;
    g_prefix_error(error, "%s, ", config->file.input->path);
    return false;
}

static void clear_config(void *config)
{
    rules_clear(&((FilterConfig *)config)->rules);
}

static bool define(View *view, GError **error G_GNUC_UNUSED)
{
    const FilterConfig *config = view->config;
    Bytes drops = {0};
    auto_vec Bytes spared = {0};
    bool spares = false, removes = false;
    vec_push(&drops, 0);
    vec_push(&spared, 0);
    for (Ref region = 0; region < defs_count(view->defs, SPACE_REGION); region++) {
        bool excluded = rules_exclude(&config->rules, view->defs, region);
        bool filterable = region_is_filterable(view->defs, region);
        vec_push(&drops, excluded && filterable);
        vec_push(&spared, excluded && !filterable);
        removes |= *vec_last(&drops);
        spares |= *vec_last(&spared);
    }
    note_regions(view, "Drops", &drops);
    if (spares)
        note_regions(view, "No filter can remove", &spared);
    if (spares && !removes)
        view_warn(view, "The rules exclude only regions that no filter can remove, so nothing "
                        "goes; the step drop can remove them.");
    prune_regions(view, &drops);
    return true;
}

const StepClass filter_step = {
    .name = "filter",
    .usage = "filter=INPUT",
    .example = "filter=scorep.filt",
    .summary = "Keeps what a run under this Score-P filter file or TAU selective-instrumentation "
               "file would have recorded. An edit to the file shows at the next open.",
    .params =
        (const Param[]){{.type = &input_text_param, .offset = offsetof(FilterConfig, file)}, {0}},
    .config_size = sizeof(FilterConfig),
    .check = check,
    .clear_config = clear_config,
    .view = PRUNING_VIEW(define, .commutes_with_cuts = true),
};
