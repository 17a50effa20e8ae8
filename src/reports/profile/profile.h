/* The flat profile: calls and time by routine. It is the result of profile_consumer. */
#pragma once

#include "engine/producer.h"
#include "reports/grid.h"
#include "reports/keyed.h"
#include "reports/pass.h"

/* The fields of RmaPut and RmaGet. */
enum { TRANSFER_WINDOW, TRANSFER_REMOTE, TRANSFER_BYTES, TRANSFER_MATCHING };

/* One figure from each of several locations. */
typedef struct {
    Sum sum;
    uint64_t least, most;
    Ref count;
    Ref most_at; /* the first location with the most */
} Spread;

void spread_add(Spread *spread, uint64_t value, Ref location);

static inline double spread_mean(const Spread *spread)
{
    return spread->count ? (double)spread->sum / spread->count : 0;
}

typedef struct {
    const Routine *routine;
    uint64_t calls;
    Sum inclusive;
    Spread exclusive; /* over the locations that call it */
} Cost;

typedef struct {
    uint64_t span;          /* from its first event to its last */
    uint64_t communicating; /* in MPI, other than to start or end it */
    bool has_calls;
} LocationCost;

typedef struct {
    VEC(Cost) costs;         /* by routine */
    VEC(const Cost *) order; /* those that were called, by falling exclusive time */
    VEC(LocationCost) locations;
    Sum ticks; /* in calls */
    uint64_t calls;
    Ref callers; /* locations with calls */
} Profile;

const Profile *view_profile(View *view, GError **error);

/* The table of profile.txt, with at most `limit` rows, of the `wanted` routines or with NULL all.
 */
Grid *profile_grid(View *view, const Profile *profile, bool (*wanted)(const Routine *),
                   size_t limit);
/* The table of facts with which summary.txt begins. */
Grid *summary_grid(View *view, GError **error);

/* "3" for the first thread of rank 3, "3.1" for its second; else the location's name. */
char *location_label(View *view, Ref location);

extern const FileClass summary_report, profile_report, profile_csv, calltree_report, folded_stacks,
    mpi_report, matrix_csv, openmp_report, gpu_report, io_report, counters_report;
