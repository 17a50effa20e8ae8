/*
 * Shared timestamps and the padding of chunks keep sizes from simply adding up. So the bytes by
 * region only rule out the choices that cannot fit, and every other choice is measured.
 */
#include "steps/shrink/fit_search.h"

#include "analysis/filterable.h"
#include "steps/shrink/measure.h"
#include "steps/shrink/prune.h"

static const Bytes *choose_trial(View *view, GError **error G_GNUC_UNUSED)
{
    return view->config;
}

static bool define_trial(View *view, GError **error G_GNUC_UNUSED)
{
    prune_regions_later(view, choose_trial);
    return true;
}

static int compare_means(const void *a, const void *b)
{
    const RegionSize *x = *(const RegionSize *const *)a, *y = *(const RegionSize *const *)b;
    int order = ORDER(size_mean(x), size_mean(y));
    order = order ? order : ORDER(y->bytes, x->bytes);
    return order ? order : strcmp(x->name, y->name);
}

typedef struct {
    View *view;
    const Sizes *sizes;
    const Bytes *removable;
    Fit *fit;
} FitSearch;

static void list_candidates(const FitSearch *search)
{
    const Sizes *sizes = search->sizes;
    g_autofree bool *removable = g_new0(bool, sizes->regions.count);
    for (size_t slot = 0; slot < sizes->region_of.count; slot++)
        removable[sizes->region_of.at[slot]] |= search->removable->at[slot];
    for (size_t i = 0; i < sizes->regions.count; i++)
        if (removable[i] && sizes->regions.at[i].calls)
            vec_push(&search->fit->order, &sizes->regions.at[i]);
    vec_sort(&search->fit->order, compare_means);
}

static void drop_first(const FitSearch *search, size_t count)
{
    const Sizes *sizes = search->sizes;
    Fit *fit = search->fit;
    g_autofree bool *goes = g_new0(bool, sizes->regions.count);
    for (size_t i = 0; i < count; i++)
        goes[fit->order.at[i] - sizes->regions.at] = true;
    fit->dropped = count;
    fit->drops.count = 0;
    for (size_t slot = 0; slot < sizes->region_of.count; slot++)
        vec_push(&fit->drops, goes[sizes->region_of.at[slot]] && search->removable->at[slot]);
}

static bool measure(const FitSearch *search, size_t count, uint64_t *bytes, GError **error)
{
    static const ViewClass class = PRUNING_VIEW(define_trial);
    g_autoptr(View) trial = view_new(&class, search->view, NULL);
    drop_first(search, count);
    trial->config = &search->fit->drops;
    return view_define(trial, error) && view_measure(trial, bytes, error);
}

bool fit_search(View *view, uint64_t limit, Fit *fit, GError **error)
{
    FitSearch search = {view, view_sizes(view, error), NULL, fit};
    if (!search.sizes || !(search.removable = regions_removable(view, error)))
        return false;
    list_candidates(&search);

    /* Fewer than `low` do not fit, and `high` do; one past all stands for "none is known to". */
    size_t all = fit->order.count, low = 0, high = all + 1;
    for (uint64_t least = search.sizes->bytes; least > limit && low < all; low++)
        least -= fit->order.at[low]->bytes;
    /* The first guess is nearly always right, so the steps start small. */
    for (size_t stride = 0; low < high; stride = 2 * stride + 1) {
        size_t count = low + MIN(stride, (high - low) / 2);
        uint64_t bytes;
        if (!measure(&search, count, &bytes, error))
            return false;
        if (bytes <= limit || count == all)
            fit->bytes = bytes;
        if (bytes <= limit)
            high = count;
        else
            low = count + 1;
    }
    drop_first(&search, MIN(high, all));
    return true;
}

void fit_clear(void *data)
{
    Fit *fit = data;
    vec_free(&fit->order);
    vec_free(&fit->drops);
}
