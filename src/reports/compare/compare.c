#include "reports/compare/compare.h"

#include "reports/files.h"
#include "reports/picture/page.h"
#include "reports/render/render.h"

enum { MOST_CHANGES = 20, CHANGES_IN_SENTENCE = 3 };
/* A sentence leaves out a change that is so many times smaller than its first. */
enum { LEAST_SHARE_IN_SENTENCE = 20 };

static const TableClass region_changes = {"changes", CHANGE_COLUMNS("region", CELL_TEXT, "region"),
                                          "Exclusive time, as a mean over ranks", MOST_CHANGES};
static const TableClass path_changes = {"changes", CHANGE_COLUMNS("path", CELL_PATH, "call path"),
                                        "Exclusive time, as a mean over ranks", MOST_CHANGES};
static const TableClass critical_changes = {"critical",
                                            CHANGE_COLUMNS("path", CELL_PATH, "call path"),
                                            "Time on the critical path", MOST_CHANGES / 2};
static const TableClass cause_changes = {"changes", CHANGE_COLUMNS("cause", CELL_TEXT, "cause"),
                                         "Waiting, as a mean over ranks", MOST_CHANGES};
static const TableClass kernel_changes = {"changes", CHANGE_COLUMNS("region", CELL_TEXT, "kernel"),
                                          "Time in kernels, as a mean over ranks", MOST_CHANGES};

static const TableClass lengths = {
    "runs", COLUMNS({"run", CELL_TEXT, "run", COLUMN_KEY}, {"length_s", CELL_SECONDS, "length"},
                    {"change_s", CELL_SECONDS, "change"}, {"ranks", CELL_COUNT, "ranks"},
                    {"locations", CELL_COUNT, "locations"}, {"events", CELL_COUNT, "events"})};

static const TableClass waiting = {
    "runs", COLUMNS({"run", CELL_TEXT, "run", COLUMN_KEY}, {"waiting_s", CELL_SECONDS, "waiting"},
                    {"mpi_s", CELL_SECONDS, "in MPI"}, {"unjudged_s", CELL_SECONDS, "unjudged"},
                    {"share", CELL_SHARE, "waiting of all time"})};

/* Names the first changes of a run, or with NULL of any. */
static void say_changes(Report *report, const TableClass *changes, const char *lead,
                        const char *run, size_t most)
{
    const ReportTable *table = report_table(report, changes->name);
    const Column *key = &table->class->columns[table->width - 1];
    g_autoptr(GString) list = g_string_new(NULL);
    double first = 0;
    for (size_t row = 0, named = 0; row < table->rows && named < most; row++) {
        const char *own = table_value(table, row, "run").text;
        if (run && !g_str_equal(own, run))
            continue;
        Value what = table_value(table, row, key->key);
        double change = table_value(table, row, "change_s").number;
        first = named ? first : fabs(change);
        if (fabs(change) * LEAST_SHARE_IN_SENTENCE < first)
            break;
        g_string_append_printf(list, "%s%s takes %s %s", named++ ? "; " : "",
                               key->type == CELL_PATH ? report_path(report, (uint32_t)what.number)
                                                      : report_name(report, what.text),
                               show_seconds(fabs(change)).text, change < 0 ? "less" : "more");
        if (!run)
            g_string_append_printf(list, " in run \"%s\"", report_name(report, own));
    }
    if (list->len)
        report_say(report, "%s: %s.", lead, list->str);
    else if (!run)
        report_say(report, "No time differs between the runs.");
}

static void say_length(const RunJoin *join, size_t run)
{
    const char *name = report_name(join->report, join->runs->at[run].name);
    double before = join_fact(join, 0, "length_s"), after = join_fact(join, run, "length_s");
    if (after == before) {
        report_say(join->report, "Run \"%s\" takes as long as the source: %s.", name,
                   show_seconds(after).text);
        return;
    }
    g_autofree char *share = before > 0
                                 ? g_strdup_printf(" (%c%s)", after < before ? '-' : '+',
                                                   show_percent(fabs(after - before), before).text)
                                 : g_strdup("");
    report_say(join->report, "Run \"%s\" takes %s %s than the source: %s against %s%s.", name,
               show_seconds(fabs(after - before)).text, after < before ? "less" : "more",
               show_seconds(after).text, show_seconds(before).text, share);
}

