/*
 * What would a change gain? Any number of cases take one reading of the call log between them, and
 * no decoding beyond the pass for comm_analysis and call_log_analysis:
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
    WHATIF_ONE_CALL, /* the work of `location` during `call` takes `factor` times as long */
} WhatIfKind;

/* Routines, locations and times are those of the uncut view. */
typedef struct {
    WhatIfKind kind;
    const Indices *routines;
    double factor;
    const uint8_t *locations; /* by location; NULL for all */
    Ref location;
    TickSpan call;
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
bool view_whatif(View *view, const WhatIf *cases, size_t count, const TickSpans *spans,
                 WhatIfOutcome *outcomes, GError **error);

/* Do the clocks disagree so much, or so often, that no gain in so many ticks should be believed? */
bool skew_spoils_prediction(const CommModel *model, uint64_t ticks);

/* A scenario with what it refers to. */
typedef struct {
    Scenario scenario;
    Stretches work;
    Bytes unsynced;
} WhatIfScenario;

/* Fills a zeroed one for each case. They must be cleared even after a failure, and not be moved. */
bool whatif_prepare(View *uncut, const WhatIf *cases, size_t count, WhatIfScenario *scenarios,
                    GError **error);
void whatif_scenario_clear(WhatIfScenario *scenario);
