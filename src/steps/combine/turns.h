/* Whether the rows of a log come from several devices in turn, by their times and their labels. */
#pragma once

#include "steps/combine/keys.h"

/* In all of these, `rows` are in the order of turns_sort, and `labels` are by TimedRow.row. */
void turns_sort(TimedRows *rows);

/* Makes a group of the rows of each group that have the same label, and sorts them again. */
void turns_split(TimedRows *rows, const Indices *labels);

/* How often the label changes from one row of a group to the next. */
size_t turns_changes(const TimedRows *rows, const Indices *labels);

/*
 * Do the same few labels come at each moment, once each? Those of a load that is sampled faster
 * than its clock ticks do not. A tenth of the rows may be missing.
 */
bool turns_fill_moments(const TimedRows *rows, const Indices *labels);

/* Has each label a steady rate of its own, at the same time as the others? */
bool turns_run_side_by_side(const TimedRows *rows, const Indices *labels);

/*
 * Rows that a logger writes for one moment may differ by a little. This is the most by which they
 * do in a group that has `count` rows from `first` to `last`.
 */
static inline uint64_t moment_length(int64_t first, int64_t last, size_t count)
{
    return count > 2 ? ((uint64_t)last - (uint64_t)first) / (count - 1) / 4 : 0;
}
