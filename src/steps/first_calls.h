/* The landmark by which steps align processes and traces. */
#pragma once

#include "steps/patterns.h"

typedef struct {
    uint64_t start, end;
    bool found;
} FirstCall;

/* Fills `firsts`, which is zeroed, with each rank's first complete call of one of the regions. */
bool find_first_calls(View *view, const Patterns *regions, FirstCall *firsts, GError **error);
