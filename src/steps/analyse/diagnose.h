/* What the definitions of diagnose hand to its cursors. */
#pragma once

#include "comm/critical_path.h"
#include "trace/cursor.h"

typedef struct {
    const Scope *scope; /* of the input */
    const WaitStates *states;
    Indices uncut_locations; /* by location */
    /* By location: the times at which the critical path comes and goes, in turn. */
    VEC(Spill) critical_edges;
    Ref regions[CAUSE_COUNT];
    Table contexts; /* a calling context and a cause -> the context of that wait + 1 */
    Ref metric;
    VEC(MarkerTime) markers; /* of the findings */
} Diagnosis;

typedef struct {
    size_t wait, edge; /* the next of each */
    uint64_t start;    /* of the location */
    uint64_t time;     /* of the last event */
    uint64_t wait_end; /* of the open call */
    Ref context;       /* the innermost one that is open */
    bool has_begun, has_sample, is_waiting;
    Batch input; /* a work area */
} DiagnoseState;

bool diagnose_apply(Cursor *cursor, Batch *batch, GError **error);
void diagnose_visit(Visitor *visitor, void *state);
