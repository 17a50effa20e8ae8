/* Reading a view for report/check.txt, even if its files are damaged. */
#pragma once

#include "faults/faults.h"
#include "trace/cursor.h"

/* A view with the events of `input`, in which damage ends a location. It is not defined yet. */
View *lenient_view_new(View *input);

/*
 * Finds what only reading shows: damage, undefined references and unknown records. `damages` has an
 * entry for each location, which gets its error's message.
 */
bool find_damage(View *lenient, FaultCounts *counts, GPtrArray *damages, GError **error);
