#include "csv/rows.h"

void rows_begin(Rows *rows, RowPlace place, char separator, bool data)
{
    *rows = (Rows){.place = place};
    csv_init(&rows->parser, data ? CSV_STRICT | CSV_STRICT_FINI : 0);
    csv_set_delim(&rows->parser, (unsigned char)separator);
    /* libcsv grows its buffer by this much at a time, which a quote that never ends would feel. */
    csv_set_blk_size(&rows->parser, 1 << 20);
}

void rows_clear(Rows *rows)
{
    csv_free(&rows->parser);
    vec_free(&rows->text);
    vec_free(&rows->cells);
}

/* Spreadsheets pad with no-break spaces too. */
static bool is_blank(const char *character)
{
    return g_ascii_isspace(*character) ||
           (*character & 0x80 && g_unichar_isspace(g_utf8_get_char_validated(character, -1)));
}

static void trim(char *cell)
{
    char *start = cell, *end = cell + strlen(cell);
    while (is_blank(start))
        start = g_utf8_next_char(start);
    for (char *last; (last = g_utf8_find_prev_char(start, end)) && is_blank(last);)
        end = last;
    *end = 0;
    memmove(cell, start, (size_t)(end - start) + 1);
}

static void add_cell(void *cell, size_t length, void *data)
{
    Rows *rows = data;
    if (csv_get_delim(&rows->parser) == ' ' && (!length || (length == 1 && *(char *)cell == '#')))
        return;
    vec_push(&rows->cells, rows->text.count);
    vec_append(&rows->text, cell, length);
    vec_push(&rows->text, 0);
    trim((char *)rows->text.at + *vec_last(&rows->cells));
}

static void end_row(int terminator G_GNUC_UNUSED, void *data)
{
    Rows *rows = data;
    for (size_t column = 0; column < row_width(rows); column++)
        rows->complete |= *row_cell(rows, column) != 0;
    if (!rows->complete)
        rows->text.count = rows->cells.count = 0;
    rows->line *= rows->complete;
}

static bool is_comment(Rows *rows, const char *line, size_t length)
{
    if (line[strspn(line, " \t")] != '#' || !(csv_get_opts(&rows->parser) & CSV_STRICT))
        return false;
    size_t cells = 1;
    for (size_t i = 0; i < length; i++)
        cells += line[i] == (char)csv_get_delim(&rows->parser);
    rows->comments += cells != rows->full_width;
    return cells != rows->full_width;
}

static bool feed_line(Rows *rows, GError **error)
{
    const char *line = rows->place.next;
    size_t length = strcspn(line, "\r\n");
    rows->place.next += length + (line[length] != 0) + !strncmp(line + length, "\r\n", 2);
    rows->place.lines++;
    if (!rows->line && (strspn(line, " \t") == length || is_comment(rows, line, length)))
        return true;
    rows->line = rows->line ? rows->line : rows->place.lines;
    return (csv_parse(&rows->parser, line, length, add_cell, end_row, rows) == length &&
            csv_parse(&rows->parser, "\n", 1, add_cell, end_row, rows) == 1) ||
           fail(error, ERROR_DAMAGED,
                "a quote stands inside a cell; put the cell in quotes and double that one");
}

bool rows_next(Rows *rows, GError **error)
{
    rows->text.count = rows->cells.count = rows->line = 0;
    rows->complete = false;
    while (!rows->complete && *rows->place.next)
        if (!feed_line(rows, error))
            return false;
    return rows->complete || !rows->line ||
           fail(error, ERROR_DAMAGED, "a quote is opened and never closed");
}
