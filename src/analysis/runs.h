/* Several runs of a program, each after the same chain: the data of a view that compares. */
#pragma once

#include "trace/view.h"

typedef struct {
    const char *name; /* its input's, or "source" */
    View *view;
} ComparedRun;

typedef VEC(ComparedRun) ComparedRuns; /* the source first */
