#include "reports/picture/raster.h"

#include "trace/walker.h"

#include <otf2/otf2.h>

enum { MOST_CALLS = 40000, MOST_ROW_CALLS = 10000 };

/* What fills one location's column counts more, so that it is not lost in a shared row. */
static uint64_t weight_of(const PixelPart *part)
{
    return part->amount + (uint64_t)part->peak * 4;
}

void pixel_add(Pixel *pixel, PixelPart part, const Routines *routines)
{
    PixelPart *lightest = pixel->parts;
    for (PixelPart *known = pixel->parts; known < pixel->parts + PIXEL_PARTS; known++) {
        if (known->routine != part.routine && known->amount)
            continue;
        part.amount += known->amount;
        if (part.peak > known->peak)
            *known = part;
        known->amount = part.amount;
        return;
    }
    for (PixelPart *known = pixel->parts; known < pixel->parts + PIXEL_PARTS; known++)
        lightest = weight_of(known) < weight_of(lightest) ? known : lightest;
    pixel->least_weight = (uint32_t)MIN(weight_of(lightest), UINT32_MAX);
    PixelPart loser = part;
    if (weight_of(lightest) < weight_of(&part)) {
        loser = *lightest;
        *lightest = part;
    }
    pixel->others[routines->all.at[loser.routine].work] += loser.amount;
}

/*
 * In a row of many locations, most parts only add their amount. Whether the pixel has the routine
 * cannot be predicted, so that is found out without a branch.
 */
static inline void add_part(Pixel *pixel, PixelPart part, const Routines *routines)
{
#define MATCH(place) (unsigned)(pixel->parts[place].routine == part.routine) << (place)
    G_STATIC_ASSERT(PIXEL_PARTS == 8);
    unsigned matches =
        MATCH(0) | MATCH(1) | MATCH(2) | MATCH(3) | MATCH(4) | MATCH(5) | MATCH(6) | MATCH(7);
#undef MATCH
    PixelPart *known = &pixel->parts[__builtin_ctz(matches | 1 << (PIXEL_PARTS - 1))];
    uint32_t *amounts[] = {&pixel->others[routines->all.at[part.routine].work], &known->amount};
    bool displaces[] = {weight_of(&part) > pixel->least_weight, part.peak > known->peak};
    if (UNLIKELY(displaces[matches != 0]))
        pixel_add(pixel, part, routines);
    else
        *amounts[matches != 0] += part.amount;
}

const PixelPart *pixel_outlier(const Pixel *pixel, uint64_t callers, const Routines *routines)
{
    uint64_t by_work[WORK_NONE], largest = 0, best = 0;
    size_t used = 0;
    for (Work work = 0; work < WORK_NONE; work++)
        by_work[work] = pixel->others[work];
    for (; callers > 1 && used < PIXEL_PARTS && pixel->parts[used].amount; used++) {
        by_work[routines->all.at[pixel->parts[used].routine].work] += pixel->parts[used].amount;
        largest = MAX(largest, pixel->parts[used].amount);
    }
    /* Where all run different functions, only another kind of work stands out. */
    bool is_uniform = 4 * largest >= 3 * (callers - 1) * FULL_COLUMN;
    const PixelPart *outlier = NULL;
    for (const PixelPart *part = pixel->parts; part < pixel->parts + used; part++) {
        Work work = routines->all.at[part->routine].work;
        uint64_t usual = ((is_uniform ? part->amount : by_work[work]) - part->peak) / (callers - 1);
        if (part->peak < usual + FULL_COLUMN / 3 || part->peak < 2 * usual)
            continue;
        uint64_t score = part->peak - usual;
        score += work == WORK_MPI || work == WORK_THREADING ? 0 : FULL_COLUMN;
        if (score > best) {
            best = score;
            outlier = part;
        }
    }
    return outlier;
}

