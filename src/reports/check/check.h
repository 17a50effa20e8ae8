/* The searches behind report/check.txt. Each adds to the findings, and reads all events. */
#pragma once

#include "steps/repair/faults.h"
#include "trace/cursor.h"

/* A view with the events of `input`, in which damage ends a location. It is not defined yet. */
View *lenient_view_new(View *input);

/*
 * Finds what only reading shows: damage, and references to nothing. `damages` gets an entry for
 * each location: its error's message, or NULL.
 */
bool find_damage(View *lenient, Findings *findings, GPtrArray *damages, GError **error);

/* Finds what is received before it is sent, and the longest such span in ticks. */
bool find_skew(View *view, Findings *findings, uint64_t *largest, GError **error);
