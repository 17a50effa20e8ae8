/* The bytes between ranks as a heat map. */
#include "reports/picture/picture.h"

/* In pixels. */
enum { LEFT = 64, TOP = 48, LARGEST_SIDE = 512, LARGEST_CELL = 40, LABEL_SPACE = 32, KEY = 200 };

static const char *const heats[] = {"#fde3c8", "#fbbd85", "#f59045",
                                    "#e05f25", "#b23517", "#741a10"};
enum { HEATS = G_N_ELEMENTS(heats) };

typedef struct {
    GString *text;
    Matrix matrix;
    unsigned pitch;
} Map;

static Shown show_ranks(const Map *map, unsigned cell)
{
    unsigned first = cell * map->matrix.per_cell,
             last = MIN(first + map->matrix.per_cell, map->matrix.ranks) - 1;
    Shown shown;
    g_snprintf(shown.text, sizeof shown.text, first == last ? "%u" : "%u-%u", first, last);
    return shown;
}

static void draw_cell(const Map *map, unsigned from, unsigned to)
{
    const Volume *volume = &map->matrix.volumes[from * map->matrix.cells + to];
    if (!volume->count)
        return;
    size_t heat = volume->bytes ? (size_t)((volume->bytes * HEATS - 1) / map->matrix.most) : 0;
    unsigned side = map->pitch - (map->pitch >= 12);
    g_string_append_printf(map->text,
                           "<path d=\"M%u %uh%uv%uh-%u\" fill=\"%s\"><title>%s to %s: %s, %s "
                           "message%s</title></path>\n",
                           LEFT + to * map->pitch, TOP + from * map->pitch, side, side, side,
                           heats[heat], show_ranks(map, from).text, show_ranks(map, to).text,
                           show_bytes(volume->bytes).text, show_count(volume->count).text,
                           plural(volume->count));
}

static void draw_labels(const Map *map)
{
    unsigned side = map->matrix.cells * map->pitch, every = 1;
    while (every * map->pitch < (map->matrix.ranks > 1000 ? 2U : 1U) * LABEL_SPACE)
        every *= 2;
    for (unsigned cell = 0; cell < map->matrix.cells; cell += every) {
        unsigned middle = cell * map->pitch + map->pitch / 2;
        svg_text(map->text, LEFT + middle, TOP - 10, ALIGN_MIDDLE, "%u",
                 cell * map->matrix.per_cell);
        svg_text(map->text, LEFT - 6, TOP + middle, ALIGN_END, "%u", cell * map->matrix.per_cell);
    }
    svg_text(map->text, LEFT, TOP - 32, ALIGN_START, "receiver");
    svg_text(map->text, LEFT - 16, TOP - 14, ALIGN_END, "sender");
    for (unsigned heat = 0; heat < HEATS; heat++) {
        unsigned y = TOP + (HEATS - 1 - heat) * 20;
        svg_box(map->text, LEFT + side + 24, y, 14, 14, heats[heat]);
        svg_text(map->text, LEFT + side + 44, y + 7, ALIGN_START, "up to %s",
                 show_bytes((double)map->matrix.most * (heat + 1) / HEATS).text);
    }
    if (map->matrix.per_cell > 1)
        svg_text(map->text, LEFT + side + 24, TOP + HEATS * 20 + 14, ALIGN_START,
                 "%u ranks to a row", map->matrix.per_cell);
}

Matrix matrix_make(View *view, const CommVolumes *messages, unsigned most_cells)
{
    Matrix matrix = {.ranks = layout_rank_count(view_layout(view))};
    matrix.per_cell = MAX((matrix.ranks + most_cells - 1) / most_cells, 1);
    matrix.cells = (matrix.ranks + matrix.per_cell - 1) / matrix.per_cell;
    matrix.volumes = g_new0(Volume, (size_t)matrix.cells * matrix.cells);
    vec_each (pair, &messages->pairs.rows) {
        Volume *cell = &matrix.volumes[pair->key.a / matrix.per_cell * matrix.cells +
                                       pair->key.b / matrix.per_cell];
        volume_add(cell, pair);
        matrix.most = MAX(matrix.most, cell->bytes);
    }
    return matrix;
}

void picture_append_matrix(View *view, const CommVolumes *messages, GString *text)
{
    if (!messages->pairs.rows.count)
        return;
    Map map = {text, matrix_make(view, messages, MOST_CELLS), 0};
    map.pitch = MIN(LARGEST_CELL, LARGEST_SIDE / MAX(map.matrix.cells, 1));
    unsigned side = map.matrix.cells * map.pitch;
    svg_open(text, LEFT + side + KEY, TOP + MAX(side, HEATS * 20) + 8, "Bytes by pair of ranks");
    svg_box(text, LEFT, TOP, side, side, "#f3f4f6");
    for (unsigned cell = 0; cell < map.matrix.cells * map.matrix.cells; cell++)
        draw_cell(&map, cell / map.matrix.cells, cell % map.matrix.cells);
    draw_labels(&map);
    g_free(map.matrix.volumes);
    g_string_append(text, "</svg>\n");
}
