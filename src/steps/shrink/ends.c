#include "steps/shrink/ends.h"

typedef struct {
    uint32_t slot;
    uint64_t start, number;
} BegunCall;

typedef struct {
    EndedCall *next;
    uint64_t begun;
} EndList;

INLINED void list_end(void *data, CallTransition move)
{
    EndList *list = data;
    BegunCall *top = move.top;
    if (move.cause != CALL_RECORDED)
        return;
    *list->next = (EndedCall){move.slot, false, move.time - top->start, top->number, list->begun};
    top[1] = (BegunCall){move.slot, move.time, list->begun};
    list->next += move.direction < 0;
    list->begun += move.direction > 0;
}

void ends_follow(Ends *ends, const Batch *batch, const Event *event, const Event *end)
{
    EndList list = {vec_reserve(&ends->calls, (size_t)(end - event)), ends->begun};
    walk_calls_between(&ends->stack, BegunCall, batch, (size_t)(event - batch->events.at),
                       (size_t)(end - batch->events.at), list_end, &list);
    ends->calls.count = (size_t)(list.next - ends->calls.at);
    ends->begun = list.begun;
}

void ends_visit(Visitor *visitor, void *state)
{
    Ends *ends = state;
    stack_visit(visitor, &ends->stack);
    visit_vec(visitor, &ends->calls);
}
