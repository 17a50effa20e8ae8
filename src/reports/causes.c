/* The report causes: whose work made others wait, directly or down a chain. */
#include "analysis/streams.h"
#include "comm/delays.h"
#include "reports/wait_states.h"

/* Less than one part in so many of the waiting is not worth a word. */
enum { LEAST_SHARE = 100 };

static const TableClass paths = {
    "paths",
    COLUMNS({"cost_s", CELL_SECONDS, "waiting"}, {"share", CELL_SHARE, "share"},
            {"direct_s", CELL_SECONDS, "direct", COLUMN_SPARSE},
            {"indirect_s", CELL_SECONDS, "indirect", COLUMN_SPARSE},
            {"rank", CELL_RANK, "rank", COLUMN_KEY}, {"uncut_rank", CELL_NUMBER, NULL, COLUMN_KEY},
            {"path", CELL_PATH, "call path", COLUMN_KEY}),
    "The work that makes others wait", 20};

static const TableClass chains = {
    "chains",
    COLUMNS({"passed_on_s", CELL_SECONDS, "passes on"}, {"waiting_s", CELL_SECONDS, "waits"},
            {"inherited_s", CELL_SECONDS, "for a waiter", COLUMN_SPARSE},
            {"path", CELL_PATH, "call path", COLUMN_KEY}),
    "The calls whose waiting makes others wait in turn", 5};

static const TableClass idle = {
    "idle",
    COLUMNS({"idle_threads_s", CELL_SECONDS, "idle"}, {"share", CELL_SHARE, "share"},
            {"direct_s", CELL_SECONDS, "direct", COLUMN_SPARSE},
            {"indirect_s", CELL_SECONDS, "indirect", COLUMN_SPARSE},
            {"rank", CELL_RANK, "rank", COLUMN_KEY}, {"uncut_rank", CELL_NUMBER, NULL, COLUMN_KEY},
            {"path", CELL_PATH, "call path", COLUMN_KEY}),
    "The serial work that leaves worker threads idle", 10};

static double waiting_cost(const RankCost *row)
{
    return row->ticks[DELAY_DIRECT] + row->ticks[DELAY_INDIRECT];
}

static double idle_cost(const RankCost *row)
{
    return row->ticks[DELAY_IDLE_DIRECT] + row->ticks[DELAY_IDLE_INDIRECT];
}

static void add_rows(Report *report, const Delays *delays)
{
    vec_each (row, &delays->costs.costs.rows) {
        Ref uncut = (Ref)row->key.b, rank = scope_own_rank(delays->scope, report->view, uncut);
        double cost = waiting_cost(row), idleness = idle_cost(row);
        if (cost > 0)
            report_row(report, &paths, TICKS(cost), cell_ratio(cost, delays->waiting),
                       TICKS(row->ticks[DELAY_DIRECT]), TICKS(row->ticks[DELAY_INDIRECT]),
                       UNCUT_RANK_CELLS(rank, uncut), NUMBER(row->key.a));
        if (idleness > 0)
            report_row(report, &idle, TICKS(idleness), cell_ratio(idleness, delays->idle_workers),
                       TICKS(row->ticks[DELAY_IDLE_DIRECT]), TICKS(row->ticks[DELAY_IDLE_INDIRECT]),
                       UNCUT_RANK_CELLS(rank, uncut), NUMBER(row->key.a));
    }
    vec_each (chain, &delays->chains) {
        report_row(report, &chains, TICKS(chain->passed_on), TICKS(chain->waiting),
                   TICKS(chain->inherited), NUMBER(chain->path));
    }
    report_sort(report, &paths, "cost_s");
    report_sort(report, &idle, "idle_threads_s");
    report_sort(report, &chains, "passed_on_s");
    ReportTable *table = report_table(report, "chains");
    for (size_t row = 0; row < table->rows; row++)
        vec_push(&table->hidden,
                 table_value(table, row, "passed_on_s").number * LEAST_SHARE <=
                     (double)delays->waiting / (double)report->view->defs->resolution);
}

