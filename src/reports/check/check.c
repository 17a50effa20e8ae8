/* report/check.txt: what is broken, where it first occurs, and the step that mends it. */
#include "reports/check/check.h"

#include "analysis/tallies.h"
#include "faults/mend.h"
#include "faults/strays.h"
#include "reports/registry.h"
#include "sources/chrome/format.h"
#include "sources/otf2.h"

#include <inttypes.h>

enum { DAMAGES_SHOWN = 10 };

typedef struct {
    FaultCounts counts;
    GPtrArray *damages; /* see find_damage */
    uint64_t start, skew;
    OperationLosses losses;
} Checkup;

static void check_definitions(const View *view, FaultCounts *counts)
{
    while (view->input)
        view = view->input;
    if (otf2_archive(view))
        faults_add(counts, FAULT_DANGLING, otf2_archive(view)->dangling, NO_REF, 0);
    faults_add(counts, FAULT_STRAY_TIME, chrome_lost_times(view), NO_REF, 0);
}

/* In a view that can be read, time never runs backwards: so a stray is a first or last event. */
static bool check_times(View *readable, Checkup *checkup, GError **error)
{
    const Timing *timing = view_timing(readable, error);
    if (!timing && !error_is(*error, ERROR_DAMAGED))
        return false;
    g_clear_error(error);
    if (timing && !checkup->counts.of[FAULT_DAMAGED_FILE].count &&
        !strays_can_lie_in(timing->start, timing->end)) {
        checkup->start = timing->start;
        return true;
    }
    const StraysByLocation *locations = view_strays(readable, error);
    if (!locations)
        return false;
    uint64_t start = UINT64_MAX;
    for (Ref location = 0; location < locations->count; location++) {
        const Strays *strays = &locations->at[location];
        faults_add(&checkup->counts, FAULT_STRAY_TIME, strays->has_strays, location, strays->near);
        start = strays->has_events ? MIN(start, strays->first) : start;
    }
    /* Times count from the view's clock, unless damage hides that or a stray has set it. */
    checkup->start = timing && !checkup->counts.of[FAULT_STRAY_TIME].count ? timing->start : start;
    return true;
}

static bool check_wholeness(View *readable, Checkup *checkup, GError **error)
{
    static const ViewClass class = MENDING_VIEW();
    g_autoptr(View) mended = view_new(&class, readable, NULL);
    if (!view_define(mended, error))
        return false;
    Bytes cut_short = {0};
    for (Ref location = 0; location < checkup->damages->len; location++)
        vec_push(&cut_short, checkup->damages->pdata[location] != NULL);
    mending_prepare(mended, cut_short);
    if (!mending_count_faults(mended, &checkup->counts, error))
        return false;
    checkup->losses = mending_survey(mended, NULL)->operations.losses;
    return true;
}

static void add_skew(Checkup *checkup, const CommModel *model, Fault fault, const Skew *skew)
{
    if (skew->count)
        faults_add(&checkup->counts, fault, skew->count, skew->first.location,
                   comm_at(model, skew->first)->time);
}

static bool check_clocks(View *readable, Checkup *checkup, GError **error)
{
    if (!view_nesting(readable, NULL)->has_operations && !comm_analysis.applies(readable))
        return true;
    const CommModel *model = view_comm(readable, error);
    if (!model)
        return false;
    add_skew(checkup, model, FAULT_EARLY_RECEIVE, &model->totals.early_receives);
    add_skew(checkup, model, FAULT_EARLY_COLLECTIVE, &model->totals.early_collectives);
    checkup->skew = comm_skew(model);
    return true;
}

static const TableClass faults = {
    "faults", COLUMNS({"fault", CELL_TEXT, "fault", COLUMN_KEY}, {"count", CELL_COUNT, "count"},
                      {"location", CELL_TEXT, "first on"}, {"time_s", CELL_SECONDS, "at"},
                      {"remedy", CELL_TEXT, "mended by"})};

static const TableClass losses = {
    "losses",
    COLUMNS({"kind", CELL_TEXT, "kind", COLUMN_KEY}, {"records", CELL_COUNT, "records"},
            {"removed", CELL_COUNT, "removed"}, {"share", CELL_SHARE, "share"}),
    "repair drops what lacks its other half, and so would remove these and their tests:"};

