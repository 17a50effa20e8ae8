/* POP's metrics over runs of several sizes. */
#include "analysis/profile.h"
#include "reports/compare/compare.h"
#include "reports/pop.h"

const TableClass scaling_table = {
    "runs", COLUMNS({"run", CELL_TEXT, "run", COLUMN_KEY}, {"ranks", CELL_COUNT, "ranks"},
                    {"threads", CELL_COUNT}, {"runtime_s", CELL_SECONDS, "runtime"},
                    {"ideal_runtime_s", CELL_SECONDS}, {"useful_s", CELL_SECONDS},
                    {"speedup", CELL_REAL, "speedup"}, {"global", CELL_SHARE, "global"},
                    {"computation_scaling", CELL_SHARE, "computation"},
                    {"parallel", CELL_SHARE, "parallel"}, {"load_balance", CELL_SHARE, "balance"},
                    {"communication", CELL_SHARE}, {"serialisation", CELL_SHARE, "serialisation"},
                    {"transfer", CELL_SHARE, "transfer"})};

const TableClass hybrid_table = {
    "hybrid",
    COLUMNS({"run", CELL_TEXT, "run", COLUMN_KEY}, {"threads", CELL_COUNT, "threads"},
            {"hybrid", CELL_SHARE, "hybrid"}, {"thread_occupancy", CELL_SHARE, "occupancy"},
            {"thread_synchronisation", CELL_SHARE, "synchronisation"},
            {"offload", CELL_SHARE, "offload"}),
    "With threads and accelerators; global is computation times hybrid"};

/* A factor that keeps this much of its value in the smallest run limits nothing. */
#define KEEPS_UP 0.97

/* With threads or accelerators, the figures are POP's hybrid ones. */
typedef struct {
    size_t run;
    double ranks, threads, useful, efficiency;
    bool is_hybrid;
} RunSize;

static RunSize size_of(const RunJoin *join, size_t run)
{
    RunSize size = {run, run_ranks(join, run), .is_hybrid = !isnan(join_fact(join, run, "hybrid"))};
    const ReportTable *ranks =
        join->parts.at[run] ? report_table(join->parts.at[run], "ranks") : NULL;
    for (size_t row = 0; ranks && row < ranks->rows; row++) {
        size.useful +=
            table_value(ranks, row, size.is_hybrid ? "thread_useful_s" : "useful_s").number;
        size.threads += table_value(ranks, row, "threads").number;
    }
    size.useful = size.threads ? size.useful : NAN;
    size.threads = size.threads ? size.threads : size.ranks;
    size.efficiency = join_fact(join, run, size.is_hybrid ? "hybrid" : "parallel");
    return size;
}

static int compare_sizes(const void *a, const void *b)
{
    const RunSize *x = a, *y = b;
    return x->threads != y->threads ? ORDER(x->threads, y->threads) : ORDER(x->run, y->run);
}

typedef struct {
    const PopMetricInfo *metric;
    double before, after;
} ScalingFactor;

/* The factor of the global efficiency that falls most from the smallest run to the largest. */
static ScalingFactor find_limit(const RunJoin *join, size_t smallest, size_t largest,
                                double computation)
{
    static const PopMetricInfo computation_scaling = {"computation_scaling", "computation scaling",
                                                      "the work itself grows"};
    ScalingFactor limit = {&computation_scaling, 1, computation};
    bool splits_communication =
        !isnan(join_fact(join, smallest, "transfer") + join_fact(join, largest, "transfer"));
    for (PopMetric metric = HYBRID; metric < DEVICE_PARALLEL; metric++) {
        const PopMetricInfo *info = &pop_metrics[metric];
        if (metric == COMMUNICATION ? splits_communication : info->is_product)
            continue;
        /* A run without threads or accelerators loses nothing to them. */
        double absent = metric > THREAD_PARALLEL ? 1 : NAN;
        double before = join_fact(join, smallest, info->key),
               after = join_fact(join, largest, info->key);
        ScalingFactor factor = {info, isnan(before) ? absent : before,
                                isnan(after) ? absent : after};
        if (factor.after * limit.before < limit.after * factor.before)
            limit = factor;
    }
    return limit;
}

