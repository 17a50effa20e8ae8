/* The words that users know OTF2's enumerations by. */
#pragma once

#include "trace/defs.h"

/* Lower-case names, indexed by value, with NULL at the end. */
extern const char *const paradigm_names[];
extern const char *const role_names[];

/* The name of a value, or "unknown" for one that a later OTF2 has added. */
const char *name_of(const char *const *names, uint64_t value);
/* The value of a name in any letter case, or -1. */
int name_find(const char *const *names, const char *name);

/* A region's OTF2_Paradigm. Some producers mark MPI only by the name; that counts too. */
unsigned region_paradigm(const Defs *defs, uint64_t region);
