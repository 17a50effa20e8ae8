#include "trace/effects.h"

const CallEffect call_effects[EV_LIMIT] = {
    [EV_ENTER] = {~0U, 0, 0, 1},
    [EV_CALLING_CONTEXT_ENTER] = {~0U, 0, 0, 1},
    [EV_LEAVE] = {~0U, ~0U, 0, -1},
    [EV_CALLING_CONTEXT_LEAVE] = {~0U, ~0U, 0, -1},
    [EV_OMP_TASK_SWITCH] = {.switches = ~0U},
    [EV_OMP_TASK_COMPLETE] = {.switches = ~0U},
    [EV_THREAD_TASK_SWITCH] = {.switches = ~0U},
    [EV_THREAD_TASK_COMPLETE] = {.switches = ~0U},
};
