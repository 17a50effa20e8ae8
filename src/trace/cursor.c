#include "trace/cursor.h"

#include "base/assertions.h"

#include <inttypes.h>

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

static bool is_defined(const Defs *defs, Space space, uint64_t ref)
{
    return space == SPACE_NONE || ref == NO_REF || ref < defs_count(defs, space);
}

/* What is wrong with an event on its own, or NULL. */
static const char *find_breach(const Defs *defs, const Batch *batch, const Event *event)
{
    if (event->kind < EV_FIRST || event->kind >= EV_LIMIT)
        return "is of no kind";
    if (event->payload > batch->words.count ||
        event->payload + event_field_count(batch, event) +
                (size_t)event_attribute_count(batch, event) * sizeof(Attribute) / sizeof(uint64_t) >
            batch->words.count)
        return "has a payload outside its batch";
    if ((event_enters(event) || event_leaves(event)) &&
        !is_defined(defs, SPACE_REGION, event_region(event)))
        return "has an undefined region";
    const Schema *schema = &event_kinds[event->kind].schema;
    size_t count = event_field_count(batch, event);
    if (event->kind == EV_ENTER || event->kind == EV_LEAVE ? count : !schema_allows(schema, count))
        return "has other fields than its kind";
    for (size_t i = 0; i < count; i++) {
        const uint64_t *fields = event_fields(batch, event);
        if (!is_defined(defs, schema_space(schema, fields, i), fields[i]))
            return "has a field that refers to no definition";
    }
    for (size_t i = 0; i < event_attribute_count(batch, event); i++) {
        const Attribute *attribute = &event_attributes(batch, event)[i];
        if (!is_defined(defs, SPACE_ATTRIBUTE, attribute->attribute) ||
            !is_defined(defs, type_space(attribute->type), attribute->value))
            return "has an attribute that refers to no definition";
    }
    return NULL;
}

/* Loading asserts that the copy shares nothing. So any run tries what only a small cache needs. */
static void copy_state(const Cursor *cursor)
{
    const ViewClass *class = cursor->view->class;
    auto_vec Bytes saved = {0};
    if (!state_save(cursor->state, class->state_size, class->visit, &saved))
        return;
    g_autofree void *copy = g_malloc0(class->state_size);
    state_load(copy, class->state_size, class->visit, &saved, NULL);
    state_clear(copy, class->state_size, class->visit);
}

/* The contract between views: what any view may assume of its input's batches. */
static void assert_contract(Cursor *cursor, const Batch *batch)
{
    const View *view = cursor->view;
    const char *name = view->label ? view->label : "an unnamed view";
    /* A source that is being salvaged is read only by the view that puts it in order. */
    bool any_order = view->salvaging && !view->input;
    batch_each (event, batch) {
        const char *breach = event->time < cursor->checked_time && !any_order
                                 ? "turns time back"
                                 : find_breach(view->defs, batch, event);
        assert_that(!breach, "%s: event %" PRIu64 " of location %u %s", name,
                    cursor->tally.events - batch->events.count +
                        (uint64_t)(event - batch->events.at),
                    cursor->location, breach);
        cursor->checked_time = event->time;
    }
    assert_that(!view->class->keeps_counts || !cursor->ended || !cursor->input ||
                    cursor->tally.events == cursor->input->tally.events,
                "%s: location %u does not keep its count", name, cursor->location);
    if (__builtin_popcountll(++cursor->checked_batches) == 1)
        copy_state(cursor);
}

bool cursor_next(Cursor *cursor, Batch *batch, size_t wanted, GError **error)
{
    batch_reset(batch);
    cursor->wanted = wanted;
    if (!cursor->ended && !pull(cursor, batch, error))
        return false;
    cursor->tally.events += batch->events.count;
    /* A source may read its own events to find the definitions that they lack. */
    if (ASSERTIONS && (cursor->view->input || once_is_done(&cursor->view->defined)))
        assert_contract(cursor, batch);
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
        if (visitor->mode == VISIT_LOAD) {
            state_clear(cursor->state, class->state_size, class->visit);
            cursor->checked_time = 0;
        }
        visit_state(visitor, &cursor->ended, sizeof cursor->ended, NULL);
        visit_state(visitor, &cursor->tally, sizeof cursor->tally, NULL);
        visit_state(visitor, cursor->state, class->state_size, class->visit);
    }
}

bool cursor_save(Cursor *cursor, Bytes *saved)
{
    return state_save(cursor, 0, visit_position, saved);
}

bool cursor_restore(Cursor *cursor, const Bytes *saved, GError **error)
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
    Extents *loaded = g_steal_pointer(&visitor->loaded); /* `position` is no part of the state. */
    visit_state(visitor, &position.count, sizeof position.count, NULL);
    visit_vec(visitor, &position);
    visitor->loaded = loaded;
    if (visitor->mode == VISIT_LOAD) {
        *cursor = visitor->error ? NULL : cursor_open(view, location, &visitor->error);
        if (*cursor)
            cursor_restore(*cursor, &position, &visitor->error);
    }
}
