/* The page's rows and metrics. */
#include "analysis/call_tree.h"
#include "reports/picture/data.h"
#include "reports/picture/picture.h"
#include "reports/picture/tracks.h"

/* Of a pixel, and of all pixels of a column. */
enum { FEWEST_PARTS = 3, COLUMN_PARTS = 128 };

/* So many of the raster's columns make one. */
static const unsigned strides[COARSEST + 1] = {1, 2, 4, 8, 20, 40, 100, 200};

static int compare_parts(const void *a, const void *b)
{
    const PixelPart *x = a, *y = b;
    return x->amount != y->amount ? ORDER(y->amount, x->amount) : ORDER(x->routine, y->routine);
}

/* A location's peak is then that of a single column, and so at least what it has of them all. */
static Pixel join_pixels(const Pixel *pixels, unsigned count, const Routines *routines)
{
    Pixel joined = *pixels;
    for (const Pixel *pixel = pixels + 1; pixel < pixels + count; pixel++) {
        for (size_t i = 0; i < PIXEL_PARTS && pixel->parts[i].amount; i++)
            pixel_add(&joined, pixel->parts[i], routines);
        for (Work work = 0; work < WORK_NONE; work++)
            joined.others[work] += pixel->others[work];
    }
    size_t used = 0;
    while (used < PIXEL_PARTS && joined.parts[used].amount)
        used++;
    qsort(joined.parts, used, sizeof *joined.parts, compare_parts);
    return joined;
}

static void put_share(PageData *data, uint64_t amount, uint64_t whole)
{
    data_count(data, MAX((amount * 100 + whole / 2) / whole, 1));
}

static void put_pixel(PageData *data, const Raster *raster, size_t row, size_t column)
{
    const Routines *routines = view_routines(data->view, NULL);
    unsigned stride = strides[data->coarseness];
    Pixel pixel = join_pixels(raster_pixel(raster, row, column), stride, routines);
    uint64_t whole = (uint64_t)FULL_COLUMN * stride * raster->rows.at[row].callers;
    size_t most = MAX(FEWEST_PARTS, COLUMN_PARTS / raster->rows.count);
    data_open(data, NULL, '[');
    for (size_t i = 0; i < PIXEL_PARTS && pixel.parts[i].amount; i++) {
        const PixelPart *part = &pixel.parts[i];
        if (i >= most) {
            pixel.others[routines->all.at[part->routine].work] += part->amount;
            continue;
        }
        data_routine(data, part->routine);
        put_share(data, part->amount, whole);
    }
    for (Work work = 0; work < WORK_NONE; work++) {
        if ((uint64_t)pixel.others[work] * 200 < whole)
            continue;
        data_count(data, routines->all.count + work);
        put_share(data, pixel.others[work], whole);
    }
    data_close(data, ']');
}

/* A pixel that is like the one before is written as 0. */
static void put_pixels(PageData *data, const Raster *raster, size_t row)
{
    GString *text = data->text;
    size_t known = 0, known_length = 0;
    data_open(data, "pixels", '[');
    for (size_t x = 0; x < RASTER_WIDTH; x += strides[data->coarseness]) {
        size_t start = text->len + (x > 0);
        put_pixel(data, raster, row, x);
        if (text->len - start == known_length &&
            memcmp(text->str + known, text->str + start, known_length) == 0) {
            g_string_append(g_string_truncate(text, start), "0");
        } else {
            known = start;
            known_length = text->len - start;
        }
    }
    data_close(data, ']');
}

static void put_outliers(PageData *data, const Raster *raster, size_t row)
{
    const Routines *routines = view_routines(data->view, NULL);
    const PixelPart *open = NULL;
    size_t stride = strides[data->coarseness], start = 0;
    data_open(data, "outliers", '[');
    for (size_t x = 0; x <= RASTER_WIDTH; x += stride) {
        const PixelPart *part = NULL;
        for (size_t i = x; !part && i < MIN(x + stride, RASTER_WIDTH); i++)
            part =
                pixel_outlier(raster_pixel(raster, row, i), raster->rows.at[row].callers, routines);
        if (part && open && part->routine == open->routine && part->location == open->location)
            continue;
        if (open) {
            data_count(data, start / stride);
            data_count(data, (x - start) / stride);
            data_routine(data, open->routine);
            data_ref(data, view_layout(data->view)->places.at[open->location].rank);
        }
        open = part;
        start = x;
    }
    data_close(data, ']');
}

