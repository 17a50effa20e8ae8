/*
 * Deciding on single calls. What becomes of an Enter can depend on what follows it, so a location
 * is read once before its first cursor opens. All that remains of that is one bit for each call.
 */
#pragma once

#include "steps/shrink/ends.h"
#include "trace/cursor.h"

/* Hears of a location's calls in the order of their ends, some at a time. */
typedef void JudgeFunc(void *data, EndedCall *calls, size_t count);

/* Fills the empty plan of one location of the view's input; for single calls, by plan_make. */
typedef bool PlannerFunc(View *view, Ref location, Bytes *plan, GError **error);
bool plan_make(View *view, Ref location, JudgeFunc *judge, void *data, Bytes *plan, GError **error);

/* Does the call with this number go? A plan ends with a zero, which stands for all later calls. */
static inline bool plan_has(const Bytes *plan, uint64_t number)
{
    return plan->at[MIN(number / 8, plan->count - 1)] >> number % 8 & 1;
}

static inline bool plan_is_empty(const Bytes *plan)
{
    return plan->count == 1;
}

typedef struct {
    Once made;
    Bytes plan;
} PrunePlan;

/* The plans of a view, each made at its first use. */
typedef struct {
    View *view;
    PlannerFunc *planner;
    VEC(PrunePlan) locations;
} Plans;

void plans_init(Plans *plans, View *view, PlannerFunc *planner);
const Bytes *plans_get(Plans *plans, Ref location, GError **error);
void plans_clear(Plans *plans);
