/* similar.txt: processes in classes of similar calls, and how the classes differ. */
#include "engine/producer.h"
#include "reports/grid.h"
#include "survey/clustering.h"

enum { MOST_CLASSES = 40, MOST_COMPARED = 10, MOST_DIFFERENCES = 6, LIST_WIDTH = 56 };
/* A class is one of outliers if the largest has this many times its members. */
enum { OUTLIER_FACTOR = 10 };

typedef struct {
    const Clustering *clustering;
    const Routines *routines;
    Ranking order; /* of the classes, by size */
} Report;

static const Cluster *class_at(const Report *report, size_t place)
{
    return &report->clustering->classes.at[report->order.at[place].index];
}

/* In the form that the step "ranks" takes, as far as there is room. */
static char *spell_ranks(const Indices *ranks)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < ranks->count; i++) {
        g_string_append(text, i ? "," : "");
        if (text->len > LIST_WIDTH) {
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

static void append_answer(const Report *report, Ref processes, GString *text)
{
    size_t classes = report->order.count, largest = class_at(report, 0)->ranks.count;
    auto_vec Indices outliers = {0};
    for (size_t i = 1; i < classes; i++) {
        const Indices *ranks = &class_at(report, i)->ranks;
        if (ranks->count * OUTLIER_FACTOR <= largest || (ranks->count == 1 && largest > 1))
            vec_append(&outliers, ranks->at, ranks->count);
    }
    vec_sort(&outliers, compare_ranks);
    g_autofree char *list = spell_ranks(&outliers);
    report_say(text, "%s processes form %s class%s of similar calls.", show_count(processes).text,
               show_count(classes).text, classes == 1 ? "" : "es");
    if (outliers.count)
        report_say(text, "%s outlier%s: rank%s %s.", show_count(outliers.count).text,
                   plural(outliers.count), plural(outliers.count), list);
    else
        report_say(text, largest > 1 ? "There are no outliers." : "No two are alike.");
}

static void append_classes(const Report *report, GString *text)
{
    g_autoptr(Grid) grid = grid_new("class", "processes", "regions", "calls", "<ranks");
    for (size_t i = 0; i < MIN(report->order.count, MOST_CLASSES); i++) {
        const Cluster *class = class_at(report, i);
        g_autofree char *list = spell_ranks(&class->ranks);
        grid_row(grid, show_count(i + 1).text, show_count(class->ranks.count).text,
                 show_count(class->call_counts.counts.count).text,
                 show_count(class->call_counts.total).text, list);
    }
    grid_append_section(
        grid, text,
        "Classes, with the figures of the first rank, which the step \"distinct\" keeps");
    report_rest(text, report->order.count, MOST_CLASSES);
}

static void append_differences(const Report *report, size_t place, GString *text)
{
    const Cluster *class = class_at(report, place), *largest = class_at(report, 0);
    auto_vec VEC(Comparison) differences = {0};
    auto_vec Ranking ranking = {0};
    vec_reserve(&differences, 1);
    for (Comparison each = {.call_counts = {&class->call_counts, &largest->call_counts}};
         comparison_next(&each);) {
        if (each.agree)
            continue;
        uint64_t gap = MAX(each.calls[0], each.calls[1]) - MIN(each.calls[0], each.calls[1]);
        vec_push(&ranking, {gap, differences.count});
        vec_push(&differences, each);
    }
    ranking_sort(&ranking);
    g_autofree char *own = g_strdup_printf("calls on rank %u", class->ranks.at[0]);
    g_autofree char *other = g_strdup_printf("on rank %u", largest->ranks.at[0]);
    g_autoptr(Grid) grid = grid_new(own, other, "<region");
    for (size_t i = 0; i < MIN(ranking.count, MOST_DIFFERENCES); i++) {
        const Comparison *each = &differences.at[ranking.at[i].index];
        grid_row(grid, show_count(each->calls[0]).text, show_count(each->calls[1]).text,
                 report->routines->all.at[each->routine].name);
    }
    g_autofree char *heading =
        g_strdup_printf("Class %zu differs from class 1 in %s region%s", place + 1,
                        show_count(ranking.count).text, plural(ranking.count));
    grid_append_section(grid, text, heading);
}

static bool render(const Target *target, GString *text, GError **error)
{
    Report report = {.clustering = view_clustering(target->view, error)};
    report.routines = report.clustering ? view_routines(target->view, error) : NULL;
    if (!report.routines)
        return false;
    vec_each (class, &report.clustering->classes)
        vec_push(&report.order, {class->ranks.count, report.order.count});
    ranking_sort(&report.order);
    append_answer(&report, layout_rank_count(view_layout(target->view)), text);
    append_classes(&report, text);
    for (size_t i = 1; i < MIN(report.order.count, MOST_COMPARED); i++)
        append_differences(&report, i, text);
    vec_free(&report.order);
    return true;
}

static bool applies(View *view)
{
    return layout_rank_count(view_layout(view)) > 1 && defs_count(view->defs, SPACE_REGION);
}

const FileClass similar_report = {
    .name = "similar.txt",
    .summary = "processes in classes of similar calls, and the outliers",
    .applies = applies,
    .render = render,
};
