#include "reports/render/grid.h"

#include "base/escape.h"
#include "reports/render/render.h"

enum { LINE_WIDTH = 100, GAP = 2, NARROWEST = 8 };

typedef struct {
    bool is_text;
    unsigned width;
} GridColumn;

struct Grid {
    VEC(GridColumn) columns;
    VEC(const char *) cells; /* plain, row by row; the titles first */
    GStringChunk *strings;
    bool titled;
};

void grid_add_cell(Grid *grid, const char *raw)
{
    GridColumn *column = &grid->columns.at[grid->cells.count % grid->columns.count];
    g_autofree char *plain = text_plain(raw);
    unsigned width = text_width(plain);
    column->width = MAX(column->width, width);
    vec_push(&grid->cells, g_string_chunk_insert(grid->strings, plain));
}

void grid_add_column(Grid *grid, const char *title, bool is_text)
{
    vec_push(&grid->columns, {is_text, 0});
    grid_add_cell(grid, title);
    grid->titled |= *title != '\0';
}

Grid *grid_new(void)
{
    Grid *grid = g_new0(Grid, 1);
    grid->strings = g_string_chunk_new(4096);
    return grid;
}

void grid_free(Grid *grid)
{
    vec_free(&grid->columns);
    vec_free(&grid->cells);
    g_string_chunk_free(grid->strings);
    g_free(grid);
}

bool grid_has_rows(const Grid *grid)
{
    return grid->cells.count > grid->columns.count;
}

static unsigned width_within(const GridColumn *column, unsigned text_limit)
{
    return column->is_text ? MIN(column->width, text_limit) : column->width;
}

/* The most that a column of text may take, so that the widest ones give way first. */
static unsigned find_text_limit(const Grid *grid)
{
    unsigned limit = LINE_WIDTH;
    for (; limit > NARROWEST; limit--) {
        unsigned total = 0;
        vec_each (column, &grid->columns)
            total += width_within(column, limit) + GAP;
        if (total <= LINE_WIDTH + GAP)
            break;
    }
    return limit;
}

/* A copy of the cells, with text shortened to `limit`. */
static GPtrArray *shorten_cells(const Grid *grid, unsigned limit)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) names = short_names_new();
    vec_each (cell, &grid->cells)
        if (strlen(*cell) > limit)
            short_names_add(names, *cell, limit);
    for (size_t i = 0; i < grid->cells.count; i++) {
        const char *cell = grid->cells.at[i];
        bool is_long = grid->columns.at[i % grid->columns.count].is_text && strlen(cell) > limit;
        g_ptr_array_add(cells, is_long ? short_names_spell(names, cell, limit) : g_strdup(cell));
    }
    return cells;
}

void grid_append(const Grid *grid, GString *text)
{
    if (!grid_has_rows(grid))
        return;
    unsigned limit = find_text_limit(grid);
    g_autoptr(GPtrArray) cells = shorten_cells(grid, limit);
    for (size_t i = grid->titled ? 0 : grid->columns.count; i < grid->cells.count;) {
        size_t start = text->len;
        vec_each (column, &grid->columns) {
            const char *cell = cells->pdata[i++];
            if (column->is_text)
                text_append_column(text, cell, width_within(column, limit));
            else
                g_string_append_printf(text, "%*s%s", (int)(column->width - text_width(cell)), "",
                                       cell);
            g_string_append(text, "  ");
        }
        while (text->len > start && text->str[text->len - 1] == ' ')
            g_string_truncate(text, text->len - 1);
        g_string_append_c(text, '\n');
    }
}

void grid_append_html(const Grid *grid, GString *text)
{
    if (!grid_has_rows(grid))
        return;
    g_autoptr(GPtrArray) cells = shorten_cells(grid, 2 * LINE_WIDTH);
    g_string_append(text, "<table>\n");
    for (size_t i = grid->titled ? 0 : grid->columns.count; i < grid->cells.count;) {
        const char *tag = i ? "td" : "th";
        g_string_append(text, "<tr>");
        vec_each (column, &grid->columns) {
            const char *cell = cells->pdata[i++];
            g_string_append_printf(text, "<%s%s>", tag, column->is_text ? " class=\"text\"" : "");
            escape_append_xml(text, cell);
            g_string_append_printf(text, "</%s>", tag);
        }
        g_string_append(text, "</tr>\n");
    }
    g_string_append(text, "</table>\n");
}
