/*
 * The messages and collectives of a view in one sweep, each record with the call that made it.
 *
 * Calls are followed batch by batch, so only the records of operations are merged by time. In the
 * operations that come out, the `ordinal` of a EventRef is the number of its Call.
 */
#pragma once

#include "survey/matcher.h"
#include "trace/routines.h"
#include "trace/stack.h"

#define STILL_RUNNING UINT64_MAX

/* How long a call waits, from its start, for a location that is late. */
typedef struct {
    uint64_t ticks;
    uint32_t cause;
    Ref culprit;
} Delay;

/*
 * The time in which a call of a communication routine is the innermost one. A record in any other
 * region has a Call of no length to itself, since nothing says how long it blocked.
 */
typedef struct {
    uint64_t start, end; /* `end` is STILL_RUNNING only if it lies past every record taken so far */
    uint32_t path;
    Ref location;
    uint32_t references;
    bool blocks;     /* it is one of a communication routine */
    Delay delays[2]; /* for the user, and zero at first */
} Call;

/* Path 0 is outside all calls. */
typedef struct {
    uint32_t parent, routine;
} CallPath;

typedef VEC(CallPath) CallPaths;

typedef struct {
    CallStack stack;
    uint64_t first, last; /* the times of its first and last event so far */
    uint64_t changed;     /* the time of its last Enter or Leave */
    uint32_t call;        /* the number + 1 of the Call that is still running */
    Indices calls;        /* for each record that is left in its batch */
    bool has_comm;
} Caller;

/* Set `view` in a zeroed Exchange, which must not move afterwards. */
typedef struct {
    View *view;
    /* Optional: hears of each Call when the last of its operations has been released. */
    void (*settle)(void *data, const Call *call);
    void *data;

    uint64_t now;
    uint64_t bare_records; /* that lie in no call of a communication routine */
    VEC(Call) calls;
    CallPaths paths;
    VEC(Caller) callers; /* by location */

    MessageMatcher matcher;
    const Routines *routines;
    Bytes blocks; /* by routine: does it communicate? */
    Table path_index;
    Indices unused; /* places in `calls` */
    Table totals[2];
    Table attendance[2]; /* by collective channel: the processes that use it; their least total */
    size_t held;         /* by the user: operations that wait for their partners */
} Exchange;

/* Can the view have messages? Reads no events. */
bool exchange_applies(View *view);

/* At the end `more` is false. Each operation in the transfer must be released, now or later. */
bool exchange_next(Exchange *exchange, Transfer *transfer, bool *more, GError **error);
void exchange_release(Exchange *exchange, const Operation *op);

/* Is it known that fewer than `members` processes take part in this collective? */
bool exchange_lacks_members(const Exchange *exchange, const Operation *op, size_t members);

/* The sorted times before `now` that transfers which are still to come may refer to. */
void exchange_open_times(const Exchange *exchange, Words *times);

static inline Call *exchange_call(const Exchange *exchange, const EventRef *where)
{
    return &exchange->calls.at[where->ordinal];
}

/* When a receive was posted: by its request, or else at the start of its call. */
static inline uint64_t exchange_posted(const Exchange *exchange, const Operation *receive)
{
    return receive->post.kind == EV_MPI_IRECV_REQUEST
               ? receive->post.time
               : exchange_call(exchange, &receive->done)->start;
}

void exchange_clear(Exchange *exchange);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Exchange, exchange_clear)
