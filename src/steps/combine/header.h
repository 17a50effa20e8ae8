/* Finding the header of a CSV file among its titles and comments, and what its columns mean. */
#pragma once

#include "steps/combine/rows.h"

#define NO_COLUMN SIZE_MAX

typedef struct {
    char *cell;        /* as it is written */
    char *name, *unit; /* the unit may be empty */
} Heading;

typedef struct {
    VEC(Heading) columns;
    char separator;
    RowPlace data; /* what follows it */
    size_t time;
    size_t day, host; /* or NO_COLUMN; `day` holds the date where `time` has none */

    /* From keys_find. */
    Words keys;     /* the columns that split the series */
    size_t counter; /* the one that numbers the rows, or NO_COLUMN */
} Header;

/* Fills a zeroed header. False if the text has none with a column of times. */
bool header_find(Header *header, const char *text);
void header_clear(Header *header);

/* The first column with one of these names, by letters and digits alone; or NO_COLUMN. */
size_t header_column(const Header *header, const char *const *names);
bool header_splits_or_times(const Header *header, size_t column);
/* A logger that is started again on the same file writes its header again. */
bool header_repeats(const Header *header, const Rows *rows);

/* The nanoseconds in a unit such as "ms" or "Seconds"; 0 if it is none. */
int64_t time_unit(const char *word);