void long_calls_thin(LongCalls *calls, size_t most)
{
    while (calls->all.count > most) {
        uint64_t shortest = UINT64_MAX;
        vec_each (call, &calls->all)
            shortest = MIN(shortest, call->ticks);
        calls->least = shortest + MIN(shortest / 2, UINT64_MAX - shortest);
        size_t kept = 0;
        vec_each (call, &calls->all)
            if (call->ticks > calls->least)
                calls->all.at[kept++] = *call;
        calls->all.count = kept;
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

static void assign_rows(Raster *raster, View *view)
{
    auto_vec VEC(RowKey) keys = {0};
    for (Ref location = 0; location < view_location_count(view); location++) {
        const LocationInfo *place = &view_layout(view)->places.at[location];
        vec_push(&raster->row_of, NO_REF);
        if (defs_word(view->defs, SPACE_LOCATION, location, LOCATION_TYPE) !=
            OTF2_LOCATION_TYPE_METRIC)
            vec_push(&keys, {{place->rank, place->thread}, location});
    }
    vec_sort(&keys, compare_keyed_rows);
    raster->per_row = keys.count <= MOST_ROWS ? 1 : (keys.count - 1) / MOST_SHARED_ROWS + 1;
    for (size_t i = 0; i < keys.count; i++) {
        Ref location = keys.at[i].location;
        if (i % raster->per_row == 0)
            vec_push(&raster->rows, {.first = location});
        vec_last(&raster->rows)->last = location;
        raster->row_of.at[location] = (Ref)raster->rows.count - 1;
    }
}

static bool begin(void *result, View *view, GError **error)
{
    Raster *raster = result;
    const Timing *timing = view_timing(view, error);
    if (!timing)
        return false;
    assign_rows(raster, view);
    raster->most_calls = MIN(MOST_CALLS / MAX(raster->rows.count, 1), MOST_ROW_CALLS);
    raster->start = timing->start;
    raster->length = timing->end - timing->start;
    while (raster->length >> raster->shift > G_MAXINT32)
        raster->shift++;
    raster->width = MAX(raster->length >> raster->shift, 1);
    vec_pad(&raster->pixels, raster->rows.count * RASTER_WIDTH);
    return true;
}

/* A routine's amount in each of some columns of one location. */
typedef struct {
    uint16_t column, columns;
    uint16_t amount;
    bool is_minor; /* it stands for further routines that do this Work */
    uint32_t routine;
} Stroke;

typedef struct {
    uint32_t slot;
    uint64_t start;
} RasterFrame;

typedef struct {
    VEC(Stroke) strokes; /* of the finished columns */
    LongCalls calls;
    uint64_t position; /* a column is Raster.width long */
    uint16_t column;
    size_t painted; /* of RasterScratch.routines */
    bool has_calls;
    CallStack stack;
} RasterState;

/* The column that is being painted. */
typedef struct {
    Words lengths;    /* by routine */
    Indices routines; /* those with a length */
} RasterScratch;

typedef struct {
    RasterState *state;
    const Raster *raster;
    const Routines *routines;
    uint64_t *lengths;
    uint32_t *painted;
    uint64_t edge; /* the position at which the column ends */
    int directions;
} RasterWalk;

INLINED void add_stroke(const RasterWalk *walk, Stroke stroke)
{
    vec_push(&walk->state->strokes, stroke);
}

/* It is rounded up, so that the briefest call can be seen. */
static uint16_t amount_of(const RasterWalk *walk, uint64_t length)
{
    return (uint16_t)((length * FULL_COLUMN + walk->raster->width - 1) / walk->raster->width);
}

/* Leaves the longest routines of the column, and adds strokes for the others. */
static void join_minor_routines(RasterWalk *walk)
{
    RasterState *state = walk->state;
    uint64_t longest[PIXEL_PARTS] = {0}, others[WORK_COUNT] = {0};
    for (size_t i = 0; i < state->painted; i++) {
        /* A length fits 32 bits. Each sinks to its place without a branch, and one falls out. */
        uint64_t key = walk->lengths[walk->painted[i]] << 32 | walk->painted[i];
        for (size_t place = 0; place < PIXEL_PARTS; place++) {
            uint64_t other = longest[place];
            longest[place] = MAX(key, other);
            key = MIN(key, other);
        }
        if (!key)
            continue;
        others[walk->routines->all.at[(uint32_t)key].work] += key >> 32;
        walk->lengths[(uint32_t)key] = 0;
    }
    for (state->painted = 0; state->painted < PIXEL_PARTS; state->painted++)
        walk->painted[state->painted] = (uint32_t)longest[state->painted];
    for (Work work = 0; work < WORK_NONE; work++)
        if (others[work])
            add_stroke(walk, (Stroke){state->column, 1, amount_of(walk, others[work]), true, work});
}

static void end_column(RasterWalk *walk)
{
    RasterState *state = walk->state;
    if (state->painted > PIXEL_PARTS)
        join_minor_routines(walk);
    for (size_t i = 0; i < state->painted; i++) {
        uint32_t routine = walk->painted[i];
        if (walk->routines->all.at[routine].work != WORK_NONE)
            add_stroke(walk, (Stroke){state->column, 1, amount_of(walk, walk->lengths[routine]),
                                      false, routine});
        walk->lengths[routine] = 0;
    }
    state->painted = 0;
    state->column++;
}

INLINED void paint_to(RasterWalk *walk, uint64_t position, uint32_t routine)
{
    RasterState *state = walk->state;
    uint64_t length = position - state->position;
    walk->painted[state->painted] = routine;
    state->painted += !walk->lengths[routine] & (length != 0);
    walk->lengths[routine] += length;
    state->position = position;
}

static void cross_columns(RasterWalk *walk, uint64_t position, uint32_t routine)
{
    RasterState *state = walk->state;
    paint_to(walk, walk->edge, routine);
    end_column(walk);
    uint16_t whole = (uint16_t)((position - walk->edge - 1) / walk->raster->width);
    if (whole && walk->routines->all.at[routine].work != WORK_NONE)
        add_stroke(walk, (Stroke){state->column, whole, FULL_COLUMN, false, routine});
    state->column += whole;
    state->position = state->column * walk->raster->width;
    walk->edge = state->position + walk->raster->width;
}

static void keep_call(const RasterWalk *walk, const RasterFrame *frame, uint64_t end)
{
    RasterState *state = walk->state;
    vec_push(&state->calls.all, {frame->start - walk->raster->start, end - frame->start,
                                 routine_of(walk->routines, frame->slot),
                                 (uint32_t)(frame - stack_at(&state->stack, RasterFrame, 0))});
    if (state->calls.all.count > 2 * walk->raster->most_calls)
        long_calls_thin(&state->calls, walk->raster->most_calls);
}

INLINED void paint(void *data, CallTransition move)
{
    RasterWalk *walk = data;
    const Raster *raster = walk->raster;
    RasterFrame *top = move.top;
    uint64_t position =
        MIN((move.time - raster->start) >> raster->shift, raster->width) * RASTER_WIDTH;
    uint32_t routine = routine_of(walk->routines, top->slot);
    if (UNLIKELY(position > walk->edge))
        cross_columns(walk, position, routine);
    paint_to(walk, position, routine);
    if (UNLIKELY(((move.time - top->start) & -(uint64_t)(move.direction < 0)) >
                 walk->state->calls.least))
        keep_call(walk, top, move.time);
    if (move.cause == CALL_RECORDED || move.direction > 0)
        top[1].start = move.time;
    walk->directions |= move.direction;
}

static bool feed(void *data, const AnalysisInput *input, GError **error G_GNUC_UNUSED)
{
    const Raster *raster = input->result;
    RasterState *state = data;
    RasterScratch *scratch = input->scratch;
    if (raster->row_of.at[input->location] == NO_REF)
        return true;
    vec_pad(&scratch->lengths, input->routines->all.count);
    vec_pad(&scratch->routines, input->routines->all.count + 1);
    vec_reserve(&state->strokes, input->batch->events.count);
    if (raster->per_row > 1)
        state->calls.least = UINT64_MAX;
    RasterWalk walk = {state,
                       raster,
                       input->routines,
                       scratch->lengths.at,
                       scratch->routines.at,
                       (state->column + UINT64_C(1)) * raster->width,
                       0};
    walk_calls(&state->stack, RasterFrame, input->batch, paint, &walk);
    if (input->is_last) {
        walk_calls_to_end(&state->stack, RasterFrame, paint, &walk);
        end_column(&walk);
        long_calls_thin(&state->calls, raster->most_calls);
    }
    state->has_calls |= walk.directions != 0;
    return true;
}

static void add_rank(void *result, const RankStates *rank)
{
    Raster *raster = result;
    for (size_t i = 0; i < rank->count; i++) {
        RasterState *state = (RasterState *)rank->states + i;
        Ref location = rank->locations[i];
        size_t row = raster->row_of.at[location];
        if (!state->has_calls)
            continue;
        raster->callers++;
        raster->rows.at[row].callers++;
        raster->rows.at[row].calls = state->calls; /* a shared row has none to lose */
        state->calls = (LongCalls){0};
        vec_each (stroke, &state->strokes) {
            Pixel *pixel = &raster->pixels.at[row * RASTER_WIDTH + stroke->column];
            PixelPart part = {stroke->routine, stroke->amount, stroke->amount, location};
            if (stroke->is_minor)
                pixel->others[stroke->routine] += stroke->amount;
            for (size_t x = 0; !stroke->is_minor && x < stroke->columns; x++)
                add_part(pixel + x, part, rank->routines);
        }
    }
}

static void visit_row(Visitor *visitor, RasterRow *row)
{
    visit_vec(visitor, &row->calls.all);
}

static void visit_raster(Visitor *visitor, void *result)
{
    Raster *raster = result;
    visit_nested(visitor, &raster->rows, visit_row);
    visit_vec(visitor, &raster->row_of);
    visit_vec(visitor, &raster->pixels);
}

static void visit_raster_state(Visitor *visitor, void *data)
{
    RasterState *state = data;
    visit_vec(visitor, &state->strokes);
    visit_vec(visitor, &state->calls.all);
    stack_visit(visitor, &state->stack);
}

static void visit_raster_scratch(Visitor *visitor, void *data)
{
    RasterScratch *scratch = data;
    visit_vec(visitor, &scratch->lengths);
    visit_vec(visitor, &scratch->routines);
}

const Analysis raster_analysis = {
    .size = sizeof(Raster),
    .visit = visit_raster,
    .state_size = sizeof(RasterState),
    .visit_state = visit_raster_state,
    .scratch_size = sizeof(RasterScratch),
    .visit_scratch = visit_raster_scratch,
    .begin = begin,
    .feed = feed,
    .add_rank = add_rank,
};
