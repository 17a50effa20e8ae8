/* The plan of one party: the halves that go, and the operations that get a missing record. */
#include "steps/repair/repair.h"

typedef struct {
    View *view;
    const Census *census;
    Findings findings;
} Planning;

static void plan_operation(void *data, const Operation *op)
{
    Planning *planning = data;
    Repair *repair = planning->view->data;
    const Spot *spot = operation_first(op);
    Fault fault = census_judge(planning->census, view_layout(planning->view->input), op);
    if (fault != FAULT_COUNT)
        findings_add(&planning->findings, fault, 1, spot->location, spot->time);
    if (fault != FAULT_COUNT && fault != FAULT_UNHEARD_SEND) {
        cut_drop_operation(repair->cut, op);
    } else if (operation_lacks_partner(op)) {
        findings_add(&planning->findings, FAULT_HALF_RECORDED, 1, spot->location, spot->time);
        plan_flag(repair, spot, FLAG_PARTNER);
    }
}

void plan_clear(LocationPlan *plan)
{
    vec_free(&plan->flags);
    batch_clear(&plan->adopted);
    g_clear_pointer(&plan->found, g_free);
}

bool plan_party(Cut *cut G_GNUC_UNUSED, View *view, Ref party, GError **error)
{
    Repair *repair = view->data;
    Planning planning = {.view = view, .census = census_of(view, error)};
    if (!planning.census)
        return false;
    const PartyCensus *own = &planning.census->parties.at[party];
    if (!own->needs_walk && !own->switches_tasks)
        return true;
    Walk walk = {view->input, NULL, party, 0, UINT64_MAX, .visit = plan_operation, &planning};
    bool ok = (!own->needs_walk || walk_operations(&walk, error)) &&
              (!own->switches_tasks || plan_tasks(view, party, error));
    repair->plans.at[party].found = g_new(Findings, 1);
    *repair->plans.at[party].found = planning.findings;
    const Place *places = view_layout(view->input)->places.at;
    for (Ref location = party; location != NO_REF; location = places[location].next) {
        vec_sort(&repair->plans.at[location].flags, compare_words);
        if (!ok)
            plan_clear(&repair->plans.at[location]);
    }
    return ok;
}
