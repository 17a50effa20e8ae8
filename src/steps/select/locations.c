/* ranks, threads and locations: three ways to choose a subset. */
#include "steps/params.h"
#include "steps/patterns.h"
#include "steps/select/subset.h"

static bool define_ranks(View *view, GError **error)
{
    Subset *subset = view->data;
    vec_each (place, &view_layout(view->input)->places)
        vec_push(&subset->fates, place->rank != NO_REF && list_has(view->config, place->rank));
    return subset_define(view, true, error);
}

static bool define_threads(View *view, GError **error)
{
    Subset *subset = view->data;
    bool any = false;
    vec_each (place, &view_layout(view->input)->places) {
        bool chosen = place->thread != NO_REF && list_has(view->config, place->thread);
        vec_push(&subset->fates, chosen || place->thread == NO_REF);
        any |= chosen;
    }
    if (!any)
        return fail(error, ERROR_INVALID, "this selects nothing; no process has such a thread");
    return subset_define(view, false, error);
}

static bool define_locations(View *view, GError **error)
{
    locations_choose(view->config, view->defs, &((Subset *)view->data)->fates);
    return subset_define(view, false, error);
}

static const Param list_params[] = {{.type = &list_param}, {0}};

const StepClass ranks_step = {
    .name = "ranks",
    .usage = "ranks=LIST",
    .example = "ranks=0-1",
    .summary =
        "Keeps these processes with their threads and accelerators, and numbers them from 0.",
    .params = list_params,
    .config_size = sizeof(NumberList),
    .view = SUBSET_VIEW(define_ranks),
};

const StepClass threads_step = {
    .name = "threads",
    .usage = "threads=LIST",
    .example = "threads=0",
    .summary = "Keeps these CPU threads of each process.",
    .params = list_params,
    .config_size = sizeof(NumberList),
    .view = SUBSET_VIEW(define_threads),
};

const StepClass locations_step = {
    .name = "locations",
    .usage = "locations=PATTERNS",
    .example = "locations=type:cpu",
    .summary = "Keeps locations by name, by type:cpu, type:gpu or type:metric, or by node:GLOB.",
    .params = (const Param[]){{.type = &locations_param}, {0}},
    .config_size = sizeof(Patterns),
    .view = SUBSET_VIEW(define_locations),
};