static void say_limit(const RunJoin *join, const RunSize *base, const RunSize *largest,
                      bool is_weak)
{
    Report *report = join->report;
    const ReportTable *table = report_table(report, scaling_table.name);
    size_t last = table->rows - 1;
    double global = table_value(table, last, "global").number;
    if (isnan(global)) {
        report_say(report, "The scaling cannot be judged, since a run has no efficiency.");
        return;
    }
    bool by_ranks = base->threads * largest->ranks == largest->threads * base->ranks;
    report_say(report, "From %s to %s %s, the %sspeedup is %.2f and the global efficiency %s.",
               show_count((uint64_t)(by_ranks ? base->ranks : base->threads)).text,
               show_count((uint64_t)(by_ranks ? largest->ranks : largest->threads)).text,
               by_ranks ? "ranks" : "threads", is_weak ? "scaled " : "",
               table_value(table, last, "speedup").number, show_percent(global, 1).text);
    ScalingFactor limit = find_limit(join, base->run, largest->run,
                                     table_value(table, last, "computation_scaling").number);
    bool is_limited = limit.after < KEEPS_UP * limit.before;
    if (is_limited)
        report_say(report, "What limits the scaling most is %s, which falls from %s to %s: %s.",
                   limit.metric->title, show_percent(limit.before, 1).text,
                   show_percent(limit.after, 1).text, limit.metric->meaning);
    else
        report_say(report, "No efficiency falls by more than %s.",
                   show_percent(1 - KEEPS_UP, 1).text);
    report_fact(report, "limit", CELL_TEXT, NULL, TEXT(is_limited ? limit.metric->key : "none"));
    report_fact(report, "scaling", CELL_TEXT, NULL, TEXT(is_weak ? "weak" : "strong"));
    report_note(report,
                "Speedup and computation scaling are against the smallest run. The scaling is "
                "taken to be %s, since %s.",
                is_weak ? "weak" : "strong",
                is_weak ? "the useful time changes less for each thread than in all"
                        : "the useful time changes less in all than for each thread");
}

static void say_efficiency(const RunJoin *join, const RunSize *source, const RunSize *other)
{
    const char *name = report_name(join->report, join->runs->at[other->run].name);
    if (isnan(source->efficiency + other->efficiency))
        report_say(join->report,
                   "Run \"%s\" cannot be compared, since it or the source has no efficiency.",
                   name);
    else
        report_say(join->report, "Run \"%s\" has a %s efficiency of %s, against %s in the source.",
                   name, source->is_hybrid || other->is_hybrid ? "hybrid" : "parallel",
                   show_percent(other->efficiency, 1).text,
                   show_percent(source->efficiency, 1).text);
}

/* `problem` is the run's work as a multiple of the base's; NaN if it is another program. */
static void add_run(const RunJoin *join, const RunSize *base, const RunSize *size, double problem)
{
    size_t run = size->run;
    const char *name = join->runs->at[run].name;
    double computation = cell_ratio(problem * base->useful, size->useful).number;
    report_row(
        join->report, &scaling_table, TEXT(name), NUMBER(size->ranks), NUMBER(size->threads),
        NUMBER(join_fact(join, run, "runtime_s")), NUMBER(join_fact(join, run, "ideal_runtime_s")),
        NUMBER(size->useful),
        cell_ratio(problem * join_fact(join, base->run, "runtime_s"),
                   join_fact(join, run, "runtime_s")),
        NUMBER(computation * size->efficiency), NUMBER(computation),
        NUMBER(join_fact(join, run, "parallel")), NUMBER(join_fact(join, run, "load_balance")),
        NUMBER(join_fact(join, run, "communication")),
        NUMBER(join_fact(join, run, "serialisation")), NUMBER(join_fact(join, run, "transfer")));
}

