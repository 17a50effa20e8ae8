/* report/causes.txt */
#include "runs.h"

static const char *paths_of(Json *causes)
{
    return report_rows(causes, "paths", "direct_ns indirect_ns rank path");
}

TEST(the_start_of_a_chain_is_blamed_and_not_its_end)
{
    Json *causes = read_report(CHAIN, "report/causes");
    assert_text(paths_of(causes), "40 40 0 main/solve\n20 0 1 main/pack\n");
    assert_text(report_rows(causes, "chains", "waiting_ns inherited_ns passed_on_ns path"),
                "100 40 40 main/MPI_Recv\n");
    assert_contains(report_sentences(causes, "summary"),
                    "cause of waiting is main/solve on rank 0, with 80 ns of 100 ns (80.0%).");
}

TEST(only_the_work_since_the_last_synchronization_counts)
{
    /* Both reach the first barrier at once, by different work. */
    const char *source = "0:" WORK(10, "read", 50) BARRIER(50, 50) WORK(50, "solve", 90)
        BARRIER(90, 90) "1:" WORK(10, "plan", 50) BARRIER(50, 50) WORK(50, "solve", 60)
            BARRIER(60, 90);
    assert_text(paths_of(read_report(source, "report/causes")), "30 0 0 solve\n");
}

TEST(a_worker_makes_another_rank_wait_and_serial_work_leaves_it_idle)
{
    Json *causes = read_report(HYBRID, "report/causes");
    assert_text(paths_of(causes), "40 40 0 main/loop\n");
    assert_text(report_rows(causes, "idle", "idle_threads_ns rank path"),
                "20 0 main/setup\n5 0 main\n");
}

TEST(the_start_of_mpi_is_not_named_for_idle_workers)
{
    const char *source =
        "group threads type=comm_locations paradigm=openmp members=0,0.1\n"
        "group both paradigm=openmp members=0,1; comm team both\n"
        "0: 10 +MPI_Init; 70 -; 70 +setup; 90 -; 90 fork 2; 90 team_begin team; 90 +loop; 110 -;"
        "   110 team_end team; 110 join\n"
        "0.1: 90 team_begin team; 90 +loop; 110 -; 110 team_end team";
    assert_contains(report_sentences(read_report(source, "report/causes"), "summary"),
                    "idle for 20 ns outside MPI_Init and MPI_Finalize, which is more than all "
                    "waiting. The largest cause is setup");
}

TEST(a_wait_for_an_unknown_thread_is_charged_to_its_call)
{
    Json *causes = read_report("region pthread_cond_wait paradigm=pthread\n"
                               "0:" WORK(10, "main", 60) "0.1:" WORK(20, "pthread_cond_wait", 50),
                               "report/causes");
    assert_text(paths_of(causes), "30 0 0 pthread_cond_wait\n");
    assert_contains(report_sentences(causes, "warnings"), "no record says which thread");
}

TEST(a_cause_may_lie_outside_the_view)
{
    Json *causes = read_report(CHAIN, "ranks=2/report/causes");
    assert_text(report_rows(causes, "paths", "cost_ns rank uncut_rank path"),
                "40 - 0 main/solve\n20 - 1 main/pack\n");
    assert_contains(report_sentences(causes, "summary"), "on rank 0 of the uncut trace");
    assert_text(paths_of(read_report(CHAIN, "time=55ns..70ns/report/causes")),
                "0 10 0 main/solve\n5 0 1 main/pack\n");
}

/* Each wait's interval spans a whole round of the master, so exact costs would be quadratic. */
TEST(a_master_of_many_workers_is_estimated_and_still_blamed)
{
    enum { WORKERS = 800, ROUNDS = 12, CALLS = 8, TURN = 2 * CALLS };
    g_autoptr(GString) trace = g_string_new("0:");
    for (int turn = 0; turn < WORKERS * ROUNDS; turn++) {
        int end = 1 + (turn + 1) * TURN;
        for (int time = end - TURN; time < end; time += 2)
            g_string_append_printf(trace, "%d +pack; %d -;", time, time + 2);
        g_string_append_printf(trace, "%d +MPI_Send; %d send %d; %d -;", end, end,
                               1 + turn % WORKERS, end);
    }
    for (int worker = 1; worker <= WORKERS; worker++) {
        g_string_append_printf(trace, "\n%d:", worker);
        for (int round = 0, time = 1; round < ROUNDS; round++) {
            int end = 1 + (round * WORKERS + worker) * TURN;
            g_string_append_printf(trace, "%d +MPI_Recv; %d recv 0; %d -;", time, end, end);
            time = end;
        }
    }
    Json *causes = read_report(trace->str, "report/causes");
    double waiting = TURN * WORKERS * ((ROUNDS - 1) * WORKERS + (WORKERS + 1) / 2.0);
    require(report_fact(causes, "estimated_s") > 0, "nothing is estimated");
    assert_text(paths_of(causes), format("%.0f 0 0 pack\n", waiting));
}
