/* report/critical.txt */
#include "runs.h"

static const char *paths_of(const char *source, const char *chain)
{
    return report_rows(read_report(source, format("%s/report/critical", chain)), "paths",
                       "critical_ns rank path");
}

TEST(the_path_changes_rank_at_each_wait)
{
    assert_text(paths_of(CHAIN, "source"), "50 0 main/solve\n30 2 main/write\n20 1 main/pack\n");
    assert_near(report_fact(read_report(CHAIN, "report/critical"), "length_ns"), 100, 0);
    assert_contains(report_text(CHAIN, "report/critical.txt"),
                    "takes 100 ns. Its largest part is main/solve, with 50 ns (50.0%), on rank 0.");
}

TEST(a_view_that_has_little_of_it_says_so_first)
{
    assert_matches(report_text(CHAIN, "ranks=2/report/critical.txt"),
                   "\\AFor [0-9]+ ns .*, the critical path runs outside this view");
}

TEST(it_runs_through_a_worker)
{
    Json *critical = read_report(HYBRID, "report/critical");
    assert_text(report_rows(critical, "paths", "critical_ns rank path"),
                "60 0 main/loop\n20 0 main/setup\n10 1 main\n");
    assert_text(report_rows(critical, "locations", "critical_ns rank thread"),
                "60 0 1\n20 0 0\n10 1 0\n");
}

TEST(it_runs_through_a_thread_that_is_created_and_joined)
{
    const char *source = "group all type=comm_locations paradigm=pthread members=0,0.1\n"
                         "group both paradigm=pthread members=0,1; comm threads both\n"
                         "region pthread_join paradigm=pthread\n"
                         "0: 10 +main; 20 thread_create threads 1; 30 +pthread_join;"
                         "   80 thread_wait threads 1; 80 -; 85 -\n"
                         "0.1: 20 thread_begin threads 1; 20 +work; 80 -; 80 thread_end threads 1";
    assert_text(paths_of(source, "source"), "60 0 work\n15 0 main\n");
}

TEST(it_runs_through_kernels_and_back_to_the_first_launch)
{
    const char *source =
        "process gpu0 type=accelerator creator=rank0; location 0.1 name=stream type=gpu "
        "process=gpu0\n"
        "region cudaLaunchKernel paradigm=cuda role=wrapper; region k paradigm=cuda\n"
        "region cudaDeviceSynchronize paradigm=cuda role=wrapper; attribute correlation\n"
        "0: 10 +main; 10 +setup; 20 -; 20 +cudaLaunchKernel @correlation=1; 22 -;"
        "   22 +cudaLaunchKernel @correlation=2; 24 -; 24 +overlapped; 50 -;"
        "   50 +cudaDeviceSynchronize; 100 -; 100 +write; 115 -; 115 -\n"
        "0.1: 23 +k @correlation=1; 60 -; 60 +k @correlation=2; 100 -";
    Json *critical = read_report(source, "report/critical");
    assert_text(report_rows(critical, "paths", "critical_ns region"),
                "77 k\n15 write\n10 setup\n3 cudaLaunchKernel\n");
    assert_text(cell_text(report_table(read_report(source, "report/causes"), "paths")[0], "region"),
                "k");
}

TEST(very_many_paths_are_joined_and_keep_their_sum)
{
    enum { REGIONS = 330, HEAVY = 1000000 };
    g_autoptr(GString) trace = g_string_new(format("0: 1 +main; 1 +heavy; %d -;", HEAVY + 1));
    for (int outer = 0; outer < REGIONS; outer++) {
        g_string_append_printf(trace, "+f%d;", outer);
        for (int inner = 0; inner < REGIONS; inner++)
            g_string_append_printf(trace, "+f%d; -;", inner);
        g_string_append(trace, "-;");
    }
    Json *critical = read_report(format("%s -", trace->str), "report/critical");
    assert_near(report_sum(critical, "paths", "critical_ns", "path=main/heavy"), HEAVY, 0);
    assert_near(report_sum(critical, "paths", "critical_ns", "region=(minor calls)"),
                REGIONS * REGIONS, 0);
    assert_near(report_sum(critical, "paths", "critical_ns", ""),
                report_fact(critical, "length_ns"), 0);
}

