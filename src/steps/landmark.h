/* The first call of a region, by which clocks are aligned. */
#pragma once

#include "trace/cursor.h"

typedef struct {
    uint64_t start, end;
    bool found; /* not if there is no such call, or the first one never ends */
} Landmark;

/*
 * Fills a zeroed `call` with the location's first call of a region whose slot is `chosen`. It may
 * stop looking for calls that start after `*horizon`, which can be NULL, and can change meanwhile.
 */
bool landmark_find(View *view, Ref location, const Bytes *chosen, const _Atomic uint64_t *horizon,
                   Landmark *call, GError **error);
