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
    size_t day, host, index; /* or NO_COLUMN; `day` holds the date where `time` has none */
} Header;

/* Fills a zeroed header. False if the text has none with a column of times. */
bool header_find(Header *header, const char *text);
void header_clear(Header *header);

/* The nanoseconds in a unit such as "ms" or "Seconds"; 0 if it is none. */
int64_t time_unit(const char *word);
