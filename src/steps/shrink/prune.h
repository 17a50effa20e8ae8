/*
 * Removing calls: the one mechanism behind every step that does so.
 *
 * A call goes with its Enter and Leave, their attributes, the metric samples that directly precede
 * either at the same time, and its parameters. The calls below it and all other records stay.
 */
#pragma once

#include "engine/step.h"
#include "trace/stack.h"

/* The data of a step's view. */
typedef struct {
    Bytes drops; /* by region slot: its calls go */
    bool has_samples, has_parameters;
} Pruning;

/* The state of its cursors. */
typedef struct {
    CallStack stack;
    Batch held; /* samples at the end of a batch, whose call is not known yet */
} PruneState;

/* Call at the end of `define`, with `drops` filled. */
void prune_prepare(View *view);
void prune_clear(void *data);
void prune_visit(Visitor *visitor, void *state);
bool prune_apply(Cursor *cursor, Batch *batch, GError **error);

#define PRUNING_VIEW(define_function)                                                              \
    {                                                                                              \
        .data_size = sizeof(Pruning), .clear = prune_clear, .define = (define_function),           \
        .state_size = sizeof(PruneState), .visit = prune_visit, .apply = prune_apply               \
    }
