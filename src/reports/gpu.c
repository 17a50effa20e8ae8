/* The report gpu. */
#include "analysis/call_statistics.h"
#include "analysis/device_idle.h"
#include "analysis/streams.h"
#include "comm/model.h"
#include "reports/report.h"

/* Of a device or a stream. */
typedef struct {
    uint64_t first;
    Coverage busy, compute, communication, copy;
    Coverage kernels;  /* of either kind */
    uint64_t starved;  /* idle before the next work was launched */
    Sum delay;         /* from the end of a launch to the start of its work */
    uint64_t launched; /* activities whose launch is known */
    uint64_t longest_delay, count;
} DeviceUse;

typedef struct {
    uint64_t count;
    Sum ticks, bytes;
} WorkTotal;

/* The work of the uncut view, clipped to this one. */
typedef struct {
    const Scope *scope;
    const Streams *streams;
    const DeviceWork *work;
    const Routines *routines;
    VEC(DeviceUse) devices, locations;
    VEC(WorkTotal) kernels, operators; /* by routine */
    WorkTotal copies[COPY_ON_DEVICE + 1];
    WorkTotal all_kernels;
    uint64_t unlaunched; /* kernels */
} GpuSurvey;

static const TableClass devices = {
    "devices",
    COLUMNS({"rank", CELL_RANK, "rank", COLUMN_KEY}, {"device", CELL_TEXT, "device", COLUMN_KEY},
            {"span_s", CELL_SECONDS, "span"}, {"compute_s", CELL_SECONDS, "compute"},
            {"communication_s", CELL_SECONDS, "communication", COLUMN_SPARSE},
            {"exposed_communication_s", CELL_SECONDS, "exposed", COLUMN_SPARSE},
            {"copy_s", CELL_SECONDS, "copies", COLUMN_SPARSE}, {"idle_s", CELL_SECONDS, "idle"},
            {"idle_share", CELL_SHARE, "share"},
            {"idle_before_launch_s", CELL_SECONDS, "idle before the launch", COLUMN_CONTINUED},
            {"launched", CELL_COUNT, "launched", COLUMN_CONTINUED},
            {"mean_launch_delay_s", CELL_SECONDS, "mean delay", COLUMN_CONTINUED},
            {"max_launch_delay_s", CELL_SECONDS, "max delay", COLUMN_CONTINUED}),
    "Devices, each from its first kernel or copy to its last", 32,
    "Launches, with the delay from the end of the call to the start of its work"};

static const TableClass idle = {
    "idle",
    COLUMNS({"rank", CELL_RANK, "rank", COLUMN_KEY}, {"device", CELL_TEXT, "device", COLUMN_KEY},
            {"idle_s", CELL_SECONDS, "idle"}, {"region", CELL_TEXT, "the host is in", COLUMN_KEY}),
    "While a device is idle", 12};

static const TableClass kernels = {
    "kernels",
    COLUMNS({"region", CELL_TEXT, "kernel", COLUMN_KEY}, {"calls", CELL_COUNT, "launches"},
            {"time_s", CELL_SECONDS, "time"}, {"share", CELL_SHARE, "share"},
            {"mean_s", CELL_SECONDS, "mean"}),
    "Kernels", 30};

static const TableClass operators = {
    "operators",
    COLUMNS({"region", CELL_TEXT, "launched by", COLUMN_KEY}, {"calls", CELL_COUNT, "kernels"},
            {"time_s", CELL_SECONDS, "time"}, {"share", CELL_SHARE, "share"},
            {"mean_s", CELL_SECONDS, "mean"}),
    "Kernel time by the operator or function around the launch", 20};

static const TableClass transfers = {
    "transfers",
    COLUMNS({"direction", CELL_TEXT, "direction", COLUMN_KEY}, {"count", CELL_COUNT, "count"},
            {"total_bytes", CELL_BYTES, "bytes"}, {"mean_bytes", CELL_BYTES, "mean"},
            {"time_s", CELL_SECONDS, "time"}, {"bytes_per_s", CELL_BANDWIDTH, "bandwidth"}),
    "Transfers"};

static const TableClass streams = {
    "streams",
    COLUMNS({"rank", CELL_RANK, "rank", COLUMN_KEY}, {"device", CELL_TEXT, "device", COLUMN_KEY},
            {"stream", CELL_TEXT, "stream", COLUMN_KEY}, {"compute_s", CELL_SECONDS, "kernels"},
            {"copy_s", CELL_SECONDS, "copies"}, {"idle_s", CELL_SECONDS, "idle"},
            {"idle_share", CELL_SHARE, "share"}),
    "Streams, over their device's span", 32};

