/* report/check.txt: what is broken, where it first occurs, and the step that mends it. */
#include "reports/check/check.h"

#include "engine/producer.h"
#include "reports/grid.h"
#include "reports/waiting/waiting.h"
#include "sources/otf2.h"
#include "steps/repair/repair.h"
#include "steps/repair/strays.h"
#include "steps/shrink/sizes.h"

#include <inttypes.h>

enum { DAMAGES_SHOWN = 10 };

typedef struct {
    FaultCounts findings;
    GPtrArray *damages; /* see find_damage */
    uint64_t start, skew;
    struct {
        uint64_t before, lost;
    } kinds[EV_LIMIT]; /* the records, and how many fewer `repair` leaves; see weigh_losses */
} Checkup;

static void check_definitions(const View *view, FaultCounts *findings)
{
    while (view->input)
        view = view->input;
    if (otf2_archive(view))
        faults_add(findings, FAULT_DANGLING, otf2_archive(view)->dangling, NO_REF, 0);
}

/* In a view that can be read, time never runs backwards: so a stray is a first or last event. */
static bool check_times(View *lenient, Checkup *checkup, GError **error)
{
    const Timing *timing = view_timing(lenient, error);
    if (!timing && !error_is(*error, ERROR_DAMAGED))
        return false;
    g_clear_error(error);
    if (timing && !checkup->findings.of[FAULT_DAMAGED_FILE].count &&
        !strays_can_lie_in(timing->start, timing->end)) {
        checkup->start = timing->start;
        return true;
    }
    const StraysByLocation *locations = view_strays(lenient, error);
    if (!locations)
        return false;
    uint64_t start = UINT64_MAX;
    for (Ref location = 0; location < locations->count; location++) {
        const Strays *strays = &locations->at[location];
        faults_add(&checkup->findings, FAULT_STRAY_TIME, strays->has_strays, location,
                   strays->near);
        start = strays->has_events ? MIN(start, strays->first) : start;
    }
    /* Times count from the view's clock, unless damage hides that or a stray has set it. */
    checkup->start =
        timing && !checkup->findings.of[FAULT_STRAY_TIME].count ? timing->start : start;
    return true;
}

/* Dropping half operations can take most of a trace's messages, which users should know first. */
static bool weigh_losses(View *repaired, Checkup *checkup, GError **error)
{
    const FaultCount *of = checkup->findings.of;
    if (!of[FAULT_LONE_SEND].count && !of[FAULT_LONE_RECEIVE].count && !of[FAULT_NO_PEER].count &&
        !of[FAULT_LONE_REQUEST].count && !of[FAULT_PARTIAL_COLLECTIVE].count)
        return true;
    const Sizes *before = view_sizes(repaired->input, error);
    const Sizes *after = before ? view_sizes(repaired, error) : NULL;
    for (EventKind kind = 0; after && kind < EV_LIMIT; kind++) {
        uint64_t events = checkup->kinds[kind].before = before->kinds[kind].events;
        checkup->kinds[kind].lost = events - MIN(events, after->kinds[kind].events);
    }
    return after != NULL;
}

/* What is not whole is exactly what `repair` would mend, so it is run for its findings. */
static bool check_wholeness(View *lenient, Checkup *checkup, GError **error)
{
    g_autoptr(View) repaired = view_new(&repair_step.view, lenient, NULL);
    if (!view_define(repaired, error))
        return false;
    for (Ref location = 0; location < checkup->damages->len; location++)
        ((Repair *)repaired->data)->cut_short.at[location] =
            checkup->damages->pdata[location] != NULL;
    return repair_findings(repaired, &checkup->findings, error) &&
           weigh_losses(repaired, checkup, error);
}

/* Where nothing is damaged, the sweep is the one that waits.txt makes. */
static bool check_clocks(View *lenient, Checkup *checkup, GError **error)
{
    bool damaged = checkup->findings.of[FAULT_DAMAGED_FILE].count;
    const Waiting *waiting = view_waiting(damaged ? lenient : lenient->input, error);
    if (!waiting)
        return false;
    faults_join(&checkup->findings, &waiting->early);
    checkup->skew = waiting->skew;
    return true;
}

