#include "plugin/calls.h"

static void follow_one(Calls *calls, const Batch *batch, const Event *event)
{
    if (event_enters(event)) {
        *stack_push(&calls->stack, PluginCall) = (PluginCall){event->slot, .entered = event->time};
    } else if (event_switches_task(event)) {
        stack_switch(&calls->stack, batch, event);
    } else if (event_leaves(event)) {
        size_t closed = stack_closes(&calls->stack, PluginCall, event->slot);
        calls->stack.frames.count -= closed * sizeof(PluginCall);
        if (closed != 1 && !calls->mismatched) {
            calls->mismatched = true;
            calls->mismatch = *event;
        }
    }
}

/* Enter and Leave take turns as no processor can foresee, so this has no branch between them. */
static const Event *follow_plain(CallStack *stack, const Event *event, const Event *end)
{
    enum { IRREGULAR = 2 };
    static const int8_t changes[EV_LIMIT] = {
        [EV_ENTER] = 1,
        [EV_LEAVE] = -1,
        [EV_CALLING_CONTEXT_ENTER] = 1,
        [EV_CALLING_CONTEXT_LEAVE] = -1,
        [EV_OMP_TASK_SWITCH] = IRREGULAR,
        [EV_THREAD_TASK_SWITCH] = IRREGULAR,
        [EV_OMP_TASK_COMPLETE] = IRREGULAR,
        [EV_THREAD_TASK_COMPLETE] = IRREGULAR,
    };
    PluginCall *next =
        (PluginCall *)vec_reserve(&stack->frames, (size_t)(end - event) * sizeof(PluginCall));
    const PluginCall *base = (const PluginCall *)(stack->frames.at + stack->base);
    for (; event < end && next > base; event++) {
        int change = changes[event->kind];
        uint32_t slot = event->slot;
        if (G_UNLIKELY((change == IRREGULAR) | ((change < 0) & (next[-1].slot != slot))))
            break;
        *next = (PluginCall){slot, .entered = event->time};
        next += change;
    }
    stack->frames.count = (size_t)((uint8_t *)next - stack->frames.at);
    return event;
}

void calls_follow(Calls *calls, const Batch *batch, size_t first, size_t end)
{
    /* It bounds the room that a stack needs beyond its frames. */
    enum { STRIDE = 64 };
    while (first < end) {
        const Event *event = batch->events.at + first, *stop = event + MIN(end - first, STRIDE);
        event = follow_plain(&calls->stack, event, stop);
        if (event < stop)
            follow_one(calls, batch, event++);
        first = (size_t)(event - batch->events.at);
    }
}

bool calls_catch_up(Calls *calls, View *view, Ref location, uint64_t count, GError **error)
{
    if (!count)
        return true;
    g_autoptr(Cursor) cursor = cursor_open(view, location, error);
    g_auto(Batch) batch = {0};
    while (cursor && !cursor->ended && cursor->tally.events < count) {
        uint64_t left = count - cursor->tally.events;
        if (!cursor_next(cursor, &batch, MIN(left, WANT_ALL), error))
            return false;
        calls_follow(calls, &batch, 0, MIN(left, batch.events.count));
    }
    return cursor != NULL;
}
