#include "trace/cursor.h"

Cursor *cursor_open(View *view, Ref location, GError **error)
{
    g_autoptr(Cursor) cursor = g_new(Cursor, 1);
    *cursor = (Cursor){view, location, .state = g_malloc0(view->class->state_size)};
    Origin origin = view_origin(view, location);
    if (origin.view && !(cursor->input = cursor_open(origin.view, origin.location, error)))
        return NULL;
    if (view->class->open && !view->class->open(cursor, error))
        return NULL;
    return g_steal_pointer(&cursor);
}

void cursor_free(Cursor *cursor)
{
    const ViewClass *class = cursor->view->class;
    if (class->close)
        class->close(cursor);
    state_clear(cursor->state, class->state_size, class->visit);
    if (cursor->input)
        cursor_free(cursor->input);
    g_free(cursor->state);
    g_free(cursor);
}

static bool pull(Cursor *cursor, Batch *batch, GError **error)
{
    const ViewClass *class = cursor->view->class;
    if (class->fill)
        return job_continues(error) && class->fill(cursor, batch, error);
    if (cursor->input && !cursor_next(cursor->input, batch, cursor->wanted, error))
        return false;
    cursor->ended = !cursor->input || cursor->input->ended;
    return !class->apply || class->apply(cursor, batch, error);
}

bool cursor_next(Cursor *cursor, Batch *batch, size_t wanted, GError **error)
{
    batch_reset(batch);
    cursor->wanted = wanted;
    if (!cursor->ended && !pull(cursor, batch, error))
        return false;
    cursor->tally.events += batch->events.count;
    return true;
}

bool cursor_run(View *view, Ref location, BatchFunc *consume, void *data, GError **error)
{
    g_autoptr(Cursor) cursor = cursor_open(view, location, error);
    g_auto(Batch) batch = {0};
    while (cursor && !cursor->ended)
        if (!cursor_next(cursor, &batch, WANT_ALL, error) || !consume(data, &batch, error))
            return false;
    return cursor != NULL;
}

static void visit_position(Visitor *visitor, void *outermost)
{
    for (Cursor *cursor = outermost; cursor && !visitor->error; cursor = cursor->input) {
        const ViewClass *class = cursor->view->class;
        if (visitor->mode == VISIT_LOAD)
            state_clear(cursor->state, class->state_size, class->visit);
        visit_state(visitor, &cursor->ended, sizeof cursor->ended, NULL);
        visit_state(visitor, &cursor->tally, sizeof cursor->tally, NULL);
        visit_state(visitor, cursor->state, class->state_size, class->visit);
    }
}

bool cursor_save(Cursor *cursor, Bytes *saved)
{
    return state_save(cursor, 0, visit_position, saved);
}

bool cursor_restore(Cursor *cursor, const uint8_t *saved, GError **error)
{
    return state_load(cursor, 0, visit_position, saved, error);
}

void cursor_visit(Visitor *visitor, Cursor **cursor, View *view, Ref location)
{
    if (!*cursor)
        return;
    if (visitor->mode == VISIT_FREE) {
        g_clear_pointer(cursor, cursor_free);
        return;
    }
    /* The size comes first, so that loading can go on to its end if the cursor does not open. */
    auto_vec Bytes position = {0};
    if (visitor->mode == VISIT_SAVE && !cursor_save(*cursor, &position))
        visitor->refused = true;
    visit_state(visitor, &position.count, sizeof position.count, NULL);
    visit_vec(visitor, &position);
    if (visitor->mode == VISIT_LOAD) {
        *cursor = visitor->error ? NULL : cursor_open(view, location, &visitor->error);
        if (*cursor)
            cursor_restore(*cursor, position.at, &visitor->error);
    }
}
