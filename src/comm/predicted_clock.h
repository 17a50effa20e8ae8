/* A prediction as a new time for every event, and the records that it leaves no place for. */
#pragma once

#include "comm/prediction.h"

typedef struct {
    StretchList work;
    Spill anchors;
    /*
     * Ordinals, ascending. A call that waits for nobody can end before its partner begins. No trace
     * can hold such a message or collective, so all its records go.
     */
    Words dropped;
} PredictedClock;

typedef struct {
    VEC(PredictedClock) locations;
    uint64_t dropped_messages, dropped_collectives;
} PredictedClocks;

/*
 * Fills zeroed clocks, which refer to the scenario's work and must be cleared even after a failure.
 * `prediction` is as for predict.
 */
bool predict_clocks(View *view, const Scenario *scenario, Prediction *prediction,
                    PredictedClocks *clocks, GError **error);
void predicted_clocks_clear(PredictedClocks *clocks);

/* The new time of the first, or else the last event that a location could have at this tick. */
uint64_t predicted_time(const PredictedClock *clock, uint64_t time, bool last);

/*
 * Moves events that have the ordinals from `first` on, and says how many have changed. For events
 * of another location that go by this clock, `first` is FOREIGN_ORDINAL.
 */
size_t predicted_clock_move(const PredictedClock *clock, uint64_t first, Event *events,
                            size_t count);

#define FOREIGN_ORDINAL ((uint64_t)1 << 62)
