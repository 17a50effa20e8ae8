#include "steps/shrink/verdict.h"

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
    [EV_OMP_TASK_COMPLETE] = true, [EV_THREAD_TASK_COMPLETE] = true,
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
        stack_switch(stack, batch, event);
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

void prune_judge(Cursor *cursor, Batch *batch, size_t first)
{
    Rule rule = ((const Pruning *)cursor->view->data)->rule;
    uint8_t *verdicts = vec_reserve(&((PruneState *)cursor->state)->verdicts, batch->events.count);
    for (size_t i = 0; i < first; i++)
        verdicts[i] = goes_by_region(((const Bytes *)cursor->context)->at, &batch->events.at[i]);
    for (size_t i = first; i < batch->events.count; i++) {
        i = rule == BY_REGION  ? judge_plain(BY_REGION, cursor, batch, i)
            : rule == BY_DEPTH ? judge_plain(BY_DEPTH, cursor, batch, i)
                               : judge_plain(BY_PLAN, cursor, batch, i);
        if (i < batch->events.count)
            verdicts[i] = judge_special(cursor, batch, &batch->events.at[i]);
    }
}
