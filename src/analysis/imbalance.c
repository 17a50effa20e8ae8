#include "analysis/imbalance.h"

static int compare_uneven(const void *a, const void *b)
{
    const UnevenPath *x = a, *y = b;
    return x->excess != y->excess ? ORDER(y->excess, x->excess) : ORDER(x->path, y->path);
}

static void add_paths(Imbalance *imbalance, const Routines *routines, Ref ranks, bool of_work)
{
    const CallTree *tree = imbalance->tree;
    auto_vec VEC(UnevenPath) paths = {0};
    for (uint32_t path = 1; path <= tree->path_count; path++) {
        const Spread spread = path_profile(&tree->profiles, path).exclusive_by_rank;
        uint32_t routine = tree->paths.all.at[path].routine;
        Work work = routine == MINOR_CALLS ? WORK_APPLICATION : routines->all.at[routine].work;
        bool works = work != WORK_MPI && work != WORK_THREADING && work != WORK_NONE;
        if (works == of_work && spread.max)
            vec_push(&paths, {path, (double)spread.max - spread_mean(&spread, ranks)});
    }
    vec_sort(&paths, compare_uneven);
    vec_append(&imbalance->paths, paths.at, paths.count);
}

static bool compute_imbalance(View *view, const Memo *memo G_GNUC_UNUSED, void *result,
                              GError **error)
{
    Imbalance *imbalance = result;
    const Routines *routines = view_routines(view, error);
    if (!routines)
        return false;
    imbalance->tree = view_analysis(
        view, routines->any_step ? &joined_tree_analysis : &call_tree_analysis, error);
    if (!imbalance->tree)
        return false;
    add_paths(imbalance, routines, layout_rank_count(view_layout(view)), true);
    imbalance->working = imbalance->paths.count;
    add_paths(imbalance, routines, layout_rank_count(view_layout(view)), false);
    return true;
}

static void clear_imbalance(void *result)
{
    vec_free(&((Imbalance *)result)->paths);
}

const Imbalance *view_imbalance(View *view, GError **error)
{
    static const Memo memo = {sizeof(Imbalance), compute_imbalance, clear_imbalance};
    return view_memo(view, &memo, error);
}
