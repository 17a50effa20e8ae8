/* Who is who in a trace: ranks, threads, and what a rank in a communicator means. */
#pragma once

#include "base/table.h"
#include "trace/defs.h"

typedef struct {
    Ref rank;   /* of its process, or of the process that made its accelerator; or NO_REF */
    Ref thread; /* its place among the CPU threads of its process; NO_REF if it is none */
    /*
     * The location that stands for all that share requests and channels with this one: the first
     * CPU thread of the same process, or itself if it is no CPU thread.
     */
    Ref process;
    Ref next; /* the process's next location, or NO_REF */
} LocationInfo;

typedef struct {
    const Defs *defs;
    VEC(LocationInfo) places; /* by location */
    Indices first_threads; /* by rank: its first CPU thread, or its MPI location if it has none */
    Indices process_ranks; /* by location group; NO_REF for one that only holds metrics */
    const Def *locations_of[256]; /* by paradigm: its COMM_LOCATIONS group */
    Table on_side_b; /* the pairs (inter-communicator, process) that are in its second group */
} Layout;

/* Has its process other locations? */
static inline bool layout_has_siblings(const Layout *layout, Ref location)
{
    const LocationInfo *place = &layout->places.at[location];
    return place->process != location || place->next != NO_REF;
}

/* `defs` must be normalized, and outlive the layout. */
Layout *layout_new(const Defs *defs);
void layout_free(Layout *layout);

static inline Ref layout_rank_count(const Layout *layout)
{
    return (Ref)layout->first_threads.count;
}

/* The group in which `location` counts its peers on `comm`; NULL if `comm` is undefined. */
const Def *layout_peer_group(const Layout *layout, uint64_t comm, Ref location);

/* The location at this place of a COMM_GROUP's member list, or NO_REF. */
Ref layout_member(const Layout *layout, const Def *group, uint64_t place);

/* The location that `rank` means in a record of `location` on `comm`, or NO_REF. */
Ref layout_peer(const Layout *layout, uint64_t comm, Ref location, uint64_t rank);

/* The same for a rank on a window. */
static inline Ref layout_window_peer(const Layout *layout, uint64_t window, Ref location,
                                     uint64_t rank)
{
    return layout_peer(layout, defs_word(layout->defs, SPACE_WINDOW, window, WINDOW_COMM), location,
                       rank);
}

/* Is this a communicator that means another process to each, like MPI_COMM_SELF? */
bool layout_is_self(const Layout *layout, uint64_t comm);

/* The paradigm of a communicator, or NO_REF. */
uint64_t layout_paradigm(const Layout *layout, uint64_t comm);

/* The location that forks the threads of a team; NO_REF if `comm` is none. */
Ref layout_team_master(const Layout *layout, uint64_t comm);
