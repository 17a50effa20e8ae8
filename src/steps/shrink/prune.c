#include "steps/shrink/verdict.h"

#include <otf2/otf2.h>

#define ANY_DEPTH (UINT32_MAX - 1)

/* Applies what a rule knows in advance to the nodes of the context tree. */
static void prune_contexts(View *view)
{
    Pruning *pruning = view->data;
    auto_vec Indices rooms = {0};
    auto_vec Bytes gone = {0};
    vec_each (context, &view->defs->spaces[SPACE_CONTEXT]) {
        uint32_t slot = region_slot((Ref)(*context)->words[CONTEXT_REGION]);
        uint64_t parent = (*context)->words[CONTEXT_PARENT];
        bool named = slot < pruning->slots.count && pruning->slots.at[slot];
        uint32_t above = parent < rooms.count ? rooms.at[parent] : pruning->depth + 1;
        vec_push(&rooms, pruning->rule == BY_DEPTH ? room_below(above, named) : !named);
        vec_push(&gone, !*vec_last(&rooms));
    }
    contexts_prune(&pruning->contexts, view, &gone);
}

static size_t find_parameter(const Batch *batch)
{
    size_t index = 0;
    while (index < batch->events.count &&
           batch->events.at[index].kind - (unsigned)EV_PARAMETER_STRING >
               EV_PARAMETER_UNSIGNED_INT - EV_PARAMETER_STRING)
        index++;
    return index;
}

static void visit_stack(Visitor *visitor, void *stack)
{
    stack_visit(visitor, stack);
}

/* Saves the stack that a cursor would have at its first parameter, had it followed the calls. */
static bool plan_catching_up(View *view, Ref location, Bytes *saved, GError **error)
{
    g_autoptr(Cursor) cursor = cursor_open(view, location, error);
    g_auto(Batch) batch = {0};
    if (!cursor)
        return false;
    for (bool found = false; !found && !cursor->input->ended;) {
        if (!cursor_next(cursor->input, &batch, BATCH_EVENTS, error))
            return false;
        size_t index = find_parameter(&batch);
        found = index < batch.events.count;
        batch.events.count = index;
        prune_judge(cursor, &batch, 0);
    }
    return state_save(&((PruneState *)cursor->state)->stack, sizeof(CallStack), visit_stack, saved);
}

static bool catch_up(Cursor *cursor, GError **error)
{
    PruneState *state = cursor->state;
    const Bytes *saved =
        plans_get(&((Pruning *)cursor->view->data)->plans, cursor->location, error);
    state->follows_calls = true;
    stack_clear(&state->stack);
    return saved && state_load(&state->stack, sizeof(CallStack), visit_stack, saved, error);
}

static void prepare(View *view, Rule rule, Bytes *slots)
{
    Pruning *pruning = view->data;
    const Defs *defs = view->defs;
    pruning->rule = rule;
    pruning->slots = *slots;
    *slots = (Bytes){0};
    for (Ref metric = 0; metric < defs_count(defs, SPACE_METRIC); metric++) {
        bool asynchronous = defs_metric_occurrence(defs, metric) == OTF2_METRIC_ASYNCHRONOUS;
        pruning->has_asynchronous |= asynchronous;
        pruning->has_samples |= !asynchronous;
    }
    if (rule == BY_REGION && defs_count(defs, SPACE_PARAMETER))
        plans_init(&pruning->plans, view, plan_catching_up);
    prune_contexts(view);
}

void prune_regions(View *view, Bytes *drops)
{
    prepare(view, BY_REGION, drops);
}

void prune_regions_later(View *view, ChooseFunc *choose)
{
    ((Pruning *)view->data)->choose = choose;
    prepare(view, BY_REGION, &(Bytes){0});
}

void prune_below(View *view, uint64_t depth, Bytes *closed)
{
    ((Pruning *)view->data)->depth = (uint32_t)MIN(depth, ANY_DEPTH);
    vec_pad(closed, (size_t)defs_count(view->defs, SPACE_REGION) + 1);
    prepare(view, BY_DEPTH, closed);
}

void prune_planned(View *view, PlannerFunc *planner)
{
    plans_init(&((Pruning *)view->data)->plans, view, planner);
    prepare(view, BY_PLAN, &(Bytes){0});
}

void prune_clear(void *data)
{
    Pruning *pruning = data;
    vec_free(&pruning->slots);
    plans_clear(&pruning->plans);
    contexts_clear(&pruning->contexts);
}

void prune_visit(Visitor *visitor, void *data)
{
    PruneState *state = data;
    stack_visit(visitor, &state->stack);
    batch_visit(visitor, &state->held);
    visit_scratch(visitor, &state->verdicts);
}

/* A cursor's context is the Bytes that its rule reads: by region slot, or the plan. */
bool prune_open(Cursor *cursor, GError **error)
{
    Pruning *pruning = cursor->view->data;
    PruneState *state = cursor->state;
    stack_root(&state->stack, PrunedCall)->room = pruning->depth + 1;
    state->follows_calls = pruning->rule != BY_REGION || pruning->contexts.nodes.count;
    if (pruning->rule == BY_PLAN)
        cursor->context = (void *)plans_get(&pruning->plans, cursor->location, error);
    else
        cursor->context =
            pruning->choose ? (void *)pruning->choose(cursor->view, error) : &pruning->slots;
    return cursor->context != NULL;
}

/*
 * Where calls go by region, only a parameter needs the stack. Most traces that define one never
 * record it, so a cursor does without until it meets the first, and then catches up.
 */
bool prune_apply(Cursor *cursor, Batch *batch, GError **error)
{
    PruneState *state = cursor->state;
    if (((const Pruning *)cursor->view->data)->rule == BY_PLAN && plan_is_empty(cursor->context))
        return true;
    batch_insert(batch, 0, &state->held);
    batch_reset(&state->held);
    size_t first = 0;
    if (!state->follows_calls && defs_count(cursor->view->defs, SPACE_PARAMETER)) {
        first = find_parameter(batch);
        if (first < batch->events.count && !catch_up(cursor, error))
            return false;
    }
    if (state->follows_calls)
        prune_judge(cursor, batch, first);
    prune_sweep(cursor, batch);
    return true;
}
