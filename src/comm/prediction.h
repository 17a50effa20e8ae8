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

typedef struct {
    /* By location: recorded times, which are replaced by the predicted ones. */
    LocationSpans spans;
    PointTime *points; /* by comm_number, to be filled too; or NULL */

    Sum judged;      /* the recorded time within the spans of judged calls with NETWORK_WAITS */
    uint64_t cycles; /* calls that keep their length because they wait for each other */
} Prediction;

/* Fills a prediction for each scenario. Each plays the view's script. */
bool predict(View *view, const Scenario *scenarios, Prediction *predictions, size_t count,
             GError **error);

void prediction_clear(Prediction *prediction);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Prediction, prediction_clear)

/* The time in calls that can block of which a prediction has known nothing. */
Sum prediction_unjudged(const Prediction *prediction, const Profile *profile,
                        const Routines *routines);
