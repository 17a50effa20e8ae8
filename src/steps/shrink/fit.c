/* fit: the shortest regions go until the event files are small enough. */
#include "base/text.h"
#include "steps/params.h"
#include "steps/shrink/fit_search.h"
#include "steps/shrink/prune.h"

#include <inttypes.h>

enum { MOST_EXPLAINED = 100 };

static bool compute_fit(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    uint64_t limit = *(const uint64_t *)view->config;
    const Fit *fit = result;
    if (!fit_search(view->input, limit, result, error))
        return false;
    if (fit->bytes <= limit)
        return true;
    g_autofree char *drop = sizes_advise_drop(view_sizes(view->input, NULL));
    return fail(error, ERROR_INVALID,
                "%s: without any filterable region the event files still take %s, so the least "
                "that can be reached is fit=%" PRIu64
                "; to go below it, use drop, nompi, dropevents, "
                "ranks or time first%s%s",
                view->label, show_bytes((double)fit->bytes).text, fit->bytes, drop ? ". " : "",
                drop ? drop : "");
}

static const Memo fit_memo = {sizeof(Fit), compute_fit, fit_clear};

static const Bytes *choose(View *view, GError **error)
{
    const Fit *fit = view_memo(view, &fit_memo, error);
    return fit ? &fit->drops : NULL;
}

static bool define(View *view, GError **error G_GNUC_UNUSED)
{
    view_note(view, "The regions that go are chosen by their events.");
    prune_regions_later(view, choose);
    return true;
}

static bool explain(View *view, GString *text, GError **error)
{
    const Fit *fit = view_memo(view, &fit_memo, error);
    if (!fit)
        return false;
    g_string_append_printf(text, "The event files take %s without %zu region%s%s\n",
                           show_bytes((double)fit->bytes).text, fit->dropped, plural(fit->dropped),
                           fit->dropped ? ":" : ".");
    for (size_t i = 0; i < MIN(fit->dropped, MOST_EXPLAINED); i++) {
        g_string_append(text, "  ");
        text_append_plain(text, fit->order.at[i]->name);
        g_string_append_c(text, '\n');
    }
    if (fit->dropped > MOST_EXPLAINED)
        g_string_append_printf(text, "  and %zu more\n", fit->dropped - MOST_EXPLAINED);
    return true;
}

const StepClass fit_step = {
    .name = "fit",
    .usage = "fit=SIZE",
    .example = "fit=500M",
    .summary = "Drops the regions that Score-P can filter, the shortest per call first, until the "
               "event files together take no more than SIZE.",
    .params = (const Param[]){{.type = &size_param}, {0}},
    .config_size = sizeof(uint64_t),
    .view = PRUNING_VIEW(define, .explain = explain),
};
