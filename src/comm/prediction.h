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
#include "comm/script.h"
#include "comm/stretches.h"

typedef struct {
    const Stretches *work;   /* may be NULL */
    const uint8_t *unsynced; /* by path of the model: do its calls wait for nobody? May be NULL. */
    bool ideal_network;      /* communication takes no time but for waiting */
} Scenario;

/* The new times of a point's record, of the begin of its call, and of the end. */
typedef struct {
    uint64_t record, enter, leave;
} PointTime;

/* By location: one for each point. */
typedef VEC(Spill) PointTimes;

static inline PointTime *point_time(const PointTimes *times, PointRef ref)
{
    return (PointTime *)times->at[ref.location].tail.at + ref.index;
}

/* As comm_pace, for these and the model's points. */
static inline void point_times_pace(const PointTimes *times, const CommModel *model,
                                    size_t *visited)
{
    if (G_LIKELY(++*visited < (1 << 15) + 256 * times->count))
        return;
    *visited = 0;
    comm_trim(model);
    vec_each (spill, times)
        spill_trim(spill);
}

/* Fills a zeroed one with zeros. It must be cleared even after a failure. */
bool point_times_begin(PointTimes *times, const CommModel *model, GError **error);
void point_times_clear(PointTimes *times);

typedef struct {
    /* By location: recorded times, which are replaced by the predicted ones. */
    LocationSpans spans;
    PointTimes *points; /* from point_times_begin, to be filled too; or NULL */

    Sum judged;      /* the recorded time within the spans of judged calls with NETWORK_WAITS */
    uint64_t cycles; /* calls that keep their length because they wait for each other */
} Prediction;

/* Fills a prediction for each scenario. They share the walk through the model. */
bool predict(View *view, const Scenario *scenarios, Prediction *predictions, size_t count,
             GError **error);

void prediction_clear(Prediction *prediction);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Prediction, prediction_clear)

/* The time in calls that can block of which a prediction has known nothing. */
Sum prediction_unjudged(const Prediction *prediction, const Profile *profile,
                        const Routines *routines);
