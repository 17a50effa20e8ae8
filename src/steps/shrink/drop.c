/* drop and keep: calls go by their region. */
#include "steps/patterns.h"
#include "steps/shrink/prune.h"

static bool choose(View *view, bool keep)
{
    Bytes drops = {0};
    regions_choose(view->config, view->defs, &drops);
    warn_unmatched(view, view->config);
    note_regions(view, keep ? "Keeps" : "Drops", &drops);
    vec_each (slot, &drops)
        *slot ^= keep;
    prune_regions(view, &drops);
    return true;
}

static bool define_drop(View *view, GError **error G_GNUC_UNUSED)
{
    return choose(view, false);
}

static bool define_keep(View *view, GError **error G_GNUC_UNUSED)
{
    return choose(view, true);
}

static const Param params[] = {{.type = &regions_param}, {0}};

const StepClass drop_step = {
    .name = "drop",
    .usage = "drop=REGIONS",
    .example = "drop=MPI_Test*,std::*",
    .summary = "Removes the calls of these regions. The calls below them stay.",
    .params = params,
    .config_size = sizeof(Patterns),
    .view = PRUNING_VIEW(define_drop, .commutes_with_cuts = true),
};

const StepClass keep_step = {
    .name = "keep",
    .usage = "keep=REGIONS",
    .example = "keep=main,paradigm:mpi",
    .summary = "Removes the calls of all other regions.",
    .params = params,
    .config_size = sizeof(Patterns),
    .view = PRUNING_VIEW(define_keep, .commutes_with_cuts = true),
};
