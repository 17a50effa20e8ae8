/* The report findings: what to mend first, by the gain that a replay predicts. */
#include "comm/findings.h"

#include "analysis/device_idle.h"
#include "analysis/streams.h"
#include "comm/waits.h"
#include "reports/wait_states.h"

#include <inttypes.h>

/* One part in so many of the time in calls rules out an all-clear. */
enum { MUCH_WAITING = 10 };

static const TableClass found = {
    "findings",
    COLUMNS({"number", CELL_NUMBER, "no."}, {"kind", CELL_TEXT, "kind", COLUMN_KEY},
            {"gain_s", CELL_SECONDS, "gain"}, {"share", CELL_SHARE, "share"},
            {"region", CELL_TEXT, "region", COLUMN_KEY}, {"rank", CELL_RANK},
            {"uncut_rank", CELL_NUMBER}, {"iteration", CELL_NUMBER}, {"cost_s", CELL_SECONDS},
            {"start_s", CELL_SECONDS}, {"duration_s", CELL_SECONDS}, {"look", CELL_TEXT, "look at"},
            {"mended", CELL_TEXT}, {"sentence", CELL_TEXT}),
    "Where to look; add the step to this view's path"};

static const TableClass cleared = {
    "cleared",
    COLUMNS({"kind", CELL_TEXT, NULL, COLUMN_KEY}, {"region", CELL_TEXT, NULL, COLUMN_KEY},
            {"rank", CELL_RANK}, {"uncut_rank", CELL_NUMBER}, {"cost_s", CELL_SECONDS},
            {"gain_s", CELL_SECONDS}, {"later_gain_s", CELL_SECONDS})};

static const struct {
    const char *remedy; /* the subject of "would gain" */
    const char *whatif; /* the item of that step, if it can show the remedy */
} kinds[FINDING_KIND_COUNT] = {
    [FINDING_IMBALANCE] = {"Balancing it", "balance:all"},
    [FINDING_SERIAL_WORK] = {"Sharing it among all ranks"},
    [FINDING_CHAIN] = {"An exchange that waits for nobody", "sync:none"},
    [FINDING_SYNC] = {"Doing without it", "sync:none"},
    [FINDING_OUTLIER] = {"Doing without the added work"},
    [FINDING_TRANSFER] = {"An ideal network", "network:ideal"},
    [FINDING_IDLE_THREADS] = {"Sharing it among all threads"},
    [FINDING_IDLE_DEVICE] = {"A host that always keeps up"},
    [FINDING_IO] = {"I/O that takes no time"},
};

static const char *routine_name(const Report *report, uint32_t routine)
{
    return report->routines->all.at[routine].name;
}

static char *describe_outlier(const Finding *finding, const char *rank, const char *region,
                              const char *cost)
{
    return finding->iterations == 1
               ? g_strdup_printf("Iteration %zu takes %s longer than usual, as %s is in %s.",
                                 finding->iteration + 1, cost, rank, region)
               : g_strdup_printf("%s iterations take %s longer than usual because of %s; the worst "
                                 "is number %zu, on %s.",
                                 show_count(finding->iterations).text, cost, region,
                                 finding->iteration + 1, rank);
}

/* Do the threads of a rank explain most of the difference between the locations? */
static bool is_uneven_among_threads(View *uncut, uint32_t routine)
{
    const RoutineProfile *work = &view_profile(uncut, NULL)->routines.at[routine];
    const Spread *locations = &work->by_location, *ranks = &work->by_rank;
    if (!ranks->count || locations->count <= ranks->count)
        return false;
    double mean = spread_mean(locations, locations->count);
    uint64_t threads = (locations->count + ranks->count - 1) / ranks->count;
    double slowest_rank = (double)ranks->max / (double)threads;
    return (double)locations->max - slowest_rank > slowest_rank - mean;
}