static const TableClass api = {
    "api",
    COLUMNS({"region", CELL_TEXT, "region", COLUMN_KEY}, {"calls", CELL_COUNT, "calls"},
            {"time_s", CELL_SECONDS, "time"}, {"mean_s", CELL_SECONDS, "mean"}),
    "Calls of the accelerator's API, with exclusive time", 20};

static bool applies(View *view)
{
    for (Ref region = 0; region < defs_count(view->defs, SPACE_REGION); region++)
        if (paradigm_is_gpu((unsigned)defs_word(view->defs, SPACE_REGION, region, REGION_PARADIGM)))
            return true;
    return view_has_streams(view);
}

/* The survey. */

static uint64_t span_of(const DeviceUse *use)
{
    return use->busy.end - use->first;
}

static void add_use(DeviceUse *use, ActivityKind kind, TimeSpan span)
{
    if (!use->count++)
        use->first = span.from;
    coverage_add(&use->busy, span);
    coverage_add(kind == ACTIVITY_COMPUTE         ? &use->compute
                 : kind == ACTIVITY_COMMUNICATION ? &use->communication
                                                  : &use->copy,
                 span);
    if (kind == ACTIVITY_COMPUTE || kind == ACTIVITY_COMMUNICATION)
        coverage_add(&use->kernels, span);
}

static void add_launch(DeviceUse *use, const HostCall *launch, uint64_t begin)
{
    uint64_t delay = begin - MIN(launch->leave, begin), issued = MIN(launch->enter, begin);
    use->starved += use->count && issued > use->busy.end ? issued - use->busy.end : 0;
    use->launched++;
    use->delay += delay;
    use->longest_delay = MAX(use->longest_delay, delay);
}

static void add_total(WorkTotal *total, WorkTotal part)
{
    total->count += part.count;
    total->ticks += part.ticks;
    total->bytes += part.bytes;
}

static void survey_activity(GpuSurvey *survey, const StreamActivity *activity)
{
    const Scope scope = scope_at(survey->scope, activity->location);
    const HostCall *launch = activity_launch(survey->work, activity);
    /* Work counts in the window where it begins, so that windows add up. */
    WorkTotal part = {scope_has(&scope, activity->begin),
                      scope_clip(&scope, activity->begin, activity->end)};
    if (scope.locations.at[activity->location] == NO_REF || (!part.count && !part.ticks))
        return;
    TimeSpan span = {MAX(activity->begin, scope.from), MIN(activity->end, scope.to)};
    DeviceUse *device = &survey->devices.at[survey->streams->device_of.at[activity->location]];
    if (launch && part.count)
        add_launch(device, launch, activity->begin);
    add_use(device, activity->kind, span);
    add_use(&survey->locations.at[survey->streams->stream_of.at[activity->location]],
            activity->kind, span);
    part.bytes = part.count ? activity->bytes : 0;
    if (activity->kind == ACTIVITY_COPY)
        add_total(&survey->copies[activity->direction], part);
    if (activity->kind != ACTIVITY_COMPUTE && activity->kind != ACTIVITY_COMMUNICATION)
        return;
    add_total(&survey->kernels.at[activity->routine], part);
    add_total(&survey->all_kernels, part);
    if (launch)
        add_total(&survey->operators
                       .at[launch_operator(&survey->work->paths, survey->routines, launch->path)],
                  part);
    else
        survey->unlaunched += part.count;
}

/* Score-P records some copies as a put or a get of the thread that waits for them. */
static void survey_transfers(GpuSurvey *survey, const CommModel *model, Ref location)
{
    const Scope scope = scope_at(survey->scope, location);
    for (uint32_t i = 0; i < comm_count(model, location); i++) {
        const SyncPoint *point = &comm_points(model, location)[i];
        if ((point->kind != EV_RMA_PUT && point->kind != EV_RMA_GET) ||
            !is_stream(survey->streams, point->object))
            continue;
        const SyncPoint *end = comm_find(model, point->mate);
        bool counts = scope_has(&scope, point->time);
        add_total(&survey->copies[point->kind == EV_RMA_PUT ? COPY_TO_DEVICE : COPY_TO_HOST],
                  (WorkTotal){counts, end ? scope_clip(&scope, point->time, end->time) : 0,
                              counts && point->bytes != UINT64_MAX ? point->bytes : 0});
    }
}

