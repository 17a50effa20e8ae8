/* The plan of one process: the halves that go, and the operations that get a missing record. */
#include "faults/plan.h"

typedef struct {
    Repair *repair;
    const OperationFaults *faults;
} RepairPlanning;

static void plan_operation(void *data, const Operation *op)
{
    const RepairPlanning *planning = data;
    Fault fault = operation_fault(planning->faults, op);
    if (fault == FAULT_HALF_RECORDED)
        plan_flag(planning->repair, operation_first(op), FLAG_PARTNER);
    else if (fault_drops_operation(fault))
        cut_drop_operation(planning->repair->cut, op);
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
    const FaultSurvey *survey = mending_survey(view, error);
    if (!survey)
        return false;

    RepairPlanning planning = {repair, &survey->operations};
    OperationScan walk = {view->input, NULL, process, 0, UINT64_MAX, .visit = plan_operation,
                          &planning};
    bool ok = (!survey_mends_operations(survey, process) || scan_operations(&walk, error)) &&
              (!survey->nesting->has_tangled_tasks.at[process] || plan_tasks(view, process, error));
    const LocationInfo *places = view_layout(view->input)->places.at;
    for (Ref location = process; location != NO_REF; location = places[location].next) {
        vec_sort(&repair->plans.at[location].flags, compare_words);
        if (!ok)
            plan_clear(&repair->plans.at[location]);
    }
    return ok;
}
