#include "trace/walker.h"

const CallEffect call_effects[EV_LIMIT] = {
    [EV_ENTER] = {.direction = 1},
    [EV_CALLING_CONTEXT_ENTER] = {.direction = 1},
    [EV_LEAVE] = {.checks = CHECKS_SLOT, .direction = -1},
    [EV_CALLING_CONTEXT_LEAVE] = {.checks = CHECKS_SLOT, .direction = -1},
    [EV_OMP_TASK_SWITCH] = {.checks = CHECKS_TASK},
    [EV_OMP_TASK_COMPLETE] = {.checks = CHECKS_TASK},
    [EV_THREAD_TASK_SWITCH] = {.checks = CHECKS_TASK},
    [EV_THREAD_TASK_COMPLETE] = {.checks = CHECKS_TASK},
};

void *walker_root(CallStack *stack, size_t size)
{
    if (!stack->frames.count) {
        vec_pad(&stack->frames, size);
        *(uint32_t *)stack->frames.at = NO_SLOT;
    }
    return stack->frames.at;
}

/*
 * Endless stray Leaves on an ever deeper stack would take quadratic time. So once they have wasted
 * PATIENCE frames, a call that lies below REACH others that are open is not found.
 */
size_t walker_search(CallStack *stack, size_t size, uint32_t slot)
{
    enum { REACH = 256, PATIENCE = 1 << 22 };
    size_t closed = 1;
    for (size_t end = stack->frames.count; end > stack->base; end -= size, closed++) {
        if (*(const uint32_t *)(stack->frames.at + end - size) == slot)
            return closed;
        if (closed == REACH && stack->wasted > PATIENCE)
            return 0;
    }
    stack->wasted += closed > REACH ? closed : 0;
    return 0;
}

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

Task walker_next_task(const CallStack *stack, const Batch *batch, const Event *event)
{
    Task task = event_task(batch, event);
    if (!event_completes_task(event))
        return task;
    return task.b && key_equal(task, stack->task) ? stack->interrupted : stack->task;
}

static void suspend(CallStack *stack)
{
    if (!stack->task.b || stack->frames.count == stack->base)
        return;
    SuspendedTask stopped = {.task = stack->task, .interrupted = stack->interrupted};
    vec_append(&stopped.frames, stack->frames.at + stack->base, stack->frames.count - stack->base);
    stack->frames.count = stack->base;
    vec_push(&stack->suspended, stopped);
    table_set(&stack->suspended_index, stopped.task, stack->suspended.count);
}

static void resume(CallStack *stack)
{
    size_t found = table_set(&stack->suspended_index, stack->task, 0);
    if (!found)
        return;
    SuspendedTask *stopped = &stack->suspended.at[found - 1];
    stack->interrupted = stopped->interrupted;
    vec_append(&stack->frames, stopped->frames.at, stopped->frames.count);
    vec_free(&stopped->frames);
    *stopped = stack->suspended.at[--stack->suspended.count];
    if (found <= stack->suspended.count)
        table_set(&stack->suspended_index, stopped->task, found);
}

void walker_switch(CallStack *stack, Task task, bool completed)
{
    suspend(stack);
    stack->interrupted = completed ? (Task){0} : stack->task;
    stack->task = task;
    stack->base = task.b ? stack->frames.count : 0;
    resume(stack);
}

static void visit_suspended(Visitor *visitor, SuspendedTask *task)
{
    visit_vec(visitor, &task->frames);
}

void stack_visit(Visitor *visitor, CallStack *stack)
{
    visit_vec(visitor, &stack->frames);
    visit_nested(visitor, &stack->suspended, visit_suspended);
    table_visit(visitor, &stack->suspended_index);
}

void stack_clear(CallStack *stack)
{
    stack_visit(&(Visitor){.mode = VISIT_FREE}, stack);
    *stack = (CallStack){0};
}