static void put_calls(PageData *data, const Raster *raster, const RasterRow *row)
{
    LongCalls calls = {.least = row->calls.least};
    vec_append(&calls.all, row->calls.all.at, row->calls.all.count);
    long_calls_thin(&calls, raster->most_calls >> data->coarseness);
    data_key(data, "least");
    data_count(data, calls.least);
    data_open(data, "calls", '[');
    uint64_t end = 0;
    vec_each (call, &calls.all) {
        data_count(data, call->start + call->ticks - end);
        data_count(data, call->ticks);
        data_count(data, call->depth);
        data_routine(data, call->routine);
        end = call->start + call->ticks;
    }
    data_close(data, ']');
    vec_free(&calls.all);
}

static void put_row(PageData *data, const Raster *raster, size_t number)
{
    const RasterRow *row = &raster->rows.at[number];
    const LocationInfo *places = view_layout(data->view)->places.at;
    data_open(data, NULL, '{');
    data_open(data, "place", '[');
    data_ref(data, places[row->first].rank);
    data_ref(data, places[row->last].rank);
    data_ref(data, places[row->first].thread);
    data_text(data, defs_name(data->view->defs, SPACE_LOCATION, row->first));
    data_close(data, ']');
    data_key(data, "callers");
    data_count(data, row->callers);
    if (row->callers) {
        put_pixels(data, raster, number);
        if (raster->per_row > 1)
            put_outliers(data, raster, number);
        else
            put_calls(data, raster, row);
    }
    data_close(data, '}');
}

static void put_track(PageData *data, const Track *track)
{
    unsigned stride = strides[data->coarseness];
    data_open(data, NULL, '{');
    data_key(data, "name");
    data_text(data, track->name);
    data_key(data, "unit");
    data_text(data, track->unit);
    data_key(data, "isRate");
    data_count(data, track->is_rate);
    data_open(data, "values", '[');
    for (size_t x = 0; x < RASTER_WIDTH; x += stride) {
        double sum = 0, count = 0;
        for (size_t i = x; i < x + stride; i++) {
            sum += isnan(track->values[i]) ? 0 : track->values[i];
            count += !isnan(track->values[i]);
        }
        data_real(data, count > 0 ? sum / count : NAN, 5);
    }
    data_close(data, ']');
    data_close(data, '}');
}

bool data_timeline(PageData *data, GError **error)
{
    View *view = data->view;
    /* A window's tables are asked for next. */
    const Analysis *also = view_is_cut(view) ? &trunk_analysis : NULL;
    const Tracks *tracks =
        picture_analyse(view, ANALYSES(also), error) ? view_tracks(view, error) : NULL;
    const Scope *scope = tracks ? view_scope(view, error) : NULL;
    if (!scope)
        return false;
    const Raster *raster = view_analysis(view, &raster_analysis, NULL);
    data_key(data, "sourceStart");
    data_seconds(data, scope->is_window ? (double)(raster->start - scope->uncut_start) : 0);
    data_key(data, "ticks");
    data_count(data, raster->length);
    data_key(data, "perRow");
    data_count(data, raster->per_row);
    data_key(data, "coarseness");
    data_count(data, data->coarseness);
    data_open(data, "rows", '[');
    for (size_t row = 0; row < raster->rows.count; row++)
        put_row(data, raster, row);
    data_close(data, ']');
    data_key(data, "tracksLeftOut");
    data_count(data, tracks->left_out);
    data_open(data, "tracks", '[');
    vec_each (track, &tracks->all)
        put_track(data, track);
    data_close(data, ']');
    return true;
}
