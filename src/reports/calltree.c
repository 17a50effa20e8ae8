/* The report calltree. */
#include "analysis/call_tree.h"
#include "reports/report.h"

enum { MOST_LINES = 2000 };

static const TableClass paths = {
    "paths", COLUMNS({"share", CELL_SHARE, "share"}, {"inclusive_s", CELL_SECONDS, "inclusive"},
                     {"exclusive_s", CELL_SECONDS, "exclusive"}, {"calls", CELL_COUNT, "calls"},
                     {"min_s", CELL_SECONDS}, {"mean_s", CELL_SECONDS, "mean"},
                     {"max_s", CELL_SECONDS, "max"}, {"max_rank", CELL_RANK, "on"},
                     {"path", CELL_PATH, "region", COLUMN_KEY | COLUMN_INDENTED})};

static int compare_sums(const void *a, const void *b)
{
    return ORDER(*(const Sum *)b, *(const Sum *)a);
}

/* The inclusive time that a path needs in order to be shown as text. */
static Sum find_threshold(const CallTree *tree)
{
    if (tree->order.count <= MOST_LINES + 1)
        return 0;
    Sum least = path_inclusive(&tree->profiles, ROOT_PATH) / LEAST_PATH_SHARE + 1;
    auto_vec VEC(Sum) times = {0};
    for (uint32_t path = 1; path <= tree->path_count; path++)
        if (path_inclusive(&tree->profiles, path) >= least)
            vec_push(&times, path_inclusive(&tree->profiles, path));
    vec_sort(&times, compare_sums);
    return times.count > MOST_LINES ? times.at[MOST_LINES] + 1 : least;
}

static bool build(Report *report, View *view, GError **error G_GNUC_UNUSED)
{
    const CallTree *tree = view_call_tree(view, NULL);
    Sum threshold = find_threshold(tree), all = path_inclusive(&tree->profiles, ROOT_PATH);
    size_t count = tree->path_count, shown = 0;
    report->paths = &tree->paths;
    report->routines = view_routines(view, NULL);
    for (size_t i = 1; i <= count; i++) {
        const PathProfile path = path_profile(&tree->profiles, tree->order.at[i]);
        path_profile_prefetch(&tree->profiles, tree->order.at[MIN(i + PATHS_AHEAD, count)]);
        report_row(report, &paths, cell_ratio(path.inclusive, MAX(all, 1)), TICKS(path.inclusive),
                   TICKS(path.exclusive), NUMBER(path.calls),
                   SPREAD_CELLS(report, &path.inclusive_by_rank), NUMBER(tree->order.at[i]));
        if (path.inclusive < threshold)
            report_hide_last_row(report, &paths);
        else
            shown++;
    }
    report_fact(report, "time_s", CELL_SECONDS, NULL, TICKS(all));
    report_fact(report, "depth", CELL_COUNT, NULL, NUMBER(tree->deepest));
    if (tree->has_minor_calls)
        report_say(report, "More than %s call paths, with %s summed over locations.",
                   show_count(MOST_PATHS).text, show_ticks(view, all).text);
    else
        report_say(report, "%s call path%s, at most %s deep, with %s summed over locations.",
                   show_count(count).text, plural(count), show_count(tree->deepest).text,
                   show_ticks(view, all).text);
    if (shown < count)
        report_say(report, "Text shows the %s that take at least %s; calltree.json has all.",
                   show_count(shown).text, show_ticks(view, threshold).text);
    if (count)
        report_note(report, "Mean and max are a rank's inclusive time, over all ranks.");
    if (tree->has_minor_calls)
        report_note(report,
                    "Where a location has more than %s paths, those with less than a part in %s of "
                    "its time are joined as (minor calls).",
                    show_count(MOST_PATHS).text, show_count(LEAST_PATH_SHARE).text);
    return true;
}

const ReportClass calltree_report = {
    .name = "calltree",
    .summary = "calls and time by call path, and their spread over ranks",
    .analyses = ANALYSES(&call_tree_analysis),
    .tables = TABLES(&paths),
    .build = build,
};
