/* repair: a whole archive from a broken one. */
#include "steps/repair/repair.h"

#include "base/text.h"
#include "sources/otf2.h"
#include "trace/renumber.h"

static bool is_cut_short(View *view, Ref location)
{
    Origin origin = {view, location};
    while (origin.view && origin.view->input)
        origin = view_origin(origin.view, origin.location);
    return origin.view && otf2_salvaged(origin.view, origin.location).cut_short;
}

static bool define(View *view, GError **error G_GNUC_UNUSED)
{
    Repair *repair = view->data;
    repair->cut = cut_new(view, plan_process);
    vec_pad(&repair->plans, view_location_count(view));
    for (Ref location = 0; location < repair->plans.count; location++)
        vec_push(&repair->cut_short, is_cut_short(view->input, location));
    renumber_locations(view->defs);
    return true;
}

static void clear(void *data)
{
    Repair *repair = data;
    g_clear_pointer(&repair->cut, cut_free);
    vec_each (plan, &repair->plans)
        plan_clear(plan);
    vec_free(&repair->plans);
    vec_free(&repair->cut_short);
}

static void visit(Visitor *visitor, void *state)
{
    open_scopes_visit(visitor, &((RepairState *)state)->opens);
}

static bool open_cursor(Cursor *cursor, GError **error)
{
    cursor->context = (void *)operation_totals(cursor->view, error);
    return cursor->context &&
           cut_prepare(((Repair *)cursor->view->data)->cut, cursor->location, error);
}

/* The plan goes by ordinals, which the first dropped event would spoil. */
static void set_flags(const LocationPlan *plan, RepairState *state, Batch *batch, uint64_t first)
{
    for (; state->flags < plan->flags.count; state->flags++) {
        uint64_t word = plan->flags.at[state->flags], index = (word >> FLAG_BITS) - first;
        if (index >= batch->events.count)
            break;
        batch->events.at[index].slot |= word & ((1 << FLAG_BITS) - 1);
    }
}

static bool apply(Cursor *cursor, Batch *batch, GError **error G_GNUC_UNUSED)
{
    const Repair *repair = cursor->view->data;
    RepairState *state = cursor->state;
    uint64_t first = cursor->input->tally.events - batch->events.count;
    if (batch->events.count)
        state->last_time = vec_last(&batch->events)->time;
    set_flags(&repair->plans.at[cursor->location], state, batch, first);
    cut_apply(repair->cut, cursor->location, &state->position, batch, first);
    balance_batch(cursor, cursor->context, batch);
    return true;
}

typedef struct {
    View *view;
    FaultCounts *findings;
    Lock lock;
} Gathering;

static bool gather_location(void *data, size_t location, GError **error)
{
    Gathering *gathering = data;
    g_autoptr(Cursor) cursor = cursor_open(gathering->view, (Ref)location, error);
    g_auto(Batch) batch = {0};
    while (cursor && !cursor->ended)
        if (!cursor_next(cursor, &batch, WANT_ALL, error))
            return false;
    if (!cursor)
        return false;
    const LocationPlan *plan = &((const Repair *)gathering->view->data)->plans.at[location];
    HOLD(&gathering->lock);
    faults_join(gathering->findings, &((const RepairState *)cursor->state)->findings);
    if (plan->found)
        faults_join(gathering->findings, plan->found);
    return true;
}

bool repair_findings(View *view, FaultCounts *findings, GError **error)
{
    Gathering gathering = {view, .findings = findings};
    return pool_for("faults", view_location_count(view), gather_location, &gathering, error);
}

static bool explain(View *view, GString *text, GError **error)
{
    FaultCounts findings = {0};
    if (!repair_findings(view, &findings, error))
        return false;
    for (Fault fault = 0; fault < FAULT_COUNT; fault++)
        if (findings.of[fault].count)
            g_string_append_printf(text, "%s: %s %s\n", fault_infos[fault].what,
                                   show_count(findings.of[fault].count).text,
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
    .view = {.data_size = sizeof(Repair),
             .clear = clear,
             .define = define,
             .explain = explain,
             .state_size = sizeof(RepairState),
             .visit = visit,
             .open = open_cursor,
             .apply = apply},
};
