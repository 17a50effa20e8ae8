/* The time that calls lose to late partners, and its totals. wait_states.h lists it by time. */
#pragma once

#include "analysis/scope.h"
#include "analysis/spread.h"
#include "comm/dependency.h"

typedef struct {
    uint64_t from, to;
    WaitCause cause;
    PointRef source; /* whose `enter` ends it; NO_POINT where a thread's records do not say */
} Wait;

/* One call of a location, or one point that lies in none. */
typedef struct {
    PointRef first;
    uint32_t end; /* the index after its last point */
    /*
     * In time order. A call waits once for the last of its partners, and then perhaps for a late
     * receiver. The root of a reduction waits first for any member, and then for the last.
     */
    Wait waits[3];
    unsigned wait_count;
    bool is_judged;
} CommCallWaits;

/* For the call that begins with this point. The next one begins at its `end`. */
void comm_call_waits(const CommModel *model, PointRef first, CommCallWaits *result);

typedef struct {
    Sum ticks;
    uint64_t count, longest;
} WaitTotal;

static inline void wait_total_add(WaitTotal *total, WaitTotal part)
{
    total->ticks += part.ticks;
    total->count += part.count;
    total->longest = MAX(total->longest, part.longest);
}

typedef struct {
    Key key; /* a path and a cause, as path << 32 | cause; then a rank of the view, or NO_REF */
    WaitTotal total;
} PathWaits;

static inline uint32_t path_waits_path(const PathWaits *row)
{
    return (uint32_t)(row->key.a >> 32);
}

static inline WaitCause path_waits_cause(const PathWaits *row)
{
    return (WaitCause)(uint32_t)row->key.a;
}

typedef struct {
    Sum waited, caused;
} RankWaits;

/* The waits of the uncut view, clipped to this one. */
typedef struct {
    const Scope *scope;
    const CommModel *model;
    const Routines *routines; /* of the model's paths */
    VEC(PathWaits) paths;     /* in the order of their keys */
    VEC(RankWaits) ranks;
    Bytes has_waited; /* by location of this view */
    VEC(Sum) judged;  /* by routine: the time of its calls of which all is known, waits included */
    uint64_t judged_calls;
    WaitTotal causes[CAUSE_COUNT], all;
} Waits;

/* Of the calls that have waited. */
static inline uint32_t path_waits_routine(const Waits *waits, const PathWaits *row)
{
    return waits->model->paths.all.at[path_waits_path(row)].routine;
}

/* Lives as long as the view. */
const Waits *view_waits(View *view, GError **error);
