/* The report similar: processes in classes that behave alike, and how the classes differ. */
#include "analysis/clustering.h"
#include "reports/report.h"

enum { MOST_COMPARED = 10, MOST_DIFFERENCES = 6, LIST_WIDTH = 56 };
/* A class is one of outliers if the largest has this many times its members. */
enum { OUTLIER_FACTOR = 10 };

static const TableClass classes = {
    "classes",
    COLUMNS({"class", CELL_NUMBER, "class", COLUMN_KEY}, {"processes", CELL_COUNT, "processes"},
            {"regions", CELL_COUNT, "regions"}, {"calls", CELL_COUNT, "calls"},
            {"ranks", CELL_TEXT, "ranks"}),
    "Classes, with the figures of the first rank, which the step \"distinct\" keeps", 40};

static const TableClass differences = {
    "differences",
    COLUMNS({"class", CELL_NUMBER, "class", COLUMN_KEY}, {"calls", CELL_COUNT, "calls"},
            {"base_calls", CELL_COUNT, "in class 1"}, {"time_s", CELL_SECONDS, "time"},
            {"base_time_s", CELL_SECONDS, "in class 1"},
            {"region", CELL_TEXT, "region", COLUMN_KEY}),
    "Where the first rank of a class differs most from that of class 1"};

typedef VEC(const Cluster *) Clusters;

/* In the form that the step "ranks" takes, as far as there is room. */
static char *spell_ranks(const Indices *ranks, size_t width)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < ranks->count; i++) {
        g_string_append(text, i ? "," : "");
        if (text->len > width) {
            g_string_append(text, "...");
            break;
        }
        size_t first = i;
        while (i + 1 < ranks->count && ranks->at[i + 1] == ranks->at[i] + 1)
            i++;
        g_string_append_printf(text, "%u", ranks->at[first]);
        if (i > first)
            g_string_append_printf(text, "-%u", ranks->at[i]);
    }
    return g_string_free(text, FALSE);
}

static int compare_ranks(const void *a, const void *b)
{
    return ORDER(*(const Ref *)a, *(const Ref *)b);
}

static void say_answer(Report *report, const Clusters *order)
{
    Ref processes = layout_rank_count(view_layout(report->view));
    size_t largest = order->at[0]->ranks.count;
    auto_vec Indices outliers = {0};
    for (size_t i = 1; i < order->count; i++) {
        const Indices *ranks = &order->at[i]->ranks;
        if (ranks->count * OUTLIER_FACTOR <= largest || (ranks->count == 1 && largest > 1))
            vec_append(&outliers, ranks->at, ranks->count);
    }
    vec_sort(&outliers, compare_ranks);
    g_autofree char *list = spell_ranks(&outliers, LIST_WIDTH);
    report_fact(report, "classes", CELL_COUNT, NULL, NUMBER(order->count));
    report_fact(report, "outliers", CELL_COUNT, NULL, NUMBER(outliers.count));
    report_say(report, "%s processes form %s class%s of similar calls.", show_count(processes).text,
               show_count(order->count).text, order->count == 1 ? "" : "es");
    if (outliers.count == 1)
        report_say(report, "1 outlier: %s.", report_rank(report, outliers.at[0]));
    else if (outliers.count)
        report_say(report, "%s outliers: ranks %s.", show_count(outliers.count).text, list);
    else
        report_say(report, largest > 1 ? "There are no outliers." : "No two are alike.");
}

typedef struct {
    Comparison at;
    double weight; /* its share of the calls or of the time, whichever differs more */
} Difference;

static int compare_differences(const void *a, const void *b)
{
    const Difference *x = a, *y = b;
    return x->weight != y->weight ? ORDER(y->weight, x->weight)
                                  : ORDER(x->at.routine, y->at.routine);
}

static void add_differences(Report *report, const Clusters *order, size_t place)
{
    enum { LEAST_TIME_SHARE = 20 /* one part in so many */ };
    const CallCounts *own = &order->at[place]->call_counts, *base = &order->at[0]->call_counts;
    auto_vec VEC(Difference) found = {0};
    for (Comparison each = {.call_counts = {own, base}}; comparison_next(&each);) {
        double calls = fabs((double)each.calls[0] - (double)each.calls[1]) /
                       (double)MAX(own->total, base->total);
        double ticks = fabs((double)each.ticks[0] - (double)each.ticks[1]) /
                       ((double)MAX(own->ticks, base->ticks) + 1);
        if (!each.agree || !each.times_agree || ticks * LEAST_TIME_SHARE > 1)
            vec_push(&found, {each, MAX(calls, ticks)});
    }
    vec_sort(&found, compare_differences);
    for (size_t i = 0; i < MIN(found.count, MOST_DIFFERENCES); i++) {
        const Comparison *each = &found.at[i].at;
        report_row(report, &differences, NUMBER(place + 1), NUMBER(each->calls[0]),
                   NUMBER(each->calls[1]), TICKS(each->ticks[0]), TICKS(each->ticks[1]),
                   TEXT(view_routines(report->view, NULL)->all.at[each->routine].name));
        if (place >= MOST_COMPARED)
            report_hide_last_row(report, &differences);
    }
}

static int compare_sizes(const void *a, const void *b)
{
    const Cluster *x = *(const Cluster *const *)a, *y = *(const Cluster *const *)b;
    return x->ranks.count != y->ranks.count ? ORDER(y->ranks.count, x->ranks.count) : ORDER(x, y);
}

static bool build(Report *report, View *view, GError **error G_GNUC_UNUSED)
{
    auto_vec Clusters order = {0};
    vec_each (class, &view_clustering(view, NULL)->classes)
        vec_push(&order, class);
    vec_sort(&order, compare_sizes);
    for (size_t i = 0; i < order.count; i++) {
        const Cluster *class = order.at[i];
        g_autofree char *list = spell_ranks(&class->ranks, SIZE_MAX);
        report_row(report, &classes, NUMBER(i + 1), NUMBER(class->ranks.count),
                   NUMBER(class->call_counts.counts.count), NUMBER(class->call_counts.total),
                   TEXT(list));
        if (i)
            add_differences(report, &order, i);
    }
    if (order.count)
        say_answer(report, &order);
    return true;
}

static bool applies(View *view)
{
    return layout_rank_count(view_layout(view)) > 1 && defs_count(view->defs, SPACE_REGION);
}

static uint64_t count_unbalanced(View *view)
{
    return view_clustering(view, NULL)->unbalanced;
}

const ReportClass similar_report = {
    .name = "similar",
    .summary = "processes in classes of similar calls and times, and the outliers",
    .applies = applies,
    .analyses = ANALYSES(&clustering_analysis),
    .count_unbalanced = count_unbalanced,
    .tables = TABLES(&classes, &differences),
    .build = build,
};
