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

/* The least inclusive time, a power of two, that at most so many paths have. */
static Sum find_threshold(const CallTree *tree, size_t most)
{
    size_t counts[65] = {0}; /* by the number of bits */
    for (size_t path = 1; path < tree->profiles.count; path++) {
        uint64_t ticks = (uint64_t)MIN(tree->profiles.at[path].inclusive, UINT64_MAX);
        counts[ticks ? 64 - __builtin_clzll(ticks) : 0]++;
    }
    size_t count = 0;
    for (int bits = 64; bits >= 0; bits--)
        if ((count += counts[bits]) > most)
            return (Sum)1 << bits;
    return 0;
}

static void put_tree(PageData *data, const CallTree *tree, size_t most)
{
    Sum least = find_threshold(tree, most);
    data_key(data, "pathCount");
    data_count(data, tree->order.count - 1);
    data_open(data, "paths", '[');
    uint32_t deepest = 1; /* a path is left out with its caller */
    for (size_t i = 1; i < tree->order.count; i++) {
        const PathProfile *path = &tree->profiles.at[tree->order.at[i]];
        if (path->depth > deepest)
            continue;
        deepest = path->depth + (path->inclusive >= least);
        if (path->inclusive < least)
            continue;
        data_open(data, NULL, '[');
        put_figures(data, tree->paths.all.at[tree->order.at[i]].routine, path->calls,
                    path->inclusive, path->exclusive, &path->inclusive_by_rank);
        data_count(data, path->depth);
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
    if (!picture_analyse(view, ANALYSES(&call_tree_analysis, &comm_analysis), error))
        return false;
    put_profile(data, view_call_statistics(view, NULL), MOST_TABLE_ROWS >> data->coarseness);
    put_tree(data, view_call_tree(view, NULL), MOST_TABLE_ROWS >> data->coarseness);
    const CommVolumes *messages =
        view_has_mpi(view) ? view_volumes(view, error) : &(CommVolumes){0};
    if (messages)
        put_matrix(data, messages);
    return messages != NULL;
}
