/* longer: calls go by their duration. */
#include "steps/params.h"
#include "steps/shrink/prune.h"

static void judge(void *data, EndedCall *calls, size_t count)
{
    const __int128 shortest = *(const __int128 *)data;
    for (EndedCall *call = calls; call < calls + count; call++)
        call->goes = call->duration < shortest;
}

static bool plan_location(View *view, Ref location, Bytes *plan, GError **error)
{
    __int128 shortest;
    return duration_ticks(view->config, view->input, &shortest, error) &&
           plan_make(view, location, judge, &shortest, plan, error);
}

static bool define(View *view, GError **error G_GNUC_UNUSED)
{
    prune_planned(view, plan_location);
    return true;
}

const StepClass longer_step = {
    .name = "longer",
    .usage = "longer=TIME",
    .example = "longer=1ms",
    .summary = "Keeps the calls that last at least this long.",
    .params = (const Param[]){{.type = &duration_param}, {0}},
    .config_size = sizeof(Duration),
    .view = PRUNING_VIEW(define),
};
