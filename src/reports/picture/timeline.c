/*
 * timeline.svg. A row is drawn as a few bands, which each column shares out among its colours.
 * There are at most 168 bands and a run of one colour takes about 7 bytes, which bounds the file.
 */
#include "analysis/call_statistics.h"
#include "analysis/tallies.h"
#include "base/escape.h"
#include "reports/picture/palette.h"
#include "reports/picture/picture.h"
#include "reports/picture/tracks.h"
#include "reports/registry.h"

#include <math.h>

/* In pixels. */
enum {
    MARGIN = 16,
    LINE = 20,
    LETTER = 7,
    OVERVIEW_TOP = MARGIN + LINE,
    OVERVIEW_BANDS = 40,
    OVERVIEW_BAND = 2,
    ROWS_TOP = OVERVIEW_TOP + OVERVIEW_BANDS * OVERVIEW_BAND + MARGIN + LINE,
    TRACK = 32,
    AXIS = 52,
    LEGEND_COLUMNS = 3,
};

enum { LONGEST_LABEL = 24, LEAST_LEFT = 56 };
/* More arrows would hide the calls. */
enum { MOST_ARROWS = 300 };

#define GROUND "#f3f4f6"

typedef struct {
    View *view;
    const Raster *raster;
    const Palette *palette;
    Indices rows; /* those of the raster that have calls */
    GString *text;
    unsigned left;
    unsigned bands, band, pitch; /* of a row: its bands, their height, and the step to the next */
} Canvas;

/* The amounts of a column, by colour. */
typedef struct {
    uint64_t amounts[MOST_COLOURS];
} Mixture;

static void mix_in(const Canvas *canvas, const Pixel *pixel, Mixture *mixture)
{
    for (size_t i = 0; i < PIXEL_PARTS; i++)
        mixture->amounts[canvas->palette->colour_of.at[pixel->parts[i].routine]] +=
            pixel->parts[i].amount;
    for (Work work = 0; work < WORK_NONE; work++)
        mixture->amounts[canvas->palette->others[work]] += pixel->others[work];
}

/* Gives the bands of one column to colours in proportion, by the method of Sainte-Laguë. */
static void share_out(const Palette *palette, Mixture mixture, size_t locations, unsigned bands,
                      bool shows_brief, uint8_t *column)
{
    unsigned won[MOST_COLOURS] = {0};
    uint64_t busy = 0, whole = (uint64_t)FULL_COLUMN * locations;
    for (size_t colour = 1; colour < palette->colours.count; colour++)
        busy += mixture.amounts[colour];
    mixture.amounts[0] = whole - MIN(busy, whole);
    for (unsigned band = 0; band < bands; band++) {
        size_t best = shows_brief && busy && !band;
        for (size_t colour = best + 1; colour < palette->colours.count; colour++)
            if (mixture.amounts[colour] * (2 * won[best] + 1) >
                mixture.amounts[best] * (2 * won[colour] + 1))
                best = colour;
        won[best]++;
    }
    for (size_t colour = 1, band = 0; colour < palette->colours.count; colour++)
        for (unsigned i = 0; i < won[colour]; i++)
            column[(bands - ++band) * RASTER_WIDTH] = (uint8_t)colour;
}

/* A location that differs from the others of its row has the top band. */
static void fill_column(const Canvas *canvas, Ref row, size_t x, uint8_t *column)
{
    const Pixel *pixel = raster_pixel(canvas->raster, row, x);
    Ref callers = canvas->raster->rows.at[row].callers;
    const PixelPart *outlier = pixel_outlier(pixel, callers, view_routines(canvas->view, NULL));
    Mixture mixture = {0};
    mix_in(canvas, pixel, &mixture);
    if (outlier) {
        *column = canvas->palette->colour_of.at[outlier->routine];
        mixture.amounts[*column] -= outlier->peak;
    }
    share_out(canvas->palette, mixture, callers - !!outlier, canvas->bands - !!outlier, true,
              column + (outlier ? RASTER_WIDTH : 0));
}

