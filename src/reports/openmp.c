/* The report openmp. */
#include "base/keyed.h"
#include "reports/profile.h"

#include <otf2/otf2.h>

/* A parallel region on one thread. */
typedef struct {
    Key key; /* its routine */
    uint64_t calls, ticks, waiting, open;
} ThreadShare;

typedef struct {
    KEYED(ThreadShare) shares;
    uint64_t waited; /* on this thread so far */
    CallStack stack;
} OpenmpState;

typedef struct {
    Key key;
    uint64_t runs, threads; /* the most that a thread, and a rank, has */
    Sum ticks, waiting;
    Spread work;                 /* by location */
    double mean_work, most_work; /* of a rank's threads, summed over ranks */
} ParallelRegion;

typedef KEYED(ParallelRegion) ParallelRegions;

typedef struct {
    OpenmpState *state;
    const Routines *routines;
} OpenmpWalk;

INLINED void follow(void *data, CallTransition move)
{
    const OpenmpWalk *walk = data;
    OpenmpState *state = walk->state;
    /* A thread that runs a task does not wait, even where the task's calls are not in the view. */
    if (routine_at(walk->routines, ((PlainCall *)move.top)->slot)->work == WORK_THREADING &&
        (uint8_t *)move.top >= state->stack.frames.at + state->stack.base)
        state->waited += move.ticks;
    if (LIKELY(routine_at(walk->routines, move.slot)->role != OTF2_REGION_ROLE_PARALLEL) ||
        !move.direction)
        return;
    ThreadShare *share = keyed_row(&state->shares, {routine_of(walk->routines, move.slot), 0});
    uint64_t sign = (uint64_t)(int64_t)move.direction;
    share->open += sign;
    if (share->open != (move.direction > 0))
        return;
    share->calls += move.direction > 0 && move.cause == CALL_RECORDED;
    share->ticks -= sign * move.time;
    share->waiting -= sign * state->waited;
}

static bool feed(void *state, const AnalysisInput *input, GError **error G_GNUC_UNUSED)
{
    OpenmpWalk walk = {state, input->routines};
    walk_calls(&walk.state->stack, PlainCall, input->batch, follow, &walk);
    if (input->is_last)
        walk_calls_to_end(&walk.state->stack, PlainCall, follow, &walk);
    return true;
}

static void add_rank(void *result, const RankStates *rank)
{
    ParallelRegions own = {0};
    for (size_t i = 0; i < rank->count; i++) {
        vec_each (share, &((const OpenmpState *)rank->states)[i].shares.rows) {
            ParallelRegion *all = keyed_row((ParallelRegions *)result, share->key);
            all->runs = MAX(all->runs, share->calls);
            all->ticks += share->ticks;
            all->waiting += share->waiting;
            spread_add(&all->work, share->ticks - share->waiting, rank->locations[i]);
            spread_add(&keyed_row(&own, share->key)->work, share->ticks - share->waiting, 0);
        }
    }
    vec_each (team, &own.rows) {
        ParallelRegion *all = keyed_row((ParallelRegions *)result, team->key);
        all->threads = MAX(all->threads, team->work.count);
        all->mean_work += spread_mean(&team->work, team->work.count);
        all->most_work += (double)team->work.max;
    }
    keyed_clear(&own);
}

static void visit_regions(Visitor *visitor, void *result)
{
    keyed_visit(visitor, (ParallelRegions *)result);
}

static void visit_openmp_state(Visitor *visitor, void *data)
{
    OpenmpState *state = data;
    keyed_visit(visitor, &state->shares);
    stack_visit(visitor, &state->stack);
}

static bool applies(View *view)
{
    return view_has_paradigm(view, OTF2_PARADIGM_OPENMP);
}

static const Analysis openmp_analysis = {
    .size = sizeof(ParallelRegions),
    .visit = visit_regions,
    .state_size = sizeof(OpenmpState),
    .visit_state = visit_openmp_state,
    .applies = applies,
    .ignores_wait_calls = true,
    .feed = feed,
    .add_rank = add_rank,
};

static const TableClass regions = {
    "regions",
    COLUMNS({"region", CELL_TEXT, "region", COLUMN_KEY}, {"runs", CELL_COUNT, "runs"},
            {"threads", CELL_COUNT, "threads"}, {"time_s", CELL_SECONDS, "time"},
            {"waiting_s", CELL_SECONDS}, {"waiting_share", CELL_SHARE, "waiting"},
            {"mean_work_s", CELL_SECONDS, "mean work"}, {"max_work_s", CELL_SECONDS, "max work"},
            {"max_rank", CELL_RANK, "rank"}, {"max_thread", CELL_NUMBER, "thread"},
            {"imbalance", CELL_SHARE, "imbalance"}),
    "Parallel regions"};

static const TableClass constructs = {"constructs", profile_columns,
                                      "Constructs, as in profile.txt"};

static bool build(Report *report, View *view, GError **error)
{
    const ParallelRegions *teams = view_analysis(view, &openmp_analysis, error);
    if (!teams)
        return false;
    const Profile *profile = view_profile(view, NULL);
    const Routines *routines = view_routines(view, NULL);
    vec_each (team, &teams->rows) {
        const LocationInfo *busiest = &view_layout(view)->places.at[team->work.max_at];
        report_row(report, &regions, TEXT(routines->all.at[team->key.a].name), NUMBER(team->runs),
                   NUMBER(team->threads), TICKS(team->ticks), TICKS(team->waiting),
                   cell_ratio(team->waiting, MAX(team->ticks, 1)),
                   TICKS(spread_mean(&team->work, team->work.count)), TICKS(team->work.max),
                   cell_ref(busiest->rank), cell_ref(busiest->thread),
                   cell_ratio(team->most_work - team->mean_work, MAX(team->most_work, 1)));
    }
    report_sort(report, &regions, "time_s");
    vec_each (routine, &profile->order)
        if (routines->all.at[*routine].paradigm == OTF2_PARADIGM_OPENMP)
            profile_add_row(report, &constructs, view_call_statistics(view, NULL), routines,
                            *routine);
    const ReportTable *top = report_table(report, "regions");
    report_warn_of_removed_calls(report);
    if (top->rows)
        report_say(report, "%s takes the most time, with %s waiting and %s imbalance.",
                   report_name(report, table_value(top, 0, "region").text),
                   show_percent(table_value(top, 0, "waiting_share").number, 1).text,
                   show_percent(table_value(top, 0, "imbalance").number, 1).text);
    else
        report_say(report, "No parallel region is entered in this view.");
    profile_say_idle_threads(report, profile);
    report_note(report,
                "Time is summed over the threads of all ranks, and threads are those of one "
                "rank. Waiting is the part in barriers, task waits and locks, and work is the "
                "rest. Imbalance is (max - mean) / max among the threads of each rank.");
    return true;
}

const ReportClass openmp_report = {
    .name = "openmp",
    .summary = "parallel regions, their waiting and their imbalance, and idle threads",
    .applies = applies,
    .analyses = ANALYSES(&call_statistics_analysis, &openmp_analysis),
    .tables = TABLES(&regions, &constructs),
    .build = build,
};
