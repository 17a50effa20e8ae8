#include "reports/registry.h"

#include "analysis/profile.h"
#include "analysis/tallies.h"
#include "reports/files.h"
#include "reports/picture/picture.h"
#include "reports/picture/tracks.h"

/* In the order of the mount's README. NAME stands for NAME_report. */
#define REPORTS(X)                                                                                 \
    X(findings)                                                                                    \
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
    X(energy)                                                                                      \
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

static ReportFiles folder;
static VEC(const ReportClass *) reports;

static void add_report(const ReportClass *class)
{
    vec_push(&reports, class);
    report_files_add(&folder, class);
}

static void add_built_in(void)
{
    static const ReportClass *const classes[] = {REPORTS(ADDRESS)};
    report_files_add_analysis(&folder, &tally_analysis);
    report_files_add_analysis(&folder, &raster_analysis);
    report_files_add_analysis(&folder, &track_analysis);
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++)
        add_report(classes[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(other_files); i++)
        report_files_add_other(&folder, other_files[i]);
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
    report_files_add_other(&folder, class);
}

void report_register_analysis(const Analysis *analysis)
{
    begin();
    report_files_add_analysis(&folder, analysis);
}

const Report *view_report(View *view, const ReportClass *class, GError **error)
{
    begin();
    return report_files_build(view, class, error);
}

const ReportClass *report_named(const char *name)
{
    begin();
    vec_each (class, &reports)
        if (g_str_equal((*class)->name, name))
            return *class;
    return NULL;
}

bool reports_analyse(View *view, const Analysis *const *wanted, GError **error)
{
    begin();
    return view_analyse(view, wanted, folder.analyses.at, error);
}

bool reports_analyse_all(View *view, GError **error)
{
    begin();
    const Scope *scope = view_scope(view, error);
    return scope && reports_analyse(view, folder.analyses.at, error) &&
           scope_analyse(scope, folder.analyses.at, &profile_analysis, folder.analyses.at, error);
}

static const FileClass *const *report_classes(void)
{
    begin();
    return folder.files.at;
}

static const FileClass *const *csv_classes(void)
{
    begin();
    return folder.csv_files.at;
}

static const Folder csv_folder = {FOLDER_MEMO, "csv", .classes = csv_classes, .reads_ahead = true};

const Folder report_folder = {FOLDER_MEMO, "report", .classes = report_classes, .reads_ahead = true,
                              .subfolders =
                                  (const Folder *const[]){&csv_folder, &page_folder, NULL}};
