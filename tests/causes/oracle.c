/*
 * Random runs, simulated tick by tick. The critical path and the delay costs are worked out from
 * the simulation by their definitions, with no records and no matching.
 */
#include "runs.h"

enum { RANKS = 4, STEPS = 150, MOST_TICKS = 8 * STEPS, START = 1, SEEDS = 12 };
enum { MAIN, SOLVE, FLUX, FLUX_IN_SOLVE, RECEIVE, BARRIER_CALL, OUTSIDE, PATHS };

static const char *const path_names[PATHS] = {
    "main", "main/solve", "main/flux", "main/solve/flux", "main/MPI_Recv", "main/MPI_Barrier", ""};

typedef struct {
    int rank, source, from, to;
    double inherited;
} SimulatedWait;

typedef struct {
    GString *events[RANKS];
    int now[RANKS];
    int path[RANKS][MOST_TICKS];
    int wait[RANKS][MOST_TICKS];        /* its index + 1 */
    bool met[RANKS][RANKS][MOST_TICKS]; /* the two are in step at this time */
    SimulatedWait waits[RANKS * STEPS];
    int wait_count, last_rank;
} Simulation;

static void record(Simulation *run, int rank, const char *event)
{
    g_string_append_printf(run->events[rank], "%d %s;", run->now[rank], event);
}

static void spend(Simulation *run, int rank, int path, int ticks)
{
    while (ticks-- > 0)
        run->path[rank][run->now[rank]++] = path;
}

static void wait_for(Simulation *run, int rank, int path, int source, int until)
{
    if (until <= run->now[rank])
        return;
    run->waits[run->wait_count++] = (SimulatedWait){rank, source, run->now[rank], until, 0};
    run->met[rank][source][until] = run->met[source][rank][until] = true;
    for (int time = run->now[rank]; time < until; time++)
        run->wait[rank][time] = run->wait_count;
    spend(run, rank, path, until - run->now[rank]);
}

static void work(Simulation *run, GRand *random, int rank)
{
    bool solves = g_rand_boolean(random);
    spend(run, rank, MAIN, g_rand_int_range(random, 0, 2));
    record(run, rank, solves ? "+solve" : "+flux");
    spend(run, rank, solves ? SOLVE : FLUX, g_rand_int_range(random, 0, 5));
    if (solves) {
        record(run, rank, "+flux");
        spend(run, rank, FLUX_IN_SOLVE, g_rand_int_range(random, 0, 3));
        record(run, rank, "-");
    }
    record(run, rank, "-");
}

static void exchange(Simulation *run, GRand *random, int from)
{
    int to = (from + g_rand_int_range(random, 1, RANKS)) % RANKS;
    record(run, from, "+MPI_Send");
    record(run, from, format("send %d", to));
    record(run, from, "-");
    record(run, to, "+MPI_Recv");
    wait_for(run, to, RECEIVE, from, run->now[from]);
    spend(run, to, RECEIVE, g_rand_int_range(random, 0, 2));
    record(run, to, format("recv %d", from));
    record(run, to, "-");
}

static int last_rank(const Simulation *run)
{
    int last = 0;
    for (int rank = 1; rank < RANKS; rank++)
        last = run->now[rank] > run->now[last] ? rank : last;
    return last;
}

static void meet(Simulation *run, GRand *random)
{
    int last = last_rank(run), time = run->now[last];
    for (int rank = 0; rank < RANKS; rank++) {
        record(run, rank, "+MPI_Barrier");
        record(run, rank, "collective_begin");
        wait_for(run, rank, BARRIER_CALL, last, time);
        spend(run, rank, BARRIER_CALL, g_rand_int_range(random, 1, 3));
        record(run, rank, "collective_end barrier");
        record(run, rank, "-");
        for (int other = 0; other < RANKS; other++)
            run->met[rank][other][time] = true;
    }
}

static const char *simulate(Simulation *run, GRand *random)
{
    const char *trace = "";
    for (int rank = 0; rank < RANKS; rank++) {
        run->events[rank] = g_string_new(NULL);
        run->now[rank] = START;
        record(run, rank, "+main");
    }
    for (int step = 0; step < STEPS; step++) {
        int choice = g_rand_int_range(random, 0, 20), rank = g_rand_int_range(random, 0, RANKS);
        if (choice == 0)
            meet(run, random);
        else
            (choice < 10 ? exchange : work)(run, random, rank);
    }
    run->last_rank = last_rank(run);
    for (int rank = 0; rank < RANKS; rank++) {
        record(run, rank, "-");
        trace = format("%s%d: %s\n", trace, rank, run->events[rank]->str);
        g_string_free(run->events[rank], TRUE);
    }
    return make_trace(trace);
}

