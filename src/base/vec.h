/* Growable arrays of plain data; a zeroed one is empty. Macros evaluate arguments repeatedly. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Not GLib's macros, whose hint GCC 12 loses before it lays out the code. */
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define VEC(Type)                                                                                  \
    struct {                                                                                       \
        Type *at;                                                                                  \
        size_t count, room;                                                                        \
    }

typedef VEC(uint8_t) Bytes;
typedef VEC(uint64_t) Words;
typedef VEC(uint32_t) Indices;

void *vec_grow(void *at, size_t *room, size_t needed, size_t element_size) G_GNUC_WARN_UNUSED_RESULT
    __attribute__((returns_nonnull));

/* For assertions: the room that vec_grow last gave an array at this address, or 0. */
size_t vec_known_room(const void *at);
/* The address now has an array that did not come from vec_grow. */
void vec_forget_room(const void *at);
/* For good. It is for a process that loads made-up states, which can hold any address. */
void vec_forget_all_rooms(void);

/* Makes room for `extra` more elements, and gives the first of them. Pointers into `vec` lapse. */
#define vec_reserve(vec, extra)                                                                    \
    ({                                                                                             \
        if (UNLIKELY(!(vec)->at || (vec)->room - (vec)->count < (size_t)(extra)))                  \
            (vec)->at =                                                                            \
                vec_grow((vec)->at, &(vec)->room, (vec)->count + (extra), sizeof *(vec)->at);      \
        (vec)->at + (vec)->count;                                                                  \
    })

/* Adds `extra` elements without a value, and gives the first of them. */
#define vec_extend(vec, extra)                                                                     \
    ({                                                                                             \
        size_t extra_ = (extra);                                                                   \
        __auto_type first_ = vec_reserve(vec, extra_);                                             \
        (vec)->count += extra_;                                                                    \
        first_;                                                                                    \
    })

#define vec_push(vec, ...)                                                                         \
    ({                                                                                             \
        __typeof__(*(vec)->at) value_ = __VA_ARGS__;                                               \
        *vec_extend(vec, 1) = value_;                                                              \
    })

#define vec_append(vec, from, length)                                                              \
    ({                                                                                             \
        size_t length_ = (length);                                                                 \
        if (length_)                                                                               \
            memcpy(vec_extend(vec, length_), from, length_ * sizeof *(vec)->at);                   \
    })

/* Lengthens `vec` with zeroed elements until it has at least `length`. */
#define vec_pad(vec, length)                                                                       \
    ({                                                                                             \
        size_t missing_ = (size_t)(length) > (vec)->count ? (length) - (vec)->count : 0;           \
        memset(vec_extend(vec, missing_), 0, missing_ * sizeof *(vec)->at);                        \
    })

/* Removes `length` elements from `index` on, keeping the order of the others. */
#define vec_remove(vec, index, length)                                                             \
    ({                                                                                             \
        size_t index_ = (index), removed_ = (length);                                              \
        (vec)->count -= removed_;                                                                  \
        if ((vec)->at && index_ < (vec)->count)                                                    \
            memmove((vec)->at + index_, (vec)->at + index_ + removed_,                             \
                    ((vec)->count - index_) * sizeof *(vec)->at);                                  \
    })

#define vec_sort(vec, compare)                                                                     \
    ({                                                                                             \
        if ((vec)->count > 1)                                                                      \
            qsort((vec)->at, (vec)->count, sizeof *(vec)->at, compare);                            \
    })

/* The number of leading elements for which `condition` holds of `item`, by bisection. */
#define vec_bisect(vec, item, condition)                                                           \
    ({                                                                                             \
        size_t low_ = 0, high_ = (vec)->count;                                                     \
        while (low_ < high_) {                                                                     \
            size_t middle_ = low_ + (high_ - low_) / 2;                                            \
            __auto_type item = &(vec)->at[middle_];                                                \
            if (condition)                                                                         \
                low_ = middle_ + 1;                                                                \
            else                                                                                   \
                high_ = middle_;                                                                   \
        }                                                                                          \
        low_;                                                                                      \
    })

#define vec_last(vec) (&(vec)->at[(vec)->count - 1])

/* Not __auto_type, in which GCC before 11 keeps the const of a const `vec`. */
#define vec_each(item, vec)                                                                        \
    for (__typeof__(*(vec)->at) *item = (vec)->at; item && item < (vec)->at + (vec)->count; item++)

#define vec_free(vec) (g_free((vec)->at), (vec)->at = NULL, (void)((vec)->count = (vec)->room = 0))

/* Frees a local array at the end of its scope: `auto_vec Words words = {0};` */
#define auto_vec __attribute__((cleanup(vec_cleanup)))
void vec_cleanup(void *vec);

/* -1, 0 or 1, for comparison functions. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

int compare_words(const void *a, const void *b);
