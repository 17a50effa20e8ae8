/* scale: time is stretched, from the start of the clock. */
#include "steps/params.h"
#include "steps/retime.h"

static bool check(void *factor, Parsing *parsing G_GNUC_UNUSED, GError **error)
{
    return ((const Factor *)factor)->amount ||
           fail(error, ERROR_USAGE, "\"0\" is not a factor; write a number from 1e-12 to 1e6");
}

static bool plan(View *view, Retiming *retiming, GError **error)
{
    const Timing *clock = view_timing(view->input, error);
    if (clock)
        vec_push(&retiming->clocks, {.line = {clock->start, clock->start,
                                              ((const Factor *)view->config)->amount, FACTOR_ONE}});
    return clock != NULL;
}

static bool define(View *view, GError **error G_GNUC_UNUSED)
{
    ((Retimer *)view->data)->plan = plan;
    return true;
}

const StepClass scale_step = {
    .name = "scale",
    .usage = "scale=FACTOR",
    .example = "scale=0.5",
    .summary = "Multiplies every time, counted from the start, by the factor.",
    .params = (const Param[]){{.type = &factor_param}, {0}},
    .config_size = sizeof(Factor),
    .check = check,
    .view = RETIMING_VIEW(define, NULL),
};
