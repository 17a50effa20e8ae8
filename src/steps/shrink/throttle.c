/* throttle: a region that proves frequent and short loses its later calls, as in TAU. */
#include "steps/params.h"
#include "steps/shrink/filterable.h"
#include "steps/shrink/prune.h"

/* A mean may be a fraction of a tick, so times are compared in these parts of one. */
enum { PARTS = 1000000 };
/* More than any mean can be, and small enough to be multiplied by any count of calls. */
#define LONGEST ((__int128)PARTS << 64)

typedef struct {
    uint64_t calls;
    Duration each;
} Config;

typedef struct {
    unsigned __int128 time;
    uint64_t calls;
    uint64_t throttled_from; /* the number of the first call that goes; 0 until that is known */
} Account;

typedef struct {
    const uint8_t *removable;
    Account *accounts; /* by region slot */
    uint64_t calls;
    unsigned __int128 each;
} Throttling;

static void judge(void *data, Call *calls, size_t count)
{
    const Throttling rule = *(const Throttling *)data;
    for (Call *call = calls; call < calls + count; call++) {
        Account *account = &rule.accounts[call->slot];
        /* 0 wraps round to "never". */
        call->goes = account->throttled_from - 1 < call->number;
        account->time += call->duration;
        account->calls++;
        /* One branch for all conditions: it is taken once for a region, and so is predictable. */
        bool is_short = account->time * PARTS < rule.each * account->calls;
        if (G_UNLIKELY(is_short & (account->calls > rule.calls) & !account->throttled_from &
                       rule.removable[call->slot]))
            account->throttled_from = call->begun;
    }
}

static bool plan_location(View *view, Ref location, Bytes *plan, GError **error)
{
    const Config *config = view->config;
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
    .params = (const Param[]){{"calls", &count_param, offsetof(Config, calls), "100000"},
                              {"each", &duration_param, offsetof(Config, each), "10us"},
                              {0}},
    .config_size = sizeof(Config),
    .view = PRUNING_VIEW(define),
};
