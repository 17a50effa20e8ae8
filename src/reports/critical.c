/* The report critical: what decides the length of the run. */
#include "analysis/profile.h"
#include "comm/critical_path.h"
#include "reports/wait_states.h"

static const TableClass call_paths = {
    "callpaths",
    COLUMNS({"critical_s", CELL_SECONDS, "on the path"}, {"share", CELL_SHARE, "share"},
            {"ranks", CELL_COUNT, "ranks"}, {"max_rank", CELL_RANK, "most on"},
            {"path", CELL_PATH, "call path", COLUMN_KEY}),
    "By call path", 20};

/* Text has these summed over ranks. */
static const TableClass paths = {"paths", COLUMNS({"path", CELL_PATH, NULL, COLUMN_KEY},
                                                  {"rank", CELL_RANK, NULL, COLUMN_KEY},
                                                  {"critical_s", CELL_SECONDS})};

static const TableClass regions = {
    "regions",
    COLUMNS({"imbalance_s", CELL_SECONDS, "difference"},
            {"critical_s", CELL_SECONDS, "on the path"}, {"mean_s", CELL_SECONDS, "mean"},
            {"region", CELL_TEXT, "region", COLUMN_KEY}),
    "Regions that take longer on the path than on the mean location: uneven or serial work", 5};

static const TableClass locations = {"locations",
                                     COLUMNS({"critical_s", CELL_SECONDS, "on the path"},
                                             {"share", CELL_SHARE, "share"},
                                             {"location", CELL_TEXT, "location", COLUMN_KEY},
                                             {"rank", CELL_RANK}, {"thread", CELL_NUMBER}),
                                     "By location", 8};

static void add_paths(Report *report, const CriticalProfile *critical)
{
    Spread sum = {0};
    vec_each (row, &critical->costs.costs.rows) {
        report_row(report, &paths, NUMBER(row->key.a), cell_ref((Ref)row->key.b),
                   TICKS(row->ticks[0]));
        spread_add(&sum, (uint64_t)row->ticks[0], (Ref)row->key.b);
        if (row < vec_last(&critical->costs.costs.rows) && row[1].key.a == row->key.a)
            continue;
        report_row(report, &call_paths, TICKS(sum.sum), cell_ratio(sum.sum, critical->length),
                   NUMBER(sum.count), cell_ref(sum.max_at), NUMBER(row->key.a));
        sum = (Spread){0};
    }
    report_sort(report, &paths, "critical_s");
    report_sort(report, &call_paths, "critical_s");
}

static void add_regions(Report *report, const CriticalProfile *critical, const Profile *profile)
{
    auto_vec VEC(double) ticks = {0};
    vec_pad(&ticks, report->routines->all.count);
    vec_each (row, &critical->costs.costs.rows)
        ticks.at[report->paths->all.at[row->key.a].routine] += row->ticks[0];
    vec_each (routine, &profile->order) {
        double mean = spread_mean(&profile->routines.at[*routine].by_location, profile->callers);
        if (*routine != OUTSIDE && ticks.at[*routine] > mean)
            report_row(report, &regions, TICKS(ticks.at[*routine] - mean),
                       TICKS(ticks.at[*routine]), TICKS(mean),
                       TEXT(report->routines->all.at[*routine].name));
    }
    report_sort(report, &regions, "imbalance_s");
}

static void add_locations(Report *report, const CriticalProfile *critical)
{
    for (Ref location = 0; location < critical->locations.count; location++) {
        const LocationInfo *place = &view_layout(report->view)->places.at[location];
        uint64_t ticks = critical->locations.at[location];
        if (ticks)
            report_row(report, &locations, TICKS(ticks), cell_ratio(ticks, critical->length),
                       TEXT(report_location(report, location)), cell_ref(place->rank),
                       cell_ref(place->thread));
    }
    report_sort(report, &locations, "critical_s");
}

