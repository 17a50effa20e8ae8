/* distinct: the first process of each class of similar ones. */
#include "analysis/clustering.h"
#include "steps/select/subset.h"

static bool define(View *view, GError **error)
{
    const Clustering *clustering = view_clustering(view->input, error);
    if (!clustering)
        return false;
    const Layout *layout = view_layout(view->input);
    auto_vec Bytes chosen = {0};
    vec_pad(&chosen, layout_rank_count(layout));
    vec_each (class, &clustering->classes)
        chosen.at[class->ranks.at[0]] = true;
    Subset *subset = view->data;
    vec_each (place, &layout->places)
        vec_push(&subset->fates, place->rank != NO_REF && chosen.at[place->rank]);
    view_note(view, "Keeps %zu of %zu processes: one for each class of similar calls.",
              clustering->classes.count, chosen.count);
    return subset_define(view, true, error);
}

static bool always(const void *config G_GNUC_UNUSED)
{
    return true;
}

const StepClass distinct_step = {
    .name = "distinct",
    .usage = "distinct",
    .example = "distinct",
    .summary = "Keeps the first process of each class of report/similar.txt.",
    .defers = always,
    .view = SUBSET_VIEW(define),
};
