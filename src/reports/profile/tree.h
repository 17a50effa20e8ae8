/* The call paths of all locations together. It is the result of tree_consumer. */
#pragma once

#include "reports/profile/profile.h"

enum {
    MOST_PATHS = 100000,
    LEAST_SHARE = 100000,  /* of more paths, only those with one part in so many are told apart */
    MINOR_CALLS = OUTSIDE, /* the routine of a branch that stands for its caller's other paths */
};

typedef struct {
    Sum inclusive, exclusive;
    uint64_t calls;
    uint32_t routine, depth;
} Branch;

typedef struct {
    /* Depth first from the root, which is no call; the most expensive child first, minor calls
     * last. */
    VEC(Branch) branches;
    size_t paths; /* with the minor ones, and without the root */
    uint32_t deepest;
} CallTree;

static inline const CallTree *view_call_tree(View *view, GError **error)
{
    return pass_result(view, &tree_consumer, error);
}
