/* report/iterations.txt */
#include "runs.h"

enum { ROUNDS = 8, SLOW_ROUND = 5 };

/*
 * Rounds of 100 ns on two ranks, of which rank 0 waits 20 in a barrier. Rank 1 saves for 300 ns in
 * one, before or after that. `wrapper` is the region around a round: with a # it has the round's
 * number, and it may be NULL.
 */
static const char *loop_run(const char *wrapper, bool saves_last)
{
    GString *text = g_string_new(NULL);
    for (int rank = 0; rank < 2; rank++) {
        g_string_append_printf(text, "\n%d: 10 +main; 10 +timer; 11 -; 11 +setup; 100 -;", rank);
        int time = 100;
        for (int round = 1; round <= ROUNDS; round++) {
            bool saves = rank == 1 && round == SLOW_ROUND;
            int met = 100 * (round + 1) + (round >= SLOW_ROUND + saves_last ? 300 : 0);
            if (wrapper)
                g_string_append_printf(text, "%d +'%s%s';", time, wrapper,
                                       strchr(wrapper, '#') ? format("%d", 40 + round) : "");
            g_string_append_printf(text, "%d +solve; %d -;", time, time + 80 + 20 * rank);
            time += 80 + 20 * rank;
            const char *barrier =
                format("%d +MPI_Barrier; %d collective_begin; %d collective_end barrier; %d -;",
                       rank ? met : time, rank ? met : time, met, met);
            time = saves_last ? met : time;
            const char *save = saves ? format("%d +save; %d +write; %d -; %d -;", time, time,
                                              time + 300, time + 300)
                                     : "";
            g_string_append_printf(text, "%s%s", saves_last ? barrier : save,
                                   saves_last ? save : barrier);
            time = met + (saves && saves_last ? 300 : 0);
            if (wrapper)
                g_string_append_printf(text, "%d -;", time);
        }
        g_string_append_printf(text, "%d +timer; -; +timer; -; -", time);
    }
    return make_trace(test_keep(g_string_free(text, FALSE)));
}

static const struct {
    const char *wrapper, *region, *path, *sentence;
} loops[] = {
    {"step", "step", "main/step/save", "The main loop is step: 8 iterations"},
    {NULL, "solve", "main/save", "a run of solve, MPI_Barrier"},
    {"ProfilerStep#", "ProfilerStep#*", "main/ProfilerStep#45/save", "is ProfilerStep#*: 8"},
};

TEST_EACH(the_slow_round_is_named_once_with_its_region_and_rank, 2 * G_N_ELEMENTS(loops))
{
    bool saves_last = i % 2;
    Json *report = read_report(loop_run(loops[i / 2].wrapper, saves_last), "report/iterations");
    assert_text(cell_text(json_member(report, "facts"), "region"), loops[i / 2].region);
    assert_contains(report_sentences(report, "summary"), loops[i / 2].sentence);
    assert_text(report_rows(report, "outliers", "number rank excess_ns work_ns path"),
                format("5 1 300 300 %s\n", loops[i / 2].path));
    assert_contains(report_rows(report, "iterations", "number start_ns duration_ns waiting_ns"),
                    saves_last ? "\n4 390 100 20\n5 490 400 20\n6 890 100 320\n"
                               : "\n4 390 100 20\n5 490 400 320\n6 890 100 20\n");
}

TEST_EACH(all_profiler_steps_are_one_call_path, 2)
{
    const char *source = loop_run("ProfilerStep#", false);
    const char *chain = i ? "anonymize=keep:main,keep:solve/" : "",
               *solve = "path=main/ProfilerStep#*/solve";
    Json *causes = read_report(source, format("%sreport/causes", chain));
    Json *critical = read_report(source, format("%sreport/critical", chain));
    Json *imbalance = read_report(source, format("%sreport/imbalance", chain));
    Json *waits = read_report(source, format("%sreport/waits", chain));
    assert_near(cell_number(report_row(causes, "paths", solve), "direct_ns"), ROUNDS * 20, 0);
    assert_near(cell_number(report_row(critical, "paths", solve, "rank=1"), "critical_ns"),
                ROUNDS * 100, 0);
    assert_near(cell_number(report_row(imbalance, "paths", solve), "excess_ns"), ROUNDS * 10, 0);
    assert_text(report_rows(waits, "callpaths", "path waiting_ns"),
                "main/ProfilerStep#*/MPI_Barrier 460\n");
    assert_text(report_rows(causes, "chains", "path waiting_ns"),
                "main/ProfilerStep#*/MPI_Barrier 460\n");
}

