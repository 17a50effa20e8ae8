/* The froomfs-mpi program: an export whose locations are spread over the ranks of an MPI job. */
#include "base/store.h"
#include "cli/options.h"
#include "cli/watch.h"
#include "mpi/world.h"
#include "outputs/archive.h"
#include "reports/registry.h"
#include "trace/cursor.h"
#include "tree/copy.h"

#include <stdio.h>

static const char USAGE[] =
    "Usage: mpirun froomfs-mpi export [OPTION...] SOURCE [INPUT...] CHAIN DEST\n"
    "Writes what froomfs export writes; the options are those of froomfs(1).\n";

/* Whatever a view needs from all locations, its first cursor asks for. */
static bool survey_view(View *view, GError **error)
{
    if (!view_define(view, error) || !view_timing(view, error))
        return false;
    if (!view->input || !view_location_count(view))
        return true;
    g_autoptr(Cursor) cursor = cursor_open(view, 0, error);
    return cursor != NULL;
}

/* From the source up, so that each survey finds those that it builds on done. */
static bool survey_chain(View *view, GError **error)
{
    return (!view->input || survey_chain(view->input, error)) &&
           world_meet(survey_view(view, error), error);
}

/* All ranks write into the folder that the first one makes. */
static char *begin_together(const Team *team, const Export *export, const char *destination,
                            GError **error)
{
    g_autofree char *partial = team->member ? NULL : export_begin(export, destination, error);
    bool ok = team->member || partial;
    const Bytes own = {(uint8_t *)partial, partial ? strlen(partial) + 1 : 0, 0};
    Bytes all = {0};
    if (team->gather(ok, &own, &all, ok ? error : NULL))
        return (char *)all.at;
    if (partial)
        export_end(export, partial, destination, false, NULL);
    return NULL;
}

/* The paths are listed kind by kind, each kind in the order of the locations. */
static bool write_share(const Team *team, const Export *export, const GPtrArray *paths,
                        size_t period, const char *partial, GError **error)
{
    g_autoptr(GPtrArray) share = g_ptr_array_new();
    for (size_t i = 0; i < paths->len; i++)
        if (team_owner(team, i % period) == team->member)
            g_ptr_array_add(share, paths->pdata[i]);
    return export_write(export, share, partial, error);
}

static bool write_together(const Team *team, const Export *export, View *view, const char *partial,
                           GError **error)
{
    team_join(NULL);
    bool ok = write_share(team, export, export->per_location, MAX(view_location_count(view), 1),
                          partial, error);
    if (!world_meet(ok, error))
        return false;
    team_join(team);
    auto_vec Words counts = {0};
    ok = !export->per_location->len || archive_counts(view, &counts, error);
    team_join(NULL);
    return world_meet(ok && write_share(team, export, export->others, SIZE_MAX, partial, error),
                      error);
}

static bool export_together(const Team *team, const Options *options, GError **error)
{
    const char *const *last =
        (const char *const *)options->operands->pdata + options->operands->len - 1;
    g_autoptr(Tree) tree = options_open_tree(options, 2, error);
    store_set_folder(NULL); /* a rank that found an index would leave the others to make it alone */
    team_join(team);
    g_autoptr(Node) folder = tree ? options_find(tree, last[-1], true, error) : NULL;
    g_autoptr(View) view = folder ? node_pinned_view(folder, error) : NULL;
    g_auto(Export) export = {0};
    if (!world_meet(view != NULL, error) || !view || !survey_chain(view, error) ||
        (node_holds_reports(folder) && !world_meet(reports_analyse_all(view, error), error)) ||
        !world_meet(export_plan(&export, folder, error), error))
        return false;
    g_autofree char *partial = begin_together(team, &export, *last, error);
    if (!partial)
        return false;
    bool ok = write_together(team, &export, view, partial, error);
    ok = world_meet(team->member ? ok : export_end(&export, partial, *last, ok, error), error);
    if (ok && !team->member)
        print_view_warnings(folder);
    return ok;
}

static bool run(const Team *team, char **arguments, GError **error)
{
    g_auto(Options) options;
    bool ok = options_parse(&options, arguments, error);
    if (ok && (options.help || options.version))
        return team->member ||
               fputs(options.help ? USAGE : "froomfs-mpi " PACKAGE_VERSION "\n", stdout) >= 0;
    if (ok && (options.operands->len < 4 || !g_str_equal(options.operands->pdata[0], "export") ||
               options.fuse->len))
        ok =
            fail(error, ERROR_USAGE, "give export, SOURCE, CHAIN and DEST; see froomfs-mpi --help");
    if (!world_meet(ok, error))
        return false;
    g_ptr_array_remove_index(options.operands, 0);
    return export_together(team, &options, error);
}

int main(int argc, char **argv)
{
    watch_begin(false);
    const Team *team = world_begin(&argc, &argv);
    g_autoptr(GError) error = NULL;
    Job job = {0};
    job_enter(&job);
    bool ok = run(team, argv + 1, &error);
    job_leave();
    /* One rank reports, and its status is the job's. */
    int status = ok || !world_speaks() ? EXIT_SUCCESS : print_failure(error);
    world_end(status);
    return status;
}
