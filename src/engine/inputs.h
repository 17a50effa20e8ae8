/* The files that were named on the command line. A step can open nothing else. */
#pragma once

#include "trace/view.h"

typedef struct {
    char *name, *path;
    char *stem; /* the name without its extension */
    bool is_trace;
    Lock lock;
    _Atomic(View *) views[2]; /* as it is, and for salvaging */
    atomic_bool is_matched;   /* both are known to be of the same files */
} Input;

typedef struct {
    Input *source;
    VEC(Input *) others;
} Inputs;

/* Opens the source and each `[NAME=]PATH` of `words`, which ends with NULL. */
Inputs *inputs_open(const char *source, char *const *words, GError **error);
void inputs_free(Inputs *inputs);

/* By name or stem. The error lists the inputs that there are. */
Input *inputs_find(const Inputs *inputs, const char *name, GError **error);

/* A new reference to the view of a trace, which may not be defined yet. */
View *input_view(Input *input, bool salvage, GError **error);
