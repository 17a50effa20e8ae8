#include "outputs/text/tour.h"

#include "engine/producer.h"

static void end_calls(Tour *tour, const Guide *guide, void *data, size_t count, const Event *leave)
{
    while (count--)
        guide->call(data, stack_pop(&tour->stack, Call), CALL_ENDS, count ? NULL : leave);
}

/* The calls of the thread's own code stay open below those of any task. */
static size_t own_calls(const CallStack *stack)
{
    return stack_depth(stack, Call) - (stack->task.b ? stack_task_depth(stack, Call) : 0);
}

static void switch_task(Tour *tour, const Guide *guide, void *data, const Event *event)
{
    CallStack *stack = &tour->stack;
    if (key_equal(stack_next_task(stack, &tour->batch, event), stack->task))
        return;
    for (size_t depth = stack_depth(stack, Call); depth > own_calls(stack); depth--)
        guide->call(data, stack_at(stack, Call, depth - 1), CALL_PAUSES, NULL);
    stack_switch(stack, &tour->batch, event);
    for (size_t depth = own_calls(stack); depth < stack_depth(stack, Call); depth++)
        guide->call(data, stack_at(stack, Call, depth), CALL_RESUMES, NULL);
}

static inline void follow(Tour *tour, const Guide *guide, void *data, const Event *event)
{
    CallStack *stack = &tour->stack;
    tour->time = event->time;
    if (guide->call && event_enters(event)) {
        Call *call = stack_push(stack, Call);
        *call = (Call){event->slot, (uint32_t)stack_depth(stack, Call), event->time};
        guide->call(data, call, CALL_BEGINS, event);
    } else if (guide->call && event_leaves(event)) {
        end_calls(tour, guide, data, stack_closes(stack, Call, event->slot), event);
    } else if (guide->call && event_switches_task(event)) {
        if (event_completes_task(event) && guide->event)
            guide->event(data, event);
        switch_task(tour, guide, data, event);
    } else if (guide->event) {
        guide->event(data, event);
    }
}

static void depart(Tour *tour, const Guide *guide, void *data)
{
    if (guide->call) {
        end_calls(tour, guide, data, stack_depth(&tour->stack, Call), NULL);
        vec_each (parked, &tour->stack.parked)
            while (parked->frames.count)
                guide->call(data, stack_pop(parked, Call), CALL_ABANDONED, NULL);
    }
    stack_clear(&tour->stack);
    g_clear_pointer(&tour->cursor, cursor_free);
    tour->location++;
}

bool tour_continue(Tour *tour, const Guide *guide, void *data, const Bytes *out, GError **error)
{
    /* Where a block ends depends on its bytes alone, and not on where batches end. */
    while (out->count < BLOCK_SIZE && !tour_is_over(tour)) {
        if (tour->next < tour->batch.events.count) {
            follow(tour, guide, data, &tour->batch.events.at[tour->next++]);
        } else if (!tour->cursor) {
            if (!(tour->cursor = cursor_open(tour->view, tour->location, error)))
                return false;
            if (guide->arrive)
                guide->arrive(data, tour->location);
        } else if (!tour->cursor->ended) {
            tour->next = 0;
            if (!cursor_next(tour->cursor, &tour->batch, WANT_ALL, error))
                return false;
        } else {
            depart(tour, guide, data);
        }
    }
    return true;
}

void tour_visit(Visitor *visitor, void *state)
{
    Tour *tour = state;
    batch_visit(visitor, &tour->batch);
    stack_visit(visitor, &tour->stack);
    cursor_visit(visitor, &tour->cursor, tour->view, tour->location);
}
