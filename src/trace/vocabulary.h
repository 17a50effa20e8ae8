/* Names from standards and tools, which tell nothing about a program or its site. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    MPI_ROUTINES, /* in any letter case, as Fortran has them */
    ROUTINES,     /* of other standard APIs, and the regions of measurement systems */
    CONSTRUCTS,   /* of OpenMP and OpenACC, without their place in the source */
    SYSTEM_CALLS, /* of the C library, whose plain names a program may use for its own functions */
    TERMS,        /* for threads, communicators, paradigms, attributes, counters and units */
    VOCABULARIES,
} NameClass;

/* Is all of `text` an entry? Looking like one is not enough. */
bool vocabulary_has(NameClass vocabulary, const char *text);
