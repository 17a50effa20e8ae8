/* throttle: a region that proves frequent and short loses its later calls, as in TAU. */
#include "analysis/filterable.h"
#include "steps/params.h"
#include "steps/shrink/prune.h"

/* A mean may be a fraction of a tick, so times are compared in these parts of one. */
enum { PARTS = 1000000 };
/* More than any mean can be, and small enough to be multiplied by any count of calls. */
#define LONGEST ((__int128)PARTS << 64)

typedef struct {
    uint64_t calls;
    Duration each;
} ThrottleConfig;

typedef struct {
    uint64_t calls, time;
    uint64_t last_kept; /* the number of the last call that stays, + 1; or 0 while undecided */
} Account;

typedef struct {
    const uint8_t *removable;
    Account *accounts; /* by region slot */
    uint64_t calls;
    __int128 each;
} Throttling;

static void judge(void *data, EndedCall *calls, size_t count)
{
    const Throttling rule = *(const Throttling *)data;
    for (EndedCall *call = calls; call < calls + count; call++) {
        Account *account = &rule.accounts[call->slot];
        call->goes = call->number > account->last_kept - 1; /* 0 wraps round to "never" */
        account->calls++;
        account->time += MIN(call->duration, UINT64_MAX - account->time);
        __int128 excess = (__int128)account->time * PARTS - rule.each * account->calls;
        int64_t spare = (int64_t)(rule.calls - account->calls) * !account->last_kept;
        /* Both are negative only once for a region, so a single branch is predictable. */
        if (UNLIKELY((spare & (int64_t)(excess >> 64)) < 0))
            account->last_kept = rule.removable[call->slot] ? call->begun : UINT64_MAX;
    }
}

static bool plan_location(View *view, Ref location, Bytes *plan, GError **error)
{
    const ThrottleConfig *config = view->config;
    const Bytes *removable = regions_removable(view->input, error);
    Duration scaled = config->each;
    __int128 each;
    scaled.amount *= PARTS;
    if (!removable || !duration_ticks(&scaled, view->input, &each, error))
        return false;
    g_autofree Account *accounts = g_new0(Account, removable->count);
    Throttling rule = {removable->at, accounts, config->calls, MIN(each, LONGEST)};
    return plan_make(view, location, judge, &rule, plan, error);
}

static bool define(View *view, GError **error G_GNUC_UNUSED)
{
    prune_planned(view, plan_location);
    return true;
}

const StepClass throttle_step = {
    .name = "throttle",
    .usage = "throttle[=calls:N,each:TIME]",
    .example = "throttle=calls:1000,each:20us",
    .summary = "Once more than N calls (100000) of a region have ended on a location and average "
               "under TIME (10us), removes its later calls. Spares what Score-P cannot filter.",
    .params = (const Param[]){{"calls", &count_param, offsetof(ThrottleConfig, calls), "100000"},
                              {"each", &duration_param, offsetof(ThrottleConfig, each), "10us"},
                              {0}},
    .config_size = sizeof(ThrottleConfig),
    .view = PRUNING_VIEW(define),
};