static bool take_survey(GpuSurvey *survey, View *view, GError **error)
{
    if (!(survey->scope = view_scope(view, error)))
        return false;
    View *uncut = survey->scope->uncut;
    const CommModel *model = NULL;
    if (!view_analyse(uncut, ANALYSES(&device_analysis, &comm_analysis), NULL, error) ||
        !(survey->streams = view_streams(uncut, error)) ||
        !(survey->routines = view_routines(uncut, error)) ||
        !(survey->work = view_device_work(uncut, error)) || !(model = view_comm(uncut, error)))
        return false;
    vec_pad(&survey->devices, survey->streams->devices.count);
    vec_pad(&survey->locations, view_location_count(uncut));
    vec_pad(&survey->kernels, survey->routines->all.count);
    vec_pad(&survey->operators, survey->routines->all.count);
    auto_vec Indices order = device_work_in_order(survey->work, survey->streams);
    vec_each (number, &order)
        survey_activity(survey, &survey->work->activities.at[*number]);
    for (Ref location = 0; location < view_location_count(uncut); location++)
        if (survey->scope->locations.at[location] != NO_REF &&
            !is_stream(survey->streams, location))
            survey_transfers(survey, model, location);
    return true;
}

/* The tables. */

static void add_devices(Report *report, const GpuSurvey *survey)
{
    const Streams *all = survey->streams;
    auto_vec Indices ranks = {0};
    vec_pad(&ranks, all->devices.count);
    for (Ref location = 0; location < all->device_of.count; location++)
        if (is_stream(all, location) && survey->scope->locations.at[location] != NO_REF)
            ranks.at[all->device_of.at[location]] =
                scope_rank(survey->scope, report->view, location);
    for (Ref device = 0; device < all->devices.count; device++) {
        const DeviceUse *use = &survey->devices.at[device];
        uint64_t span = span_of(use);
        if (use->count)
            report_row(report, &devices, cell_ref(ranks.at[device]),
                       TEXT(all->devices.at[device].name), TICKS(span), TICKS(use->compute.ticks),
                       TICKS(use->communication.ticks),
                       TICKS(use->kernels.ticks - use->compute.ticks), TICKS(use->copy.ticks),
                       TICKS(span - use->busy.ticks), cell_ratio(span - use->busy.ticks, span),
                       use->launched ? TICKS(use->starved) : UNKNOWN, NUMBER(use->launched),
                       TICKS(cell_ratio(use->delay, use->launched).number),
                       use->launched ? TICKS(use->longest_delay) : UNKNOWN);
    }
    vec_each (use, &survey->locations) {
        Ref location = (Ref)(use - survey->locations.at), device = all->device_of.at[location];
        if (!use->count || device == NO_REF)
            continue;
        uint64_t span = span_of(&survey->devices.at[device]);
        report_row(report, &streams, cell_ref(ranks.at[device]), TEXT(all->devices.at[device].name),
                   TEXT(defs_name(survey->scope->uncut->defs, SPACE_LOCATION, location)),
                   TICKS(use->kernels.ticks), TICKS(use->copy.ticks), TICKS(span - use->busy.ticks),
                   cell_ratio(span - use->busy.ticks, span));
    }
}

static void add_kernels(Report *report, const GpuSurvey *survey, const TableClass *table,
                        const WorkTotal *by_routine)
{
    vec_each (routine, &survey->routines->all) {
        const WorkTotal *total = &by_routine[routine - survey->routines->all.at];
        if (total->count || total->ticks)
            report_row(report, table, TEXT(routine->name), NUMBER(total->count),
                       TICKS(total->ticks), cell_ratio(total->ticks, survey->all_kernels.ticks),
                       TICKS(cell_ratio(total->ticks, total->count).number));
    }
    report_sort(report, table, "time_s");
}

static void add_transfers(Report *report, const GpuSurvey *survey)
{
    static const char *const directions[] = {"unknown", "host to device", "device to host",
                                             "device to device"};
    for (size_t i = 0; i < G_N_ELEMENTS(directions); i++) {
        const WorkTotal *total = &survey->copies[i];
        double bytes = total->bytes ? (double)total->bytes : NAN;
        if (total->count || total->ticks)
            report_row(report, &transfers, TEXT(directions[i]), NUMBER(total->count), NUMBER(bytes),
                       cell_ratio(bytes, total->count), TICKS(total->ticks),
                       cell_ratio(bytes * (double)report->view->defs->resolution, total->ticks));
    }
}