static bool have_one_size(const ComparedRuns *runs)
{
    const Layout *source = view_layout(runs->at->view);
    vec_each (run, runs) {
        const Layout *layout = view_layout(run->view);
        if (layout->places.count != source->places.count ||
            layout_rank_count(layout) != layout_rank_count(source))
            return false;
    }
    return true;
}

static const ReportClass *comparison_named(const char *name);

static bool build_summary(Report *report, View *view, GError **error)
{
    g_auto(RunJoin) join = {0}, trees = {0}, critical = {0};
    if (!join_begin(&join, report, "summary", error) ||
        !join_begin(&trees, report, "calltree", error) ||
        !join_begin(&critical, report, "critical", error))
        return false;
    if (!have_one_size(join.runs) && comparison_named("efficiency")->applies(view)) {
        const Report *scaling = view_report(view, comparison_named("efficiency"), error);
        if (!scaling)
            return false;
        for (size_t i = 0; report_find_fact(scaling, "limit") && i < scaling->summary.count; i++)
            report_say(report, "%s", scaling->summary.at[i]);
    }
    bool is_study = report->summary.count;
    join_changes(&trees, "paths", "exclusive_s", MEAN_OVER_RANKS, &path_changes);
    bool has_critical_paths = true;
    vec_each (part, &critical.parts)
        has_critical_paths &= *part != NULL;
    if (has_critical_paths)
        join_changes(&critical, "callpaths", "critical_s", SUM_OVER_RANKS, &critical_changes);
    for (size_t run = 0; run < join.runs->count; run++) {
        double length = join_fact(&join, run, "length_s");
        report_row(report, &lengths, TEXT(join.runs->at[run].name), NUMBER(length),
                   run ? NUMBER(length - join_fact(&join, 0, "length_s")) : UNKNOWN,
                   NUMBER(join_fact(&join, run, "processes")),
                   NUMBER(join_fact(&join, run, "locations")),
                   NUMBER(join_fact(&join, run, "events")));
        if (!run)
            continue;
        const char *name = join.runs->at[run].name;
        say_length(&join, run);
        say_changes(report, &critical_changes, "On the critical path", name,
                    is_study ? 1 : CHANGES_IN_SENTENCE);
        if (!is_study)
            say_changes(report, &path_changes, "As a mean over ranks", name, CHANGES_IN_SENTENCE);
    }
    join_tables(&join);
    return true;
}

/* For a report whose first table is that of its changes. */
static bool build_changes(RunJoin *join, Report *report, const char *table, const char *value,
                          GError **error)
{
    if (!join_begin(join, report, report->class->name, error))
        return false;
    join_changes(join, table, value, MEAN_OVER_RANKS, report->tables.at->class);
    say_changes(report, report->tables.at->class, "The largest change, as a mean over ranks", NULL,
                1);
    join_tables(join);
    return true;
}

static bool build_profile(Report *report, View *view G_GNUC_UNUSED, GError **error)
{
    g_auto(RunJoin) join = {0};
    return build_changes(&join, report, "regions", "exclusive_s", error);
}

static bool build_calltree(Report *report, View *view G_GNUC_UNUSED, GError **error)
{
    g_auto(RunJoin) join = {0};
    return build_changes(&join, report, "paths", "exclusive_s", error);
}

static bool build_gpu(Report *report, View *view G_GNUC_UNUSED, GError **error)
{
    g_auto(RunJoin) join = {0};
    return build_changes(&join, report, "kernels", "time_s", error);
}

