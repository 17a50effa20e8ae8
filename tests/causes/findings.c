/* report/findings.txt */
#include "runs.h"

static const char *findings_of(const char *source, const char *chain)
{
    return report_rows(read_report(source, format("%s/report/findings", chain)), "findings",
                       "kind region rank gain_ns");
}

typedef struct {
    int compute[3]; /* by rank */
    int pack;       /* in a chain from rank to rank, if it is not 0 */
    int checkpoint; /* on rank 1, in round 4 */
    int drift;      /* by which rank 2 computes longer in each round */
} Loop;

enum { RANKS = 3, ROUNDS = 10 };

static void add_round(GString *const *ranks, const Loop *loop, int round, int *now)
{
    int times[RANKS], last = 0;
    for (int rank = 0; rank < RANKS; rank++) {
        GString *own = ranks[rank];
        int time = *now + loop->compute[rank] + (rank == 2) * round * loop->drift;
        g_string_append_printf(own, "%d +step; %d +compute; %d -;", *now, *now, time);
        if (loop->checkpoint && rank == 1 && round == 3) {
            g_string_append_printf(own, "%d +checkpoint; %d -;", time, time + loop->checkpoint);
            time += loop->checkpoint;
        }
        if (loop->pack) {
            int got = rank ? MAX(time, times[rank - 1]) : time;
            g_string_append_printf(own, "%d +halo;", time);
            if (rank)
                g_string_append_printf(own, "%d +MPI_Recv; %d recv %d; %d -;", time, got, rank - 1,
                                       got);
            time = got + loop->pack;
            g_string_append_printf(own, "%d +pack; %d -;", got, time);
            if (rank + 1 < RANKS)
                g_string_append_printf(own, "%d +MPI_Send; %d send %d; %d -;", time, time, rank + 1,
                                       time);
            g_string_append_printf(own, "%d -;", time);
        }
        times[rank] = time;
        last = MAX(last, time);
    }
    for (int rank = 0; rank < RANKS; rank++)
        g_string_append_printf(
            ranks[rank],
            "%d +MPI_Barrier; %d collective_begin; %d collective_end barrier; %d -; %d -;",
            times[rank], times[rank], last, last, last);
    *now = last;
}

static const char *run_loop(Loop loop)
{
    g_autoptr(GString) first = g_string_new("0: 10 +main;"), second = g_string_new("1: 10 +main;"),
                       third = g_string_new("2: 10 +main;");
    int now = 10;
    for (int round = 0; round < ROUNDS; round++)
        add_round((GString *const[]){first, second, third}, &loop, round, &now);
    return format("%s %d -\n%s %d -\n%s %d -", first->str, now, second->str, now, third->str, now);
}

TEST(a_balanced_run_has_nothing_to_mend)
{
    const char *source = run_loop((Loop){.compute = {100, 100, 100}});
    assert_text(findings_of(source, "source"), "");
    assert_contains(report_text(source, "report/findings.txt"), "There is nothing to mend");
}

TEST(uneven_work_is_shown_where_its_rank_holds_the_others_up_most)
{
    const char *source = run_loop((Loop){.compute = {100, 100, 160}, .drift = 2});
    assert_text(report_rows(read_report(source, "report/findings"), "findings", "rank duration_ns"),
                "2 178\n");
}

TEST(uneven_work_gains_and_the_barrier_that_waits_for_it_does_not)
{
    const char *source = run_loop((Loop){.compute = {100, 100, 160}});
    assert_text(findings_of(source, "source"), "imbalance compute 2 400\n");
    assert_text(
        report_rows(read_report(source, "report/findings"), "cleared", "region cost_ns gain_ns"),
        "MPI_Barrier 1200 0\n");
    assert_contains(report_sentences(read_report(source, "report/findings"), "summary"),
                    "Doing without it would gain almost nothing");
}

TEST(many_small_delays_are_those_of_their_caller)
{
    enum { HELPERS = 100 };
    const char *slow = "0: 10 +main; 10 +solve;", *fast = "1: 10 +main; 10 +solve;";
    for (int f = 0; f < HELPERS; f++) {
        slow = format("%s %d +f%d; %d -;", slow, 10 + 3 * f, f, 13 + 3 * f);
        fast = format("%s %d +f%d; %d -;", fast, 10 + f, f, 11 + f);
    }
    const char *source = format(
        "%s 310 -;" BARRIER(310, 310) "310 -\n%s 110 -;" BARRIER(110, 310) "310 -", slow, fast);
    assert_text(findings_of(source, "source"), "imbalance solve 0 100\n");
}

