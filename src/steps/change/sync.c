/* sync: the controlled logical clock. */
#include "base/text.h"
#include "engine/step.h"
#include "steps/change/logical_clock.h"

enum { MOST_PASSES = 4, TICKS_PER_DRIFT = 1000 };

typedef struct {
    uint64_t jumps, unmet;
} SyncOutcome;

static uint64_t rise_of(const Knots *knots)
{
    return vec_last(knots)->offset - knots->at[0].offset;
}

/* By how much all intervals together have grown that grew faster than clocks drift. */
static unsigned __int128 distortion(const ClockCorrections *found)
{
    unsigned __int128 sum = 0;
    vec_each (knots, &found->corrections) {
        for (const Knot *knot = knots->at; knot && knot < vec_last(knots); knot++) {
            uint64_t rise = knot[1].offset - knot->offset;
            sum += rise > (knot[1].time - knot->time) / TICKS_PER_DRIFT ? rise : 0;
        }
    }
    return sum;
}

/*
 * Two late clocks that agree with each other hold each other back until a pass has seen one of them
 * meet a third. So a pass that starts from the last one's offsets can do with shifts where that had
 * to stretch. Where a clock has jumped it cannot, and the earlier result stands.
 */
static bool best_corrections(const CommModel *model, const Layout *layout, ClockCorrections *best,
                             GError **error)
{
    if (!clock_correct(model, layout, NULL, best, error))
        return false;
    for (int pass = 1; pass < MOST_PASSES && distortion(best); pass++) {
        g_auto(ClockCorrections) next = {0};
        if (!clock_correct(model, layout, best, &next, error))
            return false;
        if (distortion(&next) > distortion(best) / 2)
            break;
        ClockCorrections worse = *best;
        *best = (ClockCorrections){next.corrections, worse.jumps, next.unmet};
        next = worse;
    }
    return true;
}

/* What communicates with nothing itself, such as an accelerator, goes with its rank. */
static void assign_clocks(const Layout *layout, ClockCorrections *found, Retiming *retiming)
{
    auto_vec Indices by_process = {0};
    vec_push(&retiming->clocks, {.line = timemap_shift(0)});
    vec_each (knots, &found->corrections) {
        bool moves = knots->count && vec_last(knots)->offset;
        vec_push(&by_process, moves ? (Ref)retiming->clocks.count : knots->count ? 0 : NO_REF);
        if (moves) {
            vec_push(&retiming->clocks, {timemap_shift(0), .knots = *knots});
            *knots = (Knots){0};
        }
    }
    for (Ref location = 0; location < by_process.count; location++) {
        const LocationInfo *place = &layout->places.at[location];
        Ref clock = by_process.at[place->process];
        if (clock == NO_REF && place->rank != NO_REF)
            clock = by_process.at[layout->first_threads.at[place->rank]];
        retiming->clock_of.at[location] = clock == NO_REF ? 0 : clock;
    }
}

static bool plan(View *view, Retiming *retiming, GError **error)
{
    const CommModel *model = view_comm(view->input, error);
    const Layout *layout = view_layout(view->input);
    g_auto(ClockCorrections) found = {0};
    if (!model || (comm_skew(model) && !best_corrections(model, layout, &found, error)))
        return false;
    assign_clocks(layout, &found, retiming);
    SyncOutcome *outcome = retiming->outcome = g_new(SyncOutcome, 1);
    *outcome = (SyncOutcome){found.jumps, found.unmet};
    return true;
}

static bool explain(View *view, GString *text, GError **error)
{
    const Retiming *retiming = view_retiming(view, error);
    if (!retiming)
        return false;
    const SyncOutcome *outcome = retiming->outcome;
    uint64_t offset = 0, rise = 0;
    for (size_t i = 1; i < retiming->clocks.count; i++) {
        offset = MAX(offset, vec_last(&retiming->clocks.at[i].knots)->offset);
        rise = MAX(rise, rise_of(&retiming->clocks.at[i].knots));
    }
    size_t moved = retiming->clocks.count - 1;
    if (outcome->jumps) {
        g_string_append_printf(text, "Put %s clock%s forward by up to %s", show_count(moved).text,
                               plural(moved), show_ticks(view, (double)offset).text);
        if (rise)
            g_string_append_printf(text, ", and stretched none by more than %s.\n",
                                   show_ticks(view, (double)rise).text);
        else
            g_string_append(text, "; every interval keeps its length.\n");
    } else if (!outcome->unmet) {
        g_string_append(text, "Found no skew.\n");
    }
    if (outcome->unmet)
        g_string_append_printf(text,
                               "Left %s operation%s too late: each is part of a cycle of waiting, "
                               "which no clock can order.\n",
                               show_count(outcome->unmet).text, plural(outcome->unmet));
    return true;
}

static bool define(View *view, GError **error G_GNUC_UNUSED)
{
    ((Retimer *)view->data)->plan = plan;
    return true;
}

const StepClass sync_step = {
    .name = "sync",
    .usage = "sync",
    .example = "sync",
    .summary = "Corrects clock skew: nothing is received before it is sent, and no collective ends "
               "before it can. Intervals change as little as they can.",
    .view = RETIMING_VIEW(define, explain),
};