TEST(a_window_has_its_part_of_the_rounds_with_their_numbers)
{
    const char *source = loop_run("step", false), *keys = "number start_ns duration_ns waiting_ns";
    Json *early = read_report(source, "time=400ns..600ns/report/iterations");
    Json *late = read_report(source, "time=600ns..990ns/report/iterations");
    assert_text(report_rows(early, "iterations", keys), "4 0 90 20\n5 90 110 30\n");
    assert_text(report_rows(late, "iterations", keys), "5 0 290 290\n6 290 100 20\n");
    assert_text(report_rows(early, "outliers", "number"), "");
    assert_text(report_rows(late, "outliers", "number"), "5\n");
}

TEST(a_window_before_the_loop_judges_no_round)
{
    assert_matches(
        report_sentences(read_report(loop_run("step", false), "time=..50ns/report/iterations"),
                         "summary"),
        "This view lies outside the loop.\n\\z");
}

TEST(a_run_without_a_loop_says_so)
{
    Json *report = read_report(HYBRID, "report/iterations");
    assert_contains(report_sentences(report, "summary"), "There is no main loop");
    assert_text(report_rows(report, "iterations", "number"), "");
}

TEST(a_master_without_the_loop_is_left_out)
{
    Json *report = read_report("0: 1 +serve; 40 -\n1:" WORK(1, "f", 11) WORK(11, "f", 21)
                                   WORK(21, "f", 31) WORK(31, "f", 41),
                               "report/iterations");
    assert_contains(report_sentences(report, "warnings"), "1 rank is left out");
    assert_text(report_rows(report, "iterations", "duration_ns"), "10\n10\n10\n10\n");
    assert_contains(report_sentences(report, "summary"), "None stands out");
}

/* Rounds of 100 ns, in each of which a rank posts a receive and a send for each neighbor. */
static const char *exchanges(int rank, int rounds, int neighbors)
{
    const char *text = format("\n%d:", rank);
    for (int start = 100; start <= 100 * rounds; start += 100) {
        for (int call = 0; call < 2 * neighbors; call++)
            text = format("%s %d +%s; %d -;", text, start + 10 * call,
                          call < neighbors ? "MPI_Irecv" : "MPI_Isend", start + 10 * call + 9);
        text = format("%s %d +MPI_Waitall; %d -;", text, start + 95, start + 100);
    }
    return text;
}

TEST(calls_for_each_neighbor_are_one_iteration)
{
    Json *report =
        read_report(format("%s%s", exchanges(0, 3, 4), exchanges(1, 3, 2)), "report/iterations");
    assert_lacks(report_sentences(report, "warnings"), "left out");
    assert_text(report_rows(report, "iterations", "start_ns duration_ns"),
                "0 100\n100 100\n200 100\n");
}

TEST(the_loop_is_that_of_most_ranks)
{
    const char *first = "0:" WORK(100, "log", 200) WORK(200, "log", 300) WORK(300, "log", 500);
    Json *report = read_report(format("%s%s%s", first, exchanges(1, 4, 1), exchanges(2, 4, 1)),
                               "report/iterations");
    assert_contains(report_sentences(report, "warnings"), "1 rank is left out");
    assert_text(report_rows(report, "iterations", "duration_ns"), "100\n100\n100\n100\n");
}

TEST(a_root_that_collects_messages_is_no_main_loop)
{
    Json *report =
        read_report("0:" RECV(10, 1, 20) RECV(20, 2, 30)
                        RECV(30, 3, 40) "\n1:" SEND(20, 0) "\n2:" SEND(30, 0) "\n3:" SEND(40, 0),
                    "report/iterations");
    assert_contains(report_sentences(report, "summary"), "There is no main loop");
}

TEST(a_loop_past_the_limit_is_only_named)
{
    g_autoptr(GString) table = g_string_new("name,start_ns,end_ns\n");
    for (unsigned call = 0; call <= 1000000; call++)
        g_string_append_printf(table, "poll,%u,%u\n", 10 * call, 10 * call + 10);
    Json *report = read_report(write_file("calls.csv", table->str), "report/iterations");
    assert_contains(report_sentences(report, "summary"), "poll repeats 1,000,001 times");
    assert_text(report_rows(report, "iterations", "number"), "");
}
