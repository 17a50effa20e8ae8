/* The report efficiency: the metrics of POP, each of which is the product of those below it. */
#include "analysis/call_log.h"
#include "analysis/profile.h"
#include "analysis/streams.h"
#include "comm/useful.h"
#include "comm/whatif.h"
#include "reports/pop.h"
#include "reports/report.h"

/* A share of the ranks' time that cannot be replayed. */
static const double WORTH_A_WARNING = 0.01;
/* POP takes an efficiency from here on to be good. */
static const double GOOD = 0.8;
/* A smaller loss rounds to none in text. */
static const double NOTICEABLE = 0.0005;

static const TableClass metrics = {
    "metrics",
    COLUMNS({"metric", CELL_TEXT, NULL, COLUMN_KEY}, {"title", CELL_TEXT, "metric"},
            {"value", CELL_SHARE, "value"}, {"meaning", CELL_TEXT, "what lowers it"}),
    "Each is the product of those that are indented below it"};

static const TableClass ranks = {
    "ranks",
    COLUMNS({"rank", CELL_RANK, "rank", COLUMN_KEY}, {"useful_s", CELL_SECONDS, "useful"},
            {"share", CELL_SHARE, "of the runtime"}, {"mpi_s", CELL_SECONDS, "in MPI"},
            {"threads", CELL_COUNT, "threads"},
            {"thread_useful_s", CELL_SECONDS, "useful on all threads"}),
    "By rank, from the busiest", 16};

typedef struct {
    double values[METRIC_COUNT]; /* NaN where it is not known */
    bool applies[METRIC_COUNT];
    double runtime, ideal;
    Spread useful; /* by rank */
    double threads, ticks[USE_COUNT];
} Efficiency;

static double ratio(double part, double whole)
{
    return cell_ratio(part, whole).number;
}

static void set_metric(Efficiency *all, PopMetric metric, double value)
{
    all->values[metric] = value;
    all->applies[metric] = true;
}

/* To MPI a rank is its first thread, and is useful whatever that does outside MPI. */
static void add_ranks(Report *report, const Scope *scope, const UsefulTimes *times, Efficiency *all)
{
    const LocationInfo *places = view_layout(scope->uncut)->places.at;
    for (Ref first = 0; first < times->spans.count; first++) {
        TimeSpan span = times->spans.at[first];
        if (span.from >= span.to)
            continue;
        uint64_t in_mpi = times->threads.at[first].ticks[USE_MPI], threads = 0;
        uint64_t useful = span.to - span.from - in_mpi;
        Sum on_threads = 0;
        for (Ref location = first; location != NO_REF; location = places[location].next) {
            const ThreadTime *thread = &times->threads.at[location];
            threads += thread->is_counted;
            on_threads += thread->ticks[USE_USEFUL];
            for (TimeUse use = 0; use < USE_COUNT; use++)
                all->ticks[use] += (double)thread->ticks[use];
        }
        Ref rank = scope_rank(scope, report->view, first);
        all->threads += (double)threads;
        spread_add(&all->useful, useful, rank);
        report_row(report, &ranks, cell_ref(rank), TICKS(useful),
                   cell_ratio((double)useful, all->runtime), TICKS(in_mpi), NUMBER(threads),
                   TICKS(on_threads));
    }
    report_sort(report, &ranks, "useful_s");
}

static bool find_ideal_runtime(Report *report, const Scope *scope, const UsefulTimes *times,
                               Efficiency *all, GError **error)
{
    View *view = report->view;
    WhatIfOutcome ideal;
    if (!view_whatif(view, &(WhatIf){WHATIF_IDEAL_NETWORK}, 1, &times->spans, &ideal, error))
        return false;
    double time = all->runtime * all->useful.count, unjudged = (double)ideal.unjudged;
    PredictionDoubt doubt =
        prediction_doubt(scope, &ideal, (uint64_t)all->runtime, all->useful.count);
    /* Only a window, whose edges cut through the ranks' waiting, can exceed these bounds. */
    all->ideal = CLAMP(all->runtime - ideal.gain, (double)all->useful.max, all->runtime);
    if (doubt)
        all->ideal = NAN;
    if (doubt && doubt != DOUBT_UNJUDGED)
        report_warn(report, "No run on an ideal network is predicted, since %s.",
                    prediction_doubt_reason(doubt));
    if (unjudged > WORTH_A_WARNING * time)
        report_warn_first(report,
                          "%s of communication cannot be replayed, which is %s of the ranks' "
                          "time.%s",
                          show_ticks(view, unjudged).text, show_percent(unjudged, time).text,
                          !doubt                    ? " It keeps its length on the ideal network."
                          : doubt == DOUBT_UNJUDGED ? " No run on an ideal network is predicted."
                                                    : "");
    report_fact(report, "unreplayed_s", CELL_SECONDS, NULL, TICKS(unjudged));
    return true;
}

