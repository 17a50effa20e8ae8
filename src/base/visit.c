#include "base/visit.h"

#include "base/assertions.h"

static bool can_load(Visitor *visitor, size_t count, size_t size)
{
    size_t bytes;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes <= visitor->left)
        return true;
    return !visitor->error && fail(&visitor->error, ERROR_DAMAGED, "a saved state is cut off");
}

static void visit_plain(Visitor *visitor, void *data, size_t count, size_t element_size)
{
    size_t size = count * element_size;
    if (visitor->mode == VISIT_SAVE) {
        visitor->size += size;
        if (visitor->saved)
            vec_append(visitor->saved, data, size);
    } else if (visitor->mode == VISIT_LOAD && size) {
        if (!can_load(visitor, 1, size)) {
            memset(data, 0, size);
            return;
        }
        memcpy(data, visitor->next, size);
        visitor->next += size;
        visitor->left -= size;
        /* Bytes and words own no array, though a state that is saved in them looks like one. */
        if (visitor->loaded && element_size >= sizeof(Bytes))
            vec_push(visitor->loaded, {data, size});
    }
}

void visit_state(Visitor *visitor, void *state, size_t size, VisitFunc *visit)
{
    visit_plain(visitor, state, 1, size);
    if (visit)
        visit(visitor, state);
}

void *visit_array(Visitor *visitor, void *at, size_t *count, size_t *room, size_t element_size)
{
    if (visitor->mode == VISIT_FREE) {
        g_free(at);
        return NULL;
    }
    if (visitor->mode == VISIT_LOAD) {
        *room = *count = can_load(visitor, *count, element_size) ? *count : 0;
        at = g_malloc_n(*count, element_size);
        if (ASSERTIONS)
            vec_forget_room(at);
    }
    visit_plain(visitor, at, *count, element_size);
    return at;
}

bool state_save(void *state, size_t size, VisitFunc *visit, Bytes *saved)
{
    size_t before = saved->count;
    Visitor visitor = {VISIT_SAVE, .saved = saved};
    visit_state(&visitor, state, size, visit);
    if (visitor.refused)
        saved->count = before;
    return !visitor.refused;
}

size_t state_size(void *state, size_t size, VisitFunc *visit)
{
    Visitor visitor = {.mode = VISIT_SAVE};
    visit_state(&visitor, state, size, visit);
    return visitor.size;
}

/*
 * An array that a visit function does not name is loaded as plain data, and so has two owners. It
 * shows as the address, a count and the room of an array that has grown, which no loaded one has.
 */
static void assert_unshared(const struct iovec *extent)
{
    Bytes array;
    for (size_t offset = 0; offset + sizeof array <= extent->iov_len; offset += sizeof(void *)) {
        memcpy(&array, (char *)extent->iov_base + offset, sizeof array);
        assert_that(
            !array.at || !array.room || array.count > array.room ||
                vec_known_room(array.at) != array.room,
            "a visit function forgets the array at byte %zu of %zu, so a loaded state shares it",
            offset, extent->iov_len);
    }
}

bool state_load(void *state, size_t size, VisitFunc *visit, const Bytes *saved, GError **error)
{
    auto_vec Extents loaded = {0};
    Visitor visitor = {VISIT_LOAD, .next = saved->at, .left = saved->count,
                       .loaded = ASSERTIONS ? &loaded : NULL};
    visit_state(&visitor, state, size, visit);
    vec_each (extent, &loaded)
        assert_unshared(extent);
    if (visitor.error)
        g_propagate_error(error, visitor.error);
    return !visitor.error;
}

void state_clear(void *state, size_t size, VisitFunc *visit)
{
    visit_state(&(Visitor){.mode = VISIT_FREE}, state, size, visit);
    if (size)
        memset(state, 0, size);
}