static void add_hybrid(const RunJoin *join, const RunSize *size)
{
    report_row(join->report, &hybrid_table, TEXT(join->runs->at[size->run].name),
               NUMBER(size->threads), NUMBER(size->efficiency),
               NUMBER(join_fact(join, size->run, "thread_occupancy")),
               NUMBER(join_fact(join, size->run, "thread_synchronisation")),
               NUMBER(join_fact(join, size->run, "offload")));
}

static bool is_own_work(const Routine *routine)
{
    return routine->work != WORK_MPI && routine->work != WORK_THREADING &&
           routine->work != WORK_NONE;
}

/* Of a run's time in the routines that `counts`, is at least half in those that the other calls? */
static bool shares_time(View *run, View *other, bool (*counts)(const Routine *))
{
    const Routine *own = view_routines(run, NULL)->all.at;
    const Profile *profile = view_profile(run, NULL);
    g_autoptr(GHashTable) called = g_hash_table_new(g_str_hash, g_str_equal);
    vec_each (routine, &view_profile(other, NULL)->order)
        g_hash_table_add(called, (char *)view_routines(other, NULL)->all.at[*routine].name);
    Sum all = 0, shared = 0;
    vec_each (routine, &profile->order) {
        Sum ticks = counts(&own[*routine]) ? profile->routines.at[*routine].by_location.sum : 0;
        all += ticks;
        shared += g_hash_table_contains(called, own[*routine].name) ? ticks : 0;
    }
    return 2 * shared >= all;
}

/*
 * Where only MPI is recorded, all programs work in "main", so their communication must agree too.
 * A single rank need not have any.
 */
static bool are_one_program(const RunJoin *join, size_t first, size_t second)
{
    View *a = join->runs->at[first].view, *b = join->runs->at[second].view;
    return shares_time(a, b, is_own_work) && shares_time(b, a, is_own_work) &&
           (run_ranks(join, first) == 1 || run_ranks(join, second) == 1 ||
            shares_time(a, b, routine_communicates) || shares_time(b, a, routine_communicates));
}

/* A run that is another program than the source; or 0. */
static size_t find_stranger(const RunJoin *join)
{
    for (size_t run = 1; run < join->runs->count; run++)
        if (join->parts.at[0] && join->parts.at[run] && !are_one_program(join, 0, run))
            return run;
    return 0;
}

void add_scaling(const RunJoin *join)
{
    auto_vec VEC(RunSize) sizes = {0};
    for (size_t run = 0; run < join->runs->count; run++)
        vec_push(&sizes, size_of(join, run));
    if (!sizes.count)
        return;
    const RunSize source = *sizes.at;
    vec_sort(&sizes, compare_sizes);
    const RunSize *base = sizes.at, *largest = vec_last(&sizes);
    double growth = largest->threads / base->threads;
    size_t stranger = growth > 1 ? find_stranger(join) : 0;
    /* Halfway between constant work, and work in proportion. */
    bool is_weak = growth > 1 && largest->useful / base->useful > sqrt(growth);
    bool has_hybrid = false;
    vec_each (size, &sizes)
        has_hybrid |= size->is_hybrid;
    vec_each (size, &sizes) {
        add_run(join, base, size, stranger ? NAN : is_weak ? size->threads / base->threads : 1);
        if (has_hybrid)
            add_hybrid(join, size);
    }
    if (growth > 1 && !stranger) {
        say_limit(join, base, largest, is_weak);
        return;
    }
    vec_each (size, &sizes)
        if (size->run)
            say_efficiency(join, &source, size);
    if (stranger)
        report_note(join->report,
                    "This is no scaling study: run \"%s\" and the source spend most of their time "
                    "in different regions. If they are one program, the step \"rename\" can match "
                    "those.",
                    report_name(join->report, join->runs->at[stranger].name));
}