/* Appends the runs of one colour in one band as path data. */
static void trace_band(GString *path, const uint8_t *band, size_t colour, unsigned left, unsigned y)
{
    for (unsigned x = 0, pen = 0; x < RASTER_WIDTH; x++) {
        if (band[x] != colour)
            continue;
        unsigned first = x;
        while (x < RASTER_WIDTH && band[x] == colour)
            x++;
        if (pen)
            g_string_append_printf(path, "m%u 0h%u", first - pen, x - first);
        else
            g_string_append_printf(path, "M%u %uh%u", left + first, y, x - first);
        pen = x;
    }
}

/* `image` holds the colours of `rows` rows, band by band. */
static void draw_rows(const Canvas *canvas, const uint8_t *image, size_t rows, unsigned top)
{
    GString *text = canvas->text;
    for (unsigned row = 0; row < rows; row++)
        svg_box(text, canvas->left, top + row * canvas->pitch, RASTER_WIDTH,
                canvas->bands * canvas->band, GROUND);
    for (size_t colour = 1; colour < canvas->palette->colours.count; colour++) {
        g_autoptr(GString) path = g_string_new(NULL);
        for (unsigned i = 0; i < rows * canvas->bands; i++)
            trace_band(path, image + (size_t)i * RASTER_WIDTH, colour, canvas->left,
                       top + i / canvas->bands * canvas->pitch + i % canvas->bands * canvas->band +
                           canvas->band / 2);
        if (!path->len)
            continue;
        const Colour *shown = &canvas->palette->colours.at[colour];
        g_autofree char *name = short_name(canvas->view, shown->name);
        g_string_append_printf(text, "<path stroke=\"%s\" stroke-width=\"%u\" d=\"%s\"><title>",
                               shown->rgb, canvas->band, path->str);
        escape_append_xml(text, name);
        g_string_append(text, "</title></path>\n");
    }
}

static void draw_overview(const Canvas *canvas)
{
    const Raster *raster = canvas->raster;
    g_autofree uint8_t *image = g_malloc0((size_t)OVERVIEW_BANDS * RASTER_WIDTH);
    for (size_t x = 0; x < RASTER_WIDTH; x++) {
        Mixture all = {0};
        vec_each (row, &canvas->rows)
            mix_in(canvas, raster_pixel(raster, *row, x), &all);
        share_out(canvas->palette, all, raster->callers, OVERVIEW_BANDS, false, image + x);
    }
    Canvas strip = *canvas;
    strip.bands = OVERVIEW_BANDS;
    strip.band = OVERVIEW_BAND;
    svg_text(canvas->text, canvas->left, OVERVIEW_TOP - LINE / 2, ALIGN_START,
             "Share of all locations");
    svg_text(canvas->text, canvas->left - 6, OVERVIEW_TOP + 5, ALIGN_END, "100%%");
    svg_text(canvas->text, canvas->left - 6, OVERVIEW_TOP + OVERVIEW_BANDS * OVERVIEW_BAND - 5,
             ALIGN_END, "0%%");
    draw_rows(&strip, image, 1, OVERVIEW_TOP);
}

static char *row_label(const Canvas *canvas, size_t row)
{
    Ref location = canvas->raster->rows.at[canvas->rows.at[row]].first;
    const LocationInfo *place = &view_layout(canvas->view)->places.at[location];
    const char *name = defs_name(canvas->view->defs, SPACE_LOCATION, location);
    g_autofree char *label = place->rank == NO_REF     ? g_strdup(name)
                             : place->thread == NO_REF ? g_strdup_printf("%u %s", place->rank, name)
                             : place->thread ? g_strdup_printf("%u.%u", place->rank, place->thread)
                                             : g_strdup_printf("%u", place->rank);
    return shorten(label, LONGEST_LABEL);
}

