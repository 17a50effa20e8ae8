/* shift: all or some locations move by a fixed time. */
#include "base/text.h"
#include "steps/params.h"
#include "steps/patterns.h"
#include "steps/retime.h"

typedef struct {
    Duration time;
    bool to_zero;
} Distance;

typedef struct {
    Distance distance;
    Patterns locations;
    NumberList ranks;
} ShiftConfig;

static bool parse_distance(const Item *item, void *value, Parsing *parsing, GError **error)
{
    Distance *distance = value;
    distance->to_zero = g_str_equal(item->text, "zero");
    return distance->to_zero || signed_duration_param.parse(item, &distance->time, parsing, error);
}

static bool chooses(const ShiftConfig *config)
{
    return config->locations.items.count || config->ranks.bounds.count;
}

static bool check(void *data, Parsing *parsing G_GNUC_UNUSED, GError **error)
{
    const ShiftConfig *config = data;
    return !config->distance.to_zero || !chooses(config) ||
           fail(error, ERROR_USAGE, "zero moves the whole clock; give a time to move a part of it");
}

/* Fills `chosen` with 0 or 1 for each location, and gives the number of ones. */
static size_t choose(View *view, Bytes *chosen)
{
    const ShiftConfig *config = view->config;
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
    if (!clock)
        return false;
    const Distance *distance = &((const ShiftConfig *)view->config)->distance;
    __int128 ticks = -(__int128)clock->start;
    if (!distance->to_zero && !duration_ticks(&distance->time, view->input, &ticks, error))
        return false;
    auto_vec Bytes chosen = {0};
    if (choose(view, &chosen) < chosen.count) {
        vec_push(&retiming->clocks, {.line = timemap_shift(0)});
        for (Ref location = 0; location < chosen.count; location++)
            retiming->clock_of.at[location] = chosen.at[location];
    } else if (-ticks > clock->start) {
        return fail(error, ERROR_INVALID,
                    "timestamps cannot be negative, and the clock starts %s after zero; shift by "
                    "no more than that, or write shift=zero",
                    show_ticks(view, (double)clock->start).text);
    }
    vec_push(&retiming->clocks, {.line = timemap_shift(ticks)});
    return true;
}

/* Counting from zero changes what a tick means, and not when anything happened. */
static bool retime(View *view, Timing *timing, GError **error)
{
    uint64_t date = timing->date;
    bool ok = retime_timing(view, timing, error);
    if (((const ShiftConfig *)view->config)->distance.to_zero)
        timing->date = date;
    return ok;
}

static bool explain(View *view, GString *text, GError **error)
{
    const Retiming *retiming = view_retiming(view, error);
    if (retiming && retiming->lift)
        g_string_append_printf(text, "Added %s to all timestamps, so that none is negative.\n",
                               show_ticks(view, (double)retiming->lift).text);
    return retiming != NULL;
}

static bool define(View *view, GError **error)
{
    ((Retimer *)view->data)->plan = plan;
    if (!chooses(view->config))
        return true;
    auto_vec Bytes chosen = {0};
    if (!choose(view, &chosen))
        return fail(error, ERROR_INVALID,
                    "no location is chosen; as=text/definitions.txt lists their names");
    note_definitions(view, "Moves", SPACE_LOCATION, chosen.at);
    return true;
}

static const ParamType distance_param = {.parse = parse_distance};

const StepClass shift_step = {
    .name = "shift",
    .usage = "shift=TIME|zero[,locations:GLOB][,ranks:LIST]",
    .example = "shift=-2ms,ranks:1",
    .summary = "Moves all locations, or the chosen ones, by a time, which may be negative. With "
               "zero, the clock starts at 0.",
    .params =
        (const Param[]){{NULL, &distance_param, offsetof(ShiftConfig, distance), NULL},
                        {"locations", &locations_param, offsetof(ShiftConfig, locations), OPTIONAL},
                        {"ranks", &list_param, offsetof(ShiftConfig, ranks), OPTIONAL},
                        {0}},
    .config_size = sizeof(ShiftConfig),
    .check = check,
    .view = {.data_size = sizeof(Retimer),
             .define = define,
             .keeps_counts = true,
             .retime = retime,
             .explain = explain,
             .open = retime_open,
             .apply = retime_apply,
             .ends = retime_ends},
};
