/* align: each process moves so that its first call of a region ends with the others'. */
#include "base/text.h"
#include "steps/landmark.h"
#include "steps/patterns.h"
#include "steps/retime.h"

typedef struct {
    View *view;
    Bytes chosen;
    VEC(Landmark) calls;        /* by location */
    _Atomic uint64_t *earliest; /* by rank: a call that starts after this is not the first */
} FirstCallSearch;

static bool find_call(void *data, size_t location, GError **error)
{
    FirstCallSearch *search = data;
    Ref rank = view_layout(search->view)->places.at[location].rank;
    if (rank == NO_REF)
        return true;
    Landmark *call = &search->calls.at[location];
    bool ok = landmark_find(search->view, (Ref)location, &search->chosen, &search->earliest[rank],
                            call, error);
    if (call->found)
        search->earliest[rank] = call->start;
    return ok;
}

/* Fills `firsts`, by rank. */
static bool find_first_calls(View *view, Landmark *firsts, GError **error)
{
    const Layout *layout = view_layout(view->input);
    FirstCallSearch search = {view->input,
                              .earliest = g_new(_Atomic uint64_t, layout_rank_count(layout))};
    for (Ref rank = 0; rank < layout_rank_count(layout); rank++)
        search.earliest[rank] = UINT64_MAX;
    regions_choose(view->config, view->defs, &search.chosen);
    vec_pad(&search.calls, layout->places.count);
    bool ok = pool_for("first calls", search.calls.count, find_call, &search, error);
    for (Ref location = 0; location < search.calls.count; location++) {
        const Landmark *call = &search.calls.at[location];
        Landmark *first = call->found ? &firsts[layout->places.at[location].rank] : NULL;
        if (first && (!first->found || call->start < first->start))
            *first = *call;
    }
    vec_free(&search.chosen);
    vec_free(&search.calls);
    g_free((void *)search.earliest);
    return ok;
}

/* All move to the latest, so no time gets negative. The outcome counts those without a call. */
static bool plan(View *view, Retiming *retiming, GError **error)
{
    const Layout *layout = view_layout(view->input);
    Ref ranks = layout_rank_count(layout), *missing = retiming->outcome = g_new0(Ref, 1);
    g_autofree Landmark *firsts = g_new0(Landmark, ranks + 1);
    if (!find_first_calls(view, firsts, error))
        return false;
    uint64_t latest = 0;
    for (Ref rank = 0; rank < ranks; rank++) {
        latest = MAX(latest, firsts[rank].end);
        *missing += !firsts[rank].found;
    }
    if (*missing == ranks)
        return fail(error, ERROR_INVALID,
                    "no process completes a call of this region; report/profile.txt lists those "
                    "that are called");
    vec_push(&retiming->clocks, {.line = timemap_shift(0)});
    for (Ref rank = 0; rank < ranks; rank++)
        vec_push(&retiming->clocks,
                 {.line = timemap_shift(firsts[rank].found ? latest - firsts[rank].end : 0)});
    for (Ref location = 0; location < layout->places.count; location++)
        retiming->clock_of.at[location] = layout->places.at[location].rank + 1;
    return true;
}

static bool explain(View *view, GString *text, GError **error)
{
    const Retiming *retiming = view_retiming(view, error);
    if (!retiming)
        return false;
    __int128 furthest = 0;
    vec_each (clock, &retiming->clocks)
        furthest = MAX(furthest, clock->line.target);
    g_string_append_printf(text, "Moved processes forward by up to %s.\n",
                           show_ticks(view, (double)furthest).text);
    Ref missing = *(const Ref *)retiming->outcome;
    if (missing)
        g_string_append_printf(text, "Left %s rank%s in place for want of a complete call.\n",
                               show_count(missing).text, plural(missing));
    return true;
}

static bool define(View *view, GError **error)
{
    ((Retimer *)view->data)->plan = plan;
    auto_vec Bytes chosen = {0};
    regions_choose(view->config, view->defs, &chosen);
    note_regions(view, "Aligns at", &chosen);
    return memchr(chosen.at + region_slot(0), true, chosen.count - 1) ||
           fail(error, ERROR_INVALID, "no region matches; report/profile.txt lists their names");
}

const StepClass align_step = {
    .name = "align",
    .usage = "align=REGION",
    .example = "align=MPI_Init*",
    .summary = "Shifts each process so that its first call of the region ends at the same moment "
               "on all.",
    .params = (const Param[]){{.type = &regions_param}, {0}},
    .config_size = sizeof(Patterns),
    .view = RETIMING_VIEW(define, explain),
};
