/*
 * Tables for people. Columns are as wide as their cells, and text is shortened where a line would
 * pass 100 columns. Cells may hold text from the trace.
 *
 *     g_autoptr(Grid) grid = grid_new("<region", "calls");
 *     grid_row(grid, name, show_count(calls).text);
 *     grid_append(grid, text);
 */
#pragma once

#include "base/text.h"
#include "base/vec.h"

typedef struct Grid Grid;

/* Takes the titles. One that starts with '<' heads text; the others head figures. */
#define grid_new(...) grid_from_titles((const char *const[]){__VA_ARGS__, NULL})
Grid *grid_from_titles(const char *const *titles);
void grid_free(Grid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grid, grid_free)

/* Copies the cells. Those that are missing at the end are empty. */
#define grid_row(grid, ...) grid_add_row(grid, (const char *const[]){__VA_ARGS__, NULL})
void grid_add_row(Grid *grid, const char *const *cells);

/* These append nothing for a grid without rows. A line of empty titles is left out. */
void grid_append(const Grid *grid, GString *text);
void grid_append_html(const Grid *grid, GString *text);
/* An empty line and `heading`, then the grid. */
void grid_append_section(const Grid *grid, GString *text, const char *heading);

/* Appends a paragraph in lines of at most 100 columns. It may hold text from the trace. */
void report_say(GString *text, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Says how many of `count` rows a table of at most `shown` has left out, if any. */
void report_rest(GString *text, size_t count, size_t shown);

/* Plain text of at most `width` columns. */
char *shorten(const char *raw, unsigned width);

/* A name that is short enough to stand in a sentence or a picture. */
static inline char *short_name(const char *raw)
{
    return shorten(raw, 40);
}

/* The order of a table's rows: by falling weight, then by rising index. */
typedef struct {
    unsigned __int128 weight;
    uint64_t index;
} Ranked;

typedef VEC(Ranked) Ranking;

void ranking_sort(Ranking *ranking);