static void draw_locations(const Canvas *canvas)
{
    const Raster *raster = canvas->raster;
    g_autofree uint8_t *image = g_malloc0(canvas->rows.count * canvas->bands * RASTER_WIDTH);
    unsigned every = canvas->pitch >= 12 ? 1 : 4;
    for (unsigned row = 0; row < canvas->rows.count; row++) {
        for (size_t x = 0; x < RASTER_WIDTH; x++)
            fill_column(canvas, canvas->rows.at[row], x,
                        image + (size_t)row * canvas->bands * RASTER_WIDTH + x);
        g_autofree char *label = row_label(canvas, row);
        if (row % every == 0)
            svg_text(canvas->text, canvas->left - 6,
                     ROWS_TOP + row * canvas->pitch + canvas->bands * canvas->band / 2, ALIGN_END,
                     "%s", label);
    }
    if (raster->per_row == 1)
        svg_text(canvas->text, canvas->left, ROWS_TOP - LINE / 2, ALIGN_START,
                 "Innermost call, by rank and thread");
    else
        svg_text(canvas->text, canvas->left, ROWS_TOP - LINE / 2, ALIGN_START,
                 "Innermost call, by rank and thread: %s locations, %s to a row; one that differs "
                 "is on top",
                 show_count(raster->callers).text, show_count(raster->per_row).text);
    draw_rows(canvas, image, canvas->rows.count, ROWS_TOP);
}

static void draw_track(const Canvas *canvas, const Track *track, unsigned top)
{
    g_autofree char *name = shorten(track->name, 60), *unit = shorten(track->unit, 20);
    double low = track->is_rate ? 0 : track->min, range = track->max - low;
    svg_text(canvas->text, canvas->left, top + LINE / 2, ALIGN_START, "%s: %.4g to %.4g %s%s", name,
             low, track->max, unit, track->is_rate ? "/s" : "");
    svg_box(canvas->text, canvas->left, top + LINE, RASTER_WIDTH, TRACK, GROUND);
    g_string_append(canvas->text, "<path stroke=\"#24292f\" fill=\"none\" d=\"");
    for (unsigned x = 0; x < RASTER_WIDTH; x++) {
        if (isnan(track->values[x]))
            continue;
        double part = range > 0 && isfinite(range) ? (track->values[x] - low) / range : 0;
        unsigned y = top + LINE + TRACK - 1 - (unsigned)lrint(part * (TRACK - 2));
        if (x && !isnan(track->values[x - 1]))
            g_string_append_printf(canvas->text, "V%uh1", y);
        else
            g_string_append_printf(canvas->text, "M%u %uh1", canvas->left + x, y);
    }
    g_string_append(canvas->text, "\"/>\n");
}

/* `offset` is where the view begins in the source, in ticks. */
static void draw_axis(const Canvas *canvas, uint64_t offset, unsigned y)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double per_tick = 1e9 / (double)canvas->view->defs->resolution;
    double start = (double)offset * per_tick, length = (double)canvas->raster->length * per_tick;
    size_t unit = 0;
    for (; start + length >= 1000 && unit + 1 < G_N_ELEMENTS(units); unit++) {
        start /= 1000;
        length /= 1000;
    }
    length = length > 0 ? length : 1;
    double step = pow(10, floor(log10(length)) - 1);
    step *= length / step <= 12 ? 1 : length / step <= 24 ? 2 : length / step <= 60 ? 5 : 10;
    double first = fmax(ceil(start / step - 0.0001) * step - start, 0);
    svg_box(canvas->text, canvas->left, y, RASTER_WIDTH, 1, "#57606a");
    for (unsigned i = 0; first + i * step <= length * 1.0001; i++) {
        double time = first + i * step;
        unsigned x = canvas->left + MIN((unsigned)(time / length * RASTER_WIDTH), RASTER_WIDTH - 1);
        svg_box(canvas->text, x, y, 1, 5, "#57606a");
        svg_text(canvas->text, x, y + 14, ALIGN_MIDDLE, "%.14g %s", start + time, units[unit]);
    }
}

