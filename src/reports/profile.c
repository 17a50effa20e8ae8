/* The report profile, and profile.csv. */
#include "reports/profile.h"

#include "analysis/samples.h"
#include "base/escape.h"
#include "base/keyed.h"
#include "reports/registry.h"
#include "trace/names.h"
#include "trace/ticks.h"
#include "trace/unwind.h"

#include <inttypes.h>

const Column profile_columns[] = {
    {"region", CELL_TEXT, "region", COLUMN_KEY},
    {"paradigm", CELL_TEXT},
    {"calls", CELL_COUNT, "calls"},
    {"inclusive_s", CELL_SECONDS, "inclusive"},
    {"exclusive_s", CELL_SECONDS, "exclusive"},
    {"share", CELL_SHARE, "share"},
    {"min_s", CELL_SECONDS, "min"},
    {"mean_s", CELL_SECONDS, "mean"},
    {"max_s", CELL_SECONDS, "max"},
    {"max_rank", CELL_RANK, "on"},
    {"shortest_s", CELL_SECONDS, "shortest", COLUMN_CONTINUED},
    {"median_s", CELL_SECONDS, "median", COLUMN_CONTINUED},
    {"longest_s", CELL_SECONDS, "longest", COLUMN_CONTINUED},
    {0},
};

static const TableClass regions = {"regions", profile_columns, .continued_heading = "Single calls"};

static const TableClass samples = {"samples",
                                   COLUMNS({"region", CELL_TEXT, "region", COLUMN_KEY},
                                           {"samples", CELL_COUNT, "samples"},
                                           {"share", CELL_SHARE, "share"}),
                                   "Samples, by the region that they interrupted"};

void profile_add_row(Report *report, const TableClass *table, const CallStatistics *statistics,
                     const Routines *routines, uint32_t routine)
{
    const Profile *profile = &statistics->profile;
    const RoutineProfile *cost = &profile->routines.at[routine];
    const RoutineCalls *calls = &statistics->routines.at[routine];
    const Routine *what = &routines->all.at[routine];
    report_row(report, table, TEXT(what->name), TEXT(name_of(paradigm_names, what->paradigm)),
               NUMBER(calls->calls), TICKS(calls->inclusive), TICKS(cost->by_location.sum),
               cell_ratio(cost->by_location.sum, profile->ticks),
               SPREAD_CELLS(report, &cost->by_rank), TICKS(calls->shortest), TICKS(calls->median),
               TICKS(calls->longest));
}

void profile_say_idle_threads(Report *report, const Profile *profile)
{
    report_fact(report, "idle_threads_s", CELL_SECONDS, NULL, TICKS(profile->idle));
    if (profile->idle)
        report_say(report,
                   "Outside parallel regions, idle threads add %s: %s of all threads' time.",
                   show_ticks(report->view, profile->idle).text,
                   show_percent(profile->idle, profile->ticks + profile->idle).text);
}

static bool add_samples(Report *report, const Routines *routines, GError **error)
{
    const Table *hits = view_samples(report->view, error);
    if (!hits)
        return false;
    auto_vec Words counts = {0};
    vec_pad(&counts, routines->all.count);
    uint64_t all = 0;
    table_each (entry, hits) {
        counts.at[routines->of_slot.at[entry->key.a]] += entry->value;
        all += entry->value;
    }
    for (size_t i = 0; i < counts.count; i++)
        if (counts.at[i])
            report_row(report, &samples, TEXT(routines->all.at[i].name), NUMBER(counts.at[i]),
                       cell_ratio(counts.at[i], all));
    report_sort(report, &samples, "samples");
    if (all)
        report_note(report, "Between two samples a thread is taken to stay where the first found "
                            "it, so the calls of sampled regions are only those that were seen.");
    return true;
}

static bool build(Report *report, View *view, GError **error)
{
    const CallStatistics *statistics = view_call_statistics(view, NULL);
    const Profile *profile = &statistics->profile;
    const Routines *routines = view_routines(view, NULL);
    report_fact(report, "time_s", CELL_SECONDS, NULL, TICKS(profile->ticks));
    report_fact(report, "calls", CELL_COUNT, NULL, NUMBER(statistics->calls));
    report_fact(report, "locations", CELL_COUNT, NULL, NUMBER(profile->callers));
    vec_each (routine, &profile->order)
        profile_add_row(report, &regions, statistics, routines, *routine);
    if (statistics->calls) {
        uint32_t top = profile->order.at[0];
        report_say(report, "%s takes the most time: %s.",
                   report_name(report, routines->all.at[top].name),
                   show_percent(profile->routines.at[top].by_location.sum, profile->ticks).text);
        report_say(report, "In all, %s in %s call%s on %s location%s.",
                   show_ticks(view, profile->ticks).text, show_count(statistics->calls).text,
                   plural(statistics->calls), show_count(profile->callers).text,
                   plural(profile->callers));
        report_note(report,
                    "Times are summed over locations, and a recursion counts once in "
                    "inclusive time. Min, mean and max are a rank's exclusive time, over all "
                    "ranks.");
    } else {
        report_say(report, "This view has no calls.");
    }
    profile_say_idle_threads(report, profile);
    return !defs_have_contexts(view->defs) || add_samples(report, routines, error);
}

const ReportClass profile_report = {
    .name = "profile",
    .summary = "calls and time by region, and their spread over ranks",
    .analyses = ANALYSES(&call_statistics_analysis, &sample_analysis),
    .tables = TABLES(&regions, &samples),
    .build = build,
};

/* A cell of seconds, to the nanosecond. */
static void append_seconds(GString *text, Sum ticks, Sum per_second)
{
    enum { BILLION = 1000000000 };
    Sum nanoseconds = sum_to_nanoseconds(ticks, per_second);
    g_string_append_printf(text, ",%s.%09u", show_sum(nanoseconds / BILLION).text,
                           (unsigned)(nanoseconds % BILLION));
}

static bool render_csv(const Target *target, GString *text, GError **error)
{
    View *view = target->view;
    if (!reports_analyse(view, ANALYSES(&call_statistics_analysis), error))
        return false;
    const CallStatistics *statistics = view_call_statistics(view, NULL);
    const Profile *profile = &statistics->profile;
    const Defs *defs = view->defs;
    g_string_append(text, "region,paradigm,calls,inclusive_s,exclusive_s,locations,"
                          "exclusive_min_s,exclusive_mean_s,exclusive_max_s,max_location\n");
    vec_each (entry, &profile->order) {
        const RoutineProfile *cost = &profile->routines.at[*entry];
        const RoutineCalls *calls = &statistics->routines.at[*entry];
        const Routine *routine = &view_routines(view, NULL)->all.at[*entry];
        const Spread *own = &cost->by_location;
        escape_append_csv(text, routine->name);
        g_string_append_printf(text, ",%s,%" PRIu64, name_of(paradigm_names, routine->paradigm),
                               calls->calls);
        append_seconds(text, calls->inclusive, defs->resolution);
        append_seconds(text, own->sum, defs->resolution);
        g_string_append_printf(text, ",%u", own->count);
        append_seconds(text, own->min, defs->resolution);
        append_seconds(text, own->sum, (Sum)defs->resolution * own->count);
        append_seconds(text, own->max, defs->resolution);
        g_string_append_printf(text, ",%" PRIu64 "\n",
                               defs_word(defs, SPACE_LOCATION, own->max_at, LOCATION_ID));
    }
    return true;
}

const FileClass profile_csv = {
    .name = "profile.csv",
    .summary = "the profile to the nanosecond, with its spread over locations",
    .render = render_csv,
};