static char *describe(Report *report, const Findings *findings, const Finding *finding)
{
    const Scope *scope = findings->scope;
    const char *region = report_name(report, routine_name(report, finding->routine));
    const char *rank = report_uncut_rank(report, scope, finding->rank);
    Shown cost = show_ticks(report->view, finding->cost);
    bool has_ranks = layout_rank_count(view_layout(scope->uncut)) > 1;
    switch (finding->kind) {
    case FINDING_IMBALANCE:
        if (has_ranks && is_uneven_among_threads(scope->uncut, finding->routine))
            return g_strdup_printf("The work in %s is uneven among the threads, most on %s.",
                                   region, rank);
        return has_ranks ? g_strdup_printf("The work in %s is uneven: %s holds the others up most.",
                                           region, rank)
                         : g_strdup_printf("The work in %s is uneven among the threads.", region);
    case FINDING_SERIAL_WORK:
        return g_strdup_printf("Only %s runs %s, while others wait.", rank, region);
    case FINDING_CHAIN:
        return finding->gain >= findings->least
                   ? g_strdup_printf("Messages in %s make the ranks take turns, in a chain.",
                                     region)
                   : g_strdup_printf("Ranks wait %s for messages in %s.", cost.text, region);
    case FINDING_SYNC:
        return g_strdup_printf(
            "Calls of %s wait for %s in all%s%s.", region, cost.text,
            finding->caller ? ", the most in " : "",
            finding->caller ? report_name(report, routine_name(report, finding->caller)) : "");
    case FINDING_OUTLIER:
        return describe_outlier(finding, rank, region, cost.text);
    case FINDING_TRANSFER:
        return finding->routine
                   ? g_strdup_printf(
                         "Communication takes time after all partners have come, most of it in %s.",
                         region)
                   : g_strdup("Calls that start or test communication take time.");
    case FINDING_IDLE_THREADS:
        return g_strdup_printf("Worker threads are idle for %s in all while %s runs.", cost.text,
                               region);
    case FINDING_IDLE_DEVICE:
        return g_strdup_printf(
            "Accelerators are idle for %s in all, most often while the host is in %s.", cost.text,
            finding->routine == OUTSIDE ? "no recorded call" : region);
    default:
        return g_strdup_printf("I/O takes %s in all, most of it in %s.", cost.text, region);
    }
}

/* A window that has all of the place, with few digits. */
static char *write_look(const View *view, TimeSpan place)
{
    enum { NANOSECONDS = 1000000000, STEPS = 100 };
    uint64_t resolution = view->defs->resolution;
    uint64_t from = (uint64_t)((Sum)place.from * NANOSECONDS / resolution);
    uint64_t to = (uint64_t)((Sum)place.to * NANOSECONDS / resolution), unit = 1;
    int digits = 9;
    for (; digits > 1 && unit * 10 * STEPS <= to - from; digits--)
        unit *= 10;
    uint64_t second = NANOSECONDS / unit;
    from /= unit;
    to = to / unit + 1;
    return g_strdup_printf("time=%" PRIu64 ".%0*" PRIu64 "s..%" PRIu64 ".%0*" PRIu64 "s",
                           from / second, digits, from % second, to / second, digits, to % second);
}

/* NULL where the step whatif has no such remedy. */
static char *write_mended(const Report *report, const Finding *finding)
{
    const char *item = kinds[finding->kind].whatif;
    g_autofree char *region = g_uri_escape_string(routine_name(report, finding->routine), "", true);
    return !item                               ? NULL
           : finding->kind == FINDING_TRANSFER ? g_strconcat("whatif=", item, NULL)
                                               : g_strconcat("whatif=", region, ",", item, NULL);
}

static void add_finding(Report *report, const Findings *findings, const Finding *finding)
{
    View *view = report->view;
    uint64_t start = view_timing(view, NULL)->start;
    TimeSpan place = {finding->place.from - start, finding->place.to - start};
    g_autofree char *problem = describe(report, findings, finding);
    g_autofree char *look = write_look(view, place);
    g_autofree char *mended = write_mended(report, finding);
    g_autofree char *sentence =
        g_strdup_printf("%s %s would gain %s (%s).", problem, kinds[finding->kind].remedy,
                        show_ticks(view, finding->gain).text,
                        show_percent(finding->gain, (double)findings->length).text);
    Ref rank = scope_own_rank(findings->scope, report->view, finding->rank);
    size_t number = report_table(report, found.name)->rows + 1;
    report_say(report, "%zu. %s", number, sentence);
    report_row(report, &found, NUMBER(number), TEXT(finding_keys[finding->kind]),
               TICKS(finding->gain), cell_ratio(finding->gain, (double)findings->length),
               TEXT(routine_name(report, finding->routine)), UNCUT_RANK_CELLS(rank, finding->rank),
               finding->iterations ? NUMBER(finding->iteration + 1) : UNKNOWN, TICKS(finding->cost),
               TICKS(place.from), TICKS(place.to - place.from), TEXT(look), TEXT(mended),
               TEXT(sentence));
}

