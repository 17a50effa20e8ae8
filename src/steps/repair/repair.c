/* repair: a whole archive from a broken one. */
#include "base/text.h"
#include "engine/step.h"
#include "faults/mend.h"
#include "faults/strays.h"
#include "sources/otf2.h"
#include "trace/renumber.h"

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

/* It follows a salvaged source, so that every step of the chain sees lawful time. */
static const ViewClass salvage_class = {
    .retime = retime,
    .state_size = sizeof(StrayPosition),
    .open = open_cursor,
    .apply = apply,
    .ends = ends,
};

static bool is_cut_short(View *view, Ref location)
{
    Origin origin = {view, location};
    while (origin.view && origin.view->input)
        origin = view_origin(origin.view, origin.location);
    return origin.view && otf2_salvaged(origin.view, origin.location).cut_short;
}

static bool define(View *view, GError **error G_GNUC_UNUSED)
{
    Bytes cut_short = {0};
    for (Ref location = 0; location < view_location_count(view); location++)
        vec_push(&cut_short, is_cut_short(view->input, location));
    mending_prepare(view, cut_short);
    renumber_locations(view->defs);
    return true;
}

static bool explain(View *view, GString *text, GError **error)
{
    FaultCounts counts = {0};
    if (!mending_count_faults(view, &counts, error))
        return false;
    for (Fault fault = 0; fault < FAULT_COUNT; fault++)
        if (counts.of[fault].count)
            g_string_append_printf(text, "%s: %s %s\n", fault_infos[fault].what,
                                   show_count(counts.of[fault].count).text,
                                   fault_infos[fault].action);
    return true;
}

const StepClass repair_step = {
    .name = "repair",
    .usage = "repair",
    .example = "repair",
    .summary = "Makes a whole archive from a broken one: reads damaged files as far as they go, "
               "moves stray times, balances calls and drops half messages.",
    .salvage = &salvage_class,
    .view = MENDING_VIEW(.define = define, .explain = explain),
};
