/* The call paths whose exclusive time differs between ranks. */
#pragma once

#include "analysis/call_tree.h"

typedef struct {
    uint32_t path; /* in the call tree */
    double excess; /* the ticks of the slowest rank beyond the mean of all */
} UnevenPath;

typedef struct {
    const CallTree *tree;
    /*
     * First those of work, and then those of MPI and of waiting for threads, which mostly mirror
     * them. Each kind is ordered by falling excess.
     */
    VEC(UnevenPath) paths;
    size_t working; /* the number of the first kind */
} Imbalance;

/* Lives as long as the view. */
const Imbalance *view_imbalance(View *view, GError **error);
