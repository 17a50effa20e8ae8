#include "reports/picture/tracks.h"

#include "reports/registry.h"
#include "trace/values.h"

#include <otf2/otf2.h>

/* Whether a metric counts is known only after the pass, so it is followed both ways. */
typedef struct {
    double growth;
    double level, width; /* the integral over the part of the column that has a value */
} TrackColumn;

typedef VEC(TrackColumn) TrackColumns; /* RASTER_WIDTH of them, or none */

typedef struct {
    Indices track_of; /* by member; NO_REF beyond the last track */
    Indices members;  /* by track: the first of its name */
    size_t names;
    uint64_t start;
    double columns_per_tick;
    TrackColumns tracks[MOST_TRACKS];
} TrackSums;

typedef struct {
    long double value;
    double position; /* in columns */
    Ref track;
    bool has_value;
} LastSample;

typedef struct {
    Table firsts; /* metric -> the place of its first member's sample + 1 */
    VEC(LastSample) samples;
    TrackColumns tracks[MOST_TRACKS];
} TrackState;

static bool applies(View *view)
{
    return report_named("counters")->applies(view);
}

static bool begin(void *result, View *view, GError **error)
{
    TrackSums *sums = result;
    const Timing *timing = view_timing(view, error);
    if (!timing)
        return false;
    sums->start = timing->start;
    sums->columns_per_tick = RASTER_WIDTH / (double)MAX(timing->end - timing->start, 1);
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    for (Ref member = 0; member < defs_count(view->defs, SPACE_MEMBER); member++) {
        char *name = (char *)defs_name(view->defs, SPACE_MEMBER, member);
        if (!g_hash_table_contains(numbers, name)) {
            g_hash_table_insert(numbers, name, GSIZE_TO_POINTER(sums->names++));
            if (sums->names <= MOST_TRACKS)
                vec_push(&sums->members, member);
        }
        size_t track = GPOINTER_TO_SIZE(g_hash_table_lookup(numbers, name));
        vec_push(&sums->track_of, track < MOST_TRACKS ? (Ref)track : NO_REF);
    }
    return true;
}

/* Between two samples, a counter grows evenly and a level stays. */
static void draw_to(TrackState *state, const LastSample *last, double position, double growth)
{
    TrackColumns *columns = &state->tracks[last->track];
    if (!columns->count)
        vec_pad(columns, RASTER_WIDTH);
    size_t end = MIN((size_t)position, RASTER_WIDTH - 1);
    for (size_t x = MIN((size_t)last->position, end); x <= end; x++) {
        double width = MIN(position, (double)x + 1) - MAX(last->position, (double)x);
        columns->at[x].growth +=
            position > last->position ? growth * width / (position - last->position) : growth;
        columns->at[x].level += (double)last->value * width;
        columns->at[x].width += width;
    }
}

static void add_sample(TrackState *state, const AnalysisInput *input, const Event *event)
{
    const TrackSums *sums = input->result;
    const uint64_t *fields = event_fields(input->batch, event), *values = fields + METRIC_VALUES;
    const Def *class = defs_metric_class(input->view->defs, fields[METRIC_REF]);
    if (!class)
        return;
    size_t place = table_get(&state->firsts, (Key){fields[METRIC_REF], 0});
    if (!place) {
        table_set(&state->firsts, (Key){fields[METRIC_REF], 0}, place = state->samples.count + 1);
        for (size_t i = CLASS_MEMBERS; i < class->count; i++)
            vec_push(&state->samples, {.track = sums->track_of.at[class->words[i]]});
    }
    double position = (double)(event->time - sums->start) * sums->columns_per_tick;
    size_t count = MIN(event_field_count(input->batch, event) / 2, class->count - CLASS_MEMBERS);
    for (size_t i = 0; i < count; i++) {
        LastSample *last = &state->samples.at[place - 1 + i];
        long double value = value_as_number(values[2 * i], values[2 * i + 1]);
        if (last->track == NO_REF || !isfinite(value))
            continue;
        if (last->has_value)
            draw_to(state, last, position, (double)MAX(value - last->value, 0));
        *last = (LastSample){value, position, last->track, true};
    }
}

