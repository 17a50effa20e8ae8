/*
 * A report for programs: as JSON, and a table as CSV. Names are whole, and no row is left out, so
 * these files can be far larger than the report, and are made block by block.
 */
#pragma once

#include "outputs/text/put.h"
#include "reports/report.h"

/* A region as a cell, and as the first or a later part of a path with what precedes it there. */
typedef struct {
    Phrases cell, first, later;
} NameForms;

/* The regions of a report's paths, escaped once. Each is by routine + 1, after that of the root. */
typedef struct {
    NameForms json, csv;
} PathNames;

void path_names_make(PathNames *names, const Report *report);
void path_names_clear(void *names);

/* Where a file goes on. It starts zeroed. */
typedef struct {
    size_t table, row;
    bool has_begun;
} DataPosition;

/* These append rows until `out` is a block, and give true once the file has ended. */
bool render_json(const Report *report, const PathNames *names, DataPosition *next, Bytes *out);
bool render_csv(const Report *report, const PathNames *names, const ReportTable *table,
                DataPosition *next, Bytes *out);
