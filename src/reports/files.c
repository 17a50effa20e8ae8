#include "reports/files.h"

#include "reports/render/render.h"

typedef struct {
    Memo memo;
    const ReportClass *class;
    const ReportFiles *files;
} RegisteredReport;

typedef struct {
    FileClass file;
    const RegisteredReport *report;
    size_t table;
} ReportFile;

static Lock lock;
static GHashTable *registered; /* a class -> its RegisteredReport */

#define add_to(list, item) (vec_push(list, item), (void)(*vec_reserve(list, 1) = NULL))

static bool build(View *view, const Memo *memo, void *report, GError **error)
{
    const RegisteredReport *own = (const RegisteredReport *)memo;
    return report_build(report, own->class, view, own->files->analyses.at, error);
}

static const Report *report_of(const Target *target, GError **error)
{
    return view_memo(target->view, &((const ReportFile *)target->class)->report->memo, error);
}

static bool render_as_text(const Target *target, GString *text, GError **error)
{
    const Report *report = report_of(target, error);
    if (report)
        (report->class->render_text ? report->class->render_text : render_text)(report, text);
    return report != NULL;
}

static bool render_as_json(const Target *target, GString *text, GError **error)
{
    const Report *report = report_of(target, error);
    if (report)
        render_json(report, text);
    return report != NULL;
}

static bool render_as_csv(const Target *target, GString *text, GError **error)
{
    const ReportFile *file = (const ReportFile *)target->class;
    const Report *report = report_of(target, error);
    if (report)
        render_csv(report, &report->tables.at[file->table], text);
    return report != NULL;
}

static ReportFile *file_new(const RegisteredReport *report, char *name,
                            bool (*render)(const Target *, GString *, GError **))
{
    ReportFile *file = g_new(ReportFile, 1);
    *file = (ReportFile){{name, .applies = report->class->applies, .render = render}, report, 0};
    return file;
}

void report_files_add(ReportFiles *files, const ReportClass *class)
{
    RegisteredReport *report = g_new(RegisteredReport, 1);
    *report = (RegisteredReport){{sizeof(Report), build, report_clear}, class, files};
    HOLD(&lock);
    registered = registered ? registered : g_hash_table_new(NULL, NULL);
    g_hash_table_insert(registered, (void *)class, report);
    ReportFile *text = file_new(report, g_strconcat(class->name, ".txt", NULL), render_as_text);
    text->file.summary = class->summary;
    add_to(&files->files, &text->file);
    add_to(&files->files,
           &file_new(report, g_strconcat(class->name, ".json", NULL), render_as_json)->file);
    for (size_t i = 0; class->tables && class->tables[i]; i++) {
        ReportFile *csv =
            file_new(report, g_strconcat(class->name, "-", class->tables[i]->name, ".csv", NULL),
                     render_as_csv);
        csv->table = i;
        add_to(&files->csv_files, &csv->file);
    }
    for (const Analysis *const *each = class->analyses; each && *each; each++)
        add_to(&files->analyses, *each);
}

void report_files_add_other(ReportFiles *files, const FileClass *class)
{
    add_to(&files->files, class);
}

void report_files_add_analysis(ReportFiles *files, const Analysis *analysis)
{
    add_to(&files->analyses, analysis);
}

static const Memo *memo_of(const ReportClass *class)
{
    HOLD(&lock);
    return g_hash_table_lookup(registered, class);
}

const Report *report_files_build(View *view, const ReportClass *class, GError **error)
{
    return view_memo(view, memo_of(class), error);
}