typedef struct {
    double critical[RANKS][PATHS], direct[RANKS][PATHS], indirect[RANKS][PATHS];
} Answer;

static void walk_back(const Simulation *run, int from, int to, Answer *answer)
{
    int rank = run->last_rank;
    for (int time = run->now[rank] - 1; time >= START; time--) {
        while (run->wait[rank][time])
            rank = run->waits[run->wait[rank][time] - 1].source;
        answer->critical[rank][run->path[rank][time]] += time >= from && time < to;
    }
}

static void charge(Simulation *run, const SimulatedWait *wait, double own, Answer *answer)
{
    int since = wait->from, source = wait->source;
    double delay[PATHS] = {0}, sum = 0;
    while (since > START && !run->met[wait->rank][source][since])
        since--;
    for (int time = since; time < wait->to; time++) {
        sum += run->wait[source][time] > 0;
        delay[run->path[source][time]] += !run->wait[source][time];
        delay[run->path[wait->rank][time]] -= !run->wait[wait->rank][time];
    }
    for (int path = 0; path < PATHS; path++)
        sum += delay[path] = MAX(delay[path], 0);
    for (int path = 0; path < PATHS; path++) {
        answer->direct[source][path] += own * delay[path] / sum;
        answer->indirect[source][path] += wait->inherited * delay[path] / sum;
    }
    for (int time = since; time < wait->to; time++)
        if (run->wait[source][time])
            run->waits[run->wait[source][time] - 1].inherited += (own + wait->inherited) / sum;
}

static void compare(Simulation *run, const char *source, const char *chain, int from, int to)
{
    Answer answer = {0};
    walk_back(run, from, to, &answer);
    for (SimulatedWait *wait = run->waits + run->wait_count; wait-- > run->waits;) {
        charge(run, wait, MAX(MIN(wait->to, to) - MAX(wait->from, from), 0), &answer);
        wait->inherited = 0;
    }
    Json *critical = read_report(source, format("%s/report/critical", chain));
    Json *causes = read_report(source, format("%s/report/causes", chain));
    assert_text(report_sentences(causes, "warnings"), "");
    for (int rank = 0; rank < RANKS; rank++) {
        for (int path = 0; path < PATHS; path++) {
            const char *whose = format("rank=%d", rank),
                       *where = format("path=%s", path_names[path]);
            test_note("%s, %s, %s", chain, whose, where);
            assert_near(report_sum(critical, "paths", "critical_ns", whose, where),
                        answer.critical[rank][path], 0);
            assert_near(report_sum(causes, "paths", "direct_s", whose, where) * 1e9,
                        answer.direct[rank][path], 0.002);
            assert_near(report_sum(causes, "paths", "indirect_s", whose, where) * 1e9,
                        answer.indirect[rank][path], 0.002);
        }
    }
}

TEST_EACH(a_run_and_two_adjacent_windows_follow_the_definitions, SEEDS)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)i);
    g_autofree Simulation *run = g_new0(Simulation, 1);
    const char *source = simulate(run, random);
    int cut = g_rand_int_range(random, 1, run->now[run->last_rank] - START);
    compare(run, source, "source", START, MOST_TICKS);
    compare(run, source, format("time=..%dns", cut), START, START + cut);
    compare(run, source, format("time=%dns..", cut), START + cut, MOST_TICKS);
}

/* On one location, the critical path is all that it does. */
TEST_EACH(alone_it_is_the_call_tree_whatever_tasks_and_samples_do, SEEDS)
{
    const char *source = export_view(random_calls((unsigned)i), "ranks=1");
    Json *critical = read_report(source, "report/critical");
    Json *const *row = report_table(read_report(source, "report/calltree"), "paths");
    require(*row, "the trace has no calls");
    for (; *row; row++)
        assert_near(report_sum(critical, "paths", "critical_ns",
                               format("path=%s", cell_text(*row, "path"))),
                    cell_number(*row, "exclusive_ns"), 0);
}

TEST_EACH(with_requests_and_threads_the_sums_hold, SEEDS)
{
    const char *source = random_trace(random_shape((unsigned)i));
    const char *chain =
        random_chain((unsigned)i, WORDS("source", "time={0-40}%..{60-99}%", "drop=f{0-7}"), 1);
    Json *critical = read_report(source, format("%s/report/critical", chain));
    Json *causes = read_report(source, format("%s/report/causes", chain));
    assert_near(report_sum(critical, "paths", "critical_ns", ""),
                report_fact(read_report(source, format("%s/report/summary", chain)), "length_ns"),
                0);
    assert_near(report_sum(causes, "paths", "cost_s", ""),
                report_fact(read_report(source, format("%s/report/waits", chain)), "waiting_s"),
                1e-10);
}