static bool build_waits(Report *report, View *view G_GNUC_UNUSED, GError **error)
{
    g_auto(RunJoin) join = {0};
    if (!build_changes(&join, report, "causes", "waiting_s", error))
        return false;
    for (size_t run = 0; run < join.runs->count; run++)
        report_row(report, &waiting, TEXT(join.runs->at[run].name),
                   NUMBER(join_fact(&join, run, "waiting_s")),
                   NUMBER(join_fact(&join, run, "mpi_s")),
                   NUMBER(join_fact(&join, run, "unjudged_s")),
                   cell_ratio(join_fact(&join, run, "waiting_s"), join_fact(&join, run, "time_s")));
    return true;
}

static bool build_efficiency(Report *report, View *view G_GNUC_UNUSED, GError **error)
{
    g_auto(RunJoin) join = {0};
    if (!join_begin(&join, report, "efficiency", error))
        return false;
    add_scaling(&join);
    join_tables(&join);
    return true;
}

static bool applies_to_any(View *view, const char *name)
{
    const ReportClass *class = report_named(name);
    vec_each (run, (const ComparedRuns *)view->data)
        if (!class->applies || class->applies(run->view))
            return true;
    return false;
}

static bool has_waits(View *view)
{
    return applies_to_any(view, "waits");
}

static bool has_efficiency(View *view)
{
    return applies_to_any(view, "efficiency");
}

static bool has_gpu(View *view)
{
    return applies_to_any(view, "gpu");
}

/* Each gains the tables of the report that it is named after, when the folder is first used. */
static ReportClass comparisons[] = {
    {"summary", .tables = TABLES(&lengths, &critical_changes, &path_changes),
     .build = build_summary},
    {"profile", .tables = TABLES(&region_changes), .build = build_profile},
    {"calltree", .tables = TABLES(&path_changes), .build = build_calltree},
    {"waits", .applies = has_waits, .tables = TABLES(&cause_changes, &waiting),
     .build = build_waits},
    {"efficiency", .applies = has_efficiency, .tables = TABLES(&scaling_table, &hybrid_table),
     .build = build_efficiency},
    {"gpu", .applies = has_gpu, .tables = TABLES(&kernel_changes), .build = build_gpu},
};

static const ReportClass *comparison_named(const char *name)
{
    const ReportClass *class = comparisons;
    while (!g_str_equal(class->name, name))
        class ++;
    return class;
}

static bool render_page(const Target *target, GString *text, GError **error)
{
    page_begin(target->view, "Comparison", text);
    for (const ReportClass *class = comparisons; class < comparisons + G_N_ELEMENTS(comparisons);
         class ++) {
        if (class->applies && !class->applies(target->view))
            continue;
        const Report *report = view_report(target->view, class, error);
        if (!report)
            return false;
        g_string_append_printf(text, "<section>\n<h2>%s</h2>\n", class->name);
        render_html(report, text);
        g_string_append(text, "</section>\n");
    }
    page_end(text);
    return true;
}

static ReportFiles files;

static void add_files(void)
{
    static const FileClass page = {.name = "index.html", .render = render_page};
    for (ReportClass *class = comparisons; class < comparisons + G_N_ELEMENTS(comparisons);
         class ++) {
        VEC(const TableClass *) tables = {0};
        for (const TableClass *const *own = class->tables; *own; own++)
            vec_push(&tables, *own);
        for (const TableClass *const *base = report_named(class->name)->tables; *base; base++)
            vec_push(&tables, joined_table_new(*base));
        vec_push(&tables, NULL);
        class->tables = tables.at;
        class->stands_alone = true;
        report_files_add(&files, class);
    }
    report_files_add_other(&files, &page);
}

static const ReportFiles *comparison_files(void)
{
    static pthread_once_t added = PTHREAD_ONCE_INIT;
    pthread_once(&added, add_files);
    return &files;
}

static const FileClass *const *file_classes(void)
{
    return comparison_files()->files.at;
}

static const FileClass *const *csv_classes(void)
{
    return comparison_files()->csv_files.at;
}

static const Folder csv_folder = {FOLDER_MEMO, "csv", .classes = csv_classes};

const Folder comparison_folder = {FOLDER_MEMO, "compare", .classes = file_classes,
                                  .subfolders = (const Folder *const[]){&csv_folder, NULL}};
