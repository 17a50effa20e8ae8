/* The words that users know OTF2's enumerations by. */
#pragma once

#include "trace/defs.h"

/* Lower-case names, indexed by value, with NULL at the end. */
extern const char *const paradigm_names[];
extern const char *const role_names[];
extern const char *const location_type_names[];

/* The name of a value, or "unknown" for one that a later OTF2 has added. */
const char *name_of(const char *const *names, uint64_t value);
/* The value of a name in any letter case, or -1. */
int name_find(const char *const *names, const char *name);

/* Is it a routine of MPI, in any of its bindings? */
bool name_is_mpi_routine(const char *name);

/* A region's OTF2_Paradigm. Where that says nothing, the name of an MPI routine does. */
unsigned region_paradigm(const Defs *defs, uint64_t region);
