/*
 * A report is data: warnings, a few sentences that answer its question, named facts, typed tables
 * and notes. Text, JSON, CSV and HTML are made from that by render/, so they cannot disagree.
 * froomfs-internals(7) shows how to add one.
 */
#pragma once

#include "analysis/call_paths.h"
#include "analysis/scope.h"
#include "analysis/spread.h"
#include "base/text.h"
#include "engine/producer.h"

#include <math.h>

/* Columns and tables are written as short lists, whose later members are mostly zero. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

/* The key of a figure names its unit: _s, _bytes, _j. */
typedef enum {
    CELL_TEXT,
    CELL_COUNT,
    CELL_NUMBER, /* such as that of a thread or iteration, which text does not group */
    CELL_REAL,
    CELL_SECONDS,
    CELL_BYTES,
    CELL_BANDWIDTH,
    CELL_SHARE, /* from 0 to 1 */
    CELL_RANK,  /* the view's; where a step has renumbered it, the source's is added */
    CELL_PATH,  /* a number in Report.paths; data gains the column `region` */
} CellType;

typedef struct {
    double number; /* NaN if it is not known */
    const char *text;
    bool in_ticks;
} Cell;

#define TEXT(value) ((Cell){.number = NAN, .text = (value)})
#define NUMBER(value) ((Cell){.number = (double)(value)})
#define TICKS(value) ((Cell){.number = (double)(value), .in_ticks = true})
#define UNKNOWN NUMBER(NAN)

/* A rank or thread that may be NO_REF. */
static inline Cell cell_ref(Ref ref)
{
    return ref == NO_REF ? UNKNOWN : NUMBER(ref);
}

static inline Cell cell_ratio(double part, double whole)
{
    return whole > 0 ? NUMBER(part / whole) : UNKNOWN;
}

/* The min, mean and max of ticks over all ranks of the view, and the rank of the max. */
#define SPREAD_CELLS(report, spread)                                                               \
    TICKS(spread_min(spread, layout_rank_count(view_layout((report)->view)))),                     \
        TICKS(spread_mean(spread, layout_rank_count(view_layout((report)->view)))),                \
        TICKS((spread)->max), cell_ref((spread)->count ? (spread)->max_at : NO_REF)

enum {
    COLUMN_KEY = 1 << 0,       /* such columns together tell a row from the others */
    COLUMN_CONTINUED = 1 << 1, /* text shows it in a second table, with the keys again */
    COLUMN_SPARSE = 1 << 2,    /* text shows a dash for 0 */
    COLUMN_INDENTED = 1 << 3,  /* text shows a path as its last region, indented by its depth */
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): columns are written in this order. */
typedef struct {
    const char *key;
    CellType type;
    const char *title; /* in text, which leaves out a column without one */
    unsigned flags;
} Column;

typedef struct {
    const char *name;
    const Column *columns; /* ends with a zeroed one */
    const char *heading;   /* in text; may be NULL */
    size_t most_rows;      /* that text shows; 0 for all */
    const char *continued_heading;
} TableClass;

#define COLUMNS(...) ((const Column[]){__VA_ARGS__, {0}})

typedef struct Report Report;

typedef struct {
    const char *name;
    const char *summary;         /* one line for the mount's README */
    bool (*applies)(View *view); /* optional; it must read no events */
    /*
     * Those that `build` asks for, so that they share a pass. The profile is among them,
     * for the warnings that all reports have; with comm_analysis come those about the model.
     */
    const Analysis *const *analyses;
    /* Optional: saves the profile, where those analyses count unbalanced calls themselves. */
    uint64_t (*count_unbalanced)(View *view);
    const Analysis *wanted_next; /* by most of its readers, so a mount takes it along */
    bool needs_uncut_profile;    /* of a cut view; it then shares the pass over the uncut one */
    bool stands_alone;           /* it needs no analysis to succeed, and warns by itself */
    const TableClass *const *tables;
    bool (*build)(Report *report, View *view, GError **error);
    /* Optional: instead of the usual text. */
    void (*render_text)(const Report *report, GString *text);
} ReportClass;

