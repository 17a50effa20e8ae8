/*
 * The script of a run: its calls in an order of cause and effect, with their dependencies resolved.
 * Following the model's links is most of a replay's cost, and is the same for every scenario.
 *
 * A script is a sequence of lines, each of which gives one time. Times are numbered: 0 is before
 * all, then come the first calls of the locations, and then the lines.
 */
#pragma once

#include "comm/dependency.h"

/* What an ideal network does to a routine. */
typedef enum {
    NETWORK_NONE,  /* nothing: it does not communicate, starts or ends MPI, or works on files */
    NETWORK_LOCAL, /* it returns whatever others do, and so takes no time */
    NETWORK_WAITS, /* it can block, and keeps its length unless its partners are known */
} NetworkUse;

NetworkUse routine_network_use(const Routine *routine);

enum {
    LINE_JOINS = 1 << 0,
    /* Of a call: */
    LINE_UNJUDGED = 1 << 1,
    LINE_IDLE = 1 << 2,    /* its thread has had nothing to do since its last call */
    LINE_ORDERED = 1 << 3, /* by a fork or launch, without which it could not happen */
    LINE_BLOCKED = 1 << 4, /* it is all waiting, and no record says for whom */
};

typedef struct {
    uint64_t source : 48; /* the time that it cannot go on before */
    uint64_t flags : 8;
    uint64_t use : 8; /* a NetworkUse */
} LineHead;

/* Gives the later of two times. */
typedef struct {
    LineHead head;
    uint64_t other;
} JoinLine;

/* Ends a location's call, and gives the time at which its next one begins. */
typedef struct {
    LineHead head;
    Ref location;
    uint32_t path;
    uint64_t came, end, next; /* as recorded: the source, and this call's end and the next begin */
} CallLine;

typedef struct {
    Spill lines;
    uint64_t times;  /* how many there are */
    uint64_t cycles; /* of dependencies, which had to be broken */
} ReplayScript;

/* Lives as long as the view. */
const ReplayScript *view_script(View *view, GError **error);

/* One thread writes a script. So whoever needs it later has it written while `other` runs. */
bool script_write_beside(View *view, OnceFunc *other, void *data, GError **error);

/* Is this the last point of its call? If so, `end` is where the script ends that call. */
static inline bool point_ends_call(const SyncPoint *point, const SyncPoint *last, uint64_t *end)
{
    *end = point->leave;
    if (point == last)
        return true;
    /* A call that has another within it is replayed in parts. */
    *end = MAX(MIN(point->leave, point[1].enter), point->time);
    return point->kind != POINT_COLLECTIVE_BEGIN && !points_share_call(point, point + 1);
}
