/* The report summary. */
#include "analysis/census.h"
#include "comm/model.h"
#include "reports/profile.h"
#include "trace/names.h"

#include <otf2/otf2.h>

static const TableClass paradigms = {
    "paradigms",
    COLUMNS({"paradigm", CELL_TEXT, "paradigm", COLUMN_KEY}, {"calls", CELL_COUNT, "calls"},
            {"time_s", CELL_SECONDS, "time"}, {"share", CELL_SHARE, "share"}),
    "Exclusive time by paradigm, summed over locations"};

static const TableClass kinds = {
    "kinds",
    COLUMNS({"kind", CELL_TEXT, "kind", COLUMN_KEY}, {"events", CELL_COUNT, "events"},
            {"size_bytes", CELL_BYTES, "bytes"}, {"share", CELL_SHARE, "share"}),
    "Events by kind; bytes include timestamps and attributes"};

static void add_date(Report *report, uint64_t nanoseconds)
{
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc((gint64)(nanoseconds / 1000000000));
    g_autofree char *shown = g_date_time_format(date, "%F %T UTC");
    report_fact(report, "start", CELL_TEXT, "start", TEXT(shown));
}

static void add_locations(Report *report, const View *view)
{
    static const char *const nouns[] = {"other location", "CPU thread", "accelerator stream",
                                        "metric location"};
    uint64_t counts[G_N_ELEMENTS(nouns)] = {0};
    for (Ref location = 0; location < view_location_count(view); location++) {
        uint64_t type = defs_word(view->defs, SPACE_LOCATION, location, LOCATION_TYPE);
        counts[type < G_N_ELEMENTS(nouns) ? type : OTF2_LOCATION_TYPE_UNKNOWN]++;
    }
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t type = 0; type < G_N_ELEMENTS(nouns); type++)
        if (counts[type])
            g_string_append_printf(list, "%s%s %s%s", list->len ? ", " : "",
                                   show_count(counts[type]).text, nouns[type],
                                   plural(counts[type]));
    report_fact(report, "locations", CELL_COUNT, NULL, NUMBER(view_location_count(view)));
    report_fact(report, "location_kinds", CELL_TEXT, "locations",
                TEXT(list->len ? list->str : "0"));
}

static void add_paradigms(Report *report, const Profile *profile, const Census *census,
                          const Routines *routines)
{
    Sum ticks[G_N_ELEMENTS(census->calls)] = {0};
    vec_each (routine, &profile->order)
        ticks[routines->all.at[*routine].paradigm] +=
            profile->routines.at[*routine].by_location.sum;
    for (size_t paradigm = 0; paradigm < G_N_ELEMENTS(ticks); paradigm++)
        if (census->calls[paradigm])
            report_row(report, &paradigms, TEXT(name_of(paradigm_names, paradigm)),
                       NUMBER(census->calls[paradigm]), TICKS(ticks[paradigm]),
                       cell_ratio(ticks[paradigm], profile->ticks));
    report_sort(report, &paradigms, "time_s");
}

static bool build(Report *report, View *view, GError **error)
{
    const Timing *timing = view_timing(view, error);
    if (!timing)
        return false;
    const Census *census = view_census(view, NULL);
    const Profile *profile = view_profile(view, NULL);
    uint64_t calls = 0;
    for (size_t paradigm = 0; paradigm < G_N_ELEMENTS(census->calls); paradigm++)
        calls += census->calls[paradigm];
    const Defs *defs = view->defs;
    report_fact(report, "producer", CELL_TEXT, "producer",
                TEXT(*defs->creator ? defs->creator : "not recorded"));
    if (*defs->machine)
        report_fact(report, "machine", CELL_TEXT, "machine", TEXT(defs->machine));
    if (timing->date != NO_DATE)
        add_date(report, timing->date);
    report_fact(report, "length_s", CELL_SECONDS, "length", TICKS(timing->end - timing->start));
    report_fact(report, "processes", CELL_COUNT, "processes",
                NUMBER(layout_rank_count(view_layout(view))));
    add_locations(report, view);
    report_fact(report, "events", CELL_COUNT, "events", NUMBER(census->all.events));
    report_fact(report, "size_bytes", CELL_BYTES, "bytes", NUMBER(census->all.bytes));
    report_fact(report, "calls", CELL_COUNT, "calls", NUMBER(calls));
    report_fact(report, "regions", CELL_COUNT, "regions called", NUMBER(profile->order.count));
    report_fact(report, "idle_threads_s", CELL_SECONDS, profile->idle ? "idle threads" : NULL,
                TICKS(profile->idle));
    add_paradigms(report, profile, census, view_routines(view, NULL));
    for (size_t kind = 0; kind < EV_LIMIT; kind++)
        if (census->kinds[kind].events)
            report_row(report, &kinds, TEXT(event_kinds[kind].schema.name),
                       NUMBER(census->kinds[kind].events), NUMBER(census->kinds[kind].bytes),
                       cell_ratio(census->kinds[kind].bytes, census->all.bytes));
    report_sort(report, &kinds, "size_bytes");
    return true;
}

const ReportClass summary_report = {
    .name = "summary",
    .summary = "producer, length, processes, events by kind, time by paradigm",
    .analyses = ANALYSES(&census_analysis, &comm_analysis),
    .wanted_next = &call_statistics_analysis,
    .tables = TABLES(&paradigms, &kinds),
    .build = build,
};
