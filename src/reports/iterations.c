/* The report iterations: how the rounds of the main loop differ. */
#include "comm/iterations.h"

#include "reports/wait_states.h"

static const TableClass outliers = {
    "outliers",
    COLUMNS({"number", CELL_NUMBER, "number", COLUMN_KEY}, {"excess_s", CELL_SECONDS, "excess"},
            {"work_s", CELL_SECONDS, "added work"}, {"rank", CELL_RANK, "rank"},
            {"uncut_rank", CELL_NUMBER}, {"path", CELL_PATH, "call path"}),
    "Outliers, from the slowest", 10};

static const TableClass rounds = {
    "iterations",
    COLUMNS({"number", CELL_NUMBER, "number", COLUMN_KEY}, {"start_s", CELL_SECONDS, "start"},
            {"duration_s", CELL_SECONDS, "duration"}, {"waiting_s", CELL_SECONDS, "waiting"},
            {"profiler_step", CELL_NUMBER}),
    "Iterations", 100};

static const char *routine_name(const Iterations *iterations, uint32_t routine)
{
    return iterations->states->routines->all.at[routine].name;
}

/* A pattern for the regions that begin an iteration; NULL without a loop. */
static const char *loop_region(const Iterations *iterations)
{
    const MainLoop *loop = &iterations->loop;
    return loop->kind == LOOP_STEPS ? PROFILER_STEP "*"
           : loop->kind             ? routine_name(iterations, *vec_last(&loop->path))
                                    : NULL;
}

/* Gives the time of the view that they take. */
static uint64_t add_rounds(Report *report, const Iterations *iterations, uint64_t start)
{
    uint64_t all = 0;
    vec_each (each, &iterations->all) {
        uint64_t ticks = scope_clip(iterations->scope, each->from, each->to);
        double step = routine_profiler_step(&report->routines->all.at[each->routine]);
        if (ticks || each->waiting || scope_has(iterations->scope, each->from))
            report_row(report, &rounds, NUMBER(each - iterations->all.at + 1),
                       TICKS(MIN(MAX(each->from, start), iterations->scope->to) - start),
                       TICKS(ticks), TICKS(each->waiting), step < 0 ? UNKNOWN : NUMBER(step));
        all += ticks;
    }
    return all;
}

static Ref uncut_rank(const Iterations *iterations, const IterationOutlier *outlier)
{
    return outlier->location == NO_REF
               ? NO_REF
               : iterations->states->layout->places.at[outlier->location].rank;
}

/* Gives the worst that lies in the view, or NULL. Each lies in the window that has its middle. */
static const IterationOutlier *add_outliers(Report *report, const Iterations *iterations)
{
    const IterationOutlier *worst = NULL;
    vec_each (outlier, &iterations->outliers) {
        const Iteration *own = &iterations->all.at[outlier->index];
        if (!scope_has(iterations->scope, own->from + (own->to - own->from) / 2))
            continue;
        bool is_explained = outlier->location != NO_REF;
        Ref rank = scope_rank(iterations->scope, report->view, outlier->location);
        report_row(report, &outliers, NUMBER(outlier->index + 1), TICKS(outlier->excess),
                   is_explained ? TICKS(outlier->path_excess) : UNKNOWN,
                   UNCUT_RANK_CELLS(rank, uncut_rank(iterations, outlier)),
                   is_explained ? NUMBER(outlier->path) : UNKNOWN);
        worst = !worst || outlier->excess > worst->excess ? outlier : worst;
    }
    report_sort(report, &outliers, "excess_s");
    return worst;
}

