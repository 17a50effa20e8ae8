/*
 * What a view has of its meters' energy, and who used it.
 *
 * The energy of a moment is shared equally by the kernels and copies that then run on a device, or
 * by the innermost calls of a node's threads. Where a cut goes by launches, so does a device's
 * time: from its launch on, the wait for a kernel belongs to that kernel.
 */
#pragma once

#include "analysis/meters.h"

typedef enum { USER_THREADS, USER_DEVICES, USER_COUNT } EnergyUser;

typedef struct {
    bool is_in_view;
    double joules;
    uint64_t ticks, covered; /* of the view; and those of them that the meter covers */
} MeterUse;

typedef VEC(double) Joules;

typedef struct {
    VEC(MeterUse) meters;

    /* Of the meters that are counted. */
    double joules;
    Joules routines[USER_COUNT]; /* of the uncut view; OUTSIDE has the time without any work */
    double elsewhere;            /* of work that the view or the trace lacks */
    Joules periods;
} EnergyUse;

/*
 * Fills a zeroed one. `periods` are times of the threads, such as iterations; on a device, each has
 * the work that it launched.
 */
bool energy_use_find(EnergyUse *use, const Scope *scope, const TimeSpans *periods, GError **error);
void energy_use_clear(EnergyUse *use);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EnergyUse, energy_use_clear)
