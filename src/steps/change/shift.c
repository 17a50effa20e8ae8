/* shift: all or some locations move by a fixed time. */
#include "base/text.h"
#include "steps/params.h"
#include "steps/patterns.h"
#include "steps/retime.h"

typedef struct {
    Duration time;
    Patterns locations;
    NumberList ranks;
} Config;

/* Fills `chosen` with 0 or 1 for each location, and gives the number of ones. */
static size_t choose(View *view, Bytes *chosen)
{
    const Config *config = view->config;
    Patterns everything = {.inverted = true};
    locations_choose(config->locations.items.count ? &config->locations : &everything, view->defs,
                     chosen);
    size_t count = 0;
    for (Ref location = 0; location < chosen->count; location++) {
        if (config->ranks.bounds.count) {
            Ref rank = view_layout(view->input)->places.at[location].rank;
            chosen->at[location] &= rank != NO_REF && list_has(&config->ranks, rank);
        }
        count += chosen->at[location];
    }
    return count;
}

static bool plan(View *view, Retiming *retiming, GError **error)
{
    const Timing *clock = view_timing(view->input, error);
    __int128 ticks;
    if (!clock ||
        !duration_ticks(&((const Config *)view->config)->time, view->input, &ticks, error))
        return false;
    auto_vec Bytes chosen = {0};
    if (choose(view, &chosen) < chosen.count) {
        vec_push(&retiming->courses, {.line = timemap_shift(0)});
        for (Ref location = 0; location < chosen.count; location++)
            retiming->course_of.at[location] = chosen.at[location];
    } else if (-ticks > clock->start) {
        return fail(error, ERROR_INVALID,
                    "timestamps cannot be negative, and the clock starts %s after zero; shift by "
                    "no more than that",
                    show_seconds((double)clock->start / (double)view->defs->resolution).text);
    }
    vec_push(&retiming->courses, {.line = timemap_shift(ticks)});
    return true;
}

static bool explain(View *view, GString *text, GError **error)
{
    const Retiming *retiming = view_retiming(view, error);
    if (retiming && retiming->lift)
        g_string_append_printf(
            text, "Added %s to all timestamps, so that none is negative.\n",
            show_seconds((double)retiming->lift / (double)view->defs->resolution).text);
    return retiming != NULL;
}

static bool define(View *view, GError **error)
{
    const Config *config = view->config;
    ((Retimer *)view->data)->plan = plan;
    if (!config->locations.items.count && !config->ranks.bounds.count)
        return true;
    auto_vec Bytes chosen = {0};
    if (!choose(view, &chosen))
        return fail(error, ERROR_INVALID,
                    "no location is chosen; as=text/definitions.txt lists their names");
    note_definitions(view, "Moves", SPACE_LOCATION, chosen.at);
    return true;
}

const StepClass shift_step = {
    .name = "shift",
    .usage = "shift=TIME[,locations:GLOB][,ranks:LIST]",
    .example = "shift=-2ms,ranks:1",
    .summary = "Moves all locations, or the chosen ones, by a time, which may be negative.",
    .params =
        (const Param[]){{NULL, &signed_duration_param, offsetof(Config, time), NULL},
                        {"locations", &locations_param, offsetof(Config, locations), OPTIONAL},
                        {"ranks", &list_param, offsetof(Config, ranks), OPTIONAL},
                        {0}},
    .config_size = sizeof(Config),
    .view = RETIMING_VIEW(define, explain),
};
