/*
 * The step `repair`. A first pass counts what each process has begun and ended. From that, each
 * process's plan drops halves and flags the records that need a partner; and each cursor balances
 * its calls as they pass. On the way they count what they mend, which is also what report/check.txt
 * lists.
 */
#pragma once

#include "engine/step.h"
#include "steps/repair/faults.h"
#include "survey/cut.h"

extern const StepClass repair_step;
extern const ViewClass salvage_class;

/* Adds what a view of repair_step mends to `findings`. It reads all events. */
bool repair_findings(View *view, FaultCounts *findings, GError **error);

/* What a plan wants done at a record. A cursor carries these in the unused Event.slot. */
enum {
    FLAG_PARTNER = 1, /* supply the start or completion of its operation */
    FLAG_ABANDON = 2, /* a switch: the task that stops will not go on here, so leave its calls */
    FLAG_ADOPT = 4,   /* a switch: enter the calls that the resumed task had open elsewhere */
    FLAG_MOVES = 8,   /* with FLAG_ABANDON: it goes on elsewhere */
    FLAG_BITS = 4,
};

typedef struct {
    Words flags;   /* ascending: an ordinal, followed by FLAG_BITS of flags */
    Batch adopted; /* Enter records; in place of its time, each has the ordinal of its switch */
    bool nests;    /* its calls are balanced on one stack, whatever its tasks do */
    FaultCounts *found; /* by the plan of the process that this location stands for; or NULL */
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

/* totals.c */
typedef struct {
    Table counts[2]; /* as Pairing.counts */
    Table scopes;    /* a closing kind -> how many more were opened than closed */
    bool switches_tasks;
    bool needs_scan; /* it may have operations that are not whole */
} ProcessTotals;

typedef struct {
    VEC(ProcessTotals) processes; /* by location */
    Table totals[2];              /* as Pairing.counts, of messages */
    Table collectives;            /* channel -> how many of them all members have + 1 */
    Table members;                /* the pairs (communicator, process) of those channels */
    bool lacks_receives;          /* the producer has recorded no receives */
} OperationTotals;

const OperationTotals *operation_totals(View *view, GError **error);

/* What is wrong with an operation, but for a lacking partner; FAULT_COUNT if nothing is. */
Fault totals_judge(const OperationTotals *totals, const Layout *layout, const Operation *op);
bool operation_lacks_partner(const Operation *op);

/* plan.c and tasks.c */
bool plan_process(Cut *cut, View *view, Ref process, GError **error);
bool plan_tasks(View *view, Ref process, GError **error);
void plan_clear(LocationPlan *plan);

/* balance.c */
typedef struct {
    OpenScopes opens;
    FaultCounts findings;
    CutPosition position;
    size_t flags, adopted; /* how much of the plan has been followed */
    uint64_t last_time;
} RepairState;

/* Follows the flags in a batch, and makes its calls and scopes whole. */
void balance_batch(Cursor *cursor, const OperationTotals *totals, Batch *batch);
