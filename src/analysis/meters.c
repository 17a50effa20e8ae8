#include "analysis/meters.h"

#include "trace/members.h"
#include "trace/values.h"

#include <math.h>

typedef struct {
    uint64_t time;
    double value; /* in watts or joules */
    Ref location, metric, member;
    uint32_t ordinal;
} MeterSample;

typedef VEC(MeterSample) MeterSamples;

typedef struct {
    VEC(double) factors;  /* by member: to watts or joules, or 0 */
    MeterSamples samples; /* series by series, in the order of their times */
} MeterLog;

bool view_has_meters(View *view)
{
    for (Ref member = 0; member < defs_count(view->defs, SPACE_MEMBER); member++)
        if (member_energy_unit(view->defs, member).quantity)
            return true;
    return false;
}

static bool begin(void *result, View *view, GError **error G_GNUC_UNUSED)
{
    MeterLog *log = result;
    for (Ref member = 0; member < defs_count(view->defs, SPACE_MEMBER); member++) {
        const uint64_t *words = defs_at(view->defs, SPACE_MEMBER, member)->words;
        double factor = member_energy_unit(view->defs, member).factor;
        vec_push(&log->factors, factor * (double)member_scale(words));
    }
    return true;
}

static bool feed(void *state, const AnalysisInput *input, GError **error G_GNUC_UNUSED)
{
    MeterSamples *samples = state;
    const MeterLog *log = input->result;
    const Batch *batch = input->records;
    batch_each (event, batch) {
        const uint64_t *fields = event->kind == EV_METRIC ? event_fields(batch, event) : NULL;
        const Def *class = fields ? defs_metric_class(input->view->defs, fields[METRIC_REF]) : NULL;
        size_t count =
            class ? MIN(event_field_count(batch, event) / 2, class->count - CLASS_MEMBERS) : 0;
        for (size_t i = 0; i < count; i++) {
            Ref member = (Ref) class->words[CLASS_MEMBERS + i];
            const uint64_t *typed = fields + METRIC_VALUES + 2 * i;
            double value = value_as_double(typed[0], typed[1]) * log->factors.at[member];
            if (log->factors.at[member] && isfinite(value))
                vec_push(samples, {event->time, value, input->location, (Ref)fields[METRIC_REF],
                                   member, (uint32_t)samples->count});
        }
    }
    return true;
}

static int compare_series(const MeterSample *x, const MeterSample *y)
{
    return x->location != y->location
               ? ORDER(x->location, y->location)
               : key_compare((Key){x->metric, x->member}, (Key){y->metric, y->member});
}

static int compare_samples(const void *a, const void *b)
{
    const MeterSample *x = a, *y = b;
    int order = compare_series(x, y);
    return order ? order : key_compare((Key){x->time, x->ordinal}, (Key){y->time, y->ordinal});
}

static void add_rank(void *result, const RankStates *rank)
{
    for (size_t i = 0; i < rank->count; i++) {
        MeterSamples *own = (MeterSamples *)rank->states + i;
        vec_sort(own, compare_samples);
        vec_append(&((MeterLog *)result)->samples, own->at, own->count);
    }
}

static void visit_samples(Visitor *visitor, void *samples)
{
    visit_vec(visitor, (MeterSamples *)samples);
}

static void visit_log(Visitor *visitor, void *result)
{
    MeterLog *log = result;
    visit_vec(visitor, &log->factors);
    visit_vec(visitor, &log->samples);
}

const Analysis meter_analysis = {
    .size = sizeof(MeterLog),
    .visit = visit_log,
    .state_size = sizeof(MeterSamples),
    .visit_state = visit_samples,
    .applies = view_has_meters,
    .of_uncut = true,
    .begin = begin,
    .feed = feed,
    .add_rank = add_rank,
};

static void add_piece(Meter *meter, TimeSpan piece, double first_watts, double last_watts)
{
    if (piece.from == piece.to)
        return;
    power_append(&meter->curve, piece, first_watts, last_watts);
    if (meter->covered.count && vec_last(&meter->covered)->to == piece.from)
        vec_last(&meter->covered)->to = piece.to;
    else
        vec_push(&meter->covered, piece);
}

