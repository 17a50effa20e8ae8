#include "outputs/text/traversal.h"

#include "engine/producer.h"

typedef struct {
    const TraversalCallbacks *callbacks;
    void *data;
    const Bytes *out;
} Listener;

INLINED void tell(void *data, CallTransition move)
{
    const Listener *listener = data;
    const TraversalCallbacks *callbacks = listener->callbacks;
    TraversedCall *top = move.top;
    if (move.direction > 0 && move.cause == CALL_RECORDED)
        top[1] = (TraversedCall){move.slot, top->depth + 1, move.time};
    if (!move.direction && move.cause != CALL_ABANDONED) {
        if (callbacks->event)
            callbacks->event(listener->data, move.event);
    } else if (callbacks->call) {
        callbacks->call(listener->data, top + (move.direction > 0), &move);
    }
}

INLINED bool block_is_full(void *listener, const void *top G_GNUC_UNUSED,
                           const Event *event G_GNUC_UNUSED)
{
    return ((const Listener *)listener)->out->count >= BLOCK_SIZE;
}

/* Where a block ends depends on its bytes alone, and not on where batches end. */
static void follow(Traversal *traversal, Listener *listener)
{
    const Batch *batch = &traversal->batch;
    size_t next = walk_nested_calls(&traversal->stack, TraversedCall, batch, traversal->next,
                                    batch->events.count, block_is_full, tell, listener);
    if (next == traversal->next) {
        walk_calls_between(&traversal->stack, TraversedCall, batch, next, next + 1, tell, listener);
        next++;
    }
    traversal->next = next;
}

static bool read_batch(Traversal *traversal, GError **error)
{
    const Defs *defs = traversal->view->defs;
    traversal->next = 0;
    if (!defs_have_contexts(defs))
        return cursor_next(traversal->cursor, &traversal->batch, WANT_ALL, error);
    g_auto(Batch) records = {0};
    if (!cursor_next(traversal->cursor, &records, WANT_ALL, error))
        return false;
    unwind_batch(&traversal->unwinder, defs, &records, traversal->cursor->ended, &traversal->batch);
    return true;
}

bool traversal_continue(Traversal *traversal, const TraversalCallbacks *callbacks, void *data,
                        const Bytes *out, GError **error)
{
    Listener listener = {callbacks, data, out};
    while (out->count < BLOCK_SIZE && !traversal_is_over(traversal)) {
        if (traversal->next < traversal->batch.events.count) {
            follow(traversal, &listener);
        } else if (!traversal->cursor) {
            if (!(traversal->cursor = cursor_open(traversal->view, traversal->location, error)))
                return false;
            if (callbacks->arrive)
                callbacks->arrive(data, traversal->location);
        } else if (!traversal->cursor->ended) {
            if (!read_batch(traversal, error))
                return false;
        } else {
            walk_calls_to_end(&traversal->stack, TraversedCall, tell, &listener);
            g_clear_pointer(&traversal->cursor, cursor_free);
            if (callbacks->leave)
                callbacks->leave(data);
            traversal->location = callbacks->next ? callbacks->next(data, traversal->location)
                                                  : traversal->location + 1;
        }
    }
    return true;
}

void traversal_visit(Visitor *visitor, void *state)
{
    Traversal *traversal = state;
    batch_visit(visitor, &traversal->batch);
    unwinder_visit(visitor, &traversal->unwinder);
    stack_visit(visitor, &traversal->stack);
    cursor_visit(visitor, &traversal->cursor, traversal->view, traversal->location);
}
