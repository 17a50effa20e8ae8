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
} Habits;

typedef struct {
    Indices ranks; /* rising */
    Habits habits; /* of the first */
} LikenessClass;

typedef struct {
    VEC(LikenessClass) classes; /* by their first ranks */
} Likeness;

/* Runs a pass at first. The result lives as long as the view. */
const Likeness *view_likeness(View *view, GError **error);

/* Goes through the routines that either of two processes calls. Set `habits` in a zeroed one. */
typedef struct {
    const Habits *habits[2];
    size_t next[2];
    uint32_t routine;
    uint64_t calls[2];
    bool agree;
} Comparison;

bool comparison_next(Comparison *comparison);
