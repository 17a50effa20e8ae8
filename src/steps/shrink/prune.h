/*
 * Removing calls: the one mechanism behind every step that does so.
 *
 * A call goes with its Enter and Leave, their attributes, the metric samples that directly precede
 * either at the same time, and its parameters. The calls below it and all other records stay.
 * A step's view is a PRUNING_VIEW, whose `define` states its rule by one of four functions.
 */
#pragma once

#include "engine/step.h"
#include "steps/shrink/contexts.h"
#include "steps/shrink/plan.h"

/* The calls of the region slots that are set in `drops` go. Takes the array. */
void prune_regions(View *view, Bytes *drops);

/*
 * The same where the choice takes reads. `choose` is called for every cursor, and its result must
 * live as long as the view. The context tree is fixed by then, so see regions_removable.
 */
typedef const Bytes *ChooseFunc(View *view, GError **error);
void prune_regions_later(View *view, ChooseFunc *choose);

/* Calls go if they are deeper than `depth`, or below a slot set in `closed`. Takes the array. */
void prune_below(View *view, uint64_t depth, Bytes *closed);

/* Single calls go, as `planner` says. If it keeps calls below them, see regions_removable. */
void prune_planned(View *view, PlannerFunc *planner);

/* The rest is for PRUNING_VIEW. */

typedef enum { BY_REGION, BY_DEPTH, BY_PLAN } Rule;

typedef struct {
    Rule rule;
    Bytes slots; /* dropped or closed */
    ChooseFunc *choose;
    uint32_t depth;
    Plans plans; /* BY_REGION, each is the stack at the location's first parameter */
    ContextTree contexts;
    bool has_samples, has_asynchronous;
} Pruning;

typedef struct {
    bool follows_calls; /* or else a record's own region tells its fate */
    CallStack stack;
    uint64_t calls; /* that have begun */
    Unwinding unwinding;
    Batch held;     /* samples at the end of a batch, whose call is not known yet */
    Bytes verdicts; /* on the events of the present batch */
} PruneState;

void prune_clear(void *data);
void prune_visit(Visitor *visitor, void *state);
bool prune_open(Cursor *cursor, GError **error);
bool prune_apply(Cursor *cursor, Batch *batch, GError **error);

#define PRUNING_VIEW(...)                                                                          \
    {                                                                                              \
        .data_size = sizeof(Pruning), .clear = prune_clear, .state_size = sizeof(PruneState),      \
        .removes_calls = true, .visit = prune_visit, .open = prune_open, .apply = prune_apply,     \
        .define = __VA_ARGS__                                                                      \
    }