/* Fills column after column, so that related colours stay together. */
static void draw_legend(const Canvas *canvas, unsigned top, unsigned lines, bool has_arrows)
{
    const Palette *palette = canvas->palette;
    Sum whole = (Sum)canvas->raster->length * canvas->raster->callers, rest = whole;
    for (unsigned i = 0; i < palette->colours.count + has_arrows; i++) {
        unsigned x = canvas->left + i / lines * (RASTER_WIDTH / LEGEND_COLUMNS);
        unsigned y = top + i % lines * LINE;
        if (i == palette->colours.count) {
            svg_box(canvas->text, x, y, 14, 1, "#000");
            svg_text(canvas->text, x + 20, y, ALIGN_START, "message, with a dot where it arrives");
            break;
        }
        Colour colour = i + 1 < palette->colours.count
                            ? palette->colours.at[i + 1]
                            : (Colour){"no call, or idle", GROUND, rest, OUTSIDE};
        g_autofree char *name = short_name(canvas->view, colour.name);
        rest -= colour.ticks;
        svg_box(canvas->text, x, y - 7, 14, 14, colour.rgb);
        svg_text(canvas->text, x + 20, y, ALIGN_START, "%s (%s)", name,
                 show_percent(colour.ticks, whole).text);
    }
}

static void append_point(const Canvas *canvas, Ref row, uint64_t time, GString *path)
{
    const Raster *raster = canvas->raster;
    Sum x = (Sum)(time - raster->start) * RASTER_WIDTH / MAX(raster->length, 1);
    g_string_append_printf(path, " %u %u", canvas->left + (unsigned)x,
                           ROWS_TOP + row * canvas->pitch + canvas->bands * canvas->band / 2);
}

/* NO_REF for a point that the picture does not show. */
static Ref row_of(const Canvas *canvas, const Scope *scope, const CommModel *model, PointRef ref)
{
    const SyncPoint *point = comm_find(model, ref);
    if (!point)
        return NO_REF;
    const Scope own = scope_at(scope, ref.location);
    Ref location = scope_has(&own, point->time) ? scope->locations.at[ref.location] : NO_REF;
    Ref row = location == NO_REF ? NO_REF : canvas->raster->row_of.at[location];
    size_t shown = vec_bisect(&canvas->rows, each, *each < row);
    return shown < canvas->rows.count && canvas->rows.at[shown] == row ? (Ref)shown : NO_REF;
}

static bool find_arrows(const Canvas *canvas, GString *lines, GString *dots, GError **error)
{
    if (canvas->raster->per_row > 1 || !comm_analysis.applies(canvas->view))
        return true;
    const Scope *scope = view_scope(canvas->view, error);
    const CommModel *model = scope ? view_comm(scope->uncut, error) : NULL;
    size_t arrows = 0;
    for (Ref location = 0; model && location < model->locations.count; location++) {
        comm_each_in (ref, model, location, scope) {
            const SyncPoint *send = comm_at(model, ref);
            Ref from = row_of(canvas, scope, model, ref);
            Ref to = point_sends(send) ? row_of(canvas, scope, model, send->partner) : NO_REF;
            if (from == NO_REF || to == NO_REF)
                continue;
            if (++arrows > MOST_ARROWS) {
                g_string_truncate(lines, 0);
                return true;
            }
            uint64_t arrival = comm_at(model, send->partner)->time;
            append_point(canvas, from, send->time, g_string_append_c(lines, 'M'));
            append_point(canvas, to, arrival, lines);
            append_point(canvas, to, arrival, g_string_append_c(dots, 'M'));
            g_string_append(dots, "h0");
        }
    }
    return model != NULL;
}

