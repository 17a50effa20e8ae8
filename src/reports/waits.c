/* The report waits: who waits, where, and how. */
#include "comm/waits.h"

#include "analysis/profile.h"
#include "analysis/streams.h"
#include "base/keyed.h"
#include "reports/registry.h"
#include "reports/warnings.h"

#include <otf2/otf2.h>

/* Less than one part in so many of the run is not worth a warning. */
enum { LEAST_UNJUDGED_SHARE = 100 };

static const TableClass causes = {
    "causes",
    COLUMNS({"cause", CELL_TEXT, "cause", COLUMN_KEY}, {"waiting_s", CELL_SECONDS, "waiting"},
            {"share", CELL_SHARE, "share"}, {"calls", CELL_COUNT, "calls"},
            {"longest_s", CELL_SECONDS, "longest"}, {"meaning", CELL_TEXT, "meaning"}),
    "By cause"};

static const TableClass call_paths = {
    "callpaths",
    COLUMNS({"cause", CELL_TEXT, "cause", COLUMN_KEY}, {"waiting_s", CELL_SECONDS, "waiting"},
            {"calls", CELL_COUNT, "calls"}, {"longest_s", CELL_SECONDS, "longest"},
            {"path", CELL_PATH, "call path", COLUMN_KEY}),
    "By call path", 40};

/* Text has these summed over ranks. */
static const TableClass paths = {
    "paths", COLUMNS({"path", CELL_PATH, NULL, COLUMN_KEY}, {"rank", CELL_RANK, NULL, COLUMN_KEY},
                     {"cause", CELL_TEXT, NULL, COLUMN_KEY}, {"waiting_s", CELL_SECONDS},
                     {"calls", CELL_COUNT}, {"longest_s", CELL_SECONDS})};

static const TableClass ranks = {"ranks",
                                 COLUMNS({"rank", CELL_RANK, "rank", COLUMN_KEY},
                                         {"caused_s", CELL_SECONDS, "others wait for it"},
                                         {"waiting_s", CELL_SECONDS, "it waits"},
                                         {"share", CELL_SHARE, "of its time"}),
                                 "By rank, from the one that is waited for most", 16};

static const TableClass mpi_parts = {
    "mpi",
    COLUMNS({"part", CELL_TEXT, "part", COLUMN_KEY}, {"time_s", CELL_SECONDS, "time"},
            {"share", CELL_SHARE, "share"}, {"meaning", CELL_TEXT, "meaning"}),
    "The time in MPI"};

static const TableClass unjudged_regions = {
    "unjudged",
    COLUMNS({"region", CELL_TEXT, "region", COLUMN_KEY}, {"unjudged_s", CELL_SECONDS, "unjudged"}),
    "MPI time that no rule explains, or whose partners are not recorded", 5};

typedef struct {
    Sum all, waiting, startup, unjudged;
} MpiTime;

/* Has diagnose given the waits of this cause a call of their own? */
static bool has_wait_calls(const Routines *routines, const Profile *profile, WaitCause cause)
{
    const char *name = wait_causes[cause].name;
    size_t last = vec_bisect(&routines->all, each,
                             each == routines->all.at || strcmp(each->name, name) <= 0) -
                  1;
    const Routine *routine = &routines->all.at[last];
    return routine->is_wait_call && g_str_equal(routine->name, name) &&
           profile->routines.at[last].by_location.sum;
}

