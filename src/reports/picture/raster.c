#include "reports/picture/raster.h"

enum { MOST_SHADES = 6, LEAST_SHARE = 200 /* one part in so many earns a colour of its own */ };

/* A hue for each kind of work, with a pale shade for the routines that have none of their own. */
static const struct {
    const char *all, *others, *pale, *shades[MOST_SHADES + 1];
} families[WORK_NONE] = {
    [WORK_APPLICATION] = {"application",
                          "other application",
                          "#b7cfe6",
                          {"#2f6db3", "#56b4d8", "#173f73", "#1b8a99", "#7f96e0", "#64798c"}},
    [WORK_MPI] = {"MPI",
                  "other MPI",
                  "#f6c0ad",
                  {"#d6402b", "#f59331", "#8c1c1c", "#ee7f93", "#b3601f"}},
    [WORK_THREADING] = {"thread waits", "other thread waits", "#dcc6ea", {"#8a4bb0", "#c569c2"}},
    [WORK_GPU] = {"accelerator", "other accelerator", "#b9dfb0", {"#2e9147", "#8cc63f", "#15552b"}},
    [WORK_IO] = {"I/O", "other I/O", "#f3e6a6", {"#e3bd12", "#8f7a14"}},
};

static void add_family(Raster *raster, const Profile *profile, Work work)
{
    const char *const *shade = families[work].shades;
    size_t others = 0;
    vec_each (entry, &profile->order) {
        const Cost *cost = *entry;
        if (cost->routine->work != work)
            continue;
        if (*shade && cost->exclusive.sum * LEAST_SHARE >= profile->ticks)
            vec_push(&raster->colours, {cost->routine->name, *shade++, 0});
        else if (!others++)
            vec_push(&raster->colours,
                     {shade == families[work].shades ? families[work].all : families[work].others,
                      families[work].pale, 0});
        vec_last(&raster->colours)->ticks += cost->exclusive.sum;
        raster->colour_of.at[cost - profile->costs.at] = (uint8_t)(raster->colours.count - 1);
    }
}

typedef struct {
    Key key; /* its rank and thread */
    Ref location;
} Seat;

static int compare_seats(const void *a, const void *b)
{
    const Seat *x = a, *y = b;
    int order = key_compare(x->key, y->key);
    return order ? order : ORDER(x->location, y->location);
}

static void assign_rows(Raster *raster, const Layout *layout, const Profile *profile)
{
    auto_vec VEC(Seat) seats = {0};
    for (Ref location = 0; location < profile->locations.count; location++) {
        const LocationInfo *place = &layout->places.at[location];
        vec_push(&raster->row_of, NO_REF);
        if (profile->locations.at[location].has_calls)
            vec_push(&seats, {{place->rank, place->thread}, location});
    }
    vec_sort(&seats, compare_seats);
    raster->per_row = MAX(1, (seats.count + MOST_ROWS - 1) / MOST_ROWS);
    raster->rows = (seats.count + raster->per_row - 1) / raster->per_row;
    vec_each (seat, &seats) {
        raster->row_of.at[seat->location] = (Ref)(raster->locations.count / raster->per_row);
        vec_push(&raster->locations, seat->location);
    }
}

static bool begin(void *result, View *view, GError **error)
{
    Raster *raster = result;
    const Profile *profile = view_profile(view, error);
    const Timing *timing = profile ? view_timing(view, error) : NULL;
    if (!timing)
        return false;
    vec_push(&raster->colours, {0});
    vec_pad(&raster->colour_of, profile->costs.count);
    for (Work work = 0; work < WORK_NONE; work++)
        add_family(raster, profile, work);
    assign_rows(raster, view_layout(view), profile);
    raster->start = timing->start;
    raster->length = timing->end - timing->start;
    while (raster->length >> raster->shift > G_MAXINT32)
        raster->shift++;
    raster->width = MAX(raster->length >> raster->shift, 1);
    vec_pad(&raster->pixels, raster->rows * COLUMNS);
    return true;
}

typedef struct {
    uint32_t column : 24, colour : 8;
    uint32_t amount;
} Dab;

typedef struct {
    VEC(Dab) dabs;     /* of this location's finished columns */
    uint64_t position; /* a column is Raster.width long */
    uint32_t column;
    uint32_t used; /* a bit for each colour in `pixel` */
    Pixel pixel;
} Brush;

G_STATIC_ASSERT(MOST_COLOURS <= 32);

static void end_column(Brush *brush)
{
    for (uint32_t used = brush->used & ~1U; used; used &= used - 1) {
        uint32_t colour = (uint32_t)__builtin_ctz(used);
        vec_push(&brush->dabs, {brush->column, colour, (uint32_t)brush->pixel.amounts[colour]});
        brush->pixel.amounts[colour] = 0;
    }
    brush->used = 0;
    brush->column++;
}

static inline void paint_to(Brush *brush, uint64_t position, unsigned colour)
{
    brush->pixel.amounts[colour] += position - brush->position;
    brush->used |= 1U << colour;
    brush->position = position;
}

static void feed(void *state, const Stretch *stretch)
{
    const Raster raster = *(const Raster *)stretch->result;
    Brush *brush = state;
    if (raster.row_of.at[stretch->location] == NO_REF)
        return;
    uint64_t edge = (brush->column + UINT64_C(1)) * raster.width;
    stretch_each (move, stretch) {
        uint64_t position =
            MIN((move->time - raster.start) >> raster.shift, raster.width) * COLUMNS;
        unsigned colour = raster.colour_of.at[move->running];
        for (; G_UNLIKELY(position > edge); edge += raster.width) {
            paint_to(brush, edge, colour);
            end_column(brush);
        }
        paint_to(brush, position, colour);
    }
}

static void flush(void *result, void *state, const Stretch *stretch)
{
    Raster *raster = result;
    Brush *brush = state;
    size_t row = raster->row_of.at[stretch->location];
    end_column(brush);
    vec_each (dab, &brush->dabs)
        raster->pixels.at[row * COLUMNS + dab->column].amounts[dab->colour] += dab->amount;
    brush->dabs.count = brush->position = brush->column = 0;
}

static void visit_raster(Visitor *visitor, void *result)
{
    Raster *raster = result;
    visit_vec(visitor, &raster->colours);
    visit_vec(visitor, &raster->colour_of);
    visit_vec(visitor, &raster->locations);
    visit_vec(visitor, &raster->row_of);
    visit_vec(visitor, &raster->pixels);
}

static void visit_brush(Visitor *visitor, void *brush)
{
    visit_vec(visitor, &((Brush *)brush)->dabs);
}

const Consumer raster_consumer = {
    .result_size = sizeof(Raster),
    .state_size = sizeof(Brush),
    .visit_result = visit_raster,
    .visit_state = visit_brush,
    .turn = TURN_SECOND,
    .begin = begin,
    .feed = feed,
    .flush = flush,
};
