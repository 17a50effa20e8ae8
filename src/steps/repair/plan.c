/* The plan of one process: the halves that go, and the operations that get a missing record. */
#include "steps/repair/repair.h"

typedef struct {
    View *view;
    const OperationTotals *totals;
    FaultCounts findings;
} RepairPlanning;

static void plan_operation(void *data, const Operation *op)
{
    RepairPlanning *planning = data;
    Repair *repair = planning->view->data;
    const EventRef *where = operation_first(op);
    Fault fault = totals_judge(planning->totals, view_layout(planning->view->input), op);
    if (fault != FAULT_COUNT)
        faults_add(&planning->findings, fault, 1, where->location, where->time);
    if (fault != FAULT_COUNT && fault != FAULT_UNRECORDED_RECEIVE) {
        cut_drop_operation(repair->cut, op);
    } else if (operation_lacks_partner(op)) {
        faults_add(&planning->findings, FAULT_HALF_RECORDED, 1, where->location, where->time);
        plan_flag(repair, where, FLAG_PARTNER);
    }
}

void plan_clear(LocationPlan *plan)
{
    vec_free(&plan->flags);
    batch_clear(&plan->adopted);
    g_clear_pointer(&plan->found, g_free);
}

bool plan_process(Cut *cut G_GNUC_UNUSED, View *view, Ref process, GError **error)
{
    Repair *repair = view->data;
    RepairPlanning planning = {.view = view, .totals = operation_totals(view, error)};
    if (!planning.totals)
        return false;
    const ProcessTotals *own = &planning.totals->processes.at[process];
    if (!own->needs_scan && !own->switches_tasks)
        return true;
    OperationScan walk = {view->input, NULL, process, 0, UINT64_MAX, .visit = plan_operation,
                          &planning};
    bool ok = (!own->needs_scan || scan_operations(&walk, error)) &&
              (!own->switches_tasks || plan_tasks(view, process, error));
    repair->plans.at[process].found = g_new(FaultCounts, 1);
    *repair->plans.at[process].found = planning.findings;
    const LocationInfo *places = view_layout(view->input)->places.at;
    for (Ref location = process; location != NO_REF; location = places[location].next) {
        vec_sort(&repair->plans.at[location].flags, compare_words);
        if (!ok)
            plan_clear(&repair->plans.at[location]);
    }
    return ok;
}