/* Text names those that other reports would lead a reader to: the costliest, and the hidden. */
static void add_cleared(Report *report, const Findings *findings)
{
    bool has_named_waiting = false;
    vec_each (finding, &findings->cleared) {
        Ref rank = scope_own_rank(findings->scope, report->view, finding->rank);
        report_row(report, &cleared, TEXT(finding_keys[finding->kind]),
                   TEXT(routine_name(report, finding->routine)),
                   UNCUT_RANK_CELLS(rank, finding->rank), TICKS(finding->cost),
                   TICKS(finding->gain), TICKS(finding->later_gain));
        bool is_waiting = finding->kind == FINDING_SYNC || finding->kind == FINDING_CHAIN;
        g_autofree char *problem = describe(report, findings, finding);
        if (finding->later_gain >= findings->least)
            report_say(report,
                       "%s %s would gain almost nothing now, but %s once the first is mended.",
                       problem, kinds[finding->kind].remedy,
                       show_ticks(report->view, finding->later_gain).text);
        else if (is_waiting && !has_named_waiting)
            report_say(
                report,
                "%s %s would gain almost nothing (%s), since the waiting only moves elsewhere.",
                problem, kinds[finding->kind].remedy,
                show_ticks(report->view, MAX(finding->gain, 0)).text);
        has_named_waiting |= is_waiting;
    }
}

static void say_no_finding(Report *report, const Findings *findings)
{
    View *view = report->view;
    const Profile *profile = view_profile(view, NULL);
    const CommTotals *totals = &view_comm(findings->scope->uncut, NULL)->totals;
    if (findings->doubt)
        report_say(report, "No gain is predicted, since %s.",
                   prediction_doubt_reason(findings->doubt));
    else if (!profile->callers)
        report_say(report, "Nothing could be judged: this view has no calls.");
    else if (!findings->running && findings->length)
        report_say(report, "Nothing could be judged: this view only starts or ends MPI.");
    else if (view_profile(findings->scope->uncut, NULL)->callers == 1)
        report_say(report,
                   "There is nothing to mend in how the work is shared: one thread does it all.");
    else if (!totals->messages && !totals->collectives && !view_has_streams(view))
        report_say(report, "Nothing could be judged of how the locations depend on each other: the "
                           "trace has no message, collective or team.");
    else if (view_waits(view, NULL)->all.ticks * MUCH_WAITING > profile->ticks)
        report_say(report,
                   "No remedy that was replayed gains %s or more. Yet calls wait for %s in all, "
                   "and causes.txt says for what.",
                   show_ticks(view, findings->least).text,
                   show_ticks(view, view_waits(view, NULL)->all.ticks).text);
    else
        report_say(report,
                   "There is nothing to mend in how the work is shared: no remedy that was "
                   "replayed gains %s or more.",
                   show_ticks(view, findings->least).text);
    if (profile->order.count) {
        uint32_t first = *profile->order.at;
        report_say(report, "The most time is spent in %s (%s); profile.txt has the rest.",
                   report_name(report, view_routines(view, NULL)->all.at[first].name),
                   show_percent((double)profile->routines.at[first].by_location.sum,
                                (double)profile->ticks)
                       .text);
    }
}

static bool build(Report *report, View *view, GError **error)
{
    const Findings *findings = view_findings(view, error);
    if (!findings ||
        !report_warn_of_wait_states(report, scope_wait_states(findings->scope, NULL), error))
        return false;
    report_warn_of_gaps(report, findings->scope, "gains");
    report_fact(report, "length_s", CELL_SECONDS, NULL, TICKS(findings->length));
    report_fact(report, "least_gain_s", CELL_SECONDS, NULL, TICKS(findings->least));
    if (!findings->found.count)
        say_no_finding(report, findings);
    vec_each (finding, &findings->found)
        add_finding(report, findings, finding);
    add_cleared(report, findings);
    double startup = (double)findings->length - findings->running;
    if (findings->running && startup > (double)findings->length / 2)
        report_say(report, "Starting and ending MPI takes %s of this view, and is not judged.",
                   show_percent(startup, (double)findings->length).text);
    if (findings->found.count)
        report_note(report,
                    "This view takes %s. Each gain is from a replay with that one change, so gains "
                    "do not add up.",
                    show_ticks(view, (double)findings->length).text);
    return true;
}

const ReportClass findings_report = {
    .name = "findings",
    .summary = "what to mend first, and how much that would gain",
    /* The first frees what it has of a rank before the model's needs are at their highest. */
    .analyses = ANALYSES(&device_idle_analysis, &comm_analysis, &call_log_analysis),
    .needs_uncut_profile = true,
    .tables = TABLES(&found, &cleared),
    .build = build,
};
