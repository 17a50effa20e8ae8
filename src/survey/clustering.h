/*
 * Classes of processes that make similar calls.
 *
 * Two processes agree on a routine if both call it, and their counts differ by less than a half of
 * the smaller, or by no more than chance explains. They are similar if they agree on 95% of the
 * routines that either calls, and those take 95% of their calls. In the order of rank, each process
 * joins a class whose first member it is similar to, or else founds one.
 */
#pragma once

#include "trace/routines.h"

typedef struct {
    uint32_t routine;
    uint64_t calls;
} CallCount;

/* The calls of all locations of a process, by rising routine. */
typedef struct {
    VEC(CallCount) counts;
    uint64_t total;
} CallCounts;

typedef struct {
    Indices ranks;          /* rising */
    CallCounts call_counts; /* of the first */
} Cluster;

typedef struct {
    VEC(Cluster) classes; /* by their first ranks */
} Clustering;

/* Runs a pass at first. The result lives as long as the view. */
const Clustering *view_clustering(View *view, GError **error);

/* Goes through the routines that either of two processes calls. Set `call_counts` in a zeroed one.
 */
typedef struct {
    const CallCounts *call_counts[2];
    size_t next[2];
    uint32_t routine;
    uint64_t calls[2];
    bool agree;
} Comparison;

bool comparison_next(Comparison *comparison);
