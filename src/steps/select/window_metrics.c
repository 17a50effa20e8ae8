/*
 * The values of metrics at a window's edges. A running total is interpolated between the samples on
 * either side. Two windows that meet thus agree on it, and their growth adds up to the whole.
 */
#include "steps/select/window.h"
#include "trace/values.h"

#include <math.h>

/* What is known of a metric at the edge, beside its sample. */
typedef struct {
    bool is_sought; /* it has a running total, and a sample at the edge or later */
    bool rises;
    bool is_sampled; /* right at the edge */
} EdgeMetric;

typedef struct {
    const Defs *defs;
    uint64_t time;
    Batch samples; /* the last of each metric before the edge; the strictly synchronous first */
    VEC(EdgeMetric) metrics;
    Table places; /* a metric -> its index in those + 1 */
    size_t sought;
} EdgeSamples;

static size_t value_count(const EdgeSamples *edge, const Event *sample, const Def **class)
{
    *class = defs_metric_class(edge->defs, event_fields(&edge->samples, sample)[METRIC_REF]);
    return *class ? MIN(event_field_count(&edge->samples, sample) / 2,
                        (*class)->count - CLASS_MEMBERS)
                  : 0;
}

static unsigned value_mode(const EdgeSamples *edge, const Def *class, size_t index)
{
    return defs_word(edge->defs, SPACE_MEMBER, class->words[CLASS_MEMBERS + index], MEMBER_MODE) &
           OTF2_METRIC_VALUE_MASK;
}

static void add_samples(EdgeSamples *edge, const Batch *samples)
{
    batch_each (sample, samples) {
        batch_add_copy(&edge->samples, samples, sample);
        vec_push(&edge->metrics, {0});
        table_set(&edge->places, (Key){event_fields(samples, sample)[METRIC_REF], 0},
                  edge->metrics.count);
    }
}

/* The place + 1 of a sample's metric, if it lies at the edge or later; or 0. */
static size_t find_later(const EdgeSamples *edge, const Batch *batch, const Event *event)
{
    return event->kind == EV_METRIC && event->time >= edge->time
               ? table_get(&edge->places, (Key){event_fields(batch, event)[METRIC_REF], 0})
               : 0;
}

/* `finals` are the location's last samples. False if all of them lie before the edge. */
static bool seek_totals(EdgeSamples *edge, const Batch *finals)
{
    bool has_later = false;
    batch_each (final, finals) {
        size_t place = find_later(edge, finals, final);
        if (!place)
            continue;
        const Def *class;
        EdgeMetric *metric = &edge->metrics.at[place - 1];
        for (size_t i = value_count(edge, &edge->samples.events.at[place - 1], &class); i--;)
            metric->is_sought |= value_mode(edge, class, i) == OTF2_METRIC_VALUE_ACCUMULATED;
        edge->sought += metric->is_sought;
        has_later = true;
    }
    return has_later;
}

static uint64_t value_between(uint64_t type, uint64_t low, uint64_t high, uint64_t part,
                              uint64_t whole)
{
    if (type != OTF2_TYPE_DOUBLE)
        return low + (uint64_t)((unsigned __int128)(high - low) * part / whole);
    long double from = value_as_number(type, low);
    double value = (double)(from + (value_as_number(type, high) - from) * part / whole);
    memcpy(&low, &value, sizeof low);
    return low;
}

/* A total that falls has been reset at some unknown time, and keeps its value until then. */
static void interpolate(EdgeSamples *edge, size_t index, const Batch *batch, const Event *next)
{
    const Event *last = &edge->samples.events.at[index];
    const Def *class;
    size_t count = value_count(edge, last, &class);
    for (size_t i = 0; i < MIN(count, event_field_count(batch, next) / 2); i++) {
        uint64_t *from = event_fields(&edge->samples, last) + METRIC_VALUES + 2 * i;
        const uint64_t *to = event_fields(batch, next) + METRIC_VALUES + 2 * i;
        long double growth = value_as_number(to[0], to[1]) - value_as_number(from[0], from[1]);
        if (value_mode(edge, class, i) != OTF2_METRIC_VALUE_ACCUMULATED || from[0] != to[0] ||
            !isfinite(growth) || growth <= 0)
            continue;
        from[1] = value_between(from[0], from[1], to[1], edge->time - last->time,
                                next->time - last->time);
        edge->metrics.at[index].rises = true;
    }
}

