/*
 * Classes of processes that behave alike.
 *
 * Two processes agree on a routine if both call it, and their counts differ by less than a half of
 * the smaller, or by no more than chance explains. They are similar if they agree on 95% of the
 * routines that either calls, and those take 95% of their calls; if they spend three quarters of
 * their time in the same way; and if no routine on which they agree takes an eightfold share of
 * one's time, with a gap of 0.5% or more. That tells apart the rank that never waits. In the order
 * of rank, each process joins a class whose first member it is similar to, or else founds one.
 */
#pragma once

#include "analysis/analysis.h"
#include "base/table.h"

typedef struct {
    uint32_t routine;
    uint64_t calls, ticks;
} CallCount;

/* The calls of all locations of a process, by rising routine. */
typedef struct {
    VEC(CallCount) counts;
    uint64_t total, ticks;
} CallCounts;

typedef struct {
    Indices ranks;          /* rising */
    CallCounts call_counts; /* of the first */
} Cluster;

typedef struct {
    VEC(Cluster) classes; /* by their first ranks */
    uint64_t unbalanced;  /* as in the profile */

    /* For finding the class of the next rank. */
    Indices recent;
    Table by_digest;
} Clustering;

extern const Analysis clustering_analysis;

static inline const Clustering *view_clustering(View *view, GError **error)
{
    return view_analysis(view, &clustering_analysis, error);
}

/* Goes through the routines that either process calls. Set `call_counts` in a zeroed one. */
typedef struct {
    const CallCounts *call_counts[2];
    size_t next[2];
    uint32_t routine;
    uint64_t calls[2], ticks[2];
    double shares[2]; /* of their time */
    bool agree, times_agree;
} Comparison;

bool comparison_next(Comparison *comparison);
