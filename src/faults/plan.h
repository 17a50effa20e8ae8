/*
 * Between the parts of a mending view. Each faulty process has a plan, which drops halves and flags
 * the records that need a partner; and each of its cursors balances its calls as they pass.
 */
#pragma once

#include "faults/nesting.h"
#include "faults/operations.h"
#include "survey/cut.h"

/* What a plan wants done at a record. A cursor carries these in the unused Event.slot. */
enum {
    FLAG_PARTNER = 1, /* supply the start or completion of its operation */
    FLAG_ABANDON = 2, /* a switch: the task that stops will not go on here, so leave its calls */
    FLAG_ADOPT = 4,   /* a switch: enter the calls that the resumed task had open elsewhere */
    FLAG_BITS = 3,
};

typedef struct {
    Words flags;   /* ascending: an ordinal, followed by FLAG_BITS of flags */
    Batch adopted; /* Enter records; in place of its time, each has the ordinal of its switch */
    bool nests;    /* its calls are balanced on one stack, whatever its tasks do */
    FaultCounts *found; /* of its calls, where plan_tasks has looked at them; or NULL */
} LocationPlan;

/* The data of the view. */
typedef struct {
    Cut *cut;
    VEC(LocationPlan) plans;
    Bytes cut_short; /* by location: damage has ended its events */
} Repair;

static inline void plan_flag(Repair *repair, const EventRef *where, unsigned flag)
{
    vec_push(&repair->plans.at[where->location].flags, where->ordinal << FLAG_BITS | flag);
}

/* Of the view's input. */
typedef struct {
    const Nesting *nesting;
    OperationFaults operations;
} FaultSurvey;

const FaultSurvey *mending_survey(View *view, GError **error);

static inline bool survey_mends_operations(const FaultSurvey *survey, Ref process)
{
    const OperationFaults *operations = &survey->operations;
    return operations->processes.count && operations->processes.at[process].needs_mending;
}

/* plan.c and tasks.c */
bool plan_process(Cut *cut, View *view, Ref process, GError **error);
bool plan_tasks(View *view, Ref process, GError **error);
void plan_clear(LocationPlan *plan);

/* balance.c */
typedef struct {
    OpenScopes opens;
    CutPosition position;
    size_t flags, adopted; /* how much of the plan has been followed */
    uint64_t last_time;
} RepairState;

/* Follows the flags in a batch, and makes its calls and scopes whole. */
void balance_batch(Cursor *cursor, const Nesting *nesting, Batch *batch);
