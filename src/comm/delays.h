/*
 * Delay costs: the work that is the root cause of waiting (Böhme et al., "Identifying the Root
 * Causes of Wait States in Large-Scale Parallel Applications", TOPC 2016).
 *
 * A wait is shared out over what its source did since the two last synchronized: the call paths in
 * which the source spent more time than the location that waits, and the source's own waits. The
 * share of those is passed on to their sources in the same way, as indirect cost.
 */
#pragma once

#include "analysis/path_times.h"
#include "comm/wait_states.h"

/* The kinds of cost. The first two add up to the waiting, and the others to workers' idle time. */
enum { DELAY_DIRECT, DELAY_INDIRECT, DELAY_IDLE_DIRECT, DELAY_IDLE_INDIRECT };

/* The part that the waits of one call path, on all ranks, have in chains of waiting. */
typedef struct {
    uint32_t path;
    double waiting;
    double inherited; /* of that, what comes from the waiting of their sources */
    double passed_on; /* the waiting of others that comes through them */
} WaitChain;

/* The causes, anywhere in the uncut view, of the waiting in this one. */
typedef struct {
    const Scope *scope;
    const WaitStates *states;
    PathCosts costs;       /* by the ranks of the uncut view */
    VEC(WaitChain) chains; /* with paths of `costs` */
    Sum waiting, idle_workers;
    Sum unexplained; /* waits without a source, which are charged to their own calls */
    Sum estimated;   /* waits for which only the end of their interval was compared */
} Delays;

/* Lives as long as the view. */
const Delays *view_delays(View *view, GError **error);
