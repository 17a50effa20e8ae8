#include "trace/stack.h"

Task event_task(const Batch *batch, const Event *event)
{
    const uint64_t *fields = event_fields(batch, event);
    if (event_kinds[event->kind].terse)
        return (Task){0, fields[0]};
    /* Generation 0 is a thread's implicit task. */
    if (!fields[TASK_GENERATION])
        return (Task){0};
    return (Task){fields[TASK_TEAM] << 32 | fields[TASK_CREATOR], fields[TASK_GENERATION]};
}

static void park(CallStack *stack)
{
    if (!stack->task.b || stack->frames.count == stack->base)
        return;
    ParkedTask parked = {.task = stack->task, .interrupted = stack->interrupted};
    vec_append(&parked.frames, stack->frames.at + stack->base, stack->frames.count - stack->base);
    stack->frames.count = stack->base;
    vec_push(&stack->parked, parked);
    table_set(&stack->parked_index, parked.task, stack->parked.count);
}

static void resume(CallStack *stack)
{
    size_t found = table_set(&stack->parked_index, stack->task, 0);
    if (!found)
        return;
    ParkedTask *parked = &stack->parked.at[found - 1];
    stack->interrupted = parked->interrupted;
    vec_append(&stack->frames, parked->frames.at, parked->frames.count);
    vec_free(&parked->frames);
    *parked = stack->parked.at[--stack->parked.count];
    if (found <= stack->parked.count)
        table_set(&stack->parked_index, parked->task, found);
}

Task stack_next_task(const CallStack *stack, const Batch *batch, const Event *event)
{
    Task task = event_task(batch, event);
    if (!event_completes_task(event))
        return task;
    return task.b && key_equal(task, stack->task) ? stack->interrupted : stack->task;
}

void stack_switch(CallStack *stack, const Batch *batch, const Event *event)
{
    Task task = stack_next_task(stack, batch, event);
    if (key_equal(task, stack->task))
        return;
    park(stack);
    stack->interrupted = event_completes_task(event) ? (Task){0} : stack->task;
    stack->task = task;
    stack->base = task.b ? stack->frames.count : 0;
    resume(stack);
}

static void visit_parked(Visitor *visitor, ParkedTask *parked)
{
    visit_vec(visitor, &parked->frames);
}

void stack_visit(Visitor *visitor, CallStack *stack)
{
    visit_vec(visitor, &stack->frames);
    visit_nested(visitor, &stack->parked, visit_parked);
    table_visit(visitor, &stack->parked_index);
}

void stack_clear(CallStack *stack)
{
    stack_visit(&(Visitor){.mode = VISIT_FREE}, stack);
    *stack = (CallStack){0};
}