static void say_loop(Report *report, const Iterations *iterations, uint64_t ticks, uint64_t length)
{
    enum { MOST_NAMED = 4 };
    const MainLoop *loop = &iterations->loop;
    g_autoptr(GString) name = g_string_new(NULL);
    if (loop->kind == LOOP_RUN) {
        g_string_append(name, loop->members.count > 1 ? "a run of " : "around ");
        for (size_t i = 0; i < MIN(loop->members.count, MOST_NAMED); i++)
            g_string_append_printf(
                name, "%s%s", i ? ", " : "",
                report_name(report, routine_name(iterations, loop->members.at[i])));
        if (loop->members.count > MOST_NAMED)
            g_string_append_printf(name, " and %zu more", loop->members.count - MOST_NAMED);
        report_note(report, "An iteration lasts from one call of %s to the next.",
                    report_name(report, loop_region(iterations)));
    } else {
        g_string_append(name, report_name(report, loop_region(iterations)));
    }
    report_say(report, "The main loop is %s: %s %s of %s.", name->str,
               show_count(loop->iterations).text,
               loop->iterations == 1 ? "iteration" : "iterations with a median",
               show_ticks(report->view, (double)iterations->median).text);
    size_t shown = report_table(report, "iterations")->rows;
    if (!shown)
        report_say(report, "This view lies outside the loop.");
    else if (shown < loop->iterations)
        report_say(report, "This view overlaps %s of them, with the numbers of the uncut trace.",
                   show_count(shown).text);
    report_note(report, "The loop takes %s of this view. Waiting is summed over all ranks.",
                show_percent(ticks, length).text);
}

static void say_outlier(Report *report, const Iterations *iterations, const IterationOutlier *worst)
{
    enum { LEAST_COMPARED = 3 };
    View *view = report->view;
    if (!report_table(report, "iterations")->rows)
        return;
    if (!worst) {
        report_say(report, iterations->all.count < LEAST_COMPARED
                               ? "That is too few to tell an outlier."
                               : "None stands out from the variation of the others.");
        return;
    }
    size_t count = report_table(report, "outliers")->rows;
    if (worst->location == NO_REF)
        report_say(report,
                   "Iteration %zu takes %s longer than the median, which no rank's work explains.",
                   worst->index + 1, show_ticks(view, (double)worst->excess).text);
    else
        report_say(
            report, "Iteration %zu takes %s longer than the median: %s spends %s more in %s.",
            worst->index + 1, show_ticks(view, (double)worst->excess).text,
            report_uncut_rank(report, iterations->scope, uncut_rank(iterations, worst)),
            show_ticks(view, (double)worst->path_excess).text, report_path(report, worst->path));
    if (count > 1)
        report_say(report, "It is the slowest of %s outliers.", show_count(count).text);
}

static bool build(Report *report, View *view, GError **error)
{
    const Iterations *iterations = view_iterations(view, error);
    const Timing *timing = iterations ? view_timing(view, error) : NULL;
    if (!timing || !report_warn_of_wait_states(report, iterations->states, error))
        return false;
    report->paths = &iterations->paths;
    report_fact(report, "region", CELL_TEXT, NULL, TEXT(loop_region(iterations)));
    report_fact(report, "iterations", CELL_COUNT, NULL, NUMBER(iterations->all.count));
    report_fact(report, "median_s", CELL_SECONDS, NULL,
                iterations->loop.kind ? TICKS(iterations->median) : UNKNOWN);
    if (iterations->loop.iterations > MOST_ITERATIONS) {
        report_say(report, "No main loop is judged: %s repeats %s times, and the limit is %s.",
                   report_name(report, routine_name(iterations, *iterations->loop.members.at)),
                   show_count(iterations->loop.iterations).text, show_count(MOST_ITERATIONS).text);
        return true;
    }
    if (!iterations->loop.kind) {
        report_say(report, "There is no main loop: no region repeats through most of the run.");
        return true;
    }
    Ref lacking = layout_rank_count(iterations->states->layout) - iterations->ranks;
    if (lacking)
        report_warn(report,
                    "%s rank%s left out, for want of the same loop with as many iterations.",
                    show_count(lacking).text, lacking == 1 ? " is" : "s are");
    say_loop(report, iterations, add_rounds(report, iterations, timing->start),
             timing->end - timing->start);
    say_outlier(report, iterations, add_outliers(report, iterations));
    return true;
}

const ReportClass iterations_report = {
    .name = "iterations",
    .summary = "the rounds of the main loop, and what made some of them slow",
    .analyses = WAIT_STATE_ANALYSES,
    .tables = TABLES(&outliers, &rounds),
    .build = build,
};
