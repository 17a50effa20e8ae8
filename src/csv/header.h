/* Finding the header of a CSV file among its titles and comments, and the names of its columns. */
#pragma once

#include "csv/rows.h"

#define NO_COLUMN SIZE_MAX

/* Names for header_column: in lower case, and with letters and digits alone. */
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    char *cell;          /* as it is written */
    char *above, *below; /* likewise, in a row of groups or of units; or NULL */
    char *name, *unit;   /* no two names are equal, unless empty; the unit may be empty */
} Heading;

typedef struct {
    VEC(Heading) columns;
    char separator;
    size_t line;
    RowPlace data; /* what follows it */
    size_t time;
    size_t day, host; /* or NO_COLUMN; `day` holds the date where `time` has none */
} Header;

/*
 * Fills a zeroed header. False if the text has none with a column of times. That has one of
 * `time_names`; with NULL, it is the one that looks most like the time of a sample.
 */
bool header_find(Header *header, const char *text, const char *const *time_names);
void header_clear(Header *header);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Header, header_clear)

/* The column with the earliest of these names, or NO_COLUMN. A unit of time may follow the name. */
size_t header_column(const Header *header, const char *const *names);
bool heading_is(const Heading *heading, const char *const *names);
/* Its unit, or else a unit of time that ends its name, as in "time_ms"; or "". */
const char *heading_time_unit(const Heading *heading);

/* A logger that is started again on the same file writes the rows of its header again. */
bool header_repeats(const Header *header, const Rows *rows);

/* Is it a date, or a number without a unit or with one of time? */
bool cell_is_time(const char *cell);
/* The nanoseconds in a unit such as "ms" or "Seconds"; 0 if it is none. */
int64_t time_unit(const char *word);
