#include "plugin/calls.h"

INLINED void note_call(void *data, CallTransition move)
{
    Calls *calls = data;
    if (move.cause == CALL_RECORDED) {
        ((PluginCall *)move.top)[1] = (PluginCall){move.slot, .entered = move.time};
    } else if ((move.cause == CALL_STRAY || move.cause == CALL_UNCLOSED) && !calls->mismatched) {
        calls->mismatched = true;
        calls->mismatch = *move.event;
    }
}

void calls_follow(Calls *calls, const Batch *batch, size_t first, size_t end)
{
    walk_calls_between(&calls->stack, PluginCall, batch, first, end, note_call, calls);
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
