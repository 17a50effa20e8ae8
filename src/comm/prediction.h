/*
 * The run as it would be under other conditions, by a forward replay of the model.
 *
 * What lies between two calls that communicate is work, and keeps its length unless it is
 * stretched. Such a call first waits until all that it depends on has come, and then takes as long
 * as it did from that moment. A call that cannot be judged keeps its whole length. So a scenario
 * that changes nothing gives the recorded times, to the tick.
 *
 * comm/whatif.h has the gain of common scenarios, and comm/predicted_clock.h a time for each event.
 */
#pragma once

#include "analysis/profile.h"
#include "comm/dependency.h"
#include "comm/stretches.h"

typedef struct {
    const Stretches *work;   /* may be NULL */
    const uint8_t *unsynced; /* by path of the model: do its calls wait for nobody? May be NULL. */
    bool ideal_network;      /* communication takes no time but for waiting */
} Scenario;

typedef struct {
    uint64_t from, to;
} TickSpan;

typedef VEC(TickSpan) TickSpans;

/* The new times of a point's record, of the begin of its call, and of the end. */
typedef struct {
    VEC(Words) records, enters, leaves; /* by location and point; a call's last has its end */
} PointTimes;

typedef struct {
    /* By location: recorded times, which are replaced by the predicted ones. */
    TickSpans spans;
    PointTimes *points; /* is filled too, unless it is NULL */

    Sum judged;      /* the recorded time within the spans of judged calls with NETWORK_WAITS */
    uint64_t cycles; /* calls that keep their length because they wait for each other */
} Prediction;

/* Decodes nothing but for the view's model. Several may run at once. */
bool predict(View *view, const Scenario *scenario, Prediction *prediction, GError **error);

void prediction_clear(Prediction *prediction);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Prediction, prediction_clear)
void point_times_clear(PointTimes *times);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PointTimes, point_times_clear)

/* Is this the last point of its call? If so, `end` is where the replay ends that call. */
static inline bool point_ends_call(const SyncPoint *point, const SyncPoint *last, uint64_t *end)
{
    *end = point->leave;
    if (point == last)
        return true;
    /* A call that has another within it is replayed in parts. */
    *end = MAX(MIN(point->leave, point[1].enter), point->time);
    return point->kind != POINT_COLLECTIVE_BEGIN && !points_share_call(point, point + 1);
}

/* What an ideal network does to a routine. */
typedef enum {
    NETWORK_NONE,  /* nothing: it does not communicate, starts or ends MPI, or works on files */
    NETWORK_LOCAL, /* it returns whatever others do, and so takes no time */
    NETWORK_WAITS, /* it can block, and keeps its length unless its partners are known */
} NetworkUse;

NetworkUse routine_network_use(const Routine *routine);

/* The time in calls that can block of which a prediction has known nothing. */
Sum prediction_unjudged(const Prediction *prediction, const Profile *profile,
                        const Routines *routines);
