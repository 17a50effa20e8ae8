/* Long streams of calls on one location, and comparing the calls of two archives. */
#pragma once

#include "../support/support.h"

typedef struct {
    Trace *trace;
    uint64_t time, dice;
} Workload;

/* The regions r0, r1, ... have the ids 0, 1, ... */
Workload workload_begin(unsigned regions);
void workload_enter(Workload *workload, unsigned region);
void workload_leave(Workload *workload, unsigned region);
void workload_call(Workload *workload, unsigned region);
/* A number below `sides`, from a sequence that never changes. */
unsigned workload_roll(Workload *workload, unsigned sides);
/* Writes the archive, and gives its anchor. */
const char *workload_end(Workload *workload);

/* Calls of 64 regions at random: three bits for each event. */
const char *noisy_trace(unsigned calls);

/* For each location in the order of definition: its id, then "+NAME" or "-NAME" line by line. */
const char *calls_of(const char *anchor);
