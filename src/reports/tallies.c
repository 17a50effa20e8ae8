#include "reports/tallies.h"

static bool begin(void *result, View *view, GError **error G_GNUC_UNUSED)
{
    Tallies *tallies = result;
    for (; view; view = view->input) {
        vec_push(&tallies->stages, {view, .missing = view_location_count(view)});
        vec_pad(&vec_last(&tallies->stages)->counted, view_location_count(view));
    }
    return true;
}

static void add_tally(Stage *stage, const Cursor *cursor)
{
    const Tally *tally = &cursor->tally;
    stage->counted.at[cursor->location] = true;
    stage->missing--;
    stage->total.events += tally->events;
    stage->total.added += tally->added;
    stage->total.moved += tally->moved;
    stage->total.unmatched += tally->unmatched;
    stage->total.undefined += tally->undefined;
    stage->total.left_out += tally->left_out;
}

static void flush(void *result, void *state G_GNUC_UNUSED, const Stretch *stretch)
{
    Tallies *tallies = result;
    const Cursor *cursor = stretch->cursor;
    for (Stage *stage = tallies->stages.at;
         cursor && stage <= vec_last(&tallies->stages) && cursor->view == stage->view;
         cursor = cursor->input, stage++)
        if (cursor->ended && !stage->counted.at[cursor->location])
            add_tally(stage, cursor);
    for (cursor = stretch->cursor; cursor; cursor = cursor->input)
        tallies->mended |= cursor->tally.undefined || cursor->tally.left_out;
}

static void visit_stage(Visitor *visitor, Stage *stage)
{
    visit_vec(visitor, &stage->counted);
}

static void visit_tallies(Visitor *visitor, void *result)
{
    Tallies *tallies = result;
    visit_nested(visitor, &tallies->stages, visit_stage);
}

const Consumer tally_consumer = {
    .result_size = sizeof(Tallies),
    .visit_result = visit_tallies,
    .turn = TURN_FIRST,
    .begin = begin,
    .flush = flush,
};
