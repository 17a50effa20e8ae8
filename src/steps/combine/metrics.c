/* metrics: the columns of a CSV file become metrics, on locations of their own. */
#include "steps/combine/metrics.h"

#include "base/keyed.h"
#include "base/text.h"

#include <otf2/otf2.h>

/* What a location's series are worth at the two ends of the clock. */
typedef struct {
    Samples opening, closing;
} Edges;

/* How the file's times relate to the view's clock. */
typedef struct {
    __int128 anchor; /* the file's time at the start of the clock */
    __int128 length; /* of the clock, in nanoseconds */
    uint64_t start, end;
    const char *how;
    size_t inside, outside; /* samples */
    size_t carried;
    VEC(Edges) edges; /* by new location */
} Placement;

static const Samples *samples_of(const View *view, Ref location)
{
    const Metrics *metrics = view->data;
    return &metrics->readings.samples.at[metrics->hosts.at[location - metrics->first_location]];
}

static __int128 to_nanoseconds(__int128 ticks, const View *view)
{
    uint64_t resolution = view->defs->resolution;
    return (ticks * NANOSECONDS + resolution / 2) / resolution;
}

static size_t count_before(const Samples *samples, __int128 time)
{
    return vec_bisect(samples, sample, sample->time < time);
}

static bool find_anchor(View *view, const Timing *timing, Placement *placement, GError **error)
{
    const MetricsConfig *config = view->config;
    const Readings *readings = &((const Metrics *)view->data)->readings;
    __int128 ticks;
    if (config->start.given) {
        if (!duration_ticks(&config->start, view->input, &ticks, error))
            return false;
        placement->anchor = readings->first - (ticks < 0 ? -to_nanoseconds(-ticks, view)
                                                         : to_nanoseconds(ticks, view));
        placement->how = "The first row lies where start: puts it";
    } else if (!readings->dated) {
        placement->how = "The file's times count from the start of the trace";
    } else if (timing->date != NO_DATE) {
        placement->anchor = timing->date;
        placement->how = "The file's times are related to the date of the trace";
    } else {
        placement->anchor = to_nanoseconds(timing->start, view);
        placement->how = "The trace has no date, so its timestamps are taken for Unix time";
    }
    return true;
}

static char *show_time(__int128 time, bool as_date)
{
    g_autoptr(GDateTime) date =
        as_date && time >= 0 ? g_date_time_new_from_unix_utc((gint64)(time / NANOSECONDS)) : NULL;
    if (!date)
        return g_strdup_printf("%.9g s", (double)time / NANOSECONDS);
    g_autofree char *seconds = g_date_time_format(date, "%F %T");
    return g_strdup_printf("%s.%03d UTC", seconds, (int)(time % NANOSECONDS / 1000000));
}

static bool refuse_ranges(View *view, const Timing *timing, const Placement *placement,
                          GError **error)
{
    const MetricsConfig *config = view->config;
    const Readings *readings = &((const Metrics *)view->data)->readings;
    bool rows_dated = readings->dated && !config->start.given;
    bool trace_dated = rows_dated && timing->date != NO_DATE;
    __int128 origin = rows_dated ? 0 : placement->anchor, start = placement->anchor - origin;
    g_autofree char *first = show_time(readings->first - origin, rows_dated),
                    *last = show_time(readings->last - origin, rows_dated),
                    *from = show_time(start, trace_dated),
                    *to = show_time(start + placement->length, trace_dated);
    return fail(error, ERROR_INVALID,
                "%s: %s: no sample lies within the trace: the rows run from %s to %s, and the "
                "trace%s from %s to %s; place the first row with start:TIME%s",
                view->label, config->file.input->path, first, last,
                rows_dated && !trace_dated ? ", which has no date," : "", from, to,
                trace_dated ? ", or set TZ to the file's time zone" : "");
}

/* The samples of a series on either side of a time. */
typedef struct {
    Key key;
    const MetricReading *before, *after;
} Neighbours;

/*
 * A log may be slower than the trace is long. So a level has its last value from the start on, and
 * a running total is interpolated at both ends.
 */
static Samples sample_edge(const Readings *readings, const Samples *samples, __int128 time,
                           bool is_start)
{
    KEYED(Neighbours) all = {0};
    Samples edge = {0};
    vec_each (sample, samples) {
        Neighbours *own = keyed_row(&all, series_key(sample));
        own->before = sample->time <= time ? sample : own->before;
        own->after = sample->time > time && !own->after ? sample : own->after;
    }
    vec_each (own, &all.rows) {
        if (!own->before || !own->after || own->before->time == time)
            continue;
        MetricReading sample = *own->before;
        OTF2_MetricMode mode = readings->modes.at[sample.column];
        double growth = own->after->value - sample.value;
        bool is_total = mode == OTF2_METRIC_ACCUMULATED_START;
        if (is_total && growth > 0)
            sample.value += growth * (double)(time - sample.time) /
                            (double)((__int128)own->after->time - sample.time);
        sample.time = (int64_t)time;
        if (is_total || (is_start && mode == OTF2_METRIC_ABSOLUTE_POINT))
            vec_push(&edge, sample);
    }
    keyed_clear(&all);
    return edge;
}

