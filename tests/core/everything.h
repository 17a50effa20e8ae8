/* An archive with every kind of record. */
#pragma once

#include <stdbool.h>

/* The notation of a trace with every kind of definition, and on each of its three locations every
 * kind of event and every type of attribute. With `extreme`, events come many times over, with
 * numbers of every width and references that are undefined. */
const char *everything(bool extreme);

/* Rewrites a location's files as a big-endian machine would have written them. */
void make_big_endian(const char *anchor, unsigned long long location);
