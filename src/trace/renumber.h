/* Location ids as Score-P gives them, for the steps that change which locations there are. */
#pragma once

#include "trace/defs.h"

/* Gives thread t of rank p the id t << 32 | p. Other locations follow the threads, and other
 * groups the ranks. Only the ids change: every location keeps its place in `defs`. */
void renumber_locations(Defs *defs);
