/* What the values of a CSV file's series show: are they levels or totals, and of one device? */
#include "base/keyed.h"
#include "base/text.h"
#include "steps/combine/readings.h"
#include "steps/combine/turns.h"
#include "trace/energy_units.h"

#include <math.h>
#include <otf2/otf2.h>

typedef struct {
    Key key;
    Indices places; /* in the samples of its host */
} Series;

typedef struct {
    size_t rises, falls, resets;
} Trend;

typedef struct {
    const Samples *samples;
    const Indices *places;
} SeriesView;

static const MetricReading *sample_at(SeriesView series, size_t index)
{
    return &series.samples->at[series.places->at[index]];
}

static void add_trend(Trend *trend, SeriesView series)
{
    for (size_t i = 1; i < series.places->count; i++) {
        double before = sample_at(series, i - 1)->value, value = sample_at(series, i)->value;
        trend->rises += value > before;
        trend->resets += value < before && value < before / 2;
        trend->falls += value < before && value >= before / 2;
    }
}

/* Energy comes as a running total, which may wrap or be reset, or as that of each interval. */
static OTF2_MetricMode mode_of(const Heading *heading, Trend trend)
{
    enum { RISES_PER_FALL = 8, RISES_PER_RESET = 2 };
    g_autofree char *words = name_words(heading->name);
    if (energy_unit(heading->name, heading->unit).quantity != QUANTITY_ENERGY)
        return OTF2_METRIC_ABSOLUTE_POINT;
    return WORDS_HAVE(words, " count", " cumul", " accumul") ||
                   trend.falls * RISES_PER_FALL + trend.resets * RISES_PER_RESET <= trend.rises
               ? OTF2_METRIC_ACCUMULATED_START
               : OTF2_METRIC_RELATIVE_LAST;
}

/* How many samples most moments have, and how many moments those are. */
static size_t find_usual_size(SeriesView series, uint64_t length, size_t *moments)
{
    g_auto(Table) sizes = {0};
    size_t usual = 1, count = series.places->count;
    *moments = 0;
    for (size_t first = 0, end = 1; end <= count; end++) {
        if (end < count &&
            (uint64_t)sample_at(series, end)->time - (uint64_t)sample_at(series, end - 1)->time <=
                length)
            continue;
        if (table_add(&sizes, (Key){end - first, 0}, 1) >= *moments) {
            usual = end - first;
            *moments = table_get(&sizes, (Key){usual, 0});
        }
        first = end;
    }
    return usual;
}

static double mean_step(SeriesView series, size_t lag)
{
    double sum = 0;
    for (size_t i = lag; i < series.places->count; i++)
        sum += fabs(sample_at(series, i)->value - sample_at(series, i - lag)->value);
    return sum / (double)(series.places->count - lag);
}

/*
 * The number of samples at each moment, if that is steady and more than one. Devices show by each
 * value being closer to that of the moment before than to its neighbour's.
 */
static size_t count_turns(SeriesView series, bool *are_devices)
{
    size_t count = series.places->count, moments;
    const uint64_t lengths[] = {
        0, moment_length(sample_at(series, 0)->time, sample_at(series, count - 1)->time, count)};
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
        size_t size = find_usual_size(series, lengths[i], &moments);
        if (size > 1 && moments > 1 && size * moments >= count - count / 4 &&
            mean_step(series, 1) > 0) {
            *are_devices = 2 * mean_step(series, size) < mean_step(series, 1);
            return size;
        }
    }
    return 0;
}

/* The line of a sample that has another value than one of the same time; or 0. */
static size_t find_tie(SeriesView series)
{
    for (size_t i = 1; i < series.places->count; i++) {
        const MetricReading *sample = sample_at(series, i), *before = sample_at(series, i - 1);
        if (sample->time == before->time && sample->value != before->value)
            return sample->line;
    }
    return 0;
}

static int compare_lines(const void *a, const void *b)
{
    return ORDER(((const MetricReading *)a)->line, ((const MetricReading *)b)->line);
}

/*
 * Where the logs of several devices follow each other, time starts anew a few times, and the values
 * are smoother in the file's order than in that of their times. Gives the first such line, or 0.
 */
static size_t find_restart(SeriesView series)
{
    enum { LEAST_ROWS_PER_LOG = 2 };
    size_t count = series.places->count, jumps = 0, restarts = 0, line = 0;
    for (size_t i = 1; i < count; i++)
        jumps += sample_at(series, i)->line < sample_at(series, i - 1)->line;
    if (!jumps)
        return 0;
    auto_vec Samples rows = {0};
    double steps = 0;
    for (size_t i = 0; i < count; i++)
        vec_push(&rows, *sample_at(series, i));
    vec_sort(&rows, compare_lines);
    for (size_t i = 1; i < count; i++) {
        steps += fabs(rows.at[i].value - rows.at[i - 1].value);
        if (rows.at[i].time < rows.at[i - 1].time && !restarts++)
            line = rows.at[i].line;
    }
    bool is_smoother = 2 * steps < mean_step(series, 1) * (double)(count - 1);
    return is_smoother && (restarts + 1) * LEAST_ROWS_PER_LOG <= count ? line : 0;
}

/* Sets `doubtful_line` where several devices are likely, but not certain. */
static bool check_one_device(SeriesView series, const char *path, size_t *doubtful_line,
                             GError **error)
{
    bool are_devices = false;
    size_t turns = count_turns(series, &are_devices);
    if (!*doubtful_line)
        *doubtful_line = turns ? sample_at(series, 1)->line : find_tie(series);
    return !are_devices ||
           fail(error, ERROR_DAMAGED,
                "%s: line %u: %zu rows at a time look like as many devices, and no column is seen "
                "to tell them apart; add one called index",
                path, sample_at(series, 1)->line, turns);
}

bool readings_judge_series(Readings *readings, View *view, const char *path, GError **error)
{
    auto_vec VEC(Trend) trends = {0};
    size_t doubtful_line = 0, restart_line = 0;
    bool ok = true;
    vec_pad(&trends, readings->header.columns.count);
    vec_each (samples, &readings->samples) {
        KEYED(Series) all = {0};
        for (uint32_t i = 0; i < samples->count; i++) {
            Series *series = keyed_row(&all, series_key(&samples->at[i]));
            vec_push(&series->places, i);
        }
        vec_each (each, &all.rows) {
            SeriesView series = {samples, &each->places};
            add_trend(&trends.at[each->key.a], series);
            ok = ok && check_one_device(series, path, &doubtful_line, error);
            restart_line = restart_line ? restart_line : find_restart(series);
            vec_free(&each->places);
        }
        keyed_clear(&all);
    }
    if (doubtful_line)
        view_warn(view,
                  "From line %zu on, one series has several values at a time. If they are of "
                  "different devices, add a column called index.",
                  doubtful_line);
    else if (restart_line)
        view_warn(view,
                  "At line %zu, a series goes through its times again with other values. If they "
                  "are of another device, add a column called index.",
                  restart_line);
    vec_each (heading, &readings->header.columns) {
        OTF2_MetricMode mode = mode_of(heading, trends.at[readings->modes.count]);
        vec_push(&readings->modes, mode);
        if (mode != OTF2_METRIC_ABSOLUTE_POINT)
            view_note(view, "Takes \"%s\" for %s.", heading->name,
                      mode == OTF2_METRIC_RELATIVE_LAST
                          ? "the energy since the row before, as it often falls"
                          : "a running total");
    }
    return ok;
}
