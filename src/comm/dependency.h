/* Who waits for whom. These rules are the only ones: waits, skew and every replay go by them. */
#pragma once

#include "comm/model.h"

typedef enum {
    CAUSE_NONE, /* an order that costs no waiting of its own, such as that of a fork */
    CAUSE_LATE_SENDER,
    CAUSE_LATE_RECEIVER,
    CAUSE_BARRIER,
    CAUSE_NXN,
    CAUSE_LATE_BROADCAST,
    CAUSE_EARLY_REDUCE,
    CAUSE_LATE_ROOT,
    CAUSE_EARLY_SCAN,
    CAUSE_NEIGHBORS,
    CAUSE_CREATE,
    CAUSE_FINALIZE,
    CAUSE_FENCE,
    CAUSE_LATE_POST,
    CAUSE_EARLY_WAIT,
    CAUSE_WINDOW_LOCK,
    CAUSE_THREAD_BARRIER,
    CAUSE_LOCK,
    CAUSE_CRITICAL,
    CAUSE_CONDITION,
    CAUSE_TASKWAIT,
    CAUSE_JOIN,
    CAUSE_DEVICE,
    CAUSE_COUNT,
} WaitCause;

typedef struct {
    const char *name, *meaning;
} WaitCauseInfo;

extern const WaitCauseInfo wait_causes[CAUSE_COUNT];

/* How sure a dependency is. */
typedef enum {
    DEPENDENCY_NONE,
    /* The call could have ended without its partner, and is seen to have lasted until it came. */
    DEPENDENCY_OBSERVED,
    DEPENDENCY_CERTAIN,
    /* Certain, and between two processes' records: if their times disagree, so do the clocks. */
    DEPENDENCY_ORDERS_CLOCKS,
} Certainty;

typedef struct {
    Certainty certainty;
    WaitCause cause;
    PointRef source; /* what came last in the recorded run; its `enter` ends the waiting */
    /* Where several must have come: the begins of these places of an instance. Or else NULL. */
    const CommGroup *group;
    uint32_t instance, first, end;
} Dependency;

/* What a point's call cannot end before. */
Dependency comm_dependency(const CommModel *model, PointRef ref);

/* The begin of a member's share in an instance, if others can depend on it; or NO_POINT. */
PointRef comm_member_arrival(const CommModel *model, const CommGroup *group, uint32_t place,
                             uint32_t instance);

/* Is all there that it takes to tell whether the point has waited? */
bool comm_is_judged(const CommModel *model, PointRef ref);
