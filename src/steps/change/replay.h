/*
 * One pass of the controlled logical clock.
 *
 * Forward amortisation replays all contacts in an order of cause and effect. A process that would
 * receive too early is put forward, and keeps that offset. Backward amortisation then spreads these
 * jumps over the time before them, as far as the process's own sends allow; see taut.h.
 */
#pragma once

#include "steps/change/circles.h"
#include "steps/retime.h"

typedef struct {
    VEC(Knots) corrections; /* in the order of Circles.processes; each has a knot */
    uint64_t jumps;         /* receives and ends of collectives that were too early */
    uint64_t unmet;         /* sends and begins that stay too late, as they wait for each other */
} Replayed;

/* Fills a zeroed `result`. Each process starts where it ends in `earlier`, unless that is NULL. */
bool replay_contacts(View *view, const Index *index, const Circles *circles,
                     const Replayed *earlier, Replayed *result, GError **error);

void replayed_clear(Replayed *replayed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Replayed, replayed_clear)
