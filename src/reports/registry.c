#include "reports/registry.h"

#include "analysis/tallies.h"
#include "reports/picture/picture.h"
#include "reports/picture/raster.h"
#include "reports/render/render.h"

/* In the order of the mount's README. NAME stands for NAME_report. */
#define REPORTS(X)                                                                                 \
    X(summary)                                                                                     \
    X(profile)                                                                                     \
    X(calltree)                                                                                    \
    X(efficiency)                                                                                  \
    X(mpi)                                                                                         \
    X(waits)                                                                                       \
    X(causes)                                                                                      \
    X(critical)                                                                                    \
    X(iterations)                                                                                  \
    X(imbalance)                                                                                   \
    X(queues)                                                                                      \
    X(openmp)                                                                                      \
    X(gpu)                                                                                         \
    X(io)                                                                                          \
    X(counters)                                                                                    \
    X(similar)                                                                                     \
    X(size)                                                                                        \
    X(filter)                                                                                      \
    X(check)                                                                                       \
    X(steps)

#define DECLARE(name) extern const ReportClass name##_report;
#define ADDRESS(name) &name##_report,
REPORTS(DECLARE)

/* Files in formats that others have fixed, and pictures. */
extern const FileClass profile_csv, matrix_csv, folded_stacks;
static const FileClass *const other_files[] = {&profile_csv, &matrix_csv, &folded_stacks,
                                               &timeline_picture, &index_page};

typedef struct {
    Memo memo;
    const ReportClass *class;
} RegisteredReport;

typedef struct {
    FileClass file;
    const RegisteredReport *report;
    size_t table;
} ReportFile;

/* Each list ends with NULL. */
static VEC(const RegisteredReport *) reports;
static VEC(const FileClass *) files, csv_files;
static VEC(const Analysis *) analyses;

#define add_to(list, item) (vec_push(list, item), (void)(*vec_reserve(list, 1) = NULL))

static bool build(View *view, const Memo *memo, void *report, GError **error)
{
    return report_build(report, ((const RegisteredReport *)memo)->class, view, analyses.at, error);
}

static bool render_as_text(const Target *target, GString *text, GError **error)
{
    const Report *report =
        view_memo(target->view, &((const ReportFile *)target->class)->report->memo, error);
    if (report)
        (report->class->render_text ? report->class->render_text : render_text)(report, text);
    return report != NULL;
}

static bool render_as_json(const Target *target, GString *text, GError **error)
{
    const Report *report =
        view_memo(target->view, &((const ReportFile *)target->class)->report->memo, error);
    if (report)
        render_json(report, text);
    return report != NULL;
}

static bool render_as_csv(const Target *target, GString *text, GError **error)
{
    const ReportFile *file = (const ReportFile *)target->class;
    const Report *report = view_memo(target->view, &file->report->memo, error);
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

static void add_report(const ReportClass *class)
{
    RegisteredReport *report = g_new(RegisteredReport, 1);
    *report = (RegisteredReport){{sizeof(Report), build, report_clear}, class};
    add_to(&reports, report);
    ReportFile *text = file_new(report, g_strconcat(class->name, ".txt", NULL), render_as_text);
    text->file.summary = class->summary;
    add_to(&files, &text->file);
    add_to(&files,
           &file_new(report, g_strconcat(class->name, ".json", NULL), render_as_json)->file);
    for (size_t i = 0; class->tables && class->tables[i]; i++) {
        ReportFile *csv =
            file_new(report, g_strconcat(class->name, "-", class->tables[i]->name, ".csv", NULL),
                     render_as_csv);
        csv->table = i;
        add_to(&csv_files, &csv->file);
    }
    for (const Analysis *const *each = class->analyses; each && *each; each++)
        add_to(&analyses, *each);
}

static void add_built_in(void)
{
    static const ReportClass *const classes[] = {REPORTS(ADDRESS)};
    add_to(&analyses, &tally_analysis);
    add_to(&analyses, &raster_analysis);
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++)
        add_report(classes[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(other_files); i++)
        add_to(&files, other_files[i]);
}

static void begin(void)
{
    static pthread_once_t begun = PTHREAD_ONCE_INIT;
    pthread_once(&begun, add_built_in);
}

void report_register(const ReportClass *class)
{
    begin();
    add_report(class);
}

void report_register_file(const FileClass *class)
{
    begin();
    add_to(&files, class);
}

const Report *view_report(View *view, const ReportClass *class, GError **error)
{
    begin();
    const RegisteredReport *const *report = reports.at;
    while ((*report)->class != class)
        report++;
    return view_memo(view, &(*report)->memo, error);
}

bool reports_analyse(View *view, const Analysis *const *wanted, GError **error)
{
    begin();
    return view_analyse(view, wanted, analyses.at, error);
}

bool reports_analyse_all(View *view, GError **error)
{
    begin();
    const Scope *scope = view_scope(view, error);
    return scope && reports_analyse(view, analyses.at, error) &&
           scope_analyse(scope, analyses.at, analyses.at, error);
}

static const FileClass *const *report_classes(void)
{
    begin();
    return files.at;
}

static const FileClass *const *csv_classes(void)
{
    begin();
    return csv_files.at;
}

static const Folder csv_folder = {FOLDER_MEMO, "csv", .classes = csv_classes};

const Folder report_folder = {FOLDER_MEMO, "report", .classes = report_classes,
                              .subfolders = (const Folder *const[]){&csv_folder, NULL}};
