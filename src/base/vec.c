#include "base/vec.h"

void *vec_grow(void *at, size_t *room, size_t needed, size_t element_size)
{
    *room = MAX(MAX(needed, *room + *room / 2), 4);
    return g_realloc_n(at, *room, element_size);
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
