/* The regions that a filter can keep out of a measurement. */
#pragma once

#include "trace/view.h"

/* False for what Score-P always records: MPI, OpenMP and the like, and its own regions. */
bool region_is_filterable(const Defs *defs, Ref region);

/*
 * By region slot, 1 for those that a step may choose by their events: the filterable ones that are
 * no parent in the context tree. The array lives as long as the view.
 */
const Bytes *regions_removable(View *view, GError **error);

/* The words that a Score-P filter file reserves, ending with NULL. */
extern const char *const filter_keywords[];

/* Appends a word of such a file that matches this name, which is not empty. */
void filter_append_name(GString *text, const char *name);