#define TABLES(...) ((const TableClass *const[]){__VA_ARGS__, NULL})

/* A cell as it is kept: its type tells which. */
typedef union {
    double number;
    const char *text;
} Value;

typedef struct {
    const TableClass *class;
    size_t width, rows;
    VEC(Value) values; /* row by row */
    Bytes hidden;      /* by row, as far as any is: text leaves it out without a word */
} ReportTable;

typedef struct {
    Column column;
    Value value;
} Fact;

typedef VEC(const char *) Sentences;

struct Report {
    const ReportClass *class;
    View *view;
    Sentences warnings, summary, notes; /* which may hold any text from the trace */
    VEC(Fact) facts;
    VEC(ReportTable) tables;
    /* For CELL_PATH; `build` sets them. */
    const CallPaths *paths;
    const Routines *routines;
    /* Optional: what those lie in, if it is to be freed with the report. */
    void *owned;
    GDestroyNotify free_owned;

    Indices source_ranks; /* by rank; empty if none is renumbered */
    GStringChunk *strings;
};

/* Fills a zeroed report, which must be cleared even after a failure. `likely`: see view_analyse. */
bool report_build(Report *report, const ReportClass *class, View *view,
                  const Analysis *const *likely, GError **error);
void report_clear(void *report);

/* For `build`. Text is copied. */

void report_add_sentence(Report *report, Sentences *to, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* The first sentence answers the report's question. */
#define report_say(report, ...) report_add_sentence(report, &(report)->summary, __VA_ARGS__)
/* Where figures cannot be trusted. Warnings come before all else. */
#define report_warn(report, ...) report_add_sentence(report, &(report)->warnings, __VA_ARGS__)
/* For the one that tells most about this report. */
#define report_warn_first(report, ...)                                                             \
    (report_warn(report, __VA_ARGS__), report_lead_warnings(report))
void report_lead_warnings(Report *report);
#define report_note(report, ...) report_add_sentence(report, &(report)->notes, __VA_ARGS__)

/* Text lists the facts that have a title. */
void report_fact(Report *report, const char *key, CellType type, const char *title, Cell cell);

/* Takes a cell for each column. */
#define report_row(report, table, ...) report_add_row(report, table, (const Cell[]){__VA_ARGS__})
void report_add_row(Report *report, const TableClass *table, const Cell *cells);
void report_hide_last_row(Report *report, const TableClass *table);
/* By falling value of a column; equal rows keep their order. */
#define report_sort(report, table, key) report_sort_from(report, table, 0, key)
void report_sort_from(Report *report, const TableClass *table, size_t first_row, const char *key);

/* Reading. */

/* NULL if the report has no table of this name. */
ReportTable *report_table(const Report *report, const char *name);
/* Likewise. */
const Value *report_find_fact(const Report *report, const char *key);
/* The key must be that of a column. */
Value table_value(const ReportTable *table, size_t row, const char *key);

/* Words for sentences. They live as long as the report. */

/* A name from the trace that is short enough to stand in one. */
const char *report_name(Report *report, const char *raw);
/* "main/solve/MPI_Recv", with outer calls left out where it is long. */
const char *report_path(Report *report, uint32_t path);
/* "rank 1", or "rank 1 (13 in the source)". */
const char *report_rank(Report *report, Ref rank);
/* "rank 1 thread 2", or with a location's own name where it is no thread. */
const char *report_location(Report *report, Ref location);

/* Warns if steps have removed calls, whose time then looks like that of the calls around them. */
void report_warn_of_removed_calls(Report *report);
/* Warns if `figures`, which come from a replay, cover times that the view leaves out. */
void report_warn_of_gaps(Report *report, const Scope *scope, const char *figures);
