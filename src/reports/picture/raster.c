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

static void add_family(Raster *raster, const Profile *profile, const Routines *routines, Work work)
{
    const char *const *shade = families[work].shades;
    size_t others = 0;
    vec_each (entry, &profile->order) {
        const Routine *routine = &routines->all.at[*entry];
        Sum ticks = profile->routines.at[*entry].by_location.sum;
        if (routine->work != work)
            continue;
        if (*shade && ticks * LEAST_SHARE >= profile->ticks)
            vec_push(&raster->colours, {routine->name, *shade++, 0});
        else if (!others++)
            vec_push(&raster->colours,
                     {shade == families[work].shades ? families[work].all : families[work].others,
                      families[work].pale, 0});
        vec_last(&raster->colours)->ticks += ticks;
        raster->colour_of.at[*entry] = (uint8_t)(raster->colours.count - 1);
    }
}

typedef struct {
    Key key; /* its rank and thread */
    Ref location;
} RowKey;

static int compare_keyed_rows(const void *a, const void *b)
{
    const RowKey *x = a, *y = b;
    int order = key_compare(x->key, y->key);
    return order ? order : ORDER(x->location, y->location);
}

static void assign_rows(Raster *raster, const Layout *layout, const Profile *profile)
{
    auto_vec VEC(RowKey) keys = {0};
    for (Ref location = 0; location < profile->locations.count; location++) {
        const LocationInfo *place = &layout->places.at[location];
        vec_push(&raster->row_of, NO_REF);
        if (profile->locations.at[location].has_calls)
            vec_push(&keys, {{place->rank, place->thread}, location});
    }
    vec_sort(&keys, compare_keyed_rows);
    raster->per_row = MAX(1, (keys.count + MOST_ROWS - 1) / MOST_ROWS);
    raster->rows = (keys.count + raster->per_row - 1) / raster->per_row;
    vec_each (key, &keys) {
        raster->row_of.at[key->location] = (Ref)(raster->locations.count / raster->per_row);
        vec_push(&raster->locations, key->location);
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
    vec_pad(&raster->colour_of, profile->routines.count);
    for (Work work = 0; work < WORK_NONE; work++)
        add_family(raster, profile, view_routines(view, NULL), work);
    assign_rows(raster, view_layout(view), profile);
    raster->start = timing->start;
    raster->length = timing->end - timing->start;
    while (raster->length >> raster->shift > G_MAXINT32)
        raster->shift++;
    raster->width = MAX(raster->length >> raster->shift, 1);
    vec_pad(&raster->pixels, raster->rows * RASTER_WIDTH);
    return true;
}

typedef struct {
    uint32_t column : 24, colour : 8;
    uint32_t amount;
} PixelPart;

typedef struct {
    VEC(PixelPart) parts; /* of this location's finished columns */
    uint64_t position;    /* a column is Raster.width long */
    uint32_t column;
    uint32_t used; /* a bit for each colour in `pixel` */
    Pixel pixel;
    CallStack stack;
} RasterState;

G_STATIC_ASSERT(MOST_COLOURS <= 32);

static void end_column(RasterState *state)
{
    for (uint32_t used = state->used & ~1U; used; used &= used - 1) {
        uint32_t colour = (uint32_t)__builtin_ctz(used);
        vec_push(&state->parts, {state->column, colour, (uint32_t)state->pixel.amounts[colour]});
        state->pixel.amounts[colour] = 0;
    }
    state->used = 0;
    state->column++;
}

static inline void paint_to(RasterState *state, uint64_t position, unsigned colour)
{
    state->pixel.amounts[colour] += position - state->position;
    state->used |= 1U << colour;
    state->position = position;
}

typedef struct {
    RasterState *state;
    const Routines *routines;
    const uint8_t *colour_of;
    uint64_t start, width, edge;
    unsigned shift;
} RasterWalk;

INLINED void paint(void *data, CallTransition move)
{
    RasterWalk *walk = data;
    uint64_t position = MIN((move.time - walk->start) >> walk->shift, walk->width) * RASTER_WIDTH;
    unsigned colour = walk->colour_of[routine_of(walk->routines, ((PlainCall *)move.top)->slot)];
    for (; UNLIKELY(position > walk->edge); walk->edge += walk->width) {
        paint_to(walk->state, walk->edge, colour);
        end_column(walk->state);
    }
    paint_to(walk->state, position, colour);
}

static bool feed(void *data, const AnalysisInput *input, GError **error G_GNUC_UNUSED)
{
    const Raster *raster = input->result;
    RasterState *state = data;
    if (raster->row_of.at[input->location] == NO_REF)
        return true;
    RasterWalk walk = {
        state,         input->routines, raster->colour_of.at,
        raster->start, raster->width,   (state->column + UINT64_C(1)) * raster->width,
        raster->shift};
    walk_calls(&state->stack, PlainCall, input->batch, paint, &walk);
    if (input->is_last)
        end_column(state);
    return true;
}

static void add_rank(void *result, const RankStates *rank)
{
    Raster *raster = result;
    for (size_t i = 0; i < rank->count; i++) {
        size_t row = raster->row_of.at[rank->locations[i]];
        vec_each (part, &((const RasterState *)rank->states)[i].parts)
            raster->pixels.at[row * RASTER_WIDTH + part->column].amounts[part->colour] +=
                part->amount;
    }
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

static void visit_raster_state(Visitor *visitor, void *data)
{
    RasterState *state = data;
    visit_vec(visitor, &state->parts);
    stack_visit(visitor, &state->stack);
}

const Analysis raster_analysis = {
    .size = sizeof(Raster),
    .visit = visit_raster,
    .state_size = sizeof(RasterState),
    .visit_state = visit_raster_state,
    .needs = &profile_analysis,
    .begin = begin,
    .feed = feed,
    .add_rank = add_rank,
};
