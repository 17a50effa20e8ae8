/* The bytes between ranks as a heat map. */
#include "reports/picture/picture.h"

enum { MOST_CELLS = 64 };
/* In pixels. */
enum { LEFT = 64, TOP = 48, LARGEST_SIDE = 512, LARGEST_CELL = 40, LABEL_SPACE = 32, KEY = 200 };

static const char *const heats[] = {"#fde3c8", "#fbbd85", "#f59045",
                                    "#e05f25", "#b23517", "#741a10"};
enum { HEATS = G_N_ELEMENTS(heats) };

typedef struct {
    GString *text;
    unsigned ranks, per_cell, cells, pitch;
    Volume *volumes; /* sender by sender */
    Sum most;
} Map;

static Shown show_ranks(const Map *map, unsigned cell)
{
    unsigned first = cell * map->per_cell, last = MIN(first + map->per_cell, map->ranks) - 1;
    Shown shown;
    g_snprintf(shown.text, sizeof shown.text, first == last ? "%u" : "%u-%u", first, last);
    return shown;
}

static void draw_cell(const Map *map, unsigned from, unsigned to)
{
    const Volume *volume = &map->volumes[from * map->cells + to];
    if (!volume->count)
        return;
    size_t heat = volume->bytes ? (size_t)((volume->bytes * HEATS - 1) / map->most) : 0;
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
    unsigned side = map->cells * map->pitch, every = 1;
    while (every * map->pitch < (map->ranks > 1000 ? 2U : 1U) * LABEL_SPACE)
        every *= 2;
    for (unsigned cell = 0; cell < map->cells; cell += every) {
        unsigned middle = cell * map->pitch + map->pitch / 2;
        svg_text(map->text, LEFT + middle, TOP - 10, ALIGN_MIDDLE, "%u", cell * map->per_cell);
        svg_text(map->text, LEFT - 6, TOP + middle, ALIGN_END, "%u", cell * map->per_cell);
    }
    svg_text(map->text, LEFT, TOP - 32, ALIGN_START, "receiver");
    svg_text(map->text, LEFT - 16, TOP - 14, ALIGN_END, "sender");
    for (unsigned heat = 0; heat < HEATS; heat++) {
        unsigned y = TOP + (HEATS - 1 - heat) * 20;
        svg_box(map->text, LEFT + side + 24, y, 14, 14, heats[heat]);
        svg_text(map->text, LEFT + side + 44, y + 7, ALIGN_START, "up to %s",
                 show_bytes((double)map->most * (heat + 1) / HEATS).text);
    }
    if (map->per_cell > 1)
        svg_text(map->text, LEFT + side + 24, TOP + HEATS * 20 + 14, ALIGN_START,
                 "%u ranks to a row", map->per_cell);
}

void picture_append_matrix(View *view, const CommVolumes *messages, GString *text)
{
    Map map = {text, .ranks = layout_rank_count(view_layout(view))};
    if (!messages->pairs.rows.count || !map.ranks)
        return;
    map.per_cell = (map.ranks + MOST_CELLS - 1) / MOST_CELLS;
    map.cells = (map.ranks + map.per_cell - 1) / map.per_cell;
    map.pitch = MIN(LARGEST_CELL, LARGEST_SIDE / map.cells);
    g_autofree Volume *volumes = map.volumes = g_new0(Volume, (size_t)map.cells * map.cells);
    vec_each (pair, &messages->pairs.rows) {
        Volume *cell =
            &volumes[pair->key.a / map.per_cell * map.cells + pair->key.b / map.per_cell];
        cell->count += pair->count;
        cell->bytes += pair->bytes;
        map.most = MAX(map.most, cell->bytes);
    }
    unsigned side = map.cells * map.pitch;
    svg_open(text, LEFT + side + KEY, TOP + MAX(side, HEATS * 20) + 8, "Bytes by pair of ranks");
    svg_box(text, LEFT, TOP, side, side, "#f3f4f6");
    for (unsigned cell = 0; cell < map.cells * map.cells; cell++)
        draw_cell(&map, cell / map.cells, cell % map.cells);
    draw_labels(&map);
    g_string_append(text, "</svg>\n");
}