/* "on rank 2", or "spread over 4 ranks" if none has most of it. */
static char *where_it_lies(Report *report, const CriticalProfile *critical, uint32_t path)
{
    Spread spread = {0};
    vec_each (row, &critical->costs.costs.rows)
        if (row->key.a == path)
            spread_add(&spread, (uint64_t)row->ticks[0], (Ref)row->key.b);
    if (spread.max <= spread.sum / 2)
        return g_strdup_printf("spread over %s ranks", show_count(spread.count).text);
    return g_strconcat(spread.count > 1 ? "mostly on " : "on ", report_rank(report, spread.max_at),
                       NULL);
}

/* Time outside calls names no work, so it has a sentence of its own. */
static void say_largest(Report *report, const CriticalProfile *critical, const ReportTable *table)
{
    size_t row = table->rows > 1 && table_value(table, 0, "path").number == ROOT_PATH;
    uint32_t path = (uint32_t)table_value(table, row, "path").number;
    g_autofree char *where = where_it_lies(report, critical, path);
    report_say(report, "The critical path takes %s. Its largest %s%s is %s, with %s (%s), %s.",
               show_ticks(report->view, (double)critical->length).text, row ? "call path" : "part",
               critical->elsewhere ? " here" : "", report_path(report, path),
               show_seconds(table_value(table, row, "critical_s").number).text,
               show_percent(table_value(table, row, "share").number, 1).text, where);
    if (row)
        report_say(report,
                   "But %s of it lies outside calls: before a rank's first, after its last, or "
                   "between them.",
                   show_percent(table_value(table, 0, "share").number, 1).text);
}

static void say_elsewhere(Report *report, const CriticalProfile *critical)
{
    report_say(report, "For %s (%s), the critical path runs outside this view.",
               show_ticks(report->view, (double)critical->elsewhere).text,
               show_percent(critical->elsewhere, critical->length).text);
}

static void say_answer(Report *report, const CriticalProfile *critical)
{
    enum { LEAST_SHARE = 1000 };
    const ReportTable *table = report_table(report, "callpaths");
    bool is_elsewhere = critical->elsewhere > critical->length / 2;
    if (is_elsewhere)
        say_elsewhere(report, critical);
    if (table->rows)
        say_largest(report, critical, table);
    else
        report_say(report, "No part of the critical path lies in this view.");
    if (!is_elsewhere && critical->elsewhere > critical->length / LEAST_SHARE)
        say_elsewhere(report, critical);
    if (!critical->path->states->count && view_location_count(critical->scope->uncut) > 1)
        report_warn(report, "No location is seen to depend on another, so the path is only that "
                            "of the location that ends last.");
    if (critical->costs.has_minor_calls)
        report_note_minor_costs(report);
}

static bool build(Report *report, View *view, GError **error)
{
    const CriticalProfile *critical = view_critical_profile(view, error);
    if (!critical || !report_warn_of_wait_states(report, critical->path->states, error))
        return false;
    report->paths = &critical->costs.paths;
    add_paths(report, critical);
    /* The mean is that of the view, so it can be set only against the whole path. */
    if (!critical->elsewhere)
        add_regions(report, critical, view_profile(view, NULL));
    add_locations(report, critical);
    report_fact(report, "length_s", CELL_SECONDS, NULL, TICKS(critical->length));
    report_fact(report, "elsewhere_s", CELL_SECONDS, NULL, TICKS(critical->elsewhere));
    report_fact(report, "intervals", CELL_COUNT, NULL, NUMBER(critical->intervals));
    say_answer(report, critical);
    return true;
}

static bool applies(View *view)
{
    return comm_analysis.applies(view);
}

const ReportClass critical_report = {
    .name = "critical",
    .summary = "the critical path: the work that decides the length of the run",
    .applies = applies,
    .analyses = WAIT_STATE_ANALYSES,
    .tables = TABLES(&call_paths, &paths, &regions, &locations),
    .build = build,
};