static void find_host_metrics(Efficiency *all)
{
    double mean = spread_mean(&all->useful, all->useful.count), most = (double)all->useful.max;
    double parallel = ratio(mean, all->runtime), time = all->threads * all->runtime;
    set_metric(all, PARALLEL, parallel);
    set_metric(all, LOAD_BALANCE, ratio(mean, most));
    set_metric(all, COMMUNICATION, ratio(most, all->runtime));
    set_metric(all, SERIALISATION, ratio(most, all->ideal));
    set_metric(all, TRANSFER, ratio(all->ideal, all->runtime));

    double useful = all->ticks[USE_USEFUL], working = useful + all->ticks[USE_OFFLOAD];
    double occupied = working + all->ticks[USE_THREADING];
    if (all->threads > all->useful.count || all->ticks[USE_THREADING] > NOTICEABLE * time) {
        set_metric(all, THREAD_PARALLEL, ratio(working, time * parallel));
        set_metric(all, THREAD_OCCUPANCY, ratio(occupied, time * parallel));
        set_metric(all, THREAD_SYNCHRONISATION, ratio(working, occupied));
    }
    if (working > useful)
        set_metric(all, OFFLOAD, ratio(useful, working));
    if (all->applies[THREAD_PARALLEL] || all->applies[OFFLOAD])
        set_metric(all, HYBRID, ratio(useful, time));
}

typedef struct {
    Coverage computing, busy;
} DeviceTime;

/* A device is useful while any of its streams computes. */
static bool find_device_metrics(const Scope *scope, TimeSpan run, Efficiency *all, GError **error)
{
    if (!view_has_streams(scope->uncut))
        return true;
    const Streams *streams = view_streams(scope->uncut, error);
    const DeviceWork *work = streams ? view_device_work(scope->uncut, error) : NULL;
    if (!work)
        return false;
    auto_vec VEC(DeviceTime) devices = {0};
    auto_vec Indices order = device_work_in_order(work, streams);
    vec_pad(&devices, streams->devices.count);
    vec_each (number, &order) {
        const StreamActivity *activity = &work->activities.at[*number];
        TimeSpan span = {MAX(activity->begin, run.from), MIN(activity->end, run.to)};
        Ref device = streams->device_of.at[activity->location];
        if (span.from >= span.to || scope->locations.at[activity->location] == NO_REF)
            continue;
        coverage_add(&devices.at[device].busy, span);
        if (activity->kind == ACTIVITY_COMPUTE)
            coverage_add(&devices.at[device].computing, span);
    }
    Spread computing = {0}, busy = {0};
    vec_each (device, &devices) {
        if (device->busy.ticks) {
            spread_add(&computing, device->computing.ticks, 0);
            spread_add(&busy, device->busy.ticks, 0);
        }
    }
    if (!busy.count)
        return true;
    double mean = spread_mean(&computing, computing.count);
    set_metric(all, DEVICE_PARALLEL, ratio(mean, all->runtime));
    set_metric(all, DEVICE_LOAD_BALANCE, ratio(mean, (double)computing.max));
    set_metric(all, DEVICE_COMMUNICATION, ratio((double)computing.max, (double)busy.max));
    set_metric(all, DEVICE_ORCHESTRATION, ratio((double)busy.max, all->runtime));
    return true;
}

static void add_metrics(Report *report, const Efficiency *all)
{
    for (PopMetric metric = 0; metric < METRIC_COUNT; metric++) {
        if (!all->applies[metric])
            continue;
        int depth = pop_metrics[metric].depth - (!all->applies[HYBRID] && metric < DEVICE_PARALLEL);
        g_autofree char *title = g_strdup_printf("%*s%s", 2 * depth, "", pop_metrics[metric].title);
        report_fact(report, pop_metrics[metric].key, CELL_SHARE, NULL, NUMBER(all->values[metric]));
        report_row(report, &metrics, TEXT(pop_metrics[metric].key), TEXT(title),
                   NUMBER(all->values[metric]), TEXT(pop_metrics[metric].meaning));
    }
}

/* The lowest of the metrics from `first` up to `end` that are not split into known factors. */
static PopMetric find_limit(const Efficiency *all, PopMetric first, PopMetric end)
{
    PopMetric limit = first;
    double lowest = INFINITY;
    for (PopMetric metric = first; metric < end; metric++) {
        bool is_split =
            pop_metrics[metric].is_product && !(metric == COMMUNICATION && isnan(all->ideal));
        if (all->applies[metric] && !is_split && all->values[metric] < lowest)
            lowest = all->values[limit = metric];
    }
    return limit;
}