TEST(findings_are_ranked_by_gain)
{
    const char *source =
        run_loop((Loop){.compute = {100, 100, 100}, .pack = 30, .checkpoint = 500});
    Json *findings = read_report(source, "report/findings");
    /* The checkpoint hides the chain's first link in its round. Without the barrier, rounds
     * overlap. */
    assert_text(report_rows(findings, "findings", "kind region rank iteration gain_ns"),
                "serialisation halo - - 570\nserialisation MPI_Barrier - - 510\noutlier checkpoint "
                "1 4 470\n");
}

TEST(a_chain_can_hide_uneven_work)
{
    const char *source = run_loop((Loop){.compute = {100, 100, 190}, .pack = 60});
    Json *findings = read_report(source, "report/findings");
    assert_near(report_sum(findings, "findings", "gain_ns", "region=halo"), 300, 0);
    assert_near(report_sum(findings, "cleared", "later_gain_ns", "region=compute"), 600, 0);
    assert_text(findings_of(source, "whatif=halo,sync:none"), "imbalance compute 2 600\n");
}

TEST(look_shows_the_problem_and_mended_is_shorter_by_the_gain)
{
    const char *source =
        run_loop((Loop){.compute = {100, 100, 100}, .pack = 30, .checkpoint = 500});
    Json *findings = read_report(source, "report/findings");
    Json *outlier = report_row(findings, "findings", "kind=outlier");
    Json *chain = report_row(findings, "findings", "region=halo");
    Json *shown = read_report(source, format("%s/report/profile", cell_text(outlier, "look")));
    Json *mended = read_report(source, format("%s/report/findings", cell_text(chain, "mended")));
    assert_near(report_sum(shown, "regions", "exclusive_ns", "region=checkpoint"), 500, 0);
    assert_near(report_fact(findings, "length_ns") - report_fact(mended, "length_ns"), 570, 0);
}

TEST(a_cut_gains_its_part)
{
    const char *source = run_loop((Loop){.compute = {100, 100, 160}});
    assert_text(findings_of(source, "time=320ns..800ns"), "imbalance compute 2 120\n");
    assert_contains(report_text(source, "ranks=0-1/report/findings.txt"),
                    "rank 2 of the uncut trace");
}

TEST(a_window_in_which_others_only_wait_gains_its_part)
{
    const char *source = "0:" WORK(10, "read", 410) BARRIER(410, 410) "\n1:" BARRIER(10, 410);
    assert_text(findings_of(source, "time=100ns..300ns"), "serialisation read 0 100\n");
    assert_text(findings_of(source, "time=300ns.."), "serialisation read 0 50\n");
}

TEST(a_cut_names_its_own_io)
{
    const char *source = "region open paradigm=none role=file_io\n"
                         "region write paradigm=none role=file_io\n"
                         "0:" WORK(10, "open", 110) BARRIER(110, 110)
                             WORK(110, "f", 120) "\n1:" BARRIER(10, 110) WORK(110, "write", 150);
    for (const char *const *cut = WORDS("time=100ns..", "ranks=1"); *cut; cut++) {
        Json *findings = read_report(source, format("%s/report/findings", *cut));
        Json *row = report_row(findings, "findings", "kind=io");
        assert_contains(cell_text(row, "sentence"), "I/O takes 40 ns in all, most of it in write");
        assert_near(cell_number(row, **cut == 'r' ? "source_rank" : "rank"), 1, 0);
    }
}

TEST(gains_under_within_come_with_a_warning)
{
    const char *source = run_loop((Loop){.compute = {100, 100, 160}});
    Json *findings = read_report(source, "within=MPI_Barrier/report/findings");
    assert_contains(report_sentences(findings, "warnings"), "This view has gaps in time");
}

TEST(serial_work_is_shared_among_ranks_or_threads)
{
    assert_text(
        findings_of("0:" WORK(10, "read", 110) BARRIER(110, 110) "\n1:" BARRIER(10, 110), "source"),
        "serialisation read 0 50\n");
    assert_near(
        report_sum(read_report(HYBRID, "report/findings"), "findings", "gain_ns", "kind=imbalance"),
        26, 1);
    const char *threads =
        "group threads type=comm_locations paradigm=openmp members=0,0.1\n"
        "group both paradigm=openmp members=0,1; comm team both\n"
        "0: 10 +main; 90 fork 2; 90 team_begin team;" WORK(
            90, "loop", 110) "110 team_end team; 110 join; 110 -\n"
                             "0.1: 90 team_begin team;" WORK(90, "loop", 110) "110 team_end team";
    assert_text(findings_of(threads, "source"), "idle_threads main - 40\n");
}

TEST(uneven_threads_are_not_blamed_on_their_rank)
{
    assert_contains(report_sentences(read_report(HYBRID, "report/findings"), "summary"),
                    "The work in loop is uneven among the threads, most on rank 0.");
}

