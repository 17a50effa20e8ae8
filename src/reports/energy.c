/* The report energy: joules by metric, region and iteration. */
#include "analysis/energy_use.h"
#include "analysis/streams.h"
#include "comm/iterations.h"
#include "reports/report.h"

static const TableClass metrics = {
    "metrics",
    COLUMNS({"metric", CELL_TEXT, "metric", COLUMN_KEY}, {"node", CELL_TEXT, "node", COLUMN_KEY},
            {"energy_j", CELL_REAL, "joules"}, {"mean_w", CELL_REAL, "mean watts"},
            {"covered_s", CELL_SECONDS, "over"}, {"counted", CELL_TEXT, "in total"},
            {"rank", CELL_RANK, "GPU of rank"}, {"device", CELL_TEXT}),
    NULL, 40};

static const TableClass regions = {
    "regions",
    COLUMNS({"region", CELL_TEXT, "region", COLUMN_KEY}, {"on", CELL_TEXT, "on", COLUMN_KEY},
            {"energy_j", CELL_REAL, "joules"}, {"share", CELL_SHARE, "share"}),
    "By region, exclusive", 20};

static const TableClass rounds = {
    "iterations",
    COLUMNS({"number", CELL_NUMBER, "number", COLUMN_KEY}, {"region", CELL_TEXT, "region"},
            {"energy_j", CELL_REAL, "joules"}, {"share", CELL_SHARE, "share"}),
    "By iteration", 40};

/* What is less than this part of the total is rounding. */
#define NEGLIGIBLE 1e-9

/* The meters for which something holds. */
typedef struct {
    size_t count;
    const Meter *first;
} MeterTally;

static void tally(MeterTally *tally, const Meter *meter, bool holds)
{
    if (holds && !tally->count++)
        tally->first = meter;
}

static const char *name_meters(Report *report, MeterTally tally)
{
    const char *name = report_name(report, tally.first->name);
    g_autofree char *names =
        g_strdup_printf("%s and %s more", name, show_count(tally.count - 1).text);
    return tally.count > 1 ? g_string_chunk_insert(report->strings, names) : name;
}

static void warn_of_meters(Report *report, const Meters *meters, const EnergyUse *use)
{
    MeterTally partial = {0}, reset = {0}, ambiguous = {0}, untied = {0}, unused = {0}, spare = {0};
    MeterTally unknown = {0};
    vec_each (meter, &meters->all) {
        const MeterUse *own = &use->meters.at[meter - meters->all.at];
        const Consumer *consumer = &meters->consumers.at[meter->consumer];
        bool counts = own->is_in_view && meter->is_counted;
        tally(&partial, meter,
              own->is_in_view && (meter->is_counted || !meter->covered.count) &&
                  own->covered < own->ticks - own->ticks / 20);
        tally(&reset, meter, counts && meter->resets);
        tally(&ambiguous, meter, counts && consumer->is_ambiguous);
        tally(meter->has_gpu_id ? &unknown : &untied, meter,
              counts && consumer->is_device && !consumer->is_one_gpu);
        tally(&unused, meter, counts && !consumer->locations.count && !consumer->is_ambiguous);
        tally(&spare, meter, own->is_in_view && !meter->is_counted && meter->covered.count);
    }
    if (partial.count) {
        const MeterUse *own = &use->meters.at[partial.first - meters->all.at];
        report_warn(report,
                    "Samples cover only %s of this view for %s. The rest counts as no energy.",
                    show_percent((double)own->covered, (double)own->ticks).text,
                    name_meters(report, partial));
    }
    if (reset.count)
        report_warn(
            report,
            "The total falls in %s, as at a reset or wrap. Those intervals count as no energy.",
            name_meters(report, reset));
    if (ambiguous.count)
        report_warn(
            report,
            "Several hosts have a GPU with the number of %s. Give the log a column host, or "
            "the step metrics its node:GLOB.",
            name_meters(report, ambiguous));
    if (unknown.count)
        report_warn(report,
                    "Cannot tell which device goes with %s, as the trace has no such UUID or bus "
                    "id. All GPUs of the node share that energy. Give the log a column index.",
                    name_meters(report, unknown));
    if (unused.count)
        report_note(
            report,
            "The trace has no work on the device or node of %s. That energy is in the total.",
            name_meters(report, unused));
    if (untied.count)
        report_note(report,
                    "No GPU's number comes with %s, so all GPUs of the node share that energy.",
                    name_meters(report, untied));
    if (spare.count)
        report_note(report,
                    "The total leaves out %s, as other metrics measure the same or the whole node.",
                    name_meters(report, spare));
}

static void warn_of_units(Report *report)
{
    const Defs *defs = report->view->defs;
    for (Ref member = 0; member < defs_count(defs, SPACE_MEMBER); member++) {
        EnergyUnit unit = member_energy_unit(defs, member);
        if (unit.quantity && !unit.factor) {
            report_warn(report,
                        "Metrics without a unit are left out, such as %s. In a CSV file, write it "
                        "as in \"power [W]\".",
                        report_name(report, defs_name(defs, SPACE_MEMBER, member)));
            return;
        }
    }
}

