/*
 * The rows below a header, and their times and numbers. A first pass learns what each column holds
 * and how it is written; any further ones take the values.
 */
#pragma once

#include "csv/cells.h"
#include "csv/header.h"
#include "trace/view.h"

typedef struct {
    size_t numbers, texts;
    size_t with_unit; /* of the numbers */
    size_t plain;     /* of the numbers: see cell_whole_digits */
    int most_digits;
    bool has_fractions;
    unsigned conventions;
    bool has_commas; /* in numbers that do not show what they mean */
} SheetColumn;

/* Set `view`, `path` and `header` in a zeroed one, and then `end`. */
typedef struct {
    View *view; /* is told of every row that is left out */
    const char *path;
    const Header *header;
    size_t end;      /* a second column of times, or NO_COLUMN */
    bool names_lead; /* the first column holds names, which may begin with # */

    /* From sheet_survey. */
    VEC(SheetColumn) columns;
    size_t row_count;

    Rows rows; /* the present one */

    /* Of the times that were read. */
    bool dated; /* they are Unix time, rather than counted from a start */
    int64_t first, last;
    int64_t unit; /* in nanoseconds, of the last one if it was a number; else 0 */

    /* Private. */
    size_t times, torn_line;
    int64_t midnight, time_of_day;
    GString *joined;
    GTimeZone *zone;
} Sheet;

/* `text` is the whole file. */
bool sheet_survey(Sheet *sheet, const char *text, GError **error);
void sheet_clear(Sheet *sheet);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sheet, sheet_clear)

/* Errors gain the path and the line. */
bool sheet_each_row(Sheet *sheet, bool (*visit)(void *data, GError **error), void *data,
                    GError **error);

static inline const char *sheet_cell(const Sheet *sheet, size_t column)
{
    return row_cell(&sheet->rows, column);
}

static inline bool sheet_holds_text(const Sheet *sheet, size_t column)
{
    return sheet->columns.at[column].texts > sheet->columns.at[column].numbers;
}

/* These read a cell of the present row. Times are in nanoseconds. */
bool sheet_number(const Sheet *sheet, size_t column, Number *number, GError **error);
bool sheet_time(Sheet *sheet, size_t column, int64_t *time, GError **error);
/* `unit` applies where neither the cell nor its heading names one. */
bool sheet_duration(const Sheet *sheet, size_t column, int64_t unit, int64_t *duration,
                    GError **error);

/* Fails with a message that quotes the cell. */
bool cell_refuse(const char *cell, const char *reason, GError **error);

/* Dates without a zone mean something else to a process for which this differs. */
unsigned local_zone_hash(void);