/* The next sample may lie any number of batches ahead, so this has a cursor of its own. */
static bool look_ahead(EdgeSamples *edge, const Cursor *window, const Index *index, GError **error)
{
    g_autoptr(Cursor) cursor = cursor_open(window->view->input, window->location, error);
    g_auto(Batch) batch = {0};
    if (!cursor || !index_seek(index, edge->time, cursor, NULL, error))
        return false;
    for (bool is_past = false; !cursor->ended && (edge->sought || !is_past);) {
        if (!cursor_next(cursor, &batch, WANT_ALL, error))
            return false;
        batch_each (event, &batch) {
            size_t place = find_later(edge, &batch, event);
            is_past = event->time > edge->time;
            if (!place)
                continue;
            EdgeMetric *metric = &edge->metrics.at[place - 1];
            if (metric->is_sought)
                interpolate(edge, place - 1, &batch, event);
            edge->sought -= metric->is_sought;
            metric->is_sought = false;
            metric->is_sampled |= !is_past;
        }
    }
    return true;
}

/* An increment says nothing about a later time, nor does a total that has not begun to count. */
static bool has_lasting_value(const EdgeSamples *edge, const Event *sample)
{
    const Def *class;
    bool lasts = false;
    for (size_t i = value_count(edge, sample, &class); i--;) {
        if (value_mode(edge, class, i) == OTF2_METRIC_VALUE_RELATIVE)
            return false;
        lasts |= value_mode(edge, class, i) == OTF2_METRIC_VALUE_ABSOLUTE ||
                 event_fields(&edge->samples, sample)[METRIC_VALUES + 2 * i + 1];
    }
    return lasts;
}

bool window_sample_edge(const Cursor *cursor, Edge side, Batch *strict, Batch *alone,
                        GError **error)
{
    const OpenScopes *opens = &((const WindowState *)cursor->state)->opens;
    const Window *window = cursor->context;
    const Index *index = view_index(cursor->view->input, error);
    if (!index)
        return false;
    const OpenScopes *final = &index->locations.at[cursor->location].final;
    EdgeSamples edge = {cursor->view->defs, .time = side == EDGE_END ? window->end : window->first};
    add_samples(&edge, &opens->samples);
    add_samples(&edge, &opens->other_samples);
    if (!edge.samples.events.at)
        return true;
    bool has_later = seek_totals(&edge, &final->samples);
    has_later |= seek_totals(&edge, &final->other_samples);
    bool ok =
        !(side == EDGE_START ? has_later : edge.sought) || look_ahead(&edge, cursor, index, error);

    bool has_calls = stack_depth(&opens->calls, Opener) || opens->calls.suspended.count;
    for (size_t i = 0; i < edge.metrics.count; i++) {
        const Event *sample = &edge.samples.events.at[i];
        const EdgeMetric *metric = &edge.metrics.at[i];
        bool is_strict = i < opens->samples.events.count;
        bool is_due = side == EDGE_END
                          ? metric->rises
                          : !metric->is_sampled &&
                                (metric->rises || (!is_strict && has_lasting_value(&edge, sample)));
        if (is_strict && has_calls)
            batch_add_copy(strict, &edge.samples, sample);
        else if (is_due)
            batch_add_copy(alone, &edge.samples, sample)->time = edge.time;
    }
    batch_clear(&edge.samples);
    vec_free(&edge.metrics);
    table_clear(&edge.places);
    return ok;
}
