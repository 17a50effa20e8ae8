#include "reports/profile/census.h"

static bool begin(void *sizes, View *view, GError **error G_GNUC_UNUSED)
{
    sizes_begin(sizes, view->defs);
    return true;
}

static void feed(void *count, const Stretch *stretch)
{
    sizes_count(count, stretch->view->defs, stretch->batch);
}

static void flush(void *sizes, void *count, const Stretch *stretch G_GNUC_UNUSED)
{
    sizes_add(sizes, count);
}

const Consumer census_consumer = {
    .result_size = sizeof(Sizes),
    .state_size = sizeof(SizeCount),
    .visit_result = sizes_visit,
    .visit_state = size_count_visit,
    .begin = begin,
    .feed_events = feed,
    .flush = flush,
};
