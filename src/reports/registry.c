#include "reports/registry.h"

static VEC(const FileClass *) reports;

static void append(const FileClass *class)
{
    vec_push(&reports, class);
    *vec_reserve(&reports, 1) = NULL;
}

static void gather(void)
{
    static const FileClass *const *const families[] = {
        profile_reports,    waiting_reports, size_reports,
        similarity_reports, check_reports,   picture_reports,
    };
    *vec_reserve(&reports, 1) = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        for (const FileClass *const *class = families[i]; *class; class ++)
            append(*class);
}

static const FileClass *const *report_classes(void)
{
    static pthread_once_t gathered = PTHREAD_ONCE_INIT;
    pthread_once(&gathered, gather);
    return reports.at;
}

void report_register(const FileClass *class)
{
    report_classes();
    append(class);
}

const Folder report_folder = {FOLDER_MEMO, "report", .classes = report_classes};
