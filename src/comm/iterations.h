/*
 * The iterations of the main loop over all ranks, and what made some of them slow.
 *
 * An iteration ends when its last rank ends it, and begins no earlier than the one before has
 * ended. So a delay counts once, in the iteration where it arises.
 */
#pragma once

#include "analysis/call_paths.h"
#include "analysis/main_loop.h"
#include "comm/wait_states.h"

/* Each takes some 150 bytes. What repeats more often is mostly a loop that polls. */
enum { MOST_ITERATIONS = 1000000 };

typedef struct {
    uint64_t from, to;
    uint64_t waiting; /* what the view has of the waits in each rank's own share of it */
    uint32_t routine; /* that begins it */
} Iteration;

typedef struct {
    size_t index;
    uint64_t excess; /* over the median duration */
    /* Of the uncut view: where the most work was added. NO_REF if that explains too little. */
    Ref location;
    uint32_t path;        /* in Iterations.paths */
    LoopRound round;      /* of that location */
    uint64_t path_excess; /* inclusive, over an ordinary iteration of that location */
} IterationOutlier;

/* Those of the uncut view, whether this one has them or not. */
typedef struct {
    const Scope *scope;
    const WaitStates *states;
    MainLoop loop;
    VEC(Iteration) all;
    uint64_t median;
    VEC(IterationOutlier) outliers; /* in the order of their iterations */
    CallPaths paths;
    Ref ranks; /* that have the loop, with the same number of iterations */
} Iterations;

/* Lives as long as the view. */
const Iterations *view_iterations(View *view, GError **error);
