#include "reports/files.h"

#include "reports/render/data.h"
#include "reports/render/render.h"

#define ALL_TABLES SIZE_MAX

typedef struct {
    Memo memo, names;
    const ReportClass *class;
    const ReportFiles *files;
} RegisteredReport;

typedef struct {
    FileClass file;
    const RegisteredReport *report;
    size_t table; /* that of a CSV file, or ALL_TABLES */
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

static bool make_names(View *view, const Memo *memo, void *names, GError **error)
{
    const RegisteredReport *own =
        (const RegisteredReport *)((const char *)memo - offsetof(RegisteredReport, names));
    const Report *report = view_memo(view, &own->memo, error);
    if (report)
        path_names_make(names, report);
    return report != NULL;
}

static bool write_data(const Target *target, void *next, Bytes *out, bool *ended, GError **error)
{
    const ReportFile *file = (const ReportFile *)target->class;
    const Report *report = report_of(target, error);
    const PathNames *names = report ? view_memo(target->view, &file->report->names, error) : NULL;
    if (!names)
        return false;
    *ended = file->table == ALL_TABLES
                 ? render_json(report, names, next, out)
                 : render_csv(report, names, &report->tables.at[file->table], next, out);
    return true;
}

static FileClass *file_new(const RegisteredReport *report, size_t table, FileClass class)
{
    ReportFile *file = g_new(ReportFile, 1);
    class.applies = report->class->applies;
    *file = (ReportFile){class, report, table};
    return &file->file;
}

static FileClass *data_file_new(const RegisteredReport *report, size_t table, char *name)
{
    return file_new(report, table,
                    (FileClass){name, .write = write_data, .state_size = sizeof(DataPosition)});
}

void report_files_add(ReportFiles *files, const ReportClass *class)
{
    RegisteredReport *report = g_new(RegisteredReport, 1);
    *report = (RegisteredReport){{sizeof(Report), build, report_clear},
                                 {sizeof(PathNames), make_names, path_names_clear},
                                 class,
                                 files};
    HOLD(&lock);
    registered = registered ? registered : g_hash_table_new(NULL, NULL);
    g_hash_table_insert(registered, (void *)class, report);
    add_to(&files->files, file_new(report, ALL_TABLES,
                                   (FileClass){g_strconcat(class->name, ".txt", NULL),
                                               class->summary, .render = render_as_text}));
    add_to(&files->files,
           data_file_new(report, ALL_TABLES, g_strconcat(class->name, ".json", NULL)));
    for (size_t i = 0; class->tables && class->tables[i]; i++)
        add_to(&files->csv_files,
               data_file_new(report, i,
                             g_strconcat(class->name, "-", class->tables[i]->name, ".csv", NULL)));
    for (const Analysis *const *each = class->analyses; each && *each; each++)
        add_to(&files->analyses, *each);
}

void report_files_add_other(ReportFiles *files, const FileClass *class)
{
    vec_each (known, &files->files) {
        if (g_str_equal((*known)->name, class->name)) {
            add_to(&files->hidden_files, *known);
            *known = class;
            return;
        }
    }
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