static MpiTime add_mpi_time(Report *report, const Waits *waits, const Profile *profile)
{
    const Routine *routines = waits->routines->all.at;
    MpiTime time = {0};
    auto_vec VEC(Sum) waited = {0}, in_wait_calls = {0};
    vec_pad(&waited, waits->routines->all.count);
    vec_pad(&in_wait_calls, waited.count);
    vec_each (row, &waits->paths) {
        uint32_t routine = path_waits_routine(waits, row);
        waited.at[routine] += row->total.ticks;
        if (has_wait_calls(waits->routines, profile, path_waits_cause(row)))
            in_wait_calls.at[routine] += row->total.ticks;
    }
    vec_each (routine, &profile->order) {
        if (routines[*routine].work != WORK_MPI || routines[*routine].is_wait_call)
            continue;
        /* A call's waiting may go on in the calls that it makes. */
        Sum own = MAX(profile->routines.at[*routine].by_location.sum + in_wait_calls.at[*routine],
                      waited.at[*routine]);
        Sum unjudged = own - MIN(own, waits->judged.at[*routine]);
        time.all += own;
        time.waiting += waited.at[*routine];
        if (!routine_communicates(&routines[*routine])) {
            time.startup += own - waited.at[*routine];
        } else if (unjudged) {
            time.unjudged += unjudged;
            report_row(report, &unjudged_regions, TEXT(routines[*routine].name), TICKS(unjudged));
        }
    }
    report_sort(report, &unjudged_regions, "unjudged_s");
    const struct {
        const char *name, *meaning;
        Sum ticks;
    } parts[] = {
        {"waiting", "for a partner that is late", time.waiting},
        {"transfer", "after all partners have come",
         time.all - time.waiting - time.startup - time.unjudged},
        {"startup", "in MPI_Init and MPI_Finalize", time.startup},
        {"unjudged", "it may be either", time.unjudged},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(parts) && time.all; i++)
        report_row(report, &mpi_parts, TEXT(parts[i].name), TICKS(parts[i].ticks),
                   cell_ratio(parts[i].ticks, time.all), TEXT(parts[i].meaning));
    return time;
}

static void free_paths(void *joined)
{
    call_paths_clear(joined);
    g_free(joined);
}

static void add_paths(Report *report, const Waits *waits)
{
    auto_vec Indices numbers = {0};
    KEYED(PathWaits) joined = {0};
    report->paths = report->owned = g_new0(CallPaths, 1);
    report->free_owned = free_paths;
    call_paths_import_joined(report->owned, &waits->model->paths, waits->routines, &numbers);
    vec_each (row, &waits->paths) {
        uint64_t path = numbers.at[path_waits_path(row)];
        wait_total_add(&keyed_row(&joined, {path << 32 | path_waits_cause(row), row->key.b})->total,
                       row->total);
    }
    keyed_sort(&joined);
    WaitTotal sum = {0};
    vec_each (row, &joined.rows) {
        Cell path = NUMBER(path_waits_path(row)),
             cause = TEXT(wait_causes[path_waits_cause(row)].name);
        report_row(report, &paths, path, cell_ref((Ref)row->key.b), cause, TICKS(row->total.ticks),
                   NUMBER(row->total.count), TICKS(row->total.longest));
        wait_total_add(&sum, row->total);
        if (row == vec_last(&joined.rows) || row[1].key.a != row->key.a) {
            report_row(report, &call_paths, cause, TICKS(sum.ticks), NUMBER(sum.count),
                       TICKS(sum.longest), path);
            sum = (WaitTotal){0};
        }
    }
    keyed_clear(&joined);
    report_sort(report, &paths, "waiting_s");
    report_sort(report, &call_paths, "waiting_s");
    for (WaitCause cause = 0; cause < CAUSE_COUNT; cause++) {
        const WaitTotal *total = &waits->causes[cause];
        if (total->ticks)
            report_row(report, &causes, TEXT(wait_causes[cause].name), TICKS(total->ticks),
                       cell_ratio(total->ticks, waits->all.ticks), NUMBER(total->count),
                       TICKS(total->longest), TEXT(wait_causes[cause].meaning));
    }
    report_sort(report, &causes, "waiting_s");
}

/* Gives the time of all threads and of the streams that wait, which is the base of every share. */
static Sum add_ranks(Report *report, const Waits *waits, const Profile *profile)
{
    auto_vec VEC(Sum) times = {0};
    Sum all = 0;
    vec_pad(&times, waits->ranks.count);
    for (Ref location = 0; location < profile->locations.count; location++) {
        const LocationInfo *place = &view_layout(report->view)->places.at[location];
        if (place->rank != NO_REF && (place->thread != NO_REF || waits->has_waited.at[location]))
            times.at[place->rank] += location_time(&profile->locations.at[location]);
    }
    for (Ref rank = 0; rank < times.count; rank++) {
        const RankWaits *own = &waits->ranks.at[rank];
        all += times.at[rank];
        if (own->caused || own->waited)
            report_row(report, &ranks, NUMBER(rank), TICKS(own->caused), TICKS(own->waited),
                       cell_ratio(own->waited, times.at[rank]));
    }
    report_sort(report, &ranks, "caused_s");
    return all;
}

