/* Making definitions acceptable to the strictest readers. */
#pragma once

#include "trace/remap.h"

/*
 * Takes dense definitions in which any reference may be NO_REF, and establishes what every view
 * promises and every step may assume:
 *
 *  - required references are defined, by placeholders if need be, and lead to the right kind;
 *  - a parent has a lower id than its children, so there are no cycles;
 *  - a paradigm has one COMM_LOCATIONS group, before its other groups, and at most one COMM_SELF;
 *  - the members of a COMM_GROUP are places in that COMM_LOCATIONS group;
 *  - values and metric members have known types, and names that readers need are defined;
 *  - nothing has two properties of one name, and no paradigm is defined twice.
 *
 * `remap`, empty at first, receives the changes of id, which the events must follow.
 */
void defs_normalize(Defs *defs, Remap *remap);

/* Adds a definition to stand for one that is missing, and whatever that requires in turn. */
Ref defs_add_placeholder(Defs *defs, Space space, const char *name);

/* Adds the COMM_GROUP of all members of a COMM_LOCATIONS group. */
Ref defs_add_ranks_of(Defs *defs, const Def *locations);
