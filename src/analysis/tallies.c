#include "analysis/tallies.h"

/* The cursor of one view of the chain. */
typedef struct {
    Tally tally;
    bool ended;
} CursorTally;

typedef struct {
    VEC(CursorTally) cursors; /* in the order of Tallies.stages */
    bool has_undefined, has_unknown;
} TallyState;

static bool begin(void *result, View *view, GError **error G_GNUC_UNUSED)
{
    Tallies *tallies = result;
    for (; view; view = view->input)
        vec_push(&tallies->stages, {view, .missing = view_location_count(view)});
    return true;
}

static bool feed(void *data, const AnalysisInput *input, GError **error G_GNUC_UNUSED)
{
    TallyState *state = data;
    const View *view = input->view;
    for (const Cursor *cursor = input->cursor; input->is_last && cursor; cursor = cursor->input) {
        state->has_undefined |= cursor->tally.undefined || cursor->tally.left_out;
        state->has_unknown |= cursor->tally.unknown > 0;
        view = cursor->view == view ? view : NULL;
        if (view) {
            vec_push(&state->cursors, {cursor->tally, cursor->ended});
            view = view->input;
        }
    }
    return true;
}

static void add_tally(Stage *stage, const Tally *tally)
{
    stage->missing--;
    stage->total.events += tally->events;
    stage->total.added += tally->added;
    stage->total.moved += tally->moved;
    stage->total.unmatched += tally->unmatched;
    stage->total.undefined += tally->undefined;
    stage->total.left_out += tally->left_out;
    stage->total.unknown += tally->unknown;
}

static void add_rank(void *result, const RankStates *rank)
{
    Tallies *tallies = result;
    for (size_t i = 0; i < rank->count; i++) {
        const TallyState *state = (const TallyState *)rank->states + i;
        Origin origin = {rank->view, rank->locations[i]};
        tallies->has_undefined |= state->has_undefined;
        tallies->has_unknown |= state->has_unknown;
        for (size_t stage = 0; stage < state->cursors.count; stage++) {
            /* Merging a trace with itself reads a location twice. */
            if (state->cursors.at[stage].ended &&
                (!stage || !table_set(&tallies->counted, (Key){stage, origin.location}, 1)))
                add_tally(&tallies->stages.at[stage], &state->cursors.at[stage].tally);
            origin = view_origin(origin.view, origin.location);
        }
    }
}

static bool finish(void *result, View *view G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    table_clear(&((Tallies *)result)->counted);
    return true;
}

static void visit_tallies(Visitor *visitor, void *result)
{
    visit_vec(visitor, &((Tallies *)result)->stages);
    table_visit(visitor, &((Tallies *)result)->counted);
}

static void visit_tally_state(Visitor *visitor, void *state)
{
    visit_vec(visitor, &((TallyState *)state)->cursors);
}

const Analysis tally_analysis = {
    .size = sizeof(Tallies),
    .visit = visit_tallies,
    .state_size = sizeof(TallyState),
    .visit_state = visit_tally_state,
    .begin = begin,
    .feed = feed,
    .add_rank = add_rank,
    .finish = finish,
};
