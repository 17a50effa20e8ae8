/* distinct: the first process of each class of similar ones. */
#include "steps/select/subset.h"
#include "survey/likeness.h"

static bool define(View *view, GError **error)
{
    const Likeness *likeness = view_likeness(view->input, error);
    if (!likeness)
        return false;
    const Layout *layout = view_layout(view->input);
    auto_vec Bytes chosen = {0};
    vec_pad(&chosen, layout_rank_count(layout));
    vec_each (class, &likeness->classes)
        chosen.at[class->ranks.at[0]] = true;
    Subset *subset = view->data;
    vec_each (place, &layout->places)
        vec_push(&subset->fates, place->rank != NO_REF && chosen.at[place->rank]);
    view_note(view, "Keeps %zu of %zu processes: one for each class of similar calls.",
              likeness->classes.count, chosen.count);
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
