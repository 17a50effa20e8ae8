#include "steps/shrink/verdict.h"

INLINED PrunedCall frame_for(Rule rule, const Bytes *table, const PrunedCall *caller, uint32_t slot,
                             uint64_t number)
{
    if (rule == BY_DEPTH)
        return (PrunedCall){slot, room_below(caller->room, table->at[slot])};
    return (PrunedCall){slot, rule == BY_PLAN ? !plan_has(table, number) : !table->at[slot]};
}

typedef struct {
    Cursor *cursor;
    Batch *batch;
    Rule rule;
    Bytes table;
    const Event *events;
    uint8_t *verdicts;
    uint64_t calls;
} Judge;

/* The kinds that bear on calls, other than Enter and Leave. */
static const bool is_special[EV_LIMIT] = {
    [EV_PARAMETER_STRING] = true,       [EV_PARAMETER_INT] = true,
    [EV_PARAMETER_UNSIGNED_INT] = true, [EV_CALLING_CONTEXT_ENTER] = true,
    [EV_CALLING_CONTEXT_LEAVE] = true,  [EV_CALLING_CONTEXT_SAMPLE] = true,
};

/* For those kinds, and for a stray. */
static uint8_t judge_special(Cursor *cursor, Batch *batch, CallTransition move)
{
    const Pruning *pruning = cursor->view->data;
    PruneState *state = cursor->state;
    const Event *event = move.event;
    PrunedCall *top = move.top;
    if (event_kinds[event->kind].classes & CLASS_PARAMETER) {
        bool has_call = (uint8_t *)top >= state->stack.frames.at + state->stack.base;
        return has_call && !top->room ? GOES_ALONE : STAYS;
    }
    bool lacks = contexts_lack(&pruning->contexts, batch, event), goes = false;
    if (move.direction > 0 && lacks)
        top[1].room = 0;
    if (move.direction)
        goes = lacks || !top[move.direction > 0].room;
    else if (move.cause == CALL_STRAY)
        goes = lacks ||
               (pruning->rule == BY_REGION && ((const Bytes *)cursor->context)->at[event->slot]);
    if (event->kind != EV_LEAVE)
        goes = contexts_follow(&pruning->contexts, &state->unwinding, batch, event, goes);
    return goes ? GOES_WITH_SAMPLES : STAYS;
}

INLINED void judge_event(void *data, CallTransition move)
{
    Judge *judge = data;
    PrunedCall *top = move.top;
    if (!transition_is_event(move))
        return;
    size_t enters = move.direction > 0, index = (size_t)(move.event - judge->events);
    if (move.cause == CALL_RECORDED)
        top[1] = frame_for(judge->rule, &judge->table, top, move.slot, judge->calls);
    judge->calls += enters;
    if (UNLIKELY(is_special[move.event->kind] || move.cause == CALL_STRAY))
        judge->verdicts[index] = judge_special(judge->cursor, judge->batch, move);
    else
        judge->verdicts[index] = move.direction & !top[enters].room;
}

INLINED void judge_by(Rule rule, Cursor *cursor, Batch *batch, size_t first)
{
    PruneState *state = cursor->state;
    Judge judge = {cursor,
                   batch,
                   rule,
                   *(const Bytes *)cursor->context,
                   batch->events.at,
                   state->verdicts.at,
                   state->calls};
    walk_calls_between(&state->stack, PrunedCall, batch, first, batch->events.count, judge_event,
                       &judge);
    state->calls = judge.calls;
}

void prune_judge(Cursor *cursor, Batch *batch, size_t first)
{
    Rule rule = ((const Pruning *)cursor->view->data)->rule;
    uint8_t *verdicts = vec_reserve(&((PruneState *)cursor->state)->verdicts, batch->events.count);
    for (size_t i = 0; i < first; i++)
        verdicts[i] = goes_by_region(((const Bytes *)cursor->context)->at, &batch->events.at[i]);
    if (rule == BY_REGION)
        judge_by(BY_REGION, cursor, batch, first);
    else if (rule == BY_DEPTH)
        judge_by(BY_DEPTH, cursor, batch, first);
    else
        judge_by(BY_PLAN, cursor, batch, first);
}
