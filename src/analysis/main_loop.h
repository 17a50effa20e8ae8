/*
 * The main loop: PyTorch's profiler steps where a trace has them; or else the outermost region, or
 * run of regions that take turns, that repeats through most of the trace.
 */
#pragma once

#include "analysis/call_log.h"

typedef enum {
    LOOP_NONE,
    LOOP_REGION, /* an iteration is one call */
    LOOP_RUN,    /* it lasts from one call of the run's first region to the next */
    LOOP_STEPS,  /* it is one call of a region ProfilerStep#N */
} LoopKind;

typedef struct {
    LoopKind kind;
    Indices path;    /* the routines down to the one that begins an iteration; empty for steps */
    Indices members; /* the routines of a run, from the one with most time; or all steps */
    Bytes is_member; /* by routine */
    uint64_t iterations;
    bool begins_with_message; /* with a routine of point-to-point communication */
    bool joins_repeats;       /* calls of that in a row, one for each neighbor, begin only one */
} MainLoop;

typedef struct {
    uint64_t from, to;
    uint32_t routine; /* that begins it */
} LoopRound;

typedef VEC(LoopRound) LoopRounds;

/* Fills a zeroed one, from the first threads of a few ranks, beginning with `rank`. */
bool main_loop_find(MainLoop *loop, View *view, const CallLogs *logs, Ref rank, GError **error);
void main_loop_clear(MainLoop *loop);

/* Replaces `rounds` by a location's iterations. */
void main_loop_rounds(const MainLoop *loop, CallLogReader *reader, Ref location,
                      LoopRounds *rounds);

/* The N of ProfilerStep#N; negative for any other routine. */
double routine_profiler_step(const Routine *routine);
