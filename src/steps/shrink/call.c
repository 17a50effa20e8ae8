/* call: a window given by the numbers of a region's calls. */
#include "base/text.h"
#include "steps/params.h"
#include "steps/patterns.h"
#include "steps/select/window.h"
#include "steps/shrink/span.h"

#include <inttypes.h>

typedef struct {
    Patterns region;
    CallRange range;
} CallConfig;

static bool parse_range(const Item *item, void *value, Parsing *parsing, GError **error)
{
    CallRange *range = value;
    if (g_str_equal(item->text, "slowest")) {
        *range = SLOWEST_CALL;
        return true;
    }
    g_auto(GStrv) ends = g_strsplit(item->text, "..", 2);
    range->last = UINT64_MAX;
    if (!ends[0] || !parse_count(ends[0], &range->first, NULL) || !range->first ||
        (ends[1] && *ends[1] && !parse_count(ends[1], &range->last, NULL)) ||
        range->last < range->first)
        return fail(error, ERROR_USAGE,
                    "\"%s\" is not a range of calls; write N or N..M, counted from 1, or slowest; "
                    "and a comma in the region's name as %%2C",
                    item->text);
    range->last = ends[1] ? range->last : range->first;
    if (range->last == range->first)
        g_string_printf(parsing->canonical, "%" PRIu64, range->first);
    return true;
}

static bool compute_range(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    const CallConfig *config = view->config;
    CallRange *range = result;
    auto_vec Bytes chosen = {0};
    regions_choose(&config->region, view->defs, &chosen);
    *range = config->range;
    return range->first || span_find_slowest(view->input, &chosen, range, error);
}

static const CallRange *range_of(View *view, GError **error)
{
    static const Memo memo = {sizeof(CallRange), compute_range, NULL};
    return view_memo(view, &memo, error);
}

static bool locate(View *view, __int128 *from, __int128 *to, GError **error)
{
    auto_vec Bytes chosen = {0};
    Span span;
    regions_choose(&((const CallConfig *)view->config)->region, view->defs, &chosen);
    const CallRange *range = range_of(view, error);
    if (!range || !span_find(view->input, &chosen, *range, &span, error))
        return false;
    *from = span.from;
    *to = span.to;
    if (!span.calls)
        return fail(error, ERROR_INVALID, "%s: no location has such a call", view->label);
    return span.calls >= range->first ||
           fail(error, ERROR_INVALID, "%s: no location has more than %" PRIu64 " such call%s",
                view->label, span.calls, plural(span.calls));
}

static bool explain(View *view, GString *text, GError **error)
{
    const CallRange *range = range_of(view, error);
    if (range && !((const CallConfig *)view->config)->range.first)
        g_string_append_printf(text, "The slowest call is number %" PRIu64 ".\n", range->first);
    return range != NULL;
}

bool span_check_region(View *view, const Patterns *region, GError **error)
{
    auto_vec Bytes chosen = {0};
    regions_choose(region, view->defs, &chosen);
    if (!memchr(chosen.at, 1, chosen.count))
        return fail(error, ERROR_INVALID, "no region matches; report/profile.txt lists them");
    note_regions(view, "Counts the calls of", &chosen);
    return true;
}

static bool define(View *view, GError **error)
{
    window_prepare(view, locate);
    return span_check_region(view, &((const CallConfig *)view->config)->region, error);
}

const ParamType range_param = {.parse = parse_range};

const StepClass call_step = {
    .name = "call",
    .usage = "call=REGION[,N[..M]|slowest]",
    .example = "call=timestep,2..3",
    .summary =
        "Keeps the window from the first start of the region's N-th call on any location to "
        "the last end of its M-th: iterations. N counts from 1, which is the default; slowest "
        "stands for the number of the longest call.",
    .params =
        (const Param[]){
            {.type = &region_param, .offset = offsetof(CallConfig, region)},
            {.type = &range_param, .offset = offsetof(CallConfig, range), .fallback = "1"},
            {0}},
    .config_size = sizeof(CallConfig),
    .view = WINDOW_VIEW(define, .explain = explain),
};
