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

/* The first stretch of [from, to) that a scope has; one of no length if there is none. */
static inline TimeSpan first_in_scope(const Scope *scope, uint64_t from, uint64_t to)
{
    TimeSpan all = {MAX(from, scope->from), MIN(to, scope->to)};
    if (G_LIKELY(!scope->spans))
        return all;
    const TimeSpans *spans = scope->spans;
    size_t next = vec_bisect(spans, span, span->to <= all.from);
    while (next < spans->count && spans->at[next].from == spans->at[next].to)
        next++;
    return next < spans->count
               ? (TimeSpan){MAX(all.from, spans->at[next].from), MIN(all.to, spans->at[next].to)}
               : (TimeSpan){0};
}

bool diagnose_apply(Cursor *cursor, Batch *batch, GError **error);
void diagnose_visit(Visitor *visitor, void *state);
