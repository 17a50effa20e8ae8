/* The call paths of all locations together. It is the result of tree_consumer. */
#pragma once

#include "reports/profile/profile.h"

typedef struct {
    Sum exclusive;
    uint64_t calls;
    uint32_t parent, routine;
} Path;

typedef struct {
    uint32_t tag; /* the top of a hash of all the path's routines */
    uint32_t path;
} PathSlot;

/* Path 0 is the root, which is no call. A parent comes before its children. */
typedef struct {
    VEC(Path) paths;
    VEC(PathSlot) slots; /* a hash table of the other paths */
} Paths;

typedef struct {
    Sum inclusive;
    uint32_t path, depth;
} Branch;

typedef struct {
    Paths all;
    VEC(Branch) branches; /* depth first from the root, the dearest child first */
} CallTree;

static inline const CallTree *view_call_tree(View *view, GError **error)
{
    return pass_result(view, &tree_consumer, error);
}
