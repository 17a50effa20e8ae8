#include "reports/size/advice.h"

enum { FEWEST_CALLS = 100, PARTS_OF_ALL = 10000, CALLS_PER_SECOND = 100000 };

bool advice_excludes(const Advice *advice, const RegionSize *region)
{
    return region->filterable && *region->name && region->calls >= FEWEST_CALLS &&
           region->bytes >= advice->sizes->bytes / PARTS_OF_ALL &&
           size_mean(region) * CALLS_PER_SECOND < (double)advice->resolution;
}

Shown show_mean(const Advice *advice, const RegionSize *region)
{
    return region->ended ? show_seconds(size_mean(region) / (double)advice->resolution)
                         : (Shown){"-"};
}

static int compare_bytes(const void *a, const void *b)
{
    const RegionSize *x = *(const RegionSize *const *)a, *y = *(const RegionSize *const *)b;
    int order = x->bytes != y->bytes ? ORDER(y->bytes, x->bytes) : strcmp(x->name, y->name);
    return order ? order : ORDER(x, y);
}

static bool compute_advice(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    Advice *advice = result;
    advice->resolution = view->defs->resolution;
    if (!(advice->sizes = view_census(view, error)))
        return false;
    vec_each (region, &advice->sizes->regions) {
        if (region->bytes)
            vec_push(&advice->regions, region);
        if (advice_excludes(advice, region)) {
            advice->advised++;
            advice->saving += region->bytes;
        }
    }
    vec_sort(&advice->regions, compare_bytes);
    return true;
}

static void clear_advice(void *result)
{
    vec_free(&((Advice *)result)->regions);
}

const Advice *view_advice(View *view, GError **error)
{
    static const Memo memo = {sizeof(Advice), compute_advice, clear_advice};
    return view_memo(view, &memo, error);
}

bool has_regions(View *view)
{
    return defs_count(view->defs, SPACE_REGION) > 0;
}
