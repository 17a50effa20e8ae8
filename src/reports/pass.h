/*
 * The passes that reports share. A consumer turns the moves of every location into one result.
 *
 * The first result that is asked of a view costs a parallel pass for it and the profile alone.
 * Whoever asks for another is likely to read the whole folder, so a second pass makes all the
 * rest. Results must be the same in whatever order locations come: add integers only.
 */
#pragma once

#include "reports/moves.h"
#include "reports/sum.h"
#include "trace/cursor.h"

typedef struct {
    View *view;
    const Routines *routines;
    const void *result; /* the consumer's; only what `begin` has set may be read */
    Ref location;
    const Cursor *cursor;
    const Batch *batch;
    const Move *first, *end;
} Stretch;

#define stretch_each(move, stretch)                                                                \
    for (const Move *move = (stretch)->first, *end_ = (stretch)->end; move < end_; move++)

static inline const uint64_t *move_fields(const Stretch *stretch, const Move *move)
{
    return event_fields(stretch->batch, &stretch->batch->events.at[move->event]);
}

/* The pass that a consumer takes part in. */
typedef enum {
    TURN_AS_ASKED,
    TURN_FIRST,  /* it is cheap, or nearly every report needs it */
    TURN_SECOND, /* its `begin` asks for a result of the first */
} Turn;

/* A result and a state start zeroed. A state serves one location after another. */
typedef struct {
    size_t result_size, state_size;
    VisitFunc *visit_result, *visit_state; /* for freeing; optional */
    bool (*applies)(View *view);           /* optional; if false, the result is never asked for */
    Turn turn;

    bool (*begin)(void *result, View *view, GError **error); /* optional */
    /* Optional, both: for each batch, with its moves or, more cheaply, without them. */
    void (*feed)(void *state, const Stretch *stretch);
    void (*feed_events)(void *state, const Stretch *stretch);
    /* Optional: instead of `feed`, in a pass where nothing else has one. See follow.h. */
    void (*feed_alone)(void *state, Follower *follower, const Batch *batch, bool is_last);
    /* Optional: at the end of each location, one thread at a time. The stretch has no moves. */
    void (*flush)(void *result, void *state, const Stretch *stretch);
    /* Optional: for each state after the last location; then `finish`, once. */
    void (*retire)(void *result, void *state);
    void (*finish)(void *result);
} Consumer;

extern const Consumer profile_consumer, tally_consumer, census_consumer, tree_consumer,
    mpi_consumer, openmp_consumer, gpu_consumer, io_consumer, counters_consumer, raster_consumer;

/* The result lives as long as the view. */
const void *pass_result(View *view, const Consumer *consumer, GError **error);
