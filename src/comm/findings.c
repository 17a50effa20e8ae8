#include "comm/findings.h"

#include "comm/delays.h"
#include "comm/iterations.h"
#include "comm/suspects.h"
#include "comm/waits.h"

#include <math.h>

const char *const finding_keys[FINDING_KIND_COUNT] = {
    [FINDING_IMBALANCE] = "imbalance",
    [FINDING_SERIAL_WORK] = "serialisation",
    [FINDING_CHAIN] = "serialisation",
    [FINDING_SYNC] = "serialisation",
    [FINDING_OUTLIER] = "outlier",
    [FINDING_TRANSFER] = "transfer",
    [FINDING_IDLE_THREADS] = "idle_threads",
    [FINDING_IDLE_DEVICE] = "idle_device",
    [FINDING_IO] = "io",
};

/* A finding gains at least this share of the time that is not MPI's start and end. */
static const double LEAST_GAIN = 0.02;
/* Two suspects have one cause if the one's remedy gains this share of the other's. */
static const double SAME_GAIN = 0.75;

static bool predict_gains(View *view, Suspects *suspects, Findings *findings, GError **error)
{
    auto_vec VEC(WhatIf) cases = {0};
    auto_vec VEC(WhatIfOutcome) outcomes = {0};
    vec_each (suspect, suspects)
        vec_push(&cases, suspect_remedy(suspect));
    vec_pad(&outcomes, cases.count);
    if (!view_whatif(view, cases.at, cases.count, NULL, outcomes.at, error))
        return false;
    for (size_t i = 0; i < cases.count; i++) {
        Finding *finding = &suspects->at[i].finding;
        /* A faster host gains more than that only by work that the device does not wait for. */
        finding->gain = finding->kind == FINDING_IDLE_DEVICE
                            ? MIN(outcomes.at[i].gain, finding->cost)
                            : outcomes.at[i].gain;
        finding->later_gain = NAN;
        if (cases.at[i].kind == WHATIF_IDEAL_NETWORK)
            findings->doubt = prediction_doubt(findings->scope, &outcomes.at[i], findings->length,
                                               layout_rank_count(view_layout(view)));
    }
    return true;
}

static int compare_gains(const void *a, const void *b)
{
    const Finding *left = &((const Suspect *)a)->finding, *right = &((const Suspect *)b)->finding;
    return left->gain != right->gain   ? ORDER(right->gain, left->gain)
           : left->kind != right->kind ? ORDER(left->kind, right->kind)
                                       : ORDER(left->routine, right->routine);
}

/* A chain can hide uneven work, which then gains only once the chain is mended. */
static bool predict_later_gains(View *view, Suspects *suspects, double least, GError **error)
{
    const Suspect *first = suspects->at;
    auto_vec VEC(WhatIf) cases = {0};
    auto_vec VEC(WhatIfOutcome) outcomes = {0};
    if (first->remedy.kind != WHATIF_NO_SYNC || first->finding.gain < least)
        return true;
    vec_each (suspect, suspects) {
        if (suspect->finding.kind != FINDING_IMBALANCE)
            continue;
        vec_push(&cases, suspect_remedy(suspect));
        vec_last(&cases)->also_unsynced = &first->routines;
    }
    vec_pad(&outcomes, cases.count);
    if (cases.count && !view_whatif(view, cases.at, cases.count, NULL, outcomes.at, error))
        return false;
    const WhatIfOutcome *next = outcomes.at;
    vec_each (suspect, suspects)
        if (next && suspect->finding.kind == FINDING_IMBALANCE)
            suspect->finding.later_gain = next++->gain - first->finding.gain;
    return true;
}

/* Of two ways to tell one problem, does `other` say more about its cause? */
static bool explains(const Finding *other, const Finding *finding)
{
    bool is_uneven = finding->kind == FINDING_IMBALANCE || finding->kind == FINDING_SERIAL_WORK;
    bool is_waiting = finding->kind == FINDING_SYNC || finding->kind == FINDING_CHAIN;
    if (other->gain < SAME_GAIN * finding->gain)
        return false;
    if (other->kind == FINDING_OUTLIER)
        return (is_uneven || finding->kind == FINDING_IDLE_THREADS) &&
               other->routine == finding->routine;
    return other->kind == FINDING_IMBALANCE && is_waiting &&
           finding->gain >= SAME_GAIN * other->gain;
}

static bool is_told_better(const Suspects *suspects, const Finding *finding, double least)
{
    vec_each (other, suspects)
        if (other->finding.gain >= least && explains(&other->finding, finding))
            return true;
    return false;
}

/* Places. */

/* An iteration of the view whose length is nearest to the median; NULL without one. */
static const Iteration *ordinary_iteration(const Iterations *iterations)
{
    const Iteration *best = NULL;
    uint64_t nearest = UINT64_MAX;
    vec_each (each, &iterations->all) {
        uint64_t ticks = scope_clip(iterations->scope, each->from, each->to);
        uint64_t distance = MAX(ticks, iterations->median) - MIN(ticks, iterations->median);
        if (ticks && distance < nearest) {
            nearest = distance;
            best = each;
        }
    }
    return best;
}

