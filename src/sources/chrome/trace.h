/* The files of a Chrome trace, and what is kept of them once they are read. */
#pragma once

#include "sources/chrome/collection.h"

/* In the natural order of their names. */
typedef struct {
    VEC(InputFile) all;
    bool is_folder;
} TraceFiles;

/* What one location serves. */
typedef struct {
    Slices slices;
    Points points;
} ChromeTrack;

/* What comes from one file. Its attributes keep the numbers that they had there. */
typedef struct {
    VEC(ChromeTrack) tracks;
    Bytes attributes;
    Indices attribute_refs, string_refs;
} TracePart;

typedef struct {
    uint32_t part, track;
} TrackRef;

typedef struct {
    VEC(TracePart) parts; /* by file */
    VEC(TrackRef) locations;
    VEC(int64_t) markers;
    int64_t first, last;
    uint64_t epoch;
    uint64_t lost_times; /* see clocks.c */
} ChromeTrace;

/* job.c: reads all files, and fills the view's definitions and notes. */
bool job_read(View *view, TraceFiles *files, ChromeTrace *trace, GError **error);

/* ranks.c */
/* Refuses files that are not the ranks of one job, and warns of ranks that have no file. */
bool ranks_check(View *view, Collection *const *files, size_t count, GError **error);
/* Makes the processes of a file that states its rank one. */
void rank_unite(Collection *file);
/* Adds an empty process for each rank below the highest that has none. */
void ranks_fill(Collection *job);

/* locations.c */
/* The order of ranks. */
int processes_compare(const Process *a, const Process *b);
/* Defines all but strings and attributes, and moves the events to tracks. `files` are by part. */
void locations_define(Collection *job, const Provenance *files, ChromeTrace *trace);

/* stored.c: the trace with the view's definitions and notes, in the index folder. */
bool trace_load(View *view, size_t file_count, ChromeTrace *trace);
void trace_store(const View *view, ChromeTrace *trace);
void trace_clear(ChromeTrace *trace);
