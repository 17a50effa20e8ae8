/* The page's profile, call tree and matrix. */
#include "analysis/call_statistics.h"
#include "analysis/call_tree.h"
#include "reports/picture/data.h"
#include "reports/picture/picture.h"

enum { MOST_TABLE_ROWS = 2000 };

static void put_figures(PageData *data, uint32_t routine, uint64_t calls, Sum inclusive,
                        Sum exclusive, const Spread *by_rank)
{
    data_routine(data, routine);
    data_count(data, calls);
    data_seconds(data, (double)inclusive);
    data_seconds(data, (double)exclusive);
    data_seconds(data, (double)by_rank->max);
    data_ref(data, by_rank->count ? by_rank->max_at : NO_REF);
}

static void put_profile(PageData *data, const CallStatistics *statistics, size_t most)
{
    const Profile *profile = &statistics->profile;
    data_key(data, "seconds");
    data_seconds(data, (double)profile->ticks);
    data_key(data, "regionCount");
    data_count(data, profile->order.count);
    data_open(data, "regions", '[');
    for (size_t i = 0; i < MIN(profile->order.count, most); i++) {
        const RoutineProfile *cost = &profile->routines.at[profile->order.at[i]];
        const RoutineCalls *calls = &statistics->routines.at[profile->order.at[i]];
        data_open(data, NULL, '[');
        put_figures(data, profile->order.at[i], calls->calls, calls->inclusive,
                    cost->by_location.sum, &cost->by_rank);
        data_close(data, ']');
    }
    data_close(data, ']');
}

static void put_tree(PageData *data, const CallTree *tree, size_t most)
{
    Sum least = path_profiles_threshold(&tree->profiles, most);
    data_key(data, "pathCount");
    data_count(data, tree->path_count);
    data_open(data, "paths", '[');
    vec_each (path, &tree->order) {
        if (*path == ROOT_PATH || path_inclusive(&tree->profiles, *path) < least)
            continue;
        const PathProfile profile = path_profile(&tree->profiles, *path);
        data_open(data, NULL, '[');
        put_figures(data, tree->paths.all.at[*path].routine, profile.calls, profile.inclusive,
                    profile.exclusive, &profile.inclusive_by_rank);
        data_count(data, tree->depths.at[*path]);
        data_close(data, ']');
    }
    data_close(data, ']');
}

static void put_matrix(PageData *data, const CommVolumes *messages)
{
    Matrix matrix = matrix_make(data->view, messages, MOST_CELLS >> data->coarseness / 2);
    data_key(data, "perCell");
    data_count(data, matrix.per_cell);
    data_open(data, "pairs", '[');
    for (unsigned cell = 0; cell < matrix.cells * matrix.cells; cell++) {
        if (!matrix.volumes[cell].count)
            continue;
        data_open(data, NULL, '[');
        data_count(data, cell / matrix.cells);
        data_count(data, cell % matrix.cells);
        data_count(data, matrix.volumes[cell].count);
        data_real(data, (double)matrix.volumes[cell].bytes, 17);
        data_close(data, ']');
    }
    data_close(data, ']');
    g_free(matrix.volumes);
}

bool data_tables(PageData *data, GError **error)
{
    View *view = data->view;
    if (!picture_analyse(view, ANALYSES(&trunk_analysis, &comm_analysis), error))
        return false;
    put_profile(data, view_call_statistics(view, NULL), MOST_TABLE_ROWS >> data->coarseness);
    put_tree(data, view_analysis(view, &trunk_analysis, NULL), TRUNK_PATHS >> data->coarseness);
    const CommVolumes *messages =
        view_has_mpi(view) ? view_volumes(view, error) : &(CommVolumes){0};
    if (messages)
        put_matrix(data, messages);
    return messages != NULL;
}
