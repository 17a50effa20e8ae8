#include "base/vec.h"

#include "base/assertions.h"
#include "base/lock.h"

static Lock rooms_lock;
static GHashTable *rooms; /* only with assertions */
static bool forgets_all;

static void note_room(const void *at, size_t room)
{
    HOLD(&rooms_lock);
    if (!rooms)
        rooms = g_hash_table_new(NULL, NULL);
    /* Inverted, or a leak checker would take every array to be reachable. */
    g_hash_table_insert(rooms, GSIZE_TO_POINTER(~(uintptr_t)at), GSIZE_TO_POINTER(room));
}

size_t vec_known_room(const void *at)
{
    HOLD(&rooms_lock);
    return rooms && !forgets_all
               ? GPOINTER_TO_SIZE(g_hash_table_lookup(rooms, GSIZE_TO_POINTER(~(uintptr_t)at)))
               : 0;
}

void vec_forget_room(const void *at)
{
    note_room(at, 0);
}

void vec_forget_all_rooms(void)
{
    HOLD(&rooms_lock);
    forgets_all = true;
}

void *vec_grow(void *at, size_t *room, size_t needed, size_t element_size)
{
    /* Each step takes the allocator's lock, and while an array is small, its slack costs little. */
    size_t more = *room * element_size < 4096 ? 2 * *room : *room / 2;
    *room = MAX(MAX(needed, *room + more), 4);
    at = g_realloc_n(at, *room, element_size);
    if (ASSERTIONS)
        note_room(at, *room);
    return at;
}

void vec_cleanup(void *vec)
{
    void *at;
    memcpy(&at, vec, sizeof at);
    g_free(at);
}

int compare_words(const void *a, const void *b)
{
    return ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}
