/*
 * Input files that are mostly read in rising order: one for each location.
 *
 * They are stamped and checked together, and the order in which they are read so far tells which
 * will be next.
 */
#pragma once

#include "base/file.h"

/* Where reading a file begins. */
typedef enum { FROM_START, FROM_WITHIN, ENTRY_POINTS } EntryPoint;

typedef struct {
    uint64_t number; /* among the series' visits, from 1 */
    uint32_t pass;
    uint32_t streak; /* how many visits in rising order led up to it */
} SeriesVisit;

typedef struct {
    InputFile *file;
    SeriesVisit latest[ENTRY_POINTS];
} SeriesMember;

/* A zeroed series is empty. */
struct FileSeries {
    VEC(SeriesMember) members;
    uint64_t chunk_size; /* optional: readers begin at multiples of it */
    uint64_t size;       /* of all files */
    uint64_t visits;
};

/* Takes `path` for `file`, which must stay where it is. */
void series_add(FileSeries *series, InputFile *file, char *path);
/* Notes each file's present state, and adds it to `identity`. `near` is a file beside them. */
bool series_stamp(FileSeries *series, const InputFile *near, GChecksum *identity, GError **error);
bool series_verify(const FileSeries *series, GError **error);
/* Clears the files too. */
void series_clear(FileSeries *series);

typedef VEC(InputFile *) InputFiles;

/* Notes that a file is being entered, and appends those that will probably follow. Not locked. */
void series_visit(const InputFile *file, EntryPoint entry, InputFiles *next);
