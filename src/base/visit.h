/*
 * Saving, loading and freeing state through one description of it.
 *
 * A state is a struct of plain data and arrays, without other pointers. Its visit function names
 * the arrays, and that is all that checkpoints, the index on disk and clean-up need of it.
 */
#pragma once

#include "base/error.h"
#include "base/vec.h"

#include <sys/uio.h>

typedef VEC(struct iovec) Extents;

typedef struct {
    enum { VISIT_SAVE, VISIT_LOAD, VISIT_FREE } mode;
    Bytes *saved;        /* grows while saving; with NULL, the bytes are only counted */
    size_t size;         /* of all that has been saved */
    const uint8_t *next; /* advances while loading */
    size_t left;         /* bytes from there on; what lies beyond is an error, and loads as zeros */
    Extents *loaded;     /* for assertions, unless NULL: filled memory that may own arrays */
    bool refused;        /* set by a state that cannot be saved */
    GError *error;       /* set if a part of the state cannot be made again */
} Visitor;

typedef void VisitFunc(Visitor *visitor, void *state);

/* A whole state: its plain data, then its arrays through `visit`, which may be NULL. */
void visit_state(Visitor *visitor, void *state, size_t size, VisitFunc *visit);

/* An array in a state. If its elements hold arrays, use visit_nested. */
#define visit_vec(visitor, vec)                                                                    \
    ((vec)->at = visit_array(visitor, (vec)->at, &(vec)->count, &(vec)->room, sizeof *(vec)->at))

#define visit_nested(visitor, vec, visit_element)                                                  \
    ({                                                                                             \
        if ((visitor)->mode != VISIT_FREE)                                                         \
            visit_vec(visitor, vec);                                                               \
        for (size_t i_ = 0; i_ < (vec)->count; i_++)                                               \
            visit_element(visitor, &(vec)->at[i_]);                                                \
        if ((visitor)->mode == VISIT_FREE)                                                         \
            vec_free(vec);                                                                         \
    })

/* An array whose content need not survive: it is empty after loading. */
#define visit_scratch(visitor, vec)                                                                \
    ({                                                                                             \
        if ((visitor)->mode == VISIT_LOAD)                                                         \
            (vec)->at = NULL;                                                                      \
        if ((visitor)->mode != VISIT_SAVE)                                                         \
            vec_free(vec);                                                                         \
    })

void *visit_array(Visitor *visitor, void *at, size_t *count, size_t *room, size_t element_size);

/* Appends the state to `saved`; false, with `saved` as it was, if the state refuses. */
bool state_save(void *state, size_t size, VisitFunc *visit, Bytes *saved);
/* The number of bytes that this would append, which is about the memory that the state takes. */
size_t state_size(void *state, size_t size, VisitFunc *visit);
/* Overwrites a state that owns nothing. After a failure it must still be cleared. */
bool state_load(void *state, size_t size, VisitFunc *visit, const Bytes *saved, GError **error);
/* Frees what the state owns, and zeroes it. */
void state_clear(void *state, size_t size, VisitFunc *visit);
