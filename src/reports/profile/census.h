/* How many events there are of each kind, and their size. It is the result of census_consumer. */
#pragma once

#include "reports/profile/profile.h"

typedef struct {
    uint64_t events[EV_LIMIT];
    uint64_t bytes[EV_LIMIT]; /* in the view's event files, with attributes and timestamps */
    Table samples;            /* the routine that calling-context samples hit -> their number */
} Census;

const Census *view_census(View *view, GError **error);
uint64_t census_events(const Census *census);
