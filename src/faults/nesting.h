/* The calls and scopes that do not pair up, and the processes that have any. */
#pragma once

#include "analysis/analysis.h"
#include "faults/faults.h"

typedef struct {
    Bytes is_unbalanced; /* by process */
    /* Likewise: it has tasks too, so only plan_tasks can tell the faults of its calls. */
    Bytes has_tangled_tasks;
    FaultCounts found; /* all but those */
    /* A process and a closing kind -> how many more such scopes it opens than it closes. */
    Table surplus;
    uint64_t unpaired_scopes; /* records that have no partner in their process, lawful or not */
    bool has_operations;      /* see pairing.h */
} Nesting;

extern const Analysis nesting_analysis;

static inline const Nesting *view_nesting(View *view, GError **error)
{
    return view_analysis(view, &nesting_analysis, error);
}

/* Is a scope that its own location does not end, or with `unopened` does not begin, a fault? */
bool nesting_is_fault(const Nesting *nesting, Ref process, EventKind closer, bool unopened);
