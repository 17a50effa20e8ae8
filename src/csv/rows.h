/* The rows of a CSV text, one at a time and with their line numbers, through libcsv. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

#include <csv.h>

/* A place between two rows. */
typedef struct {
    const char *next;
    size_t lines; /* before it */
} RowPlace;

typedef struct {
    RowPlace place;
    size_t line;     /* on which the present row begins, from 1 */
    size_t comments; /* the lines that were passed over as such so far */
    /* If set, a line of so many cells is a row even if it begins with #, as a name may. */
    size_t full_width;

    /* Private. */
    struct csv_parser parser;
    Bytes text;
    Words cells;
    bool complete;
} Rows;

/*
 * For reading data, stray quotes are errors and lines that begin with # are passed over. The
 * separator ' ' stands for any run of spaces.
 */
void rows_begin(Rows *rows, RowPlace place, char separator, bool data);
void rows_clear(Rows *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rows, rows_clear)

/* Moves on to the next row that is not empty. At the end, the row has no cells. */
bool rows_next(Rows *rows, GError **error);

/* The number of cells, with any empty ones at the end. */
static inline size_t row_width(const Rows *rows)
{
    return rows->cells.count;
}

/* Without the blanks around it; "" beyond the last cell. */
static inline const char *row_cell(const Rows *rows, size_t column)
{
    return column < rows->cells.count ? (const char *)rows->text.at + rows->cells.at[column] : "";
}
