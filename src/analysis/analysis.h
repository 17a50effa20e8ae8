/*
 * An analysis turns the events of a view into one result, which lives as long as the view.
 *
 * The scheduler decodes each location once for all analyses that are wanted together. Each has a
 * state for each location, and adds the states to its result rank by rank, in rising order; so a
 * result is the same on any number of threads, and under froomfs-mpi. Within a rank, a thread is
 * read after the one that forks it, and accelerators after all threads.
 */
#pragma once

#include "analysis/scope.h"
#include "trace/cursor.h"
#include "trace/routines.h"

/* The states of one analysis for the locations of a rank. A location without a rank is alone. */
typedef struct {
    View *view;
    const Routines *routines;
    Ref rank; /* or NO_REF */
    const Ref *locations;
    size_t count;
    void *states; /* an array */
    size_t state_size;
} RankStates;

static inline void *rank_state(const RankStates *rank, size_t place)
{
    return (char *)rank->states + place * rank->state_size;
}

typedef struct AnalysisRank AnalysisRank;

/* The next events of a location. */
typedef struct {
    View *view;
    const Routines *routines;
    Ref location;
    const Batch *batch;   /* with calling contexts as plain calls; see trace/unwind.h */
    const Batch *records; /* as they are in the view */
    uint64_t first;       /* the ordinal of the first of those */
    bool is_last;
    const Cursor *cursor; /* may be looked at with the last batch */
    const void *result;   /* only what `begin` has set may be read */
    void *scratch;

    /* Private. */
    const AnalysisRank *rank;
    size_t analysis; /* its index in the pass */
} AnalysisInput;

/*
 * A result, a state and a scratch area start zeroed, and are states as in base/visit.h. Whatever is
 * not needed may be left out.
 */
typedef struct Analysis Analysis;
struct Analysis {
    size_t size;
    VisitFunc *visit;
    const void *initial; /* what the result starts as, for an analysis that is made at run time */
    size_t state_size;
    VisitFunc *visit_state;
    /* For what is too large to make anew for each location. It serves one after another. */
    size_t scratch_size;
    VisitFunc *visit_scratch;

    bool (*applies)(View *view); /* if not, it is run only for view_analysis */
    const Analysis *needs;       /* its result is complete before `begin` */
    const Analysis *includes;    /* its result begins with that one's, which then needs no pass */
    bool of_uncut;               /* reports want it of the uncut view; see scope.h */
    bool ignores_wait_calls;     /* the calls that diagnose adds for waits are hidden from it */

    bool (*begin)(void *result, View *view, GError **error);
    bool (*feed)(void *state, const AnalysisInput *input, GError **error);
    /* When a rank's states are complete, and beside other ranks. */
    bool (*end_rank)(const RankStates *rank, GError **error);
    /* It may take arrays out of the states, which are cleared afterwards. */
    void (*add_rank)(void *result, const RankStates *rank);
    bool (*finish)(void *result, View *view, GError **error);
};

#define ANALYSES(...) ((const Analysis *const[]){__VA_ARGS__, NULL})

/* Runs a pass for it alone, unless the result is there. */
const void *view_analysis(View *view, const Analysis *analysis, GError **error);

/*
 * Makes the results of all `wanted` that apply, in as few passes as their needs allow. Whoever has
 * had a pass and needs another is likely to ask for more, so that one takes the `likely` along.
 * Both lists end with NULL, and `likely` may be NULL.
 */
bool view_analyse(View *view, const Analysis *const *wanted, const Analysis *const *likely,
                  GError **error);

/* The same for those of them that are wanted of a scope's uncut view, and `also` unless it is NULL.
 */
bool scope_analyse(const Scope *scope, const Analysis *const *wanted, const Analysis *also,
                   const Analysis *const *likely, GError **error);

/* Fills a zeroed state for each of `analyses` from one location, without any result. */
bool location_analyse(View *view, Ref location, const Analysis *const *analyses,
                      void *const *states, GError **error);

/* The same analysis's state for a location of the rank that is complete by now; or NULL. */
const void *analysis_earlier_state(const AnalysisInput *input, Ref location);