/* Workers are always idle while MPI starts and ends, and nothing can be done about it. */
static void say_idle_workers(Report *report, const Delays *delays)
{
    const RankCost *worst = NULL;
    double ticks = 0;
    bool has_startup = false;
    vec_each (row, &delays->costs.costs.rows) {
        if (idle_cost(row) <= 0)
            continue;
        uint32_t number = report->paths->all.at[row->key.a].routine;
        const Routine *routine = &report->routines->all.at[number];
        if (routine_starts_mpi(routine) || routine_ends_mpi(routine)) {
            has_startup = true;
            continue;
        }
        ticks += idle_cost(row);
        worst = !worst || idle_cost(row) > idle_cost(worst) ? row : worst;
    }
    if (worst && ticks > (double)delays->waiting)
        report_say(report,
                   "Worker threads are idle for %s%s, which is more than all waiting. The largest "
                   "cause is %s on %s, with %s.",
                   show_ticks(report->view, ticks).text,
                   has_startup ? " outside MPI_Init and MPI_Finalize" : "",
                   report_path(report, (uint32_t)worst->key.a),
                   report_uncut_rank(report, delays->scope, (Ref)worst->key.b),
                   show_ticks(report->view, idle_cost(worst)).text);
}

static void say_answer(Report *report, const Delays *delays)
{
    View *view = report->view;
    const RankCost *worst = delays->costs.costs.rows.at;
    double indirect = 0;
    vec_each (row, &delays->costs.costs.rows) {
        worst = waiting_cost(row) > waiting_cost(worst) ? row : worst;
        indirect += row->ticks[DELAY_INDIRECT];
    }
    say_idle_workers(report, delays);
    if (!delays->waiting) {
        report_say(report, "No call is seen to wait, so there is no cause to name; waits.txt says "
                           "what could be judged.");
        return;
    }
    report_say(report, "The largest cause of waiting is %s on %s, with %s of %s (%s).",
               report_path(report, (uint32_t)worst->key.a),
               report_uncut_rank(report, delays->scope, (Ref)worst->key.b),
               show_ticks(view, waiting_cost(worst)).text, show_ticks(view, delays->waiting).text,
               show_percent(waiting_cost(worst), delays->waiting).text);
    if (worst->key.a == ROOT_PATH)
        report_say(report, "That is time which no call covers: before a rank's first, between two, "
                           "or in code that is not recorded.");
    if (indirect * LEAST_SHARE > (double)delays->waiting)
        report_say(report,
                   "%s of all waiting is indirect: it is for a partner that had to wait itself.",
                   show_percent(indirect, delays->waiting).text);
}

static void add_remarks(Report *report, const Delays *delays)
{
    View *view = report->view;
    if (delays->unexplained * LEAST_SHARE > delays->waiting)
        report_warn(report,
                    "For %s of the waiting, no record says which thread was waited for. It is "
                    "charged to the calls that wait.",
                    show_ticks(view, delays->unexplained).text);
    if (delays->estimated * LEAST_SHARE > delays->waiting)
        report_note(report,
                    "For %s of the waiting, the partners had last synchronized long before, and "
                    "only their latest work was compared.",
                    show_ticks(view, delays->estimated).text);
    if (view_is_cut(view))
        report_note(report, "A cause may lie before this view, or on a rank that it leaves out, "
                            "which text shows as a dash.");
    if (delays->costs.has_minor_calls)
        report_note_minor_costs(report);
}

static bool build(Report *report, View *view, GError **error)
{
    const Delays *delays = view_delays(view, error);
    if (!delays || !report_warn_of_wait_states(report, delays->states, error))
        return false;
    report->paths = &delays->costs.paths;
    add_rows(report, delays);
    report_fact(report, "waiting_s", CELL_SECONDS, NULL, TICKS(delays->waiting));
    report_fact(report, "unexplained_s", CELL_SECONDS, NULL, TICKS(delays->unexplained));
    report_fact(report, "estimated_s", CELL_SECONDS, NULL, TICKS(delays->estimated));
    report_fact(report, "idle_threads_s", CELL_SECONDS, NULL, TICKS(delays->idle_workers));
    say_answer(report, delays);
    add_remarks(report, delays);
    return true;
}

static bool applies(View *view)
{
    extern const ReportClass waits_report;
    return waits_report.applies(view);
}

const ReportClass causes_report = {
    .name = "causes",
    .summary = "whose work made others wait, directly or down a chain",
    .applies = applies,
    .analyses = WAIT_STATE_ANALYSES,
    .tables = TABLES(&paths, &chains, &idle),
    .build = build,
};
