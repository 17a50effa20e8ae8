/* whatif: the trace as it would be after a change. comm/prediction.h has the rules. */
#include "comm/whatif.h"

#include "analysis/call_log.h"
#include "analysis/streams.h"
#include "comm/predicted_clock.h"
#include "steps/params.h"
#include "steps/patterns.h"
#include "steps/retime.h"
#include "trace/unwind.h"

typedef struct {
    Patterns regions;
    Factor factor;
    NumberList ranks;
    bool balances, unsyncs, has_ideal_network;
} WhatIfConfig;

typedef struct {
    Retimer retimer;
    WhatIfScenario scenario;
    PredictedClocks clocks;
} WhatIfView;

static bool parse_word(const Item *item, const char *key, const char *word, bool *given,
                       GError **error)
{
    return (*given = g_str_equal(item->text, word)) ||
           fail(error, ERROR_USAGE, "\"%s:%s\" is not known; write %s:%s", key, item->text, key,
                word);
}

#define WORD_PARAM(key, word)                                                                      \
    static bool parse_##key(const Item *item, void *value, Parsing *parsing G_GNUC_UNUSED,         \
                            GError **error)                                                        \
    {                                                                                              \
        return parse_word(item, #key, word, value, error);                                         \
    }                                                                                              \
    static const ParamType key##_param = {.parse = parse_##key}

WORD_PARAM(balance, "all");
WORD_PARAM(sync, "none");
WORD_PARAM(network, "ideal");

static bool check(void *data, Parsing *parsing G_GNUC_UNUSED, GError **error)
{
    const WhatIfConfig *config = data;
    if (config->factor.given + config->balances + config->unsyncs + config->has_ideal_network != 1)
        return fail(error, ERROR_USAGE,
                    "give one of scale:FACTOR, balance:all, sync:none and network:ideal; for "
                    "several changes, chain several steps");
    if (config->has_ideal_network && config->regions.items.count)
        return fail(error, ERROR_USAGE, "network:ideal takes no regions");
    if (!config->has_ideal_network && !config->regions.items.count)
        return fail(error, ERROR_USAGE, "the regions are missing, as in whatif=solve,scale:0.5");
    return config->factor.given || !config->ranks.bounds.count ||
           fail(error, ERROR_USAGE, "\"ranks:\" goes only with \"scale:\"");
}

static void choose_routines(View *view, const Routines *routines, Indices *chosen)
{
    const WhatIfConfig *config = view->config;
    auto_vec Bytes slots = {0};
    if (config->has_ideal_network)
        return;
    regions_choose(&config->regions, view->input->defs, &slots);
    warn_unmatched(view, &config->regions);
    note_regions(view, "Changes", &slots);
    for (uint32_t slot = 0; slot < slots.count; slot++)
        if (slots.at[slot])
            vec_push(chosen, routine_of(routines, slot));
}

static void choose_locations(View *view, Bytes *chosen)
{
    const NumberList *ranks = &((const WhatIfConfig *)view->config)->ranks;
    const Layout *layout = view_layout(view->input);
    bool has_any = !ranks->bounds.count;
    for (Ref location = 0; ranks->bounds.count && location < layout->places.count; location++) {
        Ref rank = layout->places.at[location].rank;
        vec_push(chosen, rank != NO_REF && list_has(ranks, rank));
        has_any |= *vec_last(chosen);
    }
    if (!has_any)
        view_warn(view, "No rank is in the list.");
}

static void warn_of_doubts(View *view, const Prediction *prediction, const Routines *routines)
{
    enum { LEAST_UNJUDGED_SHARE = 100 };
    const WhatIfView *own = view->data;
    const Profile *profile = view_profile(view->input, NULL);
    const CommModel *model = view_comm(view->input, NULL);
    const CommTotals *totals = &model->totals;
    Sum unjudged = prediction_unjudged(prediction, profile, routines);
    if (comm_skew(model))
        view_warn(view, "The clocks disagree, so calls that end before a partner begins keep their "
                        "length. Put \"sync\" before this step.");
    if (unjudged * LEAST_UNJUDGED_SHARE > profile->ticks || totals->lone_sends ||
        totals->lone_receives || totals->partial_collectives)
        view_warn(
            view,
            "%s of communication cannot be replayed, and keeps its length as if it were work.",
            show_ticks(view, (double)unjudged).text);
    if (prediction->cycles)
        view_warn(view, "Calls wait for each other in a cycle of dependencies, so one of them "
                        "keeps its length.");
    if (own->scenario.work.has_uneven_rounds)
        view_warn(view, "Some locations have more of these calls than others, so their k-th calls "
                        "may not be of one round.");
    if (own->clocks.dropped_messages || own->clocks.dropped_collectives)
        view_note(view,
                  "Leaves out the records of %s message%s and %s collective%s that nobody "
                  "waits for any more.",
                  show_count(own->clocks.dropped_messages).text,
                  plural(own->clocks.dropped_messages),
                  show_count(own->clocks.dropped_collectives).text,
                  plural(own->clocks.dropped_collectives));
}

/* The parts of a ClockRule. */

static uint64_t time_at(const void *clock, uint64_t time, bool last)
{
    return predicted_time(clock, time, last);
}

static uint64_t foreign_time_at(const void *clock, uint64_t time, bool last G_GNUC_UNUSED)
{
    return predicted_time(clock, time, true);
}

static size_t move(const void *clock, uint64_t first, Event *events, size_t count)
{
    return predicted_clock_move(clock, first, events, count);
}

static size_t move_foreign(const void *clock, uint64_t first G_GNUC_UNUSED, Event *events,
                           size_t count)
{
    return predicted_clock_move(clock, FOREIGN_ORDINAL, events, count);
}

/* The profile sees calling contexts unwound, and so not every record of a trace that has them. */
static void take_ends(View *input, Retiming *retiming)
{
    if (defs_have_contexts(input->defs))
        return;
    vec_each (own, &view_profile(input, NULL)->locations) {
        vec_push(&retiming->firsts, own->has_events ? own->first : UINT64_MAX);
        vec_push(&retiming->lasts, own->last);
    }
}

/*
 * What has no dependencies and no changed work, such as a location of metrics, goes with the first
 * thread of its rank. What belongs to no rank, and the first clock, go with that of the first rank.
 */
static bool plan(View *view, Retiming *retiming, GError **error)
{
    static const ClockRule own_rule = {time_at, move},
                           foreign_rule = {foreign_time_at, move_foreign};
    const PredictedClock *clocks = ((const WhatIfView *)view->data)->clocks.locations.at;
    const Layout *layout = view_layout(view->input);
    const CommModel *model = view_comm(view->input, error);
    if (!model)
        return false;
    take_ends(view->input, retiming);
    Ref first = layout_rank_count(layout) ? layout->first_threads.at[0] : NO_REF;
    vec_push(&retiming->clocks, {timemap_shift(0), .rule = first == NO_REF ? NULL : &foreign_rule,
                                 .rule_data = first == NO_REF ? NULL : &clocks[first]});
    for (Ref location = 0; location < layout->places.count; location++) {
        Ref rank = layout->places.at[location].rank;
        Ref leader = comm_count(model, location) || clocks[location].work.count ? location
                     : rank != NO_REF ? layout->first_threads.at[rank]
                                      : NO_REF;
        if (leader == NO_REF)
            continue;
        retiming->clock_of.at[location] = (Ref)retiming->clocks.count;
        vec_push(&retiming->clocks,
                 {timemap_shift(0), .rule = leader == location ? &own_rule : &foreign_rule,
                  .rule_data = &clocks[leader]});
    }
    return true;
}

static bool define(View *view, GError **error)
{
    const WhatIfConfig *config = view->config;
    const Analysis *const wanted[] = {&comm_analysis, &profile_analysis,
                                      config->unsyncs ? NULL : &call_log_analysis, NULL};
    WhatIfView *own = view->data;
    View *input = view->input;
    const Routines *routines = view_routines(input, error);
    if (!routines || !view_analyse(input, wanted, NULL, error))
        return false;
    auto_vec Indices chosen = {0};
    auto_vec Bytes locations = {0};
    choose_routines(view, routines, &chosen);
    choose_locations(view, &locations);
    WhatIf what = {config->factor.given ? WHATIF_SCALE
                   : config->balances   ? WHATIF_BALANCE
                   : config->unsyncs    ? WHATIF_NO_SYNC
                                        : WHATIF_IDEAL_NETWORK,
                   &chosen, (double)config->factor.amount / FACTOR_ONE, .locations = locations.at};
    g_auto(Prediction) prediction = {0};
    for (Ref location = 0; location < view_location_count(input); location++)
        vec_push(&prediction.spans, {0, LAST_TICK});
    if (!whatif_prepare(input, &what, 1, NULL, &own->scenario, error) ||
        !predict_clocks(input, &own->scenario.scenario, &prediction, &own->clocks, error))
        return false;
    warn_of_doubts(view, &prediction, routines);
    if ((config->balances || config->factor.given) && view_has_streams(input))
        view_note(view, "Kernels and copies change only if they are named, and not with the calls "
                        "that launch them.");
    own->retimer.plan = plan;
    return true;
}

static bool apply(Cursor *cursor, Batch *batch, GError **error)
{
    const Words *dropped =
        &((const WhatIfView *)cursor->view->data)->clocks.locations.at[cursor->location].dropped;
    uint64_t end = cursor->input->tally.events, first = end - batch->events.count;
    if (!retime_apply(cursor, batch, error))
        return false;
    size_t next = vec_bisect(dropped, ordinal, *ordinal < first), before = next;
    for (; next < dropped->count && dropped->at[next] < end; next++)
        batch->events.at[dropped->at[next] - first].kind = EV_LIMIT;
    if (next > before)
        batch_keep_if(batch, event, event->kind != EV_LIMIT);
    return true;
}

static bool explain(View *view, GString *text, GError **error)
{
    const Timing *before = view_timing(view->input, error);
    const Timing *after = before ? view_timing(view, error) : NULL;
    if (after)
        g_string_append_printf(text, "The run of %s would take %s.\n",
                               show_ticks(view, (double)(before->end - before->start)).text,
                               show_ticks(view, (double)(after->end - after->start)).text);
    return after != NULL;
}

static void clear(void *data)
{
    WhatIfView *own = data;
    predicted_clocks_clear(&own->clocks);
    whatif_scenario_clear(&own->scenario);
}

const StepClass whatif_step = {
    .name = "whatif",
    .yields_to_views = true,
    .usage = "whatif=REGIONS,scale:FACTOR[,ranks:LIST]|REGIONS,balance:all|REGIONS,sync:none|"
             "network:ideal",
    .example = "whatif=network:ideal",
    .summary = "Predicts the run if these calls took so many times as long, took their mean time "
               "on every rank, or waited for nobody; or if communication took no time.",
    .params =
        (const Param[]){
            {NULL, &regions_param, offsetof(WhatIfConfig, regions), OPTIONAL},
            {"scale", &factor_param, offsetof(WhatIfConfig, factor), OPTIONAL},
            {"ranks", &list_param, offsetof(WhatIfConfig, ranks), OPTIONAL},
            {"balance", &balance_param, offsetof(WhatIfConfig, balances), OPTIONAL},
            {"sync", &sync_param, offsetof(WhatIfConfig, unsyncs), OPTIONAL},
            {"network", &network_param, offsetof(WhatIfConfig, has_ideal_network), OPTIONAL},
            {0}},
    .config_size = sizeof(WhatIfConfig),
    .check = check,
    .view = {.data_size = sizeof(WhatIfView),
             .clear = clear,
             .define = define,
             .reads_events = true,
             .retime = retime_timing,
             .explain = explain,
             .open = retime_open,
             .apply = apply},
};
