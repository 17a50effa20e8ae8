/*
 * A batch is first judged, by following its calls on a stack, and then swept. Whether the next
 * record enters, leaves or goes cannot be predicted, so neither loop branches on that.
 */
#include "steps/shrink/prune.h"

#include <otf2/otf2.h>

/* For loops that are compiled once for each value of a constant argument. */
#define SPECIALIZED static inline __attribute__((always_inline))

/* No more samples than this belong to one record. */
enum { MOST_SAMPLES = 256 };

enum { STAYS, GOES_WITH_SAMPLES, GOES_ALONE };

typedef struct {
    uint32_t slot;
    uint32_t room; /* how many levels may stay, from this call down; so with 0 it goes itself */
} Frame;

/* Every stack begins with a frame that no Leave matches, so that each call has a caller. */
#define NO_SLOT UINT32_MAX
#define ANY_DEPTH (UINT32_MAX - 1)

static inline uint32_t room_below(uint32_t room, bool closed)
{
    uint32_t left = room - (room != 0), most = closed ? 1 : UINT32_MAX;
    return MIN(left, most);
}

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
    pruning->follows_calls =
        rule != BY_REGION || defs_count(defs, SPACE_PARAMETER) || defs_count(defs, SPACE_CONTEXT);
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
    *stack_push(&state->stack, Frame) = (Frame){NO_SLOT, pruning->depth + 1};
    if (pruning->rule == BY_PLAN)
        cursor->context = (void *)plans_get(&pruning->plans, cursor->location, error);
    else
        cursor->context =
            pruning->choose ? (void *)pruning->choose(cursor->view, error) : &pruning->slots;
    return cursor->context != NULL;
}

SPECIALIZED Frame frame_for(Rule rule, const Bytes *table, const Frame *caller, uint32_t slot,
                            uint64_t number)
{
    if (rule == BY_DEPTH)
        return (Frame){slot, room_below(caller->room, table->at[slot])};
    return (Frame){slot, rule == BY_PLAN ? !plan_has(table, number) : !table->at[slot]};
}

static const Frame *innermost(const CallStack *stack)
{
    return stack_at(stack, Frame, stack_depth(stack, Frame) - 1);
}

static bool enter_goes(Cursor *cursor, const Batch *batch, const Event *event)
{
    const Pruning *pruning = cursor->view->data;
    PruneState *state = cursor->state;
    const Frame *caller = innermost(&state->stack);
    Frame frame = frame_for(pruning->rule, cursor->context, caller, event->slot, state->calls++);
    if (contexts_lack(&pruning->contexts, batch, event))
        frame.room = 0;
    *stack_push(&state->stack, Frame) = frame;
    return !frame.room;
}

static bool leave_goes(Cursor *cursor, const Batch *batch, const Event *event)
{
    const Pruning *pruning = cursor->view->data;
    CallStack *stack = &((PruneState *)cursor->state)->stack;
    size_t closed = stack_closes(stack, Frame, event->slot);
    stack->frames.count -= closed * sizeof(Frame);
    if (contexts_lack(&pruning->contexts, batch, event))
        return true;
    if (closed)
        return !stack_at(stack, Frame, stack_depth(stack, Frame))->room;
    return pruning->rule == BY_REGION && ((const Bytes *)cursor->context)->at[event->slot];
}

/* The kinds that bear on calls, other than Enter and Leave. */
static const bool is_special[EV_LIMIT] = {
    [EV_OMP_TASK_SWITCH] = true,        [EV_THREAD_TASK_SWITCH] = true,
    [EV_PARAMETER_STRING] = true,       [EV_PARAMETER_INT] = true,
    [EV_PARAMETER_UNSIGNED_INT] = true, [EV_CALLING_CONTEXT_ENTER] = true,
    [EV_CALLING_CONTEXT_LEAVE] = true,  [EV_CALLING_CONTEXT_SAMPLE] = true,
};

/* For those kinds, and for a Leave that does not match the innermost call. */
static uint8_t judge_special(Cursor *cursor, Batch *batch, const Event *event)
{
    const Pruning *pruning = cursor->view->data;
    PruneState *state = cursor->state;
    CallStack *stack = &state->stack;
    if (event_switches_task(event)) {
        stack_switch(stack, event_task(batch, event));
        return STAYS;
    }
    if (event_kinds[event->kind].classes & CLASS_PARAMETER)
        return stack_task_depth(stack, Frame) && !innermost(stack)->room ? GOES_ALONE : STAYS;
    bool goes = event_enters(event) ? enter_goes(cursor, batch, event)
                                    : event_leaves(event) && leave_goes(cursor, batch, event);
    if (event->kind != EV_LEAVE)
        goes = contexts_follow(&pruning->contexts, &state->unwinding, batch, event, goes);
    return goes ? GOES_WITH_SAMPLES : STAYS;
}