static void add_faults(Report *report, const Checkup *checkup)
{
    for (Fault fault = 0; fault < FAULT_COUNT; fault++) {
        const FaultCount *found = &checkup->counts.of[fault];
        bool is_placed = found->location != NO_REF;
        if (found->count)
            report_row(report, &faults, TEXT(fault_infos[fault].what), NUMBER(found->count),
                       TEXT(is_placed ? report_location(report, found->location) : NULL),
                       is_placed && found->time >= checkup->start
                           ? TICKS(found->time - checkup->start)
                           : UNKNOWN,
                       TEXT(fault_infos[fault].remedy));
    }
    size_t kinds = report_table(report, "faults")->rows;
    report_fact(report, "faults", CELL_COUNT, NULL, NUMBER(kinds));
    report_fact(report, "skew_s", CELL_SECONDS, NULL, TICKS(checkup->skew));
    if (kinds)
        report_say(report, "This view has %zu kind%s of fault.", kinds, plural(kinds));
    else
        report_say(report, "Nothing is broken. All events read, references are defined, calls are "
                           "balanced, messages, requests and collectives are whole, and the clocks "
                           "agree.");
    if (checkup->skew)
        report_say(report,
                   "The clocks disagree by at least %s. Use align=REGION if the processes share no "
                   "epoch, and sync for what is left.",
                   show_ticks(report->view, (double)checkup->skew).text);
}

/* Dropping half operations can take most of a trace's messages, which users should know first. */
static void add_losses(Report *report, const Checkup *checkup)
{
    for (EventKind kind = 0; kind < EV_LIMIT; kind++) {
        uint64_t before = checkup->losses.records[kind], lost = checkup->losses.dropped[kind];
        if (lost)
            report_row(report, &losses, TEXT(event_kinds[kind].schema.name), NUMBER(before),
                       NUMBER(lost), cell_ratio(lost, before));
    }
    if (checkup->losses.dropped[EV_MPI_IRECV_REQUEST] && checkup->counts.of[FAULT_LONE_SEND].count)
        report_note(report, "A receive request names its sender only when it completes, so the "
                            "send to one that never does goes too.");
    if (checkup->counts.of[FAULT_UNRECORDED_RECEIVE].count)
        report_note(report, "The producer leaves out receives or their completions, as EZTrace "
                            "does. Its sends cannot be matched, and repair keeps them.");
}

static bool is_concealed(const View *view)
{
    return view && (view->conceals || is_concealed(view->input));
}

static void add_damages(Report *report, const GPtrArray *damages)
{
    const char *previous = NULL;
    report_note(report, "The counts cover each location as far as it can be read.");
    for (size_t i = 0, shown = 0; i < damages->len && !is_concealed(report->view); i++) {
        /* A step that looks across locations meets the same damage on all of them. */
        if (!damages->pdata[i] || !g_strcmp0(damages->pdata[i], previous))
            continue;
        previous = damages->pdata[i];
        report_note(report, "%s", shown < DAMAGES_SHOWN ? previous : "and more");
        if (shown++ == DAMAGES_SHOWN)
            break;
    }
}

static bool build(Report *report, View *view, GError **error)
{
    g_autoptr(View) lenient = lenient_view_new(view);
    g_autoptr(GPtrArray) damages = g_ptr_array_new_with_free_func(g_free);
    Checkup checkup = {.damages = damages};
    check_definitions(view, &checkup.counts);
    const Tallies *tallies =
        reports_analyse(view, report->class->analyses, error) ? view_tallies(view, error) : NULL;
    if (!tallies && !error_is(*error, ERROR_DAMAGED))
        return false;
    g_clear_error(error);
    g_ptr_array_set_size(damages, (int)view_location_count(view));
    if ((!tallies || tallies->has_undefined || tallies->has_unknown) &&
        (!view_define(lenient, error) || !find_damage(lenient, &checkup.counts, damages, error)))
        return false;
    /* Where nothing is damaged, the analyses are those that other reports use. */
    View *readable = checkup.counts.of[FAULT_DAMAGED_FILE].count ? lenient : view;
    if (!check_times(readable, &checkup, error) || !check_wholeness(readable, &checkup, error) ||
        !check_clocks(readable, &checkup, error))
        return false;
    add_faults(report, &checkup);
    add_losses(report, &checkup);
    if (checkup.counts.of[FAULT_DAMAGED_FILE].count)
        add_damages(report, damages);
    return true;
}

const ReportClass check_report = {
    .name = "check",
    .summary = "what is broken, where it first occurs, and the step that mends it",
    .analyses = ANALYSES(&tally_analysis, MENDING_ANALYSES),
    .stands_alone = true,
    .tables = TABLES(&faults, &losses),
    .build = build,
};
