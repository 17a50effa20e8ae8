#include "faults/mend.h"

static bool survey_faults(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    FaultSurvey *survey = result;
    if (!view_analyse(view->input, ANALYSES(MENDING_ANALYSES), NULL, error))
        return false;
    survey->nesting = view_nesting(view->input, NULL);
    return !survey->nesting->has_operations ||
           operation_faults_find(&survey->operations, view->input,
                                 ((Repair *)view->data)->cut_short.at, error);
}

static void clear_survey(void *survey)
{
    operation_faults_clear(&((FaultSurvey *)survey)->operations);
}

const FaultSurvey *mending_survey(View *view, GError **error)
{
    static const Memo memo = {sizeof(FaultSurvey), survey_faults, clear_survey};
    return view_memo(view, &memo, error);
}

void mending_prepare(View *view, Bytes cut_short)
{
    Repair *repair = view->data;
    *repair = (Repair){cut_new(view, plan_process), .cut_short = cut_short};
    vec_pad(&repair->plans, view_location_count(view));
}

void mending_clear(void *data)
{
    Repair *repair = data;
    g_clear_pointer(&repair->cut, cut_free);
    vec_each (plan, &repair->plans)
        plan_clear(plan);
    vec_free(&repair->plans);
    vec_free(&repair->cut_short);
}

void mending_visit(Visitor *visitor, void *state)
{
    open_scopes_visit(visitor, &((RepairState *)state)->opens);
}

static Ref process_of(View *view, Ref location)
{
    return view_layout(view->input)->places.at[location].process;
}

/* The context is the Nesting; or NULL in a sound process, whose events pass unseen. */
bool mending_open(Cursor *cursor, GError **error)
{
    const FaultSurvey *survey = mending_survey(cursor->view, error);
    Ref process = process_of(cursor->view, cursor->location);
    if (!survey ||
        (!survey->nesting->is_unbalanced.at[process] && !survey_mends_operations(survey, process)))
        return survey != NULL;
    cursor->context = (void *)survey->nesting;
    return cut_prepare(((Repair *)cursor->view->data)->cut, cursor->location, error);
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

bool mending_apply(Cursor *cursor, Batch *batch, GError **error G_GNUC_UNUSED)
{
    if (!cursor->context)
        return true;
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

static bool plan_tangled_tasks(void *view, size_t process, GError **error)
{
    return !mending_survey(view, NULL)->nesting->has_tangled_tasks.at[process] ||
           cut_prepare(((Repair *)((View *)view)->data)->cut, (Ref)process, error);
}

bool mending_count_faults(View *view, FaultCounts *counts, GError **error)
{
    const FaultSurvey *survey = mending_survey(view, error);
    if (!survey || !pool_for("faults", view_location_count(view), plan_tangled_tasks, view, error))
        return false;
    faults_join(counts, &survey->operations.found);
    faults_join(counts, &survey->nesting->found);
    const Repair *repair = view->data;
    for (Ref location = 0; location < repair->plans.count; location++)
        if (survey->nesting->has_tangled_tasks.at[process_of(view, location)] &&
            repair->plans.at[location].found)
            faults_join(counts, repair->plans.at[location].found);
    return true;
}
