/*
 * What to mend first. Waiting time only points at suspects (comm/suspects.h): each is mended in a
 * replay, and is a finding if the run then gets shorter. The report findings puts them in words.
 */
#pragma once

#include "comm/whatif.h"

typedef enum {
    FINDING_IMBALANCE,    /* several locations call the routine, and some take longer */
    FINDING_SERIAL_WORK,  /* only one rank calls it */
    FINDING_CHAIN,        /* messages within it make ranks take turns */
    FINDING_SYNC,         /* it is a collective or a lock */
    FINDING_OUTLIER,      /* in a few iterations it takes longer */
    FINDING_TRANSFER,     /* it has the most transfer time */
    FINDING_IDLE_THREADS, /* workers idle while it runs */
    FINDING_IDLE_DEVICE,  /* the host is in it for most of a device's idle time */
    FINDING_IO,           /* it has the most time in I/O */
    FINDING_KIND_COUNT,
} FindingKind;

/* As reports and markers name them. Some kinds share one. */
extern const char *const finding_keys[FINDING_KIND_COUNT];

/* Routines, ranks, locations and times are those of the uncut view. */
typedef struct {
    FindingKind kind;
    uint32_t routine;
    uint32_t caller; /* of FINDING_SYNC, where it waits most; or else OUTSIDE */
    Ref rank;        /* that is at fault, or NO_REF */
    double cost;     /* the ticks that made it a suspect, summed over locations */
    double gain;     /* the ticks by which the view gets shorter if it is mended */
    /* The gain that it adds once the first finding is mended; NaN if that was not replayed. */
    double later_gain;
    size_t iteration, iterations; /* of FINDING_OUTLIER: the index of the worst, and how many */
    /* Where it can be seen. The location is NO_REF if the view has no call of the routine. */
    Ref location;
    TimeSpan place;
} Finding;

typedef VEC(Finding) FindingList;

typedef struct {
    const Scope *scope;
    uint64_t length;       /* of the view */
    double running;        /* the part of that between MPI_Init and MPI_Finalize */
    double least;          /* the smallest gain of a finding */
    PredictionDoubt doubt; /* if there is any, the lists are empty */
    FindingList found;     /* from the largest gain */
    FindingList cleared;   /* suspects that gain less, from the largest cost */
} Findings;

/* Lives as long as the view. */
const Findings *view_findings(View *view, GError **error);