static void lay_out(Canvas *canvas)
{
    static const struct {
        unsigned rows, bands, band, pitch;
    } densities[] = {{16, 6, 4, 28}, {32, 4, 4, 18}, {64, 2, 6, 13}, {MOST_ROWS, 1, 6, 6}};
    for (Ref row = 0; row < canvas->raster->rows.count; row++)
        if (canvas->raster->rows.at[row].callers)
            vec_push(&canvas->rows, row);
    size_t i = 0;
    while (densities[i].rows < canvas->rows.count)
        i++;
    canvas->bands = densities[i].bands;
    canvas->band = densities[i].band;
    canvas->pitch = densities[i].pitch;
    for (size_t row = 0; row < canvas->rows.count; row++) {
        g_autofree char *label = row_label(canvas, row);
        canvas->left = MAX(canvas->left, MARGIN + LETTER * (unsigned)g_utf8_strlen(label, -1));
    }
}

static void clear_canvas(Canvas *canvas)
{
    vec_free(&canvas->rows);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Canvas, clear_canvas)

bool picture_analyse(View *view, const Analysis *const *others, GError **error)
{
    const Analysis *const *lists[] = {
        ANALYSES(&raster_analysis, &track_analysis, &call_statistics_analysis, &tally_analysis),
        report_named("counters")->analyses, others};
    auto_vec VEC(const Analysis *) wanted = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const Analysis *const *each = lists[i]; *each; each++)
            vec_push(&wanted, *each);
    vec_push(&wanted, NULL);
    return reports_analyse(view, wanted.at, error);
}

bool picture_append_timeline(View *view, GString *text, GError **error)
{
    const Tracks *tracks =
        picture_analyse(view, ANALYSES(&comm_analysis), error) ? view_tracks(view, error) : NULL;
    const Palette *palette = tracks ? view_palette(view, error) : NULL;
    const Scope *scope = palette ? view_scope(view, error) : NULL;
    if (!scope)
        return false;
    const Raster *raster = view_analysis(view, &raster_analysis, NULL);
    g_auto(Canvas) canvas = {view, raster, palette, .text = text, .left = LEAST_LEFT};
    lay_out(&canvas);
    g_autoptr(GString) lines = g_string_new(NULL);
    g_autoptr(GString) dots = g_string_new(NULL);
    if (!find_arrows(&canvas, lines, dots, error))
        return false;
    unsigned tracks_top = ROWS_TOP + (unsigned)canvas.rows.count * canvas.pitch;
    unsigned bottom = tracks_top + (unsigned)tracks->all.count * (LINE + TRACK) + 2;
    unsigned entries = (unsigned)palette->colours.count + (lines->len > 0);
    unsigned legend_lines = (entries + LEGEND_COLUMNS - 1) / LEGEND_COLUMNS;
    svg_open(text, canvas.left + RASTER_WIDTH + 2 * MARGIN, bottom + AXIS + legend_lines * LINE,
             "Timeline");
    draw_overview(&canvas);
    if (scope->is_window)
        svg_text(text, canvas.left + RASTER_WIDTH, OVERVIEW_TOP - LINE / 2, ALIGN_END,
                 "The axis has the source's time");
    if (canvas.rows.count)
        draw_locations(&canvas);
    else
        svg_text(text, canvas.left, ROWS_TOP - LINE / 2, ALIGN_START, "This view has no calls.");
    if (lines->len)
        g_string_append_printf(text,
                               "<g stroke=\"#000\" fill=\"none\" shape-rendering=\"auto\">"
                               "<path stroke-opacity=\".35\" d=\"%s\"/>"
                               "<path stroke-width=\"3\" stroke-linecap=\"round\" d=\"%s\"/></g>\n",
                               lines->str, dots->str);
    for (unsigned i = 0; i < tracks->all.count; i++)
        draw_track(&canvas, &tracks->all.at[i], tracks_top + i * (LINE + TRACK));
    draw_axis(&canvas, scope->is_window ? raster->start - scope->uncut_start : 0, bottom);
    draw_legend(&canvas, bottom + AXIS - 6, legend_lines, lines->len > 0);
    g_string_append(text, "</svg>\n");
    return true;
}

static bool render(const Target *target, GString *text, GError **error)
{
    return picture_append_timeline(target->view, text, error);
}

const FileClass timeline_picture = {
    .name = "timeline.svg",
    .summary = "a timeline of bounded size",
    .render = render,
};