static bool feed(void *data, const AnalysisInput *input, GError **error G_GNUC_UNUSED)
{
    TrackState *state = data;
    vec_each (event, &input->batch->events)
        if (event->kind == EV_METRIC)
            add_sample(state, input, event);
    for (size_t i = 0; input->is_last && i < state->samples.count; i++)
        if (state->samples.at[i].has_value)
            draw_to(state, &state->samples.at[i], RASTER_WIDTH, 0);
    return true;
}

static void add_rank(void *result, const RankStates *rank)
{
    for (size_t i = 0; i < rank->count * MOST_TRACKS; i++) {
        const TrackState *state = (const TrackState *)rank->states + i / MOST_TRACKS;
        const TrackColumns *own = &state->tracks[i % MOST_TRACKS];
        TrackColumns *all = &((TrackSums *)result)->tracks[i % MOST_TRACKS];
        vec_pad(all, own->count);
        for (size_t x = 0; x < own->count; x++) {
            all->at[x].growth += own->at[x].growth;
            all->at[x].level += own->at[x].level;
            all->at[x].width += own->at[x].width;
        }
    }
}

static void visit_sums(Visitor *visitor, void *result)
{
    TrackSums *sums = result;
    visit_vec(visitor, &sums->track_of);
    visit_vec(visitor, &sums->members);
    for (size_t i = 0; i < MOST_TRACKS; i++)
        visit_vec(visitor, &sums->tracks[i]);
}

static void visit_track_state(Visitor *visitor, void *data)
{
    TrackState *state = data;
    table_visit(visitor, &state->firsts);
    visit_vec(visitor, &state->samples);
    for (size_t i = 0; i < MOST_TRACKS; i++)
        visit_vec(visitor, &state->tracks[i]);
}

const Analysis track_analysis = {
    .size = sizeof(TrackSums),
    .visit = visit_sums,
    .state_size = sizeof(TrackState),
    .visit_state = visit_track_state,
    .applies = applies,
    .begin = begin,
    .feed = feed,
    .add_rank = add_rank,
};

static bool counts(const Report *counters, const char *name)
{
    const ReportTable *table = report_table(counters, "counters");
    for (size_t row = 0; row < table->rows; row++)
        if (g_str_equal(table_value(table, row, "metric").text, name))
            return true;
    return false;
}

static Track make_track(const Report *counters, const TrackSums *sums, size_t number)
{
    const Defs *defs = counters->view->defs;
    const Def *member = defs_at(defs, SPACE_MEMBER, sums->members.at[number]);
    Track track = {defs_string(defs, member->words[DEF_NAME]),
                   defs_string(defs, member->words[MEMBER_UNIT]), .min = NAN, .max = NAN};
    double scale = pow(member->words[MEMBER_BASE] == OTF2_BASE_BINARY ? 2 : 10,
                       (double)(int64_t)member->words[MEMBER_EXPONENT]);
    double columns_per_second = sums->columns_per_tick * (double)defs->resolution;
    track.is_rate = counts(counters, track.name);
    for (size_t x = 0; x < RASTER_WIDTH; x++) {
        const TrackColumn *column = &sums->tracks[number].at[x];
        double value = column->width <= 0 ? NAN
                       : track.is_rate    ? column->growth * columns_per_second * scale
                                          : column->level / column->width * scale;
        track.values[x] = isfinite(value) ? value : NAN;
        track.min = fmin(track.min, track.values[x]);
        track.max = fmax(track.max, track.values[x]);
    }
    return track;
}

static bool compute_tracks(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    Tracks *tracks = result;
    if (!applies(view))
        return true;
    const TrackSums *sums = view_analysis(view, &track_analysis, error);
    const Report *counters = sums ? view_report(view, report_named("counters"), error) : NULL;
    if (!counters)
        return false;
    tracks->left_out = sums->names - sums->members.count;
    for (size_t i = 0; i < sums->members.count; i++) {
        if (sums->tracks[i].count)
            vec_push(&tracks->all, make_track(counters, sums, i));
        if (tracks->all.count && isnan(vec_last(&tracks->all)->max))
            tracks->all.count--;
    }
    return true;
}

static void clear_tracks(void *result)
{
    vec_free(&((Tracks *)result)->all);
}

const Tracks *view_tracks(View *view, GError **error)
{
    static const Memo memo = {sizeof(Tracks), compute_tracks, clear_tracks};
    return view_memo(view, &memo, error);
}
