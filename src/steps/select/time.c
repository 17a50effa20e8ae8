/* time: a window given by two times on the view's clock. */
#include "base/text.h"
#include "steps/params.h"
#include "steps/select/window.h"

static bool locate(View *view, __int128 *from, __int128 *to, GError **error)
{
    const WindowBounds *interval = view->config;
    const Timing *clock = view_timing(view->input, error);
    if (!clock || !duration_ticks(&interval->from, view->input, from, error) ||
        !duration_ticks(&interval->to, view->input, to, error))
        return false;
    uint64_t length = clock->end - clock->start;
    if (interval->by_length)
        *to += *from;
    if (!interval->to.given)
        *to = MAX(length, *from);
    double tick = 1 / (double)view->defs->resolution;
    if (*from > *to)
        return fail(error, ERROR_INVALID,
                    "%s: the window would run from %s to %s, and the view lasts %s; a time without "
                    "a unit is in seconds",
                    view->label, show_seconds((double)*from * tick).text,
                    show_seconds((double)*to * tick).text,
                    show_seconds((double)length * tick).text);
    *from += clock->start;
    *to += clock->start;
    return true;
}

static bool define(View *view, GError **error G_GNUC_UNUSED)
{
    window_prepare(view, locate);
    return true;
}

const StepClass time_step = {
    .name = "time",
    .usage = "time=A..B|A..+LENGTH",
    .example = "time=20%..40%",
    .summary = "Keeps the window from A up to B, counted from the start. Calls are cut at its "
               "edges, and messages that cross one go.",
    .params = (const Param[]){{.type = &interval_param}, {0}},
    .config_size = sizeof(WindowBounds),
    .view = WINDOW_VIEW(define),
};
