/* The folder of a view that compares runs. Each of its reports joins one report of every run. */
#pragma once

#include "analysis/runs.h"
#include "reports/registry.h"

extern const Folder comparison_folder;

/* The reports of all runs while they are joined. */
typedef struct {
    Report *report; /* the comparison */
    const ComparedRuns *runs;
    VEC(const Report *) parts; /* by run; NULL where the run has nothing for it */
    VEC(Indices) paths;        /* by run: its report's paths -> the comparison's */
} RunJoin;

/* Takes the report of this name from each run, with its warnings. Clear it even after a failure. */
bool join_begin(RunJoin *join, Report *report, const char *name, GError **error);
void join_clear(RunJoin *join);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunJoin, join_clear)

/* NaN where the run has no such fact. */
double join_fact(const RunJoin *join, size_t run, const char *key);

static inline Ref run_ranks(const RunJoin *join, size_t run)
{
    return MAX(layout_rank_count(view_layout(join->runs->at[run].view)), 1);
}

/* A table with the column `run` before those of `table`, for data alone. It lives to the end. */
const TableClass *joined_table_new(const TableClass *table);
/* Fills each table of the comparison that was made so. */
void join_tables(const RunJoin *join);

#define CHANGE_COLUMNS(key, type, title)                                                           \
    COLUMNS({"run", CELL_TEXT, "run", COLUMN_KEY}, {"change_s", CELL_SECONDS, "change"},           \
            {"source_s", CELL_SECONDS, "source"}, {"run_s", CELL_SECONDS, "that run"},             \
            {key, type, title, COLUMN_KEY})

typedef enum { SUM_OVER_RANKS, MEAN_OVER_RANKS } RankTotal;

/*
 * Fills `changes`, which has CHANGE_COLUMNS, from the column `value` of a table of the runs: its
 * sum or mean over ranks for each key, in each other run against the source. The largest change is
 * first.
 */
void join_changes(const RunJoin *join, const char *table, const char *value, RankTotal total,
                  const TableClass *changes);

/* scaling.c */
extern const TableClass scaling_table, hybrid_table;
/* Adds those tables, and for one program in several sizes, says what limits the scaling. */
void add_scaling(const RunJoin *efficiency);
