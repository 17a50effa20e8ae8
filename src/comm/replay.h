/*
 * Going through all points in an order of cause and effect, to give them new times.
 *
 * A point is first reached, which gives it the time at which it releases others, and later
 * completed, once all that it depends on has been reached. Where dependencies form a cycle, as only
 * a broken trace has, one point is completed without waiting.
 */
#pragma once

#include "comm/dependency.h"

typedef struct {
    const CommModel *model;
    const Layout *layout;
    Certainty least_certainty; /* weaker dependencies are ignored */
    /* Do a process's threads move as one, in the order of their records? Or else each alone. */
    bool by_process;
    /* Are all points of a call reached before the first is completed? Or else one by one. */
    bool by_call;

    void *data;
    uint64_t (*reach)(void *data, PointRef ref, const SyncPoint *point);
    /* `released` is the latest time of what it depends on, or 0. */
    bool (*complete)(void *data, PointRef ref, const SyncPoint *point, const Dependency *on,
                     uint64_t released, GError **error);
    /* Optional: stands in for the later of two times, of which either may be 0. */
    uint64_t (*join)(void *data, uint64_t a, uint64_t b);

    /* The results. */
    Spill times; /* by point, from `reach`; `complete` may change its own */
    uint64_t broken_cycles;
} Replay;

/* Set the fields up to `join` in a zeroed one. */
bool replay_run(Replay *replay, GError **error);
void replay_clear(Replay *replay);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Replay, replay_clear)

static inline uint64_t *replay_time(const Replay *replay, PointRef ref)
{
    return (uint64_t *)replay->times.tail.at + comm_number(replay->model, ref);
}
