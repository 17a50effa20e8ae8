/* TAU writes all that it knows of a region into its name: "void f(int) C [{a.c} {1,1}-{3,1}]". */
#pragma once

#include "trace/defs.h"

/* The length of the name without the place in the source, and without spaces at its end. */
size_t tau_name_length(const char *name);

/*
 * If TAU has written these definitions, gives each region its name, file and lines apart, and the
 * paradigm that the name alone implies. The canonical name stays as it was written.
 */
void tau_split_regions(Defs *defs);