static void say_efficiency(Report *report, const Efficiency *all, const char *what, PopMetric whole,
                           PopMetric end)
{
    PopMetric limit = find_limit(all, whole, end);
    if (all->values[limit] > 1 - NOTICEABLE)
        report_say(report, "%s efficiency is %s.", what, show_percent(all->values[whole], 1).text);
    else
        report_say(report, "%s efficiency is %s%s. Its lowest factor is %s, at %s: %s.", what,
                   show_percent(all->values[whole], 1).text,
                   all->values[whole] >= GOOD ? ", which is good" : "", pop_metrics[limit].title,
                   show_percent(all->values[limit], 1).text, pop_metrics[limit].meaning);
}

/* A window can lack MPI although the trace records it. */
static bool records_mpi(View *uncut)
{
    vec_each (location, &view_profile(uncut, NULL)->locations)
        if (location->in_mpi)
            return true;
    return false;
}

static void say_answer(Report *report, const Scope *scope, const Efficiency *all)
{
    View *view = report->view;
    bool is_blind = all->ticks[USE_MPI] == 0 && all->useful.count > 1 && !records_mpi(scope->uncut);
    if (!all->useful.count) {
        report_say(report, "No rank runs between MPI_Init and MPI_Finalize in this view.");
        return;
    }
    if (all->applies[DEVICE_PARALLEL])
        say_efficiency(report, all, "Device", DEVICE_PARALLEL, METRIC_COUNT);
    if (all->applies[HYBRID])
        say_efficiency(report, all, "Hybrid", HYBRID, DEVICE_PARALLEL);
    else if (!is_blind)
        say_efficiency(report, all, "Parallel", PARALLEL, DEVICE_PARALLEL);
    if (is_blind)
        report_warn(report, "No time in MPI is recorded, so whatever the ranks have waited for "
                            "each other counts as useful.");
    const Timing *timing = view_timing(view, NULL);
    uint64_t length = timing->end - timing->start;
    const char *run = view_running_time(view, length) < (1 - WORTH_A_WARNING) * (double)length
                          ? "Between MPI_Init and MPI_Finalize, the run"
                          : "The run";
    if (isnan(all->ideal) || (all->ticks[USE_MPI] == 0 && all->ideal == all->runtime))
        report_say(report, "%s takes %s.", run, show_ticks(view, all->runtime).text);
    else
        report_say(report, "%s takes %s, and would take %s on an ideal network.", run,
                   show_ticks(view, all->runtime).text, show_ticks(view, all->ideal).text);
    report_note(report,
                "A rank's useful time is that of its first thread outside MPI. The time "
                "up to the end of MPI_Init and from the start of MPI_Finalize is left out.");
}

static bool build(Report *report, View *view, GError **error)
{
    const Scope *scope = view_scope(view, error);
    g_auto(UsefulTimes) times = {0};
    if (!scope || !view_timing(view, error) || !useful_times_find(&times, scope, error))
        return false;
    Efficiency all = {.runtime = (double)(times.run.to - times.run.from)};
    report_warn_of_removed_calls(report);
    report_warn_of_gaps(report, scope, "figures");
    add_ranks(report, scope, &times, &all);
    if (!find_ideal_runtime(report, scope, &times, &all, error) ||
        !find_device_metrics(scope, times.run, &all, error))
        return false;
    find_host_metrics(&all);
    report_fact(report, "runtime_s", CELL_SECONDS, NULL, TICKS(all.runtime));
    report_fact(report, "ideal_runtime_s", CELL_SECONDS, NULL, TICKS(all.ideal));
    report_fact(report, "useful_s", CELL_SECONDS, NULL, TICKS(all.useful.sum));
    report_fact(report, "thread_useful_s", CELL_SECONDS, NULL, TICKS(all.ticks[USE_USEFUL]));
    report_fact(report, "ranks", CELL_COUNT, NULL, NUMBER(all.useful.count));
    report_fact(report, "threads", CELL_COUNT, NULL, NUMBER(all.threads));
    add_metrics(report, &all);
    say_answer(report, scope, &all);
    return true;
}

const ReportClass efficiency_report = {
    .name = "efficiency",
    .summary = "POP's metrics: load balance, serialisation and transfer; threads and accelerators",
    .analyses = ANALYSES(&comm_analysis, &call_log_analysis, &device_analysis),
    .needs_uncut_profile = true,
    .tables = TABLES(&metrics, &ranks),
    .build = build,
};
