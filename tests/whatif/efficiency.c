/* report/efficiency */
#include "program.h"

#define assert_fact(report, key, expected) assert_near(report_fact(report, key), expected, 1e-9)

TEST_EACH(the_metrics_are_exact, 10)
{
    ProgramRun run = run_program((Variant){.seed = i});
    double ideal = (double)run_program((Variant){.seed = i, .has_ideal_network = true}).runtime;
    double runtime = (double)run.runtime, sum = 0, most = 0;
    Json *report = read_report(run.anchor, "report/efficiency");
    for (unsigned rank = 0; rank < run.ranks; rank++) {
        assert_near(report_sum(report, "ranks", "useful_ns", format("rank=%u", rank)),
                    (double)run.useful[rank], 0);
        sum += (double)run.useful[rank];
        most = MAX(most, (double)run.useful[rank]);
    }
    assert_text(report_sentences(report, "warnings"), "");
    assert_fact(report, "runtime_ns", runtime);
    assert_fact(report, "ideal_runtime_ns", ideal);
    assert_fact(report, "useful_ns", sum);
    assert_fact(report, "parallel", sum / run.ranks / runtime);
    assert_fact(report, "load_balance", sum / run.ranks / most);
    assert_fact(report, "communication", most / runtime);
    assert_fact(report, "serialisation", most / ideal);
    assert_fact(report, "transfer", ideal / runtime);
    if (run.threads == 1)
        return;
    double useful = (double)run.thread_useful, occupied = useful + (double)run.thread_waiting;
    assert_fact(report, "thread_useful_ns", useful);
    assert_fact(report, "hybrid", useful / run.ranks / run.threads / runtime);
    assert_fact(report, "thread_parallel", useful / run.threads / sum);
    assert_fact(report, "thread_occupancy", occupied / run.threads / sum);
    assert_fact(report, "thread_synchronisation", useful / occupied);
}

TEST_EACH(adjacent_windows_add_up, 4)
{
    const char *source = run_program((Variant){.seed = i}).anchor;
    Json *whole = read_report(source, "report/efficiency");
    Json *first = read_report(source, "time=..43%/report/efficiency");
    Json *second = read_report(source, "time=43%../report/efficiency");
    for (const char *const *key =
             WORDS("runtime_ns", "ideal_runtime_ns", "useful_ns", "thread_useful_ns");
         *key; key++)
        assert_near(report_fact(first, *key) + report_fact(second, *key), report_fact(whole, *key),
                    0);
}

TEST(a_rank_keeps_its_useful_time_without_the_others)
{
    ProgramRun run = run_program((Variant){.seed = 2});
    Json *report = read_report(run.anchor, "ranks=2/report/efficiency");
    assert_fact(report, "useful_ns", (double)run.useful[2]);
    assert_fact(report, "load_balance", 1);
    assert_text(report_rows(report, "ranks", "rank source_rank"), "0 2\n");
}

TEST(the_text_names_the_lowest_factor)
{
    const char *text = report_text("0: 10 +f; 50 -f; 50 +MPI_Send; 50 send 1; 60 -\n"
                                   "1: 10 +MPI_Recv; 70 recv 0; 70 -; 70 +f; 110 -f",
                                   "report/efficiency.txt");
    assert_contains(text,
                    "Parallel efficiency is 40.0%. Its lowest factor is serialisation, at 50.0%");
    assert_lines(text, "The run takes 100 ns, and would take 80 ns on an ideal network.");
    assert_lines(text, "transfer|80.0%|moving data takes time");
}

TEST(without_calls_of_mpi_there_is_no_praise)
{
    Json *report = read_report("0: 10 +f; 50 -f; 1: 10 +f; 50 -f", "report/efficiency");
    assert_contains(report_sentences(report, "warnings"), "No time in MPI is recorded");
    assert_lacks(report_sentences(report, "summary"), "efficiency");
}

TEST(a_window_between_calls_of_mpi_is_judged)
{
    Json *report = read_report("0: 10 +f; 50 -f; 50 +MPI_Send; 50 send 1; 60 -\n"
                               "1: 10 +f; 50 -f; 50 +MPI_Recv; 60 recv 0; 60 -",
                               "time=10ns..30ns/report/efficiency");
    assert_text(report_sentences(report, "warnings"), "");
    assert_contains(report_sentences(report, "summary"), "Parallel efficiency is 100.0%");
}

TEST(accelerators_have_their_own_factors)
{
    /* The first device computes for 50 ns on two streams and copies for 10; the second for 30. */
    Json *report = read_report(
        "process gpu0 type=accelerator creator=rank0; process gpu1 type=accelerator creator=rank0\n"
        "location 0.1 type=gpu process=gpu0; location 0.2 type=gpu process=gpu0\n"
        "location 0.3 type=gpu process=gpu1; region k paradigm=cuda\n"
        "region Memcpy paradigm=cuda role=data_transfer\n"
        "region cudaDeviceSynchronize paradigm=cuda role=wrapper\n"
        "0: 10 +main; 30 +cudaDeviceSynchronize; 90 -; 110 -\n"
        "0.1: 20 +k; 60 -; 70 +Memcpy; 80 -; 0.2: 40 +k; 70 -; 0.3: 20 +k; 50 -",
        "report/efficiency");
    assert_fact(report, "offload", 0.4);
    assert_fact(report, "device_parallel", 0.4);
    assert_fact(report, "device_load_balance", 0.8);
    assert_fact(report, "device_communication", 50.0 / 60);
    assert_fact(report, "device_orchestration", 0.6);
}

TEST(polling_takes_no_time_on_an_ideal_network)
{
    const char *source =
        make_trace("0: 10 +main; 11 +MPI_Iprobe; 15 -; 16 +MPI_Init; 20 -; 21 +MPI_Iprobe; 30 -\n"
                   "31 +MPI_Iprobe; 40 -; 41 +MPI_Iprobe; 50 -; 60 +MPI_Finalize; 70 -; 70 -");
    assert_fact(read_report(source, "report/efficiency"), "ideal_runtime_ns", 13);
    assert_fact(read_report(source, "time=25ns../report/efficiency"), "ideal_runtime_ns", 11);
    assert_fact(read_report(source, "whatif=network:ideal/report/efficiency"), "runtime_ns", 13);
}
