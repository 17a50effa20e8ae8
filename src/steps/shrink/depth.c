/* depth and collapse: calls go by what is above them. */
#include "steps/params.h"
#include "steps/patterns.h"
#include "steps/shrink/prune.h"

static bool check_depth(void *config, Parsing *parsing G_GNUC_UNUSED, GError **error)
{
    return *(const uint64_t *)config ||
           fail(error, ERROR_USAGE, "the outermost call has depth 1; drop=* removes all calls");
}

static bool define_depth(View *view, GError **error G_GNUC_UNUSED)
{
    prune_below(view, *(const uint64_t *)view->config, &(Bytes){0});
    return true;
}

static bool define_collapse(View *view, GError **error G_GNUC_UNUSED)
{
    Bytes closed = {0};
    regions_choose(view->config, view->defs, &closed);
    warn_unmatched(view, view->config);
    note_regions(view, "Collapses", &closed);
    prune_below(view, UINT64_MAX, &closed);
    return true;
}

const StepClass depth_step = {
    .name = "depth",
    .usage = "depth=N",
    .example = "depth=3",
    .summary = "Keeps the calls down to depth N. The outermost has depth 1.",
    .params = (const Param[]){{.type = &count_param}, {0}},
    .config_size = sizeof(uint64_t),
    .check = check_depth,
    .view = PRUNING_VIEW(define_depth, .commutes_with_cuts = true),
};

const StepClass collapse_step = {
    .name = "collapse",
    .usage = "collapse=REGIONS",
    .example = "collapse=solve*",
    .summary = "Removes the calls below these regions.",
    .params = (const Param[]){{.type = &regions_param}, {0}},
    .config_size = sizeof(Patterns),
    .view = PRUNING_VIEW(define_collapse, .commutes_with_cuts = true),
};
