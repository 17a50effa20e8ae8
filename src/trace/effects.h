/*
 * What each kind of event does to the call stack. Whether the next event enters or leaves cannot
 * be predicted, so the loops that see every event calculate with these instead of branching.
 */
#pragma once

#include "trace/event_kinds.h"

/* The masks are all ones or zero. */
typedef struct {
    uint32_t names_call, leaves, switches;
    int32_t direction; /* 1 into a call, -1 out of one, or 0 */
} CallEffect;

extern const CallEffect call_effects[EV_LIMIT];

/*
 * Is it a task switch, or a Leave that does not simply end the innermost call? `named` and
 * `running` tell the two calls apart; `foreign` says that the innermost is not the running task's.
 */
static inline bool effect_is_unusual(CallEffect effect, uint32_t named, uint32_t running,
                                     bool foreign)
{
    return G_UNLIKELY((((named ^ running) | foreign) & effect.leaves) | effect.switches);
}
