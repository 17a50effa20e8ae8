/* What waits.txt and queues.txt say, and check.txt of clocks, from the one sweep that they share.
 */
#pragma once

#include "reports/pass.h"
#include "reports/waiting/peaks.h"
#include "steps/repair/faults.h"
#include "survey/stay.h"

typedef enum {
    CAUSE_LATE_SENDER,
    CAUSE_LATE_RECEIVER,
    CAUSE_BARRIER,
    CAUSE_ALL_TO_ALL,
    CAUSE_LATE_ROOT,
    CAUSE_EARLY_ROOT,
    CAUSE_OTHER_COLLECTIVE,
    CAUSE_COUNT,
} Cause;

/* Spans of time, in ticks. */
typedef struct {
    Sum total;
    uint64_t count, longest;
} Spans;

static inline void spans_add(Spans *spans, Spans more)
{
    spans->total += more.total;
    spans->count += more.count;
    spans->longest = MAX(spans->longest, more.longest);
}

typedef struct {
    Spans waits;
    Key first; /* the start and the location of the first call that waits */
    uint32_t path;
    Cause cause;
} PathWaits;

typedef struct {
    Spans stays;
    Pieces pieces; /* at the end: one, or none if the queue was always empty */
} QueueUse;

typedef struct {
    Sum time;   /* from first to last event, of its locations that communicate */
    Sum waited; /* for others */
    Sum caused; /* what others have waited for it */
    QueueUse queues[QUEUE_COUNT];
} RankWaits;

typedef struct {
    CallPaths paths;
    VEC(PathWaits) by_path; /* by `first` */
    VEC(RankWaits) ranks;
    uint64_t messages, collectives;     /* that are whole */
    uint64_t lone_sends, lone_receives; /* that have no other end */
    uint64_t lone_collectives;          /* calls for which some member has no record */
    uint64_t bare_records;              /* that lie in no MPI call */
    uint64_t impossible;                /* operations that end before their cause begins */
    FaultCounts early;                  /* of those, the ones that prove the clocks to disagree */
    uint64_t skew;                      /* the most that one of them is early, in ticks */
} Waiting;

/* Runs the sweep at first. The result lives as long as the view. */
const Waiting *view_waiting(View *view, GError **error);

/* Appends what could not be judged, and why. */
void waiting_append_doubts(const Waiting *waiting, GString *text);