static void draw_power(Meter *meter, const MeterSample *samples, unsigned mode,
                       const Timing *timing)
{
    unsigned when = mode & OTF2_METRIC_TIMING_MASK;
    const MeterSample *last = samples + meter->samples - 1;
    uint64_t period = 0;
    for (const MeterSample *at = samples; at < last; at++) {
        period = MAX(period, at[1].time - at->time);
        add_piece(meter, (TimeSpan){at->time, at[1].time},
                  at[when == OTF2_METRIC_TIMING_LAST].value,
                  at[when != OTF2_METRIC_TIMING_NEXT].value);
    }
    /* Was the next sample due after the end? A value that was carried in hides the period. */
    if (timing->end - last->time <= period ||
        (meter->samples <= 2 && samples->time == timing->start))
        add_piece(meter, (TimeSpan){last->time, timing->end}, last->value, last->value);
}

/* What a total gained before it was reset or wrapped is not known. */
static void draw_energy(Meter *meter, const MeterSample *samples, unsigned mode, double resolution)
{
    bool is_total = (mode & OTF2_METRIC_VALUE_MASK) != OTF2_METRIC_VALUE_RELATIVE;
    bool looks_ahead = (mode & OTF2_METRIC_TIMING_MASK) == OTF2_METRIC_TIMING_NEXT;
    const MeterSample *last = samples + meter->samples - 1;
    uint64_t from = samples->time;
    double joules = 0;
    for (const MeterSample *at = samples; at < last; at++) {
        double gain = is_total ? at[1].value - at->value : at[!looks_ahead].value;
        meter->resets += gain < 0;
        joules += MAX(gain, 0);
        /* Samples of one time all count for the interval that ends there. */
        if (at[1].time == from || (at + 1 < last && at[2].time == at[1].time))
            continue;
        double watts = joules * resolution / (double)(at[1].time - from);
        if (gain >= 0 || joules > 0)
            add_piece(meter, (TimeSpan){from, at[1].time}, watts, watts);
        from = at[1].time;
        joules = 0;
    }
}

static Ref node_of(const Defs *defs, const MeterSample *sample)
{
    const Def *metric = defs_at(defs, SPACE_METRIC, sample->metric);
    if (metric->kind == DEF_METRIC_INSTANCE &&
        metric->words[INSTANCE_SCOPE_KIND] == OTF2_SCOPE_SYSTEM_TREE_NODE)
        return (Ref)metric->words[INSTANCE_SCOPE];
    return location_node(defs, sample->location);
}

static bool compute_meters(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    Meters *meters = result;
    const Defs *defs = view->defs;
    const MeterLog *log = view_analysis(view, &meter_analysis, error);
    const Timing *timing = log ? view_timing(view, error) : NULL;
    if (!timing)
        return false;
    for (size_t next = 0; next < log->samples.count;) {
        const MeterSample *first = &log->samples.at[next];
        Meter meter = {defs_name(defs, SPACE_MEMBER, first->member),
                       first->member,
                       first->location,
                       node_of(defs, first),
                       member_energy_unit(defs, first->member).quantity,
                       .is_synchronous =
                           defs_metric_occurrence(defs, first->metric) != OTF2_METRIC_ASYNCHRONOUS};
        for (; next < log->samples.count && !compare_series(first, &log->samples.at[next]); next++)
            meter.samples++;
        unsigned mode = (unsigned)defs_word(defs, SPACE_MEMBER, first->member, MEMBER_MODE);
        if (meter.quantity == QUANTITY_POWER)
            draw_power(&meter, first, mode, timing);
        else
            draw_energy(&meter, first, mode, (double)defs->resolution);
        vec_push(&meters->all, meter);
    }
    return meters_assign(meters, view, error);
}

static void clear_meters(void *result)
{
    Meters *meters = result;
    vec_each (meter, &meters->all) {
        vec_free(&meter->curve);
        vec_free(&meter->covered);
    }
    vec_each (consumer, &meters->consumers)
        vec_free(&consumer->locations);
    vec_free(&meters->all);
    vec_free(&meters->consumers);
}

const Meters *view_meters(View *view, GError **error)
{
    static const Memo memo = {sizeof(Meters), compute_meters, clear_meters};
    return view_memo(view, &memo, error);
}