TEST(transfer_and_io_are_found)
{
    const char *source = "region write paradigm=none role=file_io\n"
                         "0:" SEND(10, 1) "\n1:" RECV(10, 0, 70) WORK(70, "write", 110);
    assert_text(findings_of(source, "source"), "transfer MPI_Recv - 60\nio write 1 40\n");
}

TEST(a_starved_device_is_found)
{
    const char *source =
        "process gpu0 type=accelerator creator=rank0; location 0.1 name=stream type=gpu "
        "process=gpu0\n"
        "region cudaLaunchKernel paradigm=cuda role=wrapper; region k paradigm=cuda\n"
        "region cudaDeviceSynchronize paradigm=cuda role=wrapper; attribute correlation\n"
        "0: 10 +cudaLaunchKernel @correlation=1; 10 -;" WORK(
            10, "load",
            80) "   80 +cudaLaunchKernel @correlation=2; 80 -; 80 +cudaDeviceSynchronize; 110 -\n"
                "0.1: 10 +k @correlation=1; 40 -; 80 +k @correlation=2; 110 -";
    assert_near(report_sum(read_report(source, "report/findings"), "findings", "gain_ns",
                           "kind=idle_device", "region=load"),
                40, 0);
    assert_lacks(report_text(source, "time=..25ns/report/findings.txt"), "Accelerators are idle");
}

static const struct {
    const char *source, *answer;
} unknowable[] = {
    {"0: 10 +MPI_Send; 10 send 1; 50 -; 1: 10 +MPI_Recv; 60 -", "are not recorded"},
    {"0:" WORK(10, "solve", 70) SEND(70, 1) "\n1:" RECV(10, 0, 60), "the clocks disagree"},
    {"0:" WORK(10, "solve", 70) "\n1:" WORK(10, "solve", 20), "Nothing could be judged"},
    {"process gpu0 type=accelerator creator=rank0; location 0.1 type=gpu process=gpu0\n"
     "region k paradigm=cuda; region cudaDeviceSynchronize paradigm=cuda role=wrapper\n"
     "0: 10 +cudaDeviceSynchronize; 90 -; 0.1: 9 +k; 90 -",
     "Yet calls wait for 80 ns"},
};

TEST_EACH(no_evidence_is_no_all_clear, G_N_ELEMENTS(unknowable))
{
    Json *findings = read_report(unknowable[i].source, "report/findings");
    assert_contains(report_sentences(findings, "summary"), unknowable[i].answer);
    assert_text(report_rows(findings, "findings", "kind"), "");
}

TEST(any_name_of_a_region_can_stand_in_the_remedy)
{
    const char *source =
        "0:" WORK(10, "a", 110) BARRIER(110, 110) "\n1:" WORK(10, "a", 30) BARRIER(30, 110);
    const char *chain = "rename=^a$,x%2Fy%2C%2A";
    Json *found = report_row(read_report(source, format("%s/report/findings", chain)), "findings",
                             "kind=imbalance");
    Json *mended =
        read_report(source, format("%s/%s/report/findings", chain, cell_text(found, "mended")));
    assert_near(report_fact(mended, "length_ns"), 60, 0);
}

TEST(a_run_that_is_mostly_the_start_of_mpi_says_so)
{
    const char *source = "0: 10 +MPI_Init; 910 -;" WORK(910, "f", 1010)
        BARRIER(1010, 1010) "\n1: 510 +MPI_Init; 910 -;" WORK(910, "f", 1000) BARRIER(1000, 1010);
    const char *summary = report_sentences(read_report(source, "report/findings"), "summary");
    assert_contains(summary, "1. The work in f is uneven");
    assert_contains(summary, "Starting and ending MPI takes 90.0% of this view");
    assert_contains(report_text(source, "report/efficiency.txt"),
                    "Between MPI_Init and MPI_Finalize, the run takes 100 ns");
}

#define STARTUP                                                                                    \
    "0: 10 +MPI_Init; 110 -; 110 +f; 310 -; 310 +MPI_Finalize; 310 -\n"                            \
    "1: 10 +MPI_Init; 110 -; 110 +f; 120 -; 120 +MPI_Finalize; 310 -"

TEST(waiting_in_mpi_finalize_is_not_the_end_of_mpi)
{
    assert_lacks(report_text(STARTUP, "report/findings.txt"), "Starting and ending");
    assert_contains(report_text(STARTUP, "report/imbalance.txt"), "is 47.5% of the run");
}

TEST(a_window_within_mpi_init_gets_no_all_clear)
{
    assert_contains(report_text(STARTUP, "time=20ns..80ns/report/findings.txt"),
                    "this view only starts or ends MPI");
}
