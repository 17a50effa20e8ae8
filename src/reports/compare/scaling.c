/* POP's metrics over runs of several sizes. */
#include "reports/compare/compare.h"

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
    const char *key, *name, *meaning;
    double absent; /* its value in a run that has no such fact */
    double before, after;
} ScalingFactor;

/* The factor of the global efficiency that falls most from the smallest run to the largest. */
static ScalingFactor find_limit(const RunJoin *join, size_t smallest, size_t largest,
                                double computation)
{
    static const ScalingFactor factors[] = {
        {"load_balance", "load balance", "some ranks have more work than others", .absent = NAN},
        {"serialisation", "serialisation", "ranks take turns", .absent = NAN},
        {"transfer", "transfer", "moving data takes time", .absent = NAN},
        {"communication", "communication", "the busiest rank spends time in MPI", .absent = NAN},
        {"thread_occupancy", "thread occupancy", "workers idle while one thread runs", .absent = 1},
        {"thread_synchronisation", "thread synchronisation", "threads wait at barriers and locks",
         .absent = 1},
        {"offload", "offload", "the host is in an accelerator's API", .absent = 1},
    };
    ScalingFactor limit = {"computation_scaling", "computation scaling", "the work itself grows",
                           .before = 1, computation};
    bool splits_communication =
        !isnan(join_fact(join, smallest, "transfer") + join_fact(join, largest, "transfer"));
    for (size_t i = 0; i < G_N_ELEMENTS(factors); i++) {
        ScalingFactor factor = factors[i];
        double before = join_fact(join, smallest, factor.key),
               after = join_fact(join, largest, factor.key);
        factor.before = isnan(before) ? factor.absent : before;
        factor.after = isnan(after) ? factor.absent : after;
        if (factor.after * limit.before < limit.after * factor.before &&
            !(splits_communication && g_str_equal(factor.key, "communication")))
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
                   limit.name, show_percent(limit.before, 1).text,
                   show_percent(limit.after, 1).text, limit.meaning);
    else
        report_say(report, "No efficiency falls by more than %s.",
                   show_percent(1 - KEEPS_UP, 1).text);
    report_fact(report, "limit", CELL_TEXT, NULL, TEXT(is_limited ? limit.key : "none"));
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

/* `problem` is the run's work as a multiple of the base's. */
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

void add_scaling(const RunJoin *join)
{
    auto_vec VEC(RunSize) sizes = {0};
    for (size_t run = 0; run < join->runs->count; run++)
        vec_push(&sizes, size_of(join, run));
    vec_sort(&sizes, compare_sizes);
    if (!sizes.count)
        return;
    const RunSize *base = sizes.at, *largest = vec_last(&sizes);
    double growth = largest->threads / base->threads;
    /* Halfway between constant work, and work in proportion. */
    bool is_weak = growth > 1 && largest->useful / base->useful > sqrt(growth);
    bool has_hybrid = false;
    vec_each (size, &sizes)
        has_hybrid |= size->is_hybrid;
    vec_each (size, &sizes) {
        add_run(join, base, size, is_weak ? size->threads / base->threads : 1);
        if (has_hybrid)
            add_hybrid(join, size);
    }
    if (growth > 1)
        say_limit(join, base, largest, is_weak);
    for (size_t run = 1; growth == 1 && run < sizes.count; run++)
        say_efficiency(join, base, &sizes.at[run]);
}