/* The iteration of the view in which others wait longest for a rank, outliers aside; or NULL. */
static const Iteration *most_delayed_iteration(const Iterations *iterations, Ref rank)
{
    const WaitStates *states = iterations->states;
    auto_vec Words waited = {0};
    vec_pad(&waited, iterations->all.count + 1);
    for (Ref location = 0; location < states->locations.count; location++) {
        const WaitState *state = wait_states_of(states, location);
        for (size_t left = wait_state_count(states, location), i = 0; left--; state++) {
            while (i < iterations->all.count && iterations->all.at[i].to < state->to)
                i++;
            if (waits_for_other_rank(states, location, state) &&
                states->layout->places.at[state->source].rank == rank)
                waited.at[i] += scope_clip(iterations->scope, state->from, state->to);
        }
    }
    vec_each (outlier, &iterations->outliers)
        waited.at[outlier->index] = 0;
    const Iteration *best = NULL;
    uint64_t most = 0;
    vec_each (each, &iterations->all) {
        uint64_t own = waited.at[each - iterations->all.at];
        if (own > most && scope_clip(iterations->scope, each->from, each->to)) {
            most = own;
            best = each;
        }
    }
    return best;
}

/* The longest call within a span, on the first location of the view and the rank that has one. */
static void find_call(const Iterations *iterations, TimeSpan within, Finding *finding)
{
    const WaitStates *states = iterations->states;
    CallLogReader reader = {.logs = states->logs};
    for (Ref location = 0; finding->location == NO_REF && location < states->layout->places.count;
         location++) {
        if (iterations->scope->locations.at[location] == NO_REF ||
            (finding->rank != NO_REF && states->layout->places.at[location].rank != finding->rank))
            continue;
        LoggedCalls calls =
            logged_calls_begin(&reader, location, finding->routine, within.from, within.to);
        while (logged_calls_next(&calls)) {
            if (finding->location == NO_REF ||
                calls.leave - calls.enter > finding->place.to - finding->place.from)
                finding->place = (TimeSpan){calls.enter, calls.leave};
            finding->location = location;
        }
    }
}

/* What recurs is shown in one iteration, and anything else around its longest call. */
static void find_place(const Iterations *iterations, TimeSpan view, Finding *finding)
{
    const Iteration *shown = NULL;
    if (finding->kind == FINDING_OUTLIER)
        shown = &iterations->all.at[finding->iteration];
    else if (finding->kind == FINDING_IMBALANCE && finding->rank != NO_REF)
        shown = most_delayed_iteration(iterations, finding->rank);
    shown = shown ? shown : ordinary_iteration(iterations);
    finding->location = NO_REF;
    finding->place = view;
    if (shown)
        find_call(iterations, (TimeSpan){shown->from, shown->to}, finding);
    if (shown && (finding->location != NO_REF || finding->kind == FINDING_OUTLIER)) {
        finding->place = (TimeSpan){MAX(shown->from, view.from), MIN(shown->to, view.to)};
        return;
    }
    find_call(iterations, view, finding);
    TimeSpan call = finding->place;
    uint64_t margin = (call.to - call.from) / 2 + 1;
    finding->place = (TimeSpan){call.from - MIN(margin, call.from - view.from),
                                call.to + MIN(margin, view.to - call.to)};
}

static int compare_costs(const void *a, const void *b)
{
    const Finding *left = a, *right = b;
    return ORDER(right->cost, left->cost);
}

static bool find_evidence(void *view, GError **error)
{
    return view_iterations(view, error) && view_delays(view, error) && view_waits(view, error);
}

static bool compute_findings(View *view, const Memo *memo G_GNUC_UNUSED, void *result,
                             GError **error)
{
    Findings *findings = result;
    g_auto(Suspects) suspects = {0};
    const Scope *scope = findings->scope = view_scope(view, error);
    const Timing *timing =
        scope && scope_wait_states(scope, error) ? view_timing(view, error) : NULL;
    if (!timing || !view_profile(view, error))
        return false;
    findings->length = timing->end - timing->start;
    findings->running = view_running_time(view, findings->length);
    double least = findings->least = MAX(LEAST_GAIN * findings->running, 1);
    if ((findings->doubt = prediction_doubt(scope, NULL, findings->length, 0)) ||
        !findings->running)
        return true;
    if (!script_write_beside(scope->uncut, find_evidence, view, error) ||
        !suspects_find(&suspects, view, least, error) ||
        !predict_gains(view, &suspects, findings, error))
        return false;
    if (findings->doubt)
        return true;
    vec_sort(&suspects, compare_gains);
    if (!predict_later_gains(view, &suspects, least, error))
        return false;
    vec_each (suspect, &suspects) {
        Finding *finding = &suspect->finding;
        if (finding->cost <= least && finding->gain < least)
            continue;
        if (finding->gain < least) {
            if (finding->kind != FINDING_SERIAL_WORK || !is_told_better(&suspects, finding, least))
                vec_push(&findings->cleared, *finding);
        } else if (!is_told_better(&suspects, finding, least)) {
            find_place(view_iterations(view, NULL), (TimeSpan){timing->start, timing->end},
                       finding);
            vec_push(&findings->found, *finding);
        }
    }
    vec_sort(&findings->cleared, compare_costs);
    return job_continues(error);
}

static void clear_findings(void *result)
{
    Findings *findings = result;
    vec_free(&findings->found);
    vec_free(&findings->cleared);
}

const Findings *view_findings(View *view, GError **error)
{
    static const Memo memo = {sizeof(Findings), compute_findings, clear_findings};
    return view_memo(view, &memo, error);
}
