/* scale: time is stretched, from the start of the clock. */
#include "steps/params.h"
#include "steps/retime.h"

#include <inttypes.h>

/* A factor is kept exactly, in units of its last decimal. */
enum { DECIMALS = 12, LARGEST = 1000000 };
static const uint64_t ONE = 1000000000000;

static bool parse_factor(const Item *item, void *value, Parsing *parsing, GError **error)
{
    __int128 amount;
    const char *rest = read_decimal(item->text, DECIMALS, &amount);
    if (!rest || *rest || !amount || amount > (__int128)LARGEST * ONE)
        return fail(error, ERROR_USAGE,
                    "\"%s\" is not a factor; write a number from 1e-12 to 1e6, like 0.5 or 2",
                    item->text);
    uint64_t factor = *(uint64_t *)value = (uint64_t)amount, fraction = factor % ONE;
    int digits = DECIMALS;
    for (; fraction && fraction % 10 == 0; digits--)
        fraction /= 10;
    g_string_printf(parsing->canonical, "%" PRIu64, factor / ONE);
    if (fraction)
        g_string_append_printf(parsing->canonical, ".%0*" PRIu64, digits, fraction);
    return true;
}

static bool plan(View *view, Retiming *retiming, GError **error)
{
    const Timing *clock = view_timing(view->input, error);
    if (clock)
        vec_push(&retiming->clocks,
                 {.line = {clock->start, clock->start, *(const uint64_t *)view->config, ONE}});
    return clock != NULL;
}

static bool define(View *view, GError **error G_GNUC_UNUSED)
{
    ((Retimer *)view->data)->plan = plan;
    return true;
}

static const ParamType factor_param = {.parse = parse_factor};

const StepClass scale_step = {
    .name = "scale",
    .usage = "scale=FACTOR",
    .example = "scale=0.5",
    .summary = "Multiplies every time, counted from the start, by the factor.",
    .params = (const Param[]){{.type = &factor_param}, {0}},
    .config_size = sizeof(uint64_t),
    .view = RETIMING_VIEW(define, NULL),
};
