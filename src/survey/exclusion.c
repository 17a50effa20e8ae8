#include "survey/exclusion.h"

void exclusion_add(Exclusion *set, Key channel, uint64_t first, uint64_t end)
{
    size_t latest = table_get(&set->latest, channel);
    Range *range = latest ? &set->ranges.at[latest - 1] : NULL;
    if (range && range->first <= first && first <= range->end) {
        range->end = MAX(range->end, end);
    } else if (first < end) {
        vec_push(&set->ranges, {channel, first, end});
        table_set(&set->latest, channel, set->ranges.count);
    }
}

static int compare_ranges(const void *a, const void *b)
{
    const Range *x = a, *y = b;
    int order = key_compare(x->channel, y->channel);
    return order ? order : ORDER(x->first, y->first);
}

static void visit_set(Visitor *visitor, void *state)
{
    Exclusion *set = state;
    visit_vec(visitor, &set->ranges);
    table_visit(visitor, &set->latest);
}

typedef struct {
    const Layout *layout;
    ProcessFunc *survey;
    const void *data;
    VEC(Exclusion) parts;
} Surveying;

static bool survey_process(void *data, size_t process, GError **error)
{
    Surveying *surveying = data;
    Exclusion *own = &surveying->parts.at[process];
    bool ok = surveying->layout->places.at[process].process != process ||
              surveying->survey(surveying->data, (Ref)process, own, error);
    table_clear(&own->latest);
    return ok;
}

bool exclusion_survey(Exclusion *set, View *view, ProcessFunc *survey, const void *data,
                      GError **error)
{
    Surveying surveying = {view_layout(view->input), survey, data, {0}};
    vec_pad(&surveying.parts, view_location_count(view->input));
    LoopResults results = {surveying.parts.at, surveying.parts.count, sizeof *set, visit_set};
    bool ok = view_survey(view, "messages", &results, survey_process, &surveying, error);
    auto_vec VEC(Range) ranges = {0};
    vec_each (part, &surveying.parts) {
        vec_append(&ranges, part->ranges.at, part->ranges.count);
        exclusion_clear(part);
    }
    vec_free(&surveying.parts);
    vec_sort(&ranges, compare_ranges);
    vec_each (range, &ranges)
        exclusion_add(set, range->channel, range->first, range->end);
    return ok;
}

void exclusion_spare(Exclusion *set, Key channel)
{
    table_set(&set->latest, channel, 0);
}

bool exclusion_meets(const Exclusion *set, Key channel, uint64_t first, uint64_t end)
{
    size_t latest = first < end ? table_get(&set->latest, channel) : 0;
    if (!latest)
        return false;
    /* The channel's ranges end at `latest`, and there are seldom more than two. */
    const Range *ranges = set->ranges.at, probe = {channel, end - 1, 0};
    size_t count = latest;
    if (compare_ranges(&ranges[count - 1], &probe) > 0 && --count &&
        compare_ranges(&ranges[count - 1], &probe) > 0)
        count = vec_bisect(&set->ranges, range, compare_ranges(range, &probe) <= 0);
    return count && key_equal(ranges[count - 1].channel, channel) && first < ranges[count - 1].end;
}

void exclusion_clear(Exclusion *set)
{
    vec_free(&set->ranges);
    table_clear(&set->latest);
}
