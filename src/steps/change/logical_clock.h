/*
 * One pass of the controlled logical clock.
 *
 * Forward amortization replays all records in an order of cause and effect. A process that would
 * receive too early is put forward, and keeps that offset. Backward amortization then spreads these
 * jumps over the time before them, as far as the process's own sends allow; see taut.h.
 */
#pragma once

#include "comm/model.h"
#include "steps/retime.h"

typedef struct {
    VEC(Knots) corrections; /* by location; a process that communicates has a knot */
    uint64_t jumps;         /* receives and ends of collectives that were too early */
    uint64_t unmet;         /* sends and begins that stay too late, as they wait for each other */
} ClockCorrections;

/* Fills a zeroed `result`. Each process starts where it ends in `earlier`, unless that is NULL. */
bool clock_correct(const CommModel *model, const Layout *layout, const ClockCorrections *earlier,
                   ClockCorrections *result, GError **error);

void clock_corrections_clear(ClockCorrections *corrections);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClockCorrections, clock_corrections_clear)
