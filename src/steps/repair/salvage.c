/* The view that follows a salvaged source, so that every step of the chain sees lawful time. */
#include "steps/repair/repair.h"
#include "steps/repair/strays.h"

static bool retime(View *view, Timing *timing, GError **error)
{
    const StraysByLocation *locations = view_strays(view->input, error);
    if (!locations)
        return false;
    uint64_t first = UINT64_MAX, last = 0;
    vec_each (strays, locations) {
        if (strays->has_events) {
            first = MIN(first, strays->first);
            last = MAX(last, strays->last);
        }
    }
    if (first <= last) {
        timing_move_start(timing, first, view->defs->resolution);
        timing->end = last;
    }
    return true;
}

static bool ends(View *view, Ref location, uint64_t *first, uint64_t *last, GError **error)
{
    const StraysByLocation *locations = view_strays(view->input, error);
    const Strays *strays = locations ? &locations->at[location] : NULL;
    *first = strays && strays->has_events ? strays->first : UINT64_MAX;
    *last = strays && strays->has_events ? strays->last : 0;
    return strays != NULL;
}

static bool open_cursor(Cursor *cursor, GError **error)
{
    const StraysByLocation *locations = view_strays(cursor->view->input, error);
    if (locations)
        cursor->context = &locations->at[cursor->location];
    return locations != NULL;
}

static bool apply(Cursor *cursor, Batch *batch, GError **error G_GNUC_UNUSED)
{
    cursor->tally.moved += strays_move(cursor->context, cursor->state, batch, cursor->tally.events);
    return true;
}

const ViewClass salvage_class = {
    .retime = retime,
    .state_size = sizeof(StrayPosition),
    .open = open_cursor,
    .apply = apply,
    .ends = ends,
};
