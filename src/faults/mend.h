/*
 * The view that has the faults of calls, scopes and operations mended. The step `repair` is this
 * view, and the report `check` lists what it would do, so the two cannot disagree.
 *
 * MENDING_ANALYSES count the faults. Only a process that has any is read again, to plan its
 * mending.
 */
#pragma once

#include "comm/model.h"
#include "faults/faults.h"
#include "faults/nesting.h"
#include "faults/plan.h"

#define MENDING_ANALYSES &nesting_analysis, &comm_analysis

/* Call from `define`. It takes `cut_short`: by location, has damage ended its events? */
void mending_prepare(View *view, Bytes cut_short);
void mending_clear(void *data);
void mending_visit(Visitor *visitor, void *state);
bool mending_open(Cursor *cursor, GError **error);
bool mending_apply(Cursor *cursor, Batch *batch, GError **error);

#define MENDING_VIEW(...)                                                                          \
    {                                                                                              \
        .data_size = sizeof(Repair), .clear = mending_clear, .state_size = sizeof(RepairState),    \
        .visit = mending_visit, .open = mending_open, .apply = mending_apply, __VA_ARGS__          \
    }

/* Adds the faults of such a view's input to `counts`. */
bool mending_count_faults(View *view, FaultCounts *counts, GError **error);
