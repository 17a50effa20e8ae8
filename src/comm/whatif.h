/*
 * What would a change gain? Any number of cases share one reading of the call log and one
 * walk through the model, and need no decoding beyond the pass for comm_analysis and
 * call_log_analysis:
 *
 *     WhatIf cases[] = {{WHATIF_BALANCE, &routines}, {WHATIF_IDEAL_NETWORK}};
 *     WhatIfOutcome outcomes[G_N_ELEMENTS(cases)];
 *     view_whatif(view, cases, G_N_ELEMENTS(cases), NULL, outcomes, error);
 *
 * The step whatif makes a trace of the same cases.
 */
#pragma once

#include "analysis/scope.h"
#include "comm/prediction.h"

typedef enum {
    WHATIF_SCALE,   /* the routines' calls take `factor` times as long, on `locations` */
    WHATIF_BALANCE, /* the k-th calls of each of the routines all take their mean time */
    WHATIF_NO_SYNC, /* nothing in the routines' calls waits for a partner */
    WHATIF_IDEAL_NETWORK,
    WHATIF_STRETCHES, /* the work in each of `stretches` changes by its factor */
} WhatIfKind;

/* Routines, locations and times are those of the uncut view. */
typedef struct {
    WhatIfKind kind;
    const Indices *routines;
    double factor;
    const uint8_t *locations; /* by location; NULL for all */
    bool is_exclusive;        /* of WHATIF_SCALE: what the routines call keeps its length */
    const LocatedStretches *stretches;
    /* Optional: a change of work comes with WHATIF_NO_SYNC for these. */
    const Indices *also_unsynced;
} WhatIf;

typedef struct {
    double gain; /* the ticks by which the view gets shorter; negative if it gets longer */
    /* The time in the view's calls that can block, and of whose partners nothing is known. */
    Sum unjudged;
    uint64_t cycles; /* as in Prediction */
} WhatIfOutcome;

/*
 * Replays the uncut view, and measures the part that `view` has: from the first call to the last,
 * or else over `spans`, which are by location of the uncut view and empty for those to leave out.
 */
bool view_whatif(View *view, const WhatIf *cases, size_t count, const LocationSpans *spans,
                 WhatIfOutcome *outcomes, GError **error);

typedef enum { DOUBT_NONE, DOUBT_SKEW, DOUBT_CYCLES, DOUBT_UNJUDGED } PredictionDoubt;

/*
 * Why nothing should be predicted for so many ticks and ranks, given the ideal network's outcome.
 * Without that, it tells only of the clocks.
 */
PredictionDoubt prediction_doubt(const Scope *scope, const WhatIfOutcome *ideal, uint64_t ticks,
                                 Ref ranks);
/* A clause that can follow "since". */
const char *prediction_doubt_reason(PredictionDoubt doubt);

/* A scenario with what it refers to. */
typedef struct {
    Scenario scenario;
    Stretches work;
    Bytes unsynced;
} WhatIfScenario;

/*
 * Fills a zeroed one for each case. They must be cleared even after a failure, and not be moved.
 * `only_ends` is as for stretches_find.
 */
bool whatif_prepare(View *uncut, const WhatIf *cases, size_t count, const LocationSpans *only_ends,
                    WhatIfScenario *scenarios, GError **error);
void whatif_scenario_clear(WhatIfScenario *scenario);
