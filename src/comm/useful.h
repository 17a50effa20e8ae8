/* Useful time, as POP defines it, between the end of MPI_Init and the start of MPI_Finalize. */
#pragma once

#include "analysis/scope.h"
#include "comm/prediction.h"

typedef enum {
    USE_USEFUL,
    USE_MPI,
    USE_THREADING, /* waiting for or managing threads */
    USE_OFFLOAD,   /* in an accelerator's API */
    USE_IDLE,      /* a worker has nothing to do */
    USE_COUNT,
} TimeUse;

typedef struct {
    uint64_t ticks[USE_COUNT];
    bool is_counted; /* it is a thread of a rank that runs in the view */
    bool is_helper;  /* it does nothing but communicate, as gloo's do, and is not counted */
} ThreadTime;

/* By location of the uncut view, and clipped to this one. */
typedef struct {
    LocationSpans spans; /* of each rank's first thread; empty for other locations */
    VEC(ThreadTime) threads;
    TimeSpan run; /* covers those; empty if they all are */
} UsefulTimes;

/* Fills a zeroed one, which must be cleared even after a failure. */
bool useful_times_find(UsefulTimes *times, const Scope *scope, GError **error);
void useful_times_clear(UsefulTimes *times);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UsefulTimes, useful_times_clear)