static void append_place(GString *text, View *view, const Checkup *checkup, Fault fault)
{
    const FaultCount *finding = &checkup->findings.of[fault];
    if (finding->location == NO_REF)
        return;
    const LocationInfo *place = &view_layout(view)->places.at[finding->location];
    if (place->rank != NO_REF && place->thread != NO_REF)
        g_string_append_printf(text, "rank %u thread %u", place->rank, place->thread);
    else
        g_string_append_printf(
            text, "location %" PRIu64,
            defs_word(view->defs, SPACE_LOCATION, finding->location, LOCATION_ID));
    if (finding->time >= checkup->start)
        g_string_append_printf(
            text, ", %s",
            show_seconds((double)(finding->time - checkup->start) / (double)view->defs->resolution)
                .text);
}

/* False if nothing is broken. */
static bool append_findings(GString *text, View *view, const Checkup *checkup)
{
    g_autoptr(Grid) grid = grid_new("<fault", "count", "<first on", "<mended by");
    size_t kinds = 0;
    for (Fault fault = 0; fault < FAULT_COUNT; fault++) {
        if (!checkup->findings.of[fault].count)
            continue;
        g_autoptr(GString) place = g_string_new(NULL);
        append_place(place, view, checkup, fault);
        grid_row(grid, fault_infos[fault].what, show_count(checkup->findings.of[fault].count).text,
                 place->str, fault_infos[fault].remedy);
        kinds++;
    }
    if (kinds)
        g_string_append_printf(text, "This view has %zu kind%s of fault.\n\n", kinds,
                               plural(kinds));
    grid_append(grid, text);
    return kinds > 0;
}

static void append_losses(GString *text, const Checkup *checkup)
{
    g_autoptr(Grid) grid = grid_new("<kind", "records", "removed", "share");
    for (EventKind kind = 0; kind < EV_LIMIT; kind++) {
        uint64_t before = checkup->kinds[kind].before, lost = checkup->kinds[kind].lost;
        if (lost)
            grid_row(grid, event_kinds[kind].schema.name, show_count(before).text,
                     show_count(lost).text, show_percent((double)lost, (double)before).text);
    }
    grid_append_section(grid, text, "repair drops what lacks its other half, and so would remove:");
    if (checkup->kinds[EV_MPI_IRECV_REQUEST].lost && checkup->findings.of[FAULT_LONE_SEND].count)
        report_say(text, "A receive request names its sender only when it completes. Where the "
                         "producer leaves completions out, as EZTrace does, the sends go too; "
                         "to study those, do without repair.");
}

static bool is_concealed(const View *view)
{
    return view && (view->conceals || is_concealed(view->input));
}

static void append_damages(GString *text, const View *view, const GPtrArray *damages)
{
    const char *previous = NULL;
    g_string_append(text, "\nThe counts cover each location as far as it can be read.\n");
    for (size_t i = 0, shown = 0; i < damages->len && !is_concealed(view); i++) {
        /* A step that looks across locations meets the same damage on all of them. */
        if (!damages->pdata[i] || !g_strcmp0(damages->pdata[i], previous))
            continue;
        previous = damages->pdata[i];
        g_string_append(text, "    ");
        text_append_plain(text, shown < DAMAGES_SHOWN ? previous : "and more");
        g_string_append_c(text, '\n');
        if (shown++ == DAMAGES_SHOWN)
            break;
    }
}

static void append_checkup(GString *text, View *view, const Checkup *checkup)
{
    if (!append_findings(text, view, checkup))
        report_say(text, "Nothing is broken. All events read, references are defined, calls are "
                         "balanced, messages, requests and collectives are whole, and the clocks "
                         "agree.");
    append_losses(text, checkup);
    if (checkup->findings.of[FAULT_DAMAGED_FILE].count)
        append_damages(text, view, checkup->damages);
    if (!checkup->skew)
        return;
    g_string_append_c(text, '\n');
    report_say(text,
               "The clocks disagree by at least %s. Use align=REGION if the processes share no "
               "epoch, and sync for what is left.",
               show_seconds((double)checkup->skew / (double)view->defs->resolution).text);
}

static bool render(const Target *target, GString *text, GError **error)
{
    g_autoptr(View) lenient = lenient_view_new(target->view);
    g_autoptr(GPtrArray) damages = g_ptr_array_new_with_free_func(g_free);
    Checkup checkup = {.damages = damages};
    check_definitions(target->view, &checkup.findings);
    if (!view_define(lenient, error) || !find_damage(lenient, &checkup.findings, damages, error) ||
        !check_times(lenient, &checkup, error) || !check_wholeness(lenient, &checkup, error) ||
        !check_clocks(lenient, &checkup, error))
        return false;
    append_checkup(text, target->view, &checkup);
    return true;
}

const FileClass check_report = {
    .name = "check.txt",
    .summary = "What is broken, where it first occurs, and the step that mends it.",
    .render = render,
};