static bool compute_placement(View *view, const Memo *memo G_GNUC_UNUSED, void *result,
                              GError **error)
{
    const Metrics *metrics = view->data;
    Placement *placement = result;
    const Timing *timing = view_timing(view->input, error);
    if (!timing || !find_anchor(view, timing, placement, error))
        return false;
    placement->start = timing->start;
    placement->end = timing->end;
    placement->length = to_nanoseconds(timing->end - timing->start, view);
    for (Ref location = metrics->first_location; location < view_location_count(view); location++) {
        const Samples *samples = samples_of(view, location);
        size_t inside = count_before(samples, placement->anchor + placement->length + 1) -
                        count_before(samples, placement->anchor);
        placement->inside += inside;
        placement->outside += samples->count - inside;
        Edges edges = {
            sample_edge(&metrics->readings, samples, placement->anchor, true),
            sample_edge(&metrics->readings, samples, placement->anchor + placement->length, false)};
        placement->carried += edges.opening.count + edges.closing.count;
        vec_push(&placement->edges, edges);
    }
    return placement->inside || placement->carried || refuse_ranges(view, timing, placement, error);
}

static void clear_placement(void *result)
{
    Placement *placement = result;
    vec_each (edges, &placement->edges) {
        vec_free(&edges->opening);
        vec_free(&edges->closing);
    }
    vec_free(&placement->edges);
}

static const Placement *placement_of(View *view, GError **error)
{
    static const Memo memo = {sizeof(Placement), compute_placement, clear_placement};
    return view_memo(view, &memo, error);
}

static bool explain(View *view, GString *text, GError **error)
{
    const Placement *placement = placement_of(view, error);
    if (placement)
        g_string_append_printf(text, "%s.\nSamples: %s within the trace, %s left out beyond it.\n",
                               placement->how, show_count(placement->inside).text,
                               show_count(placement->outside).text);
    if (placement && placement->carried)
        g_string_append_printf(text,
                               "Values at the ends of the trace, from samples beyond it: %s.\n",
                               show_count(placement->carried).text);
    return placement != NULL;
}

static bool open_samples(Cursor *cursor, GError **error)
{
    return cursor->input || (cursor->context = (void *)placement_of(cursor->view, error));
}

static void add_sample(const Cursor *cursor, const MetricReading *sample, Batch *batch)
{
    const Metrics *metrics = cursor->view->data;
    const Placement *placement = cursor->context;
    __int128 ticks =
        ((sample->time - placement->anchor) * cursor->view->defs->resolution + NANOSECONDS / 2) /
        NANOSECONDS;
    uint64_t bits;
    memcpy(&bits, &sample->value, sizeof bits);
    batch_emit(batch, EV_METRIC, (uint64_t)MIN(placement->start + ticks, placement->end),
               table_get(&metrics->classes, series_key(sample)) - 1, OTF2_TYPE_DOUBLE, bits);
}

static bool fill(Cursor *cursor, Batch *batch, GError **error)
{
    if (cursor->input) {
        bool ok = cursor_next(cursor->input, batch, cursor->wanted, error);
        cursor->ended = cursor->input->ended;
        return ok;
    }
    const Placement *placement = cursor->context;
    const Samples *samples = samples_of(cursor->view, cursor->location);
    const Metrics *metrics = cursor->view->data;
    const Edges *edges = &placement->edges.at[cursor->location - metrics->first_location];
    size_t first = count_before(samples, placement->anchor), next = cursor->tally.events;
    size_t opened = edges->opening.count;
    size_t inside =
        opened + count_before(samples, placement->anchor + placement->length + 1) - first;
    size_t end = inside + edges->closing.count;
    for (; next < end && batch->events.count < CLAMP(cursor->wanted, 1, BATCH_EVENTS); next++)
        add_sample(cursor,
                   next < opened   ? &edges->opening.at[next]
                   : next < inside ? &samples->at[first + next - opened]
                                   : &edges->closing.at[next - inside],
                   batch);
    cursor->tally.added += batch->events.count;
    cursor->ended = next == end;
    return true;
}

static bool define(View *view, GError **error)
{
    const InputText *file = &((const MetricsConfig *)view->config)->file;
    Readings *readings = &((Metrics *)view->data)->readings;
    return readings_parse(readings, view, file->input->path, file->text, error) &&
           metrics_define(view, error);
}

static void clear(void *data)
{
    Metrics *metrics = data;
    readings_clear(&metrics->readings);
    vec_free(&metrics->hosts);
    table_clear(&metrics->classes);
}

static bool note_zone(void *config G_GNUC_UNUSED, Parsing *parsing, GError **error G_GNUC_UNUSED)
{
    g_string_append_printf(parsing->version, "@%x", local_zone_hash());
    return true;
}

static bool is_large(const void *config)
{
    enum { QUICKLY_READ = 1 << 20 };
    return strnlen(((const MetricsConfig *)config)->file.text, QUICKLY_READ) == QUICKLY_READ;
}

const StepClass metrics_step = {
    .name = "metrics",
    .usage = "metrics=INPUT[,node:GLOB][,start:TIME]",
    .example = "metrics=power",
    .summary = "Adds the columns of a CSV file as metrics, on the node that each row names or else "
               "on the whole machine.",
    .params =
        (const Param[]){{NULL, &input_text_param, offsetof(MetricsConfig, file), NULL},
                        {"node", &glob_param, offsetof(MetricsConfig, node), OPTIONAL},
                        {"start", &signed_duration_param, offsetof(MetricsConfig, start), OPTIONAL},
                        {0}},
    .config_size = sizeof(MetricsConfig),
    .check = note_zone,
    .defers = is_large,
    .view = {.data_size = sizeof(Metrics),
             .clear = clear,
             .define = define,
             .keeps_counts = true,
             .explain = explain,
             .open = open_samples,
             .fill = fill},
};
