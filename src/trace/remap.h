/* Renumbering, uniting and removing definitions, and making the events follow. */
#pragma once

#include "trace/batch.h"
#include "trace/defs.h"

/* For each space, the new id of each old one, or NO_REF. An empty array keeps a space's ids. */
typedef struct {
    Indices to[SPACE_COUNT];
} Remap;

void remap_clear(Remap *remap);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Remap, remap_clear)

static inline Ref remap_ref(const Remap *remap, Space space, uint64_t ref)
{
    return ref < remap->to[space].count ? remap->to[space].at[ref] : (Ref)ref;
}

/* The map of a space, for writing. It starts as the identity. */
Ref *remap_space(Remap *remap, const Defs *defs, Space space);

/*
 * Completes a remap in which some definitions have been set to NO_REF: removes whatever requires
 * them too, and numbers the rest densely. A marker keeps its place, with an undefined scope.
 */
void remap_close(Remap *remap, const Defs *defs);

/* A copy of `def`, owned by `owner`, with new references. A group loses its removed members. */
Def *remap_def(const Remap *remap, Defs *owner, const Def *def);

/* Applies a remap onto dense ids. Of definitions that get the same id, the first one stays. */
void remap_defs(const Remap *remap, Defs *defs);

/* Changes the references of one event. Those to removed definitions become undefined. */
void remap_event(const Remap *remap, Batch *batch, Event *event);
void remap_batch(const Remap *remap, Batch *batch);