static const char *whose_time(View *view)
{
    return view_has_threads(view) ? "threads'" : "ranks'";
}

static void warn_of_unjudged(Report *report, const Report *waits)
{
    double unjudged = report_find_fact(waits, "unjudged_s")->number;
    double time = report_find_fact(waits, "time_s")->number;
    if (unjudged * LEAST_UNJUDGED_SHARE > time)
        report_warn_first(
            report,
            "%s of MPI time could not be judged, which is %s of the %s time. The most is "
            "in %s. Any of it may be waiting.",
            show_seconds(unjudged).text, show_percent(unjudged, time).text,
            whose_time(report->view),
            report_name(report, table_value(report_table(waits, "unjudged"), 0, "region").text));
}

static void say_answer(Report *report, const Waits *waits, MpiTime mpi, Sum time)
{
    View *view = report->view;
    const char *whose = whose_time(view);
    const CommTotals *totals = &waits->model->totals;
    if (waits->all.ticks) {
        const ReportTable *worst = report_table(report, "callpaths");
        report_say(report, "Waiting for partners takes %s%s, which is %s of the %s time.",
                   mpi.unjudged > waits->all.ticks ? "at least " : "",
                   show_ticks(view, waits->all.ticks).text,
                   show_percent(waits->all.ticks, time).text, whose);
        report_say(report, "The most is lost in %s: %s (%s).",
                   report_path(report, (uint32_t)table_value(worst, 0, "path").number),
                   show_seconds(table_value(worst, 0, "waiting_s").number).text,
                   table_value(worst, 0, "cause").text);
    } else if (waits->judged_calls) {
        report_say(report, "No call %swaits for a partner.",
                   mpi.unjudged ? "that could be judged " : "");
    } else {
        report_say(report,
                   "Nothing could be judged: this view has no call that communicates with a "
                   "recorded partner.");
    }
    if (waits->judged_calls && (totals->messages || totals->collectives))
        report_note(report, "Judged from %s message%s and %s collective%s%s.",
                    show_count(totals->messages).text, plural(totals->messages),
                    show_count(totals->collectives).text, plural(totals->collectives),
                    view_is_cut(view) ? " of the uncut trace" : "");
}

static bool build(Report *report, View *view, GError **error)
{
    const Waits *waits = view_waits(view, error);
    if (!waits)
        return false;
    const Profile *profile = view_profile(view, NULL);
    report->routines = waits->routines;
    report_warn_of_removed_calls(report);
    add_paths(report, waits);
    MpiTime mpi = add_mpi_time(report, waits, profile);
    Sum time = add_ranks(report, waits, profile);
    report_fact(report, "waiting_s", CELL_SECONDS, NULL, TICKS(waits->all.ticks));
    report_fact(report, "mpi_s", CELL_SECONDS, NULL, TICKS(mpi.all));
    report_fact(report, "unjudged_s", CELL_SECONDS, NULL, TICKS(mpi.unjudged));
    report_fact(report, "time_s", CELL_SECONDS, NULL, TICKS(time));
    report_fact(report, "idle_threads_s", CELL_SECONDS, NULL, TICKS(profile->idle));
    warn_of_unjudged(report, report);
    say_answer(report, waits, mpi, time);
    return true;
}

static bool applies(View *view)
{
    return comm_analysis.applies(view) &&
           (view_has_mpi(view) || view_has_threads(view) || view_has_streams(view));
}

const ReportClass waits_report = {
    .name = "waits",
    .summary = "who waits for a partner, where and how: MPI, RMA, threads and accelerators",
    .applies = applies,
    .analyses = ANALYSES(&comm_analysis),
    .tables = TABLES(&causes, &call_paths, &paths, &ranks, &mpi_parts, &unjudged_regions),
    .build = build,
};

bool report_warn_of_unjudged(Report *report, GError **error)
{
    if (!applies(report->view))
        return true;
    const Report *waits = view_report(report->view, &waits_report, error);
    if (waits)
        warn_of_unjudged(report, waits);
    return waits != NULL;
}
