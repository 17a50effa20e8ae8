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

typedef struct {
    size_t run;
    double threads, useful;
} RunSize;

static RunSize size_of(const RunJoin *join, size_t run)
{
    RunSize size = {run, 0, join->parts.at[run] ? 0 : NAN};
    const ReportTable *ranks =
        join->parts.at[run] ? report_table(join->parts.at[run], "ranks") : NULL;
    for (size_t row = 0; ranks && row < ranks->rows; row++)
        size.useful += table_value(ranks, row, "useful_s").number;
    vec_each (place, &view_layout(join->runs->at[run].view)->places)
        size.threads += place->thread != NO_REF;
    return size;
}

static int compare_sizes(const void *a, const void *b)
{
    const RunSize *x = a, *y = b;
    return x->threads != y->threads ? ORDER(x->threads, y->threads) : ORDER(x->run, y->run);
}

static void say_limit(const RunJoin *join, const ReportTable *table, bool is_weak)
{
    static const struct {
        const char *key, *name, *meaning;
    } factors[] = {
        {"computation_scaling", "computation scaling", "the work itself grows"},
        {"load_balance", "load balance", "some ranks have more work than others"},
        {"serialisation", "serialisation", "ranks take turns"},
        {"transfer", "transfer", "moving data takes time"},
    };
    size_t last = table->rows - 1, worst = G_N_ELEMENTS(factors);
    double least = INFINITY;
    for (size_t i = 0; i < G_N_ELEMENTS(factors); i++) {
        if (table_value(table, last, factors[i].key).number < least) {
            least = table_value(table, last, factors[i].key).number;
            worst = i;
        }
    }
    Report *report = join->report;
    double global = table_value(table, last, "global").number;
    if (worst == G_N_ELEMENTS(factors) || isnan(global)) {
        report_say(report, "The scaling cannot be judged, since a run has no efficiency.");
        return;
    }
    const char *key =
        table_value(table, 0, "ranks").number != table_value(table, last, "ranks").number
            ? "ranks"
            : "threads";
    report_say(report, "From %.0f to %.0f %s, the speedup is %.2f and the global efficiency %s.",
               table_value(table, 0, key).number, table_value(table, last, key).number, key,
               table_value(table, last, "speedup").number, show_percent(global, 1).text);
    report_say(report, "What limits the scaling most is %s, at %s: %s.", factors[worst].name,
               show_percent(least, 1).text, factors[worst].meaning);
    report_fact(report, "limit", CELL_TEXT, NULL, TEXT(factors[worst].key));
    report_fact(report, "scaling", CELL_TEXT, NULL, TEXT(is_weak ? "weak" : "strong"));
    report_note(report,
                "The runs are taken to scale %s, since their useful time %s. Speedup and "
                "computation scaling are against the smallest run.",
                is_weak ? "weakly" : "strongly",
                is_weak ? "stays nearer to constant for each rank than in all"
                        : "stays nearer to constant in all than for each rank");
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
    double growth = (double)run_ranks(join, largest->run) / run_ranks(join, base->run);
    bool is_weak = growth > 1 && largest->useful / base->useful > sqrt(growth);
    vec_each (size, &sizes) {
        size_t run = size->run;
        double problem = is_weak ? (double)run_ranks(join, run) / run_ranks(join, base->run) : 1;
        double computation = cell_ratio(problem * base->useful, size->useful).number;
        report_row(join->report, &scaling_table, TEXT(join->runs->at[run].name),
                   NUMBER(run_ranks(join, run)), NUMBER(size->threads),
                   NUMBER(join_fact(join, run, "runtime_s")),
                   NUMBER(join_fact(join, run, "ideal_runtime_s")), NUMBER(size->useful),
                   cell_ratio(problem * join_fact(join, base->run, "runtime_s"),
                              join_fact(join, run, "runtime_s")),
                   NUMBER(computation * join_fact(join, run, "parallel")), NUMBER(computation),
                   NUMBER(join_fact(join, run, "parallel")),
                   NUMBER(join_fact(join, run, "load_balance")),
                   NUMBER(join_fact(join, run, "communication")),
                   NUMBER(join_fact(join, run, "serialisation")),
                   NUMBER(join_fact(join, run, "transfer")));
    }
    if (largest->threads > base->threads)
        say_limit(join, report_table(join->report, scaling_table.name), is_weak);
}
