/*
 * Laying out a table. Columns are as wide as their cells, and text is shortened where a line would
 * pass 100 columns. Cells may hold text from the trace.
 */
#pragma once

#include "base/text.h"
#include "base/vec.h"

typedef struct Grid Grid;

Grid *grid_new(void);
void grid_free(Grid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grid, grid_free)

/* First all columns, and then the cells row by row. A line of empty titles is left out. */
void grid_add_column(Grid *grid, const char *title, bool is_text);
void grid_add_cell(Grid *grid, const char *raw);

bool grid_has_rows(const Grid *grid);
/* These append nothing for a grid without rows. */
void grid_append(const Grid *grid, GString *text);
void grid_append_html(const Grid *grid, GString *text);
