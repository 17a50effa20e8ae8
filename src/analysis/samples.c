#include "analysis/samples.h"

#include "trace/unwind.h"

static bool applies(View *view)
{
    return defs_have_contexts(view->defs);
}

static bool feed(void *hits, const AnalysisInput *input, GError **error G_GNUC_UNUSED)
{
    batch_each (event, input->records) {
        if (event->kind != EV_CALLING_CONTEXT_SAMPLE)
            continue;
        uint64_t region = defs_word(input->view->defs, SPACE_CONTEXT,
                                    event_fields(input->records, event)[0], CONTEXT_REGION);
        table_add(hits, (Key){region_slot((Ref)region), 0}, 1);
    }
    return true;
}

static void add_rank(void *hits, const RankStates *rank)
{
    for (size_t i = 0; i < rank->count; i++)
        table_each (entry, rank_state(rank, i))
            table_add(hits, entry->key, entry->value);
}

static void visit_hits(Visitor *visitor, void *hits)
{
    table_visit(visitor, hits);
}

const Analysis sample_analysis = {
    .size = sizeof(Table),
    .visit = visit_hits,
    .state_size = sizeof(Table),
    .visit_state = visit_hits,
    .applies = applies,
    .feed = feed,
    .add_rank = add_rank,
};