static void add_api(Report *report, const GpuSurvey *survey)
{
    const Profile *profile = view_profile(report->view, NULL);
    const Routine *routines = view_routines(report->view, NULL)->all.at;
    g_autoptr(GHashTable) on_streams = g_hash_table_new(g_str_hash, g_str_equal);
    g_auto(Table) seen = {0};
    vec_each (activity, &survey->work->activities)
        if (!table_set(&seen, (Key){activity->routine, 0}, 1))
            g_hash_table_add(on_streams, (char *)survey->routines->all.at[activity->routine].name);
    vec_each (routine, &profile->order) {
        const RoutineProfile *cost = &profile->routines.at[*routine];
        uint64_t calls = view_call_statistics(report->view, NULL)->routines.at[*routine].calls;
        if (routines[*routine].work == WORK_GPU &&
            !g_hash_table_contains(on_streams, routines[*routine].name))
            report_row(report, &api, TEXT(routines[*routine].name), NUMBER(calls),
                       TICKS(cost->by_location.sum),
                       TICKS((double)cost->by_location.sum / (double)calls));
    }
}

static bool add_idle(Report *report, GError **error)
{
    View *view = report->view;
    const DeviceIdleness *idleness = view_analysis(view, &device_idle_analysis, error);
    if (!idleness)
        return false;
    vec_each (cause, &idleness->causes) {
        const Device *device = &view_streams(view, NULL)->devices.at[cause->key.a];
        report_row(report, &idle, cell_ref(device->rank), TEXT(device->name), TICKS(cause->ticks),
                   TEXT(view_routines(view, NULL)->all.at[cause->key.b].name));
    }
    report_sort(report, &idle, "idle_s");
    return true;
}

static double column_sum(const ReportTable *table, const char *key)
{
    double sum = 0;
    for (size_t row = 0; row < table->rows; row++)
        sum += table_value(table, row, key).number;
    return sum;
}

static void summarize(Report *report, const GpuSurvey *survey)
{
    const ReportTable *table = report_table(report, devices.name);
    const ReportTable *causes = report_table(report, idle.name);
    if (!table->rows) {
        report_say(report, "This view has no kernels or copies on accelerator streams.");
        return;
    }
    double span = column_sum(table, "span_s"),
           exposed = column_sum(table, "exposed_communication_s");
    g_autofree char *communication =
        exposed ? g_strdup_printf(", %s in communication that nothing hides",
                                  show_percent(exposed, span).text)
                : g_strdup("");
    double parts = column_sum(table, "compute_s") + exposed + column_sum(table, "copy_s") +
                   column_sum(table, "idle_s");
    report_say(report, "%s device%s, over %s%s: %s computing%s, %s in copies, %s idle.",
               show_count(table->rows).text, plural(table->rows),
               show_seconds(span / (double)table->rows).text, table->rows > 1 ? " on average" : "",
               show_percent(column_sum(table, "compute_s"), span).text, communication,
               show_percent(column_sum(table, "copy_s"), span).text,
               show_percent(column_sum(table, "idle_s"), span).text);
    if (parts > span * 1.001)
        report_say(report, "Copies run beside other work for %s of that time.",
                   show_percent(parts - span, span).text);
    if (causes->rows && !isnan(table_value(causes, 0, "rank").number))
        report_say(report, "The most idle time, %s on %s, passes while the host is in %s.",
                   show_seconds(table_value(causes, 0, "idle_s").number).text,
                   report_rank(report, (Ref)table_value(causes, 0, "rank").number),
                   report_name(report, table_value(causes, 0, "region").text));
    if (survey->unlaunched)
        report_note(report,
                    "The launches of %s of %s kernels are not in the trace, so they have no "
                    "operator and no delay.",
                    show_count(survey->unlaunched).text,
                    show_count(survey->all_kernels.count).text);
}

static bool build(Report *report, View *view, GError **error)
{
    GpuSurvey survey = {0};
    bool ok = take_survey(&survey, view, error) && add_idle(report, error);
    if (ok) {
        add_devices(report, &survey);
        add_kernels(report, &survey, &kernels, survey.kernels.at);
        add_kernels(report, &survey, &operators, survey.operators.at);
        add_transfers(report, &survey);
        add_api(report, &survey);
        summarize(report, &survey);
    }
    vec_free(&survey.devices);
    vec_free(&survey.locations);
    vec_free(&survey.kernels);
    vec_free(&survey.operators);
    return ok;
}

const ReportClass gpu_report = {
    .name = "gpu",
    .summary = "what each accelerator does, and why it is idle",
    .applies = applies,
    .analyses = ANALYSES(&call_statistics_analysis, &device_analysis, &device_idle_analysis,
                         &comm_analysis),
    .tables = TABLES(&devices, &idle, &kernels, &operators, &transfers, &streams, &api),
    .build = build,
};