/* Gives the sum of the mean power of those that are counted. */
static double add_meters(Report *report, const Scope *scope, const Meters *meters,
                         const EnergyUse *use)
{
    const Defs *defs = scope->uncut->defs;
    const Streams *streams = view_streams(scope->uncut, NULL);
    double watts = 0;
    vec_each (meter, &meters->all) {
        const MeterUse *own = &use->meters.at[meter - meters->all.at];
        const Consumer *consumer = &meters->consumers.at[meter->consumer];
        if (!own->is_in_view)
            continue;
        Ref stream = NO_REF;
        vec_each (location, &consumer->locations)
            if (consumer->is_one_gpu && stream == NO_REF &&
                scope->locations.at[*location] != NO_REF)
                stream = *location;
        Cell mean = cell_ratio(own->joules * (double)defs->resolution, (double)own->covered);
        report_row(
            report, &metrics, TEXT(meter->name), TEXT(defs_name(defs, SPACE_NODE, meter->node)),
            own->covered ? NUMBER(own->joules) : UNKNOWN, mean, TICKS(own->covered),
            TEXT(meter->is_counted ? "yes" : "no"),
            cell_ref(scope_rank(scope, report->view, stream)),
            TEXT(stream == NO_REF ? NULL
                                  : streams->devices.at[streams->device_of.at[stream]].name));
        watts += meter->is_counted && own->covered ? mean.number : 0;
    }
    return watts;
}

static void add_region(Report *report, const char *name, const char *user, double joules,
                       double total)
{
    if (fabs(joules) > NEGLIGIBLE * fabs(total))
        report_row(report, &regions, TEXT(name), TEXT(user), NUMBER(joules),
                   cell_ratio(joules, total));
}

static void add_regions(Report *report, const Routines *routines, const EnergyUse *use)
{
    for (EnergyUser user = 0; user < USER_COUNT; user++)
        for (size_t i = 0; i < routines->all.count; i++)
            add_region(
                report, user == USER_DEVICES && i == OUTSIDE ? "(idle)" : routines->all.at[i].name,
                user == USER_DEVICES ? "device" : "host", use->routines[user].at[i], use->joules);
    add_region(report, "(other work)", "", use->elsewhere, use->joules);
    report_sort(report, &regions, "energy_j");
}

static void add_rounds(Report *report, const Iterations *iterations, const Routines *routines,
                       const EnergyUse *use)
{
    vec_each (joules, &use->periods) {
        size_t index = (size_t)(joules - use->periods.at);
        if (fabs(*joules) > NEGLIGIBLE * fabs(use->joules))
            report_row(report, &rounds, NUMBER(index + 1),
                       TEXT(routines->all.at[iterations->all.at[index].routine].name),
                       NUMBER(*joules), cell_ratio(*joules, use->joules));
    }
}

static void say_answer(Report *report, const EnergyUse *use, double watts)
{
    const ReportTable *top = report_table(report, regions.name);
    if (use->joules >= 1000 && use->joules < 1e18)
        report_say(report, "This view uses %s J, at a mean of %.1f W.",
                   show_count((uint64_t)round(use->joules)).text, watts);
    else
        report_say(report, "This view uses %.4g J, at a mean of %.1f W.", use->joules, watts);
    for (size_t row = 0; row < top->rows; row++) {
        const char *name = table_value(top, row, "region").text;
        if (*name == '(')
            continue;
        report_say(report, "The region that takes the most is %s: %s.", report_name(report, name),
                   show_percent(table_value(top, row, "energy_j").number, use->joules).text);
        break;
    }
    report_note(report,
                "The calls or kernels that run at one time share its energy equally. Those that "
                "are shorter than the time between two samples get that time's mean power.");
}

static bool build(Report *report, View *view, GError **error)
{
    const Iterations *iterations = view_iterations(view, error);
    if (!iterations)
        return false;
    const Scope *scope = iterations->scope;
    auto_vec TimeSpans periods = {0};
    g_auto(EnergyUse) use = {0};
    vec_each (iteration, &iterations->all)
        vec_push(&periods, {iteration->from, iteration->to});
    if (!energy_use_find(&use, scope, &periods, error))
        return false;
    const Meters *meters = view_meters(scope->uncut, NULL);
    const Routines *routines = view_routines(scope->uncut, NULL);
    bool is_known = false;
    vec_each (meter, &use.meters)
        is_known |= meter->covered > 0;
    warn_of_units(report);
    warn_of_meters(report, meters, &use);
    double watts = add_meters(report, scope, meters, &use);
    report_fact(report, "energy_j", CELL_REAL, NULL, is_known ? NUMBER(use.joules) : UNKNOWN);
    report_fact(report, "mean_w", CELL_REAL, NULL, is_known ? NUMBER(watts) : UNKNOWN);
    if (!is_known) {
        report_say(report,
                   "The energy is not known: no samples of power or energy cover this view.");
        return true;
    }
    report_warn_of_removed_calls(report);
    add_regions(report, routines, &use);
    add_rounds(report, iterations, routines, &use);
    say_answer(report, &use, watts);
    return true;
}

const ReportClass energy_report = {
    .name = "energy",
    .summary = "joules by metric, region and iteration",
    .applies = view_has_meters,
    .analyses = ANALYSES(&meter_analysis, &call_log_analysis, &comm_analysis, &device_analysis),
    .tables = TABLES(&metrics, &regions, &rounds),
    .build = build,
};
