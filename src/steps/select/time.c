/* time: a window given by two times on the view's clock. */
#include "steps/params.h"
#include "steps/select/window.h"

static bool locate(View *view, __int128 *from, __int128 *to, GError **error)
{
    const Interval *interval = view->config;
    const Timing *clock = view_timing(view->input, error);
    if (!clock || !duration_ticks(&interval->from, view->input, from, error) ||
        !duration_ticks(&interval->to, view->input, to, error))
        return false;
    *from += clock->start;
    *to = interval->to.given ? *to + clock->start : clock->end;
    return true;
}

static bool define(View *view, GError **error G_GNUC_UNUSED)
{
    window_prepare(view, locate);
    return true;
}

const StepClass time_step = {
    .name = "time",
    .usage = "time=A..B",
    .example = "time=20%..40%",
    .summary = "Keeps the window from A up to B, counted from the start. Calls are cut at its "
               "edges, and messages that cross one go.",
    .params = (const Param[]){{.type = &interval_param}, {0}},
    .config_size = sizeof(Interval),
    .view = WINDOW_VIEW(define),
};
