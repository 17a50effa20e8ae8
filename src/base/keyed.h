/* Rows of figures that are found by a key. A row is a struct whose first member is `Key key`. */
#pragma once

#include "base/table.h"

#define KEYED(Row)                                                                                 \
    struct {                                                                                       \
        VEC(Row) rows;                                                                             \
        Table index;                                                                               \
    }

/* The row with this key, which is otherwise zeroed if it is new. Pointers to other rows lapse. */
#define keyed_row(keyed, ...)                                                                      \
    ({                                                                                             \
        Key key_ = __VA_ARGS__;                                                                    \
        size_t place_ = table_get(&(keyed)->index, key_);                                          \
        if (UNLIKELY(place_ - 1 >= (keyed)->rows.count)) {                                         \
            vec_push(&(keyed)->rows, {.key = key_});                                               \
            table_set(&(keyed)->index, key_, place_ = (keyed)->rows.count);                        \
        }                                                                                          \
        &(keyed)->rows.at[place_ - 1];                                                             \
    })

/* Puts the rows in the order of their keys. They cannot be found by key afterwards. */
#define keyed_sort(keyed) (table_clear(&(keyed)->index), vec_sort(&(keyed)->rows, compare_keyed))

#define keyed_visit(visitor, keyed)                                                                \
    (table_visit(visitor, &(keyed)->index), visit_vec(visitor, &(keyed)->rows))

#define keyed_clear(keyed) (table_clear(&(keyed)->index), vec_free(&(keyed)->rows))

static inline int compare_keyed(const void *a, const void *b)
{
    return key_compare(*(const Key *)a, *(const Key *)b);
}