TEST(it_leaves_mpi_init_for_the_rank_that_starts_last)
{
    const char *source = "0: 10 +MPI_Init; 60 -; 60 +work; 110 -\n1: 40 +MPI_Init; 60 -";
    assert_text(paths_of(source, "source"), "50 0 work\n30 1 \n20 0 MPI_Init\n");
}

TEST(a_cut_has_its_part_of_the_whole_path)
{
    assert_text(paths_of(CHAIN, "time=40ns..65ns"), "15 1 main/pack\n10 0 main/solve\n");
    Json *one = read_report(CHAIN, "ranks=1/report/critical");
    assert_text(report_rows(one, "paths", "critical_ns rank source_rank path"),
                "20 0 1 main/pack\n");
    assert_near(report_fact(one, "elsewhere_ns"), 80, 0);
}

TEST(long_calls_many_regions_and_deep_stacks_keep_their_time)
{
    enum { REGIONS = 4200, DEPTH = 1100 };
    g_autoptr(GString) trace = g_string_new("0: 1 +main; 1 +long; 6000000001 -;");
    for (int region = 0; region < REGIONS; region++)
        g_string_append_printf(trace, "+f%04d; -;", region);
    for (int event = 0; event < 2 * DEPTH; event++)
        g_string_append(trace, event < DEPTH ? "+deep;" : "-;");
    Json *critical = read_report(format("%s +last; -; -", trace->str), "report/critical");
    assert_near(report_sum(critical, "paths", "critical_ns", "region=long"), 6e9, 0);
    assert_near(report_sum(critical, "paths", "critical_ns", "path=main/f4199"), 1, 0);
    assert_near(report_sum(critical, "paths", "critical_ns", "region=deep"), 2 * DEPTH - 1, 0);
    assert_near(report_sum(critical, "paths", "critical_ns", "path=main/last"), 1, 0);
    assert_contains(report_sentences(critical, "notes"), "more than 1,024 deep");
}

static const char *const cycles[] = {
    "0:" RECV(10, 1, 50) SEND(50, 1) "1:" RECV(20, 0, 50) SEND(50, 0),
    "0:" RECV(10, 1, 30) SEND(50, 1) "1:" RECV(20, 0, 40) SEND(60, 0),
};

TEST_EACH(a_cycle_ends_in_a_warning, G_N_ELEMENTS(cycles))
{
    Json *critical = read_report(cycles[i], "report/critical");
    Json *causes = read_report(cycles[i], "report/causes");
    assert_matches(report_sentences(critical, "warnings"), "\\AThe dependencies form 1 cycle");
    assert_matches(report_sentences(causes, "warnings"), "\\AThe dependencies form 1 cycle");
    assert_near(report_sum(critical, "paths", "critical_ns", ""), i ? 50 : 40, 0);
    assert_near(report_sum(causes, "paths", "cost_s", ""),
                report_fact(read_report(cycles[i], "report/waits"), "waiting_s"), 1e-12);
}

TEST(partners_that_were_not_recorded_are_said_first)
{
    static const char *const names[] = {"critical", "causes", "iterations"};
    const char *source = "0:" SEND(10, 1) "1:" WORK(5, "MPI_Recv", 50);
    for (size_t name = 0; name < G_N_ELEMENTS(names); name++)
        assert_matches(report_text(source, format("report/%s.txt", names[name])),
                       "\\AWarning: 45 ns of MPI time could not be judged");
}

TEST_EACH(on_real_traces_the_sums_hold, corpus_count())
{
    const char *source = corpus_anchor(i);
    if (froomfs("cat", source, "report/waits.txt")->status)
        return;
    Json *critical = read_report(source, "report/critical");
    Json *causes = read_report(source, "report/causes");
    double length = report_fact(read_report(source, "report/summary"), "length_s");
    double waiting = report_fact(read_report(source, "report/waits"), "waiting_s");
    assert_near(report_sum(critical, "paths", "critical_s", ""), length, 1e-7 * length);
    assert_near(report_sum(causes, "paths", "cost_s", ""), waiting, 1e-7 * length);
}
