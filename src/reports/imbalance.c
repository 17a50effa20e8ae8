/* The report imbalance: which call paths are uneven, and on which ranks. */
#include "analysis/imbalance.h"

#include "analysis/profile.h"
#include "reports/report.h"

/* An excess of less than one part in so many of the run is not worth a word. */
enum { LEAST_EXCESS_SHARE = 100 };

static const TableClass paths = {
    "paths",
    COLUMNS({"excess_s", CELL_SECONDS, "max - mean"}, {"min_s", CELL_SECONDS, "min"},
            {"mean_s", CELL_SECONDS, "mean"}, {"max_s", CELL_SECONDS, "max"},
            {"max_rank", CELL_RANK, "on"}, {"kind", CELL_TEXT},
            {"path", CELL_PATH, "call path", COLUMN_KEY}),
    "Work by call path, from the most uneven", 20};

static void say_answer(Report *report, const Imbalance *imbalance, uint64_t length)
{
    View *view = report->view;
    if (!imbalance->working) {
        report_say(report, "Nothing could be compared: this view has no call that does work.");
        return;
    }
    const UnevenPath *worst = imbalance->paths.at;
    const Spread spread = path_profile(&imbalance->tree->profiles, worst->path).exclusive_by_rank;
    /* The locations of a rank that do this work do it side by side. */
    const RoutineProfile *work =
        &view_profile(view, NULL)->routines.at[imbalance->tree->paths.all.at[worst->path].routine];
    double rank_time = view_running_time(view, length) * MAX(work->by_location.count, 1) /
                       MAX(work->by_rank.count, 1);
    if (worst->excess * LEAST_EXCESS_SHARE <= rank_time) {
        report_say(
            report,
            "Over the whole view, no call path's work is uneven among the ranks by more than %s of "
            "the run. Many small ones can add up%s, which findings.txt shows.",
            show_percent(1, LEAST_EXCESS_SHARE).text,
            view_has_threads(view) ? ", or threads differ" : "");
        return;
    }
    report_say(report, "The most uneven work is %s: %s takes %s, and the mean is %s.",
               report_path(report, worst->path), report_rank(report, spread.max_at),
               show_ticks(view, (double)spread.max).text,
               show_ticks(view, (double)spread.max - worst->excess).text);
    report_say(report, "The difference is %s of the run.",
               show_percent(worst->excess, rank_time).text);
}

static bool build(Report *report, View *view, GError **error)
{
    const Imbalance *imbalance = view_imbalance(view, error);
    const Timing *timing = imbalance ? view_timing(view, error) : NULL;
    if (!timing)
        return false;
    report->paths = &imbalance->tree->paths;
    report->routines = view_routines(view, NULL);
    report_warn_of_removed_calls(report);
    for (size_t i = 0; i < imbalance->paths.count; i++) {
        const UnevenPath *uneven = &imbalance->paths.at[i];
        const Spread spread =
            path_profile(&imbalance->tree->profiles, uneven->path).exclusive_by_rank;
        if (i + PATHS_AHEAD < imbalance->paths.count)
            path_profile_prefetch(&imbalance->tree->profiles, uneven[PATHS_AHEAD].path);
        report_row(report, &paths, TICKS(uneven->excess), SPREAD_CELLS(report, &spread),
                   TEXT(i < imbalance->working ? "work" : "synchronization"), NUMBER(uneven->path));
        if (i >= imbalance->working)
            report_hide_last_row(report, &paths);
    }
    say_answer(report, imbalance, timing->end - timing->start);
    report_note(report,
                "Times are exclusive, and summed over a rank's locations and the whole view. "
                "The run is taken without MPI_Init and MPI_Finalize. "
                "Imbalance that moves from rank to rank cancels out here; causes.txt finds it.");
    return true;
}

static bool applies(View *view)
{
    return layout_rank_count(view_layout(view)) > 1;
}

const ReportClass imbalance_report = {
    .name = "imbalance",
    .summary = "which call paths are uneven, and on which ranks",
    .applies = applies,
    .analyses = ANALYSES(&call_tree_analysis, &joined_tree_analysis),
    .tables = TABLES(&paths),
    .build = build,
};
