/* Reading a view for report/check.txt, even if its files are damaged. */
#pragma once

#include "steps/repair/faults.h"
#include "trace/cursor.h"

/* A view with the events of `input`, in which damage ends a location. It is not defined yet. */
View *lenient_view_new(View *input);

/*
 * Finds what only reading shows: damage, and undefined references. `damages` gets an entry for
 * each location: its error's message, or NULL. A sound view costs only the reports' first pass.
 */
bool find_damage(View *lenient, FaultCounts *findings, GPtrArray *damages, GError **error);