/* Judges from `index` on, up to the first event that needs judge_special, and gives its index. */
SPECIALIZED size_t judge_plain(Rule rule, Cursor *cursor, const Batch *batch, size_t index)
{
    PruneState *state = cursor->state;
    Bytes *frames = &state->stack.frames;
    const Bytes table = *(const Bytes *)cursor->context;
    const Event *events = batch->events.at;
    const size_t count = batch->events.count;
    Frame *top = (Frame *)vec_reserve(frames, (count - index) * sizeof(Frame)) - 1;
    const Frame *own = (Frame *)(frames->at + state->stack.base);
    uint8_t *verdicts = state->verdicts.at;
    uint64_t calls = state->calls;
    for (; index < count; index++) {
        uint32_t kind = events[index].kind, slot = events[index].slot;
        size_t enters = kind == EV_ENTER, leaves = kind == EV_LEAVE;
        if (G_UNLIKELY(is_special[kind] | (leaves & ((top->slot != slot) | (top < own)))))
            break;
        top[1] = frame_for(rule, &table, top, slot, calls);
        top += enters;
        calls += enters;
        verdicts[index] = (enters | leaves) & !top->room;
        top -= leaves;
    }
    frames->count = (size_t)((uint8_t *)(top + 1) - frames->at);
    state->calls = calls;
    return index;
}

static void judge(Cursor *cursor, Batch *batch)
{
    Rule rule = ((const Pruning *)cursor->view->data)->rule;
    uint8_t *verdicts = vec_reserve(&((PruneState *)cursor->state)->verdicts, batch->events.count);
    for (size_t i = 0; i < batch->events.count; i++) {
        i = rule == BY_REGION  ? judge_plain(BY_REGION, cursor, batch, i)
            : rule == BY_DEPTH ? judge_plain(BY_DEPTH, cursor, batch, i)
                               : judge_plain(BY_PLAN, cursor, batch, i);
        if (i < batch->events.count)
            verdicts[i] = judge_special(cursor, batch, &batch->events.at[i]);
    }
}

/* `table` has the verdicts if the batch was judged, and else the regions that go. */
SPECIALIZED size_t verdict_on(bool judged, const uint8_t *table, const Event *event, size_t index)
{
    return judged ? table[index] : table[event->slot] & ((event->kind | 1) == EV_LEAVE);
}

/* Moves the asynchronous ones among `count` metric records to their front, and counts the rest. */
static size_t spare_asynchronous(const Defs *defs, const Batch *batch, Event *first, size_t count)
{
    size_t spared = 0;
    for (size_t i = 0; i < count; i++)
        if (defs_metric_occurrence(defs, event_fields(batch, &first[i])[METRIC_REF]) ==
            OTF2_METRIC_ASYNCHRONOUS)
            first[spared++] = first[i];
    return count - spared;
}

/* Gives the number of metric records at the end, whose call may be in the next batch. */
SPECIALIZED size_t sweep_samples(bool judged, const uint8_t *table, const View *view, Batch *batch)
{
    const bool mixed = ((const Pruning *)view->data)->has_asynchronous;
    Event *events = batch->events.at, *out = events;
    size_t metrics = 0; /* that were passed on last, all at `time` */
    uint64_t time = 0;
    for (size_t i = 0, count = batch->events.count; i < count; i++) {
        size_t verdict = verdict_on(judged, table, &events[i], i);
        size_t is_metric = events[i].kind == EV_METRIC;
        metrics &= -(size_t)(events[i].time == time);
        time = events[i].time;
        size_t taken = metrics & -(verdict & GOES_WITH_SAMPLES);
        if (G_UNLIKELY(taken > (mixed ? 0 : MOST_SAMPLES))) {
            taken = MIN(taken, MOST_SAMPLES);
            taken = spare_asynchronous(view->defs, batch, out - taken, taken);
        }
        *out = events[i];
        out += (verdict == STAYS) - (ptrdiff_t)taken;
        metrics = (metrics + 1) & -is_metric;
    }
    batch->events.count = (size_t)(out - events);
    return MIN(metrics, MOST_SAMPLES);
}

SPECIALIZED void sweep(bool judged, const uint8_t *table, Cursor *cursor, Batch *batch)
{
    if (!((const Pruning *)cursor->view->data)->has_samples) {
        const Event *first = batch->events.at;
        batch_keep_if(batch, event, !verdict_on(judged, table, event, (size_t)(event - first)));
        return;
    }
    size_t waiting = sweep_samples(judged, table, cursor->view, batch);
    if (!cursor->ended)
        batch_move_tail(batch, batch->events.count - waiting, &((PruneState *)cursor->state)->held);
}

bool prune_apply(Cursor *cursor, Batch *batch, GError **error G_GNUC_UNUSED)
{
    PruneState *state = cursor->state;
    batch_insert(batch, 0, &state->held);
    batch_reset(&state->held);
    if (!batch->events.count)
        return true;
    if (((const Pruning *)cursor->view->data)->follows_calls) {
        judge(cursor, batch);
        sweep(true, state->verdicts.at, cursor, batch);
    } else {
        sweep(false, ((const Bytes *)cursor->context)->at, cursor, batch);
    }
    return true;
}
