/* report/imbalance.txt */
#include "runs.h"

TEST(work_comes_before_the_waiting_that_mirrors_it)
{
    Json *imbalance = read_report(CHAIN, "report/imbalance");
    assert_text(report_rows(imbalance, "paths", "path min_ns mean_ns max_ns max_rank kind"),
                "main/solve 10 23 50 0 work\n"
                "main/write 0 10 30 2 work\n"
                "main/pack 0 7 20 1 work\n"
                "main 0 1 1 0 work\n"
                "main/MPI_Recv 0 33 60 2 synchronization\n");
    assert_contains(report_sentences(imbalance, "summary"),
                    "The most uneven work is main/solve: rank 0 takes 50 ns");
}

TEST(neither_the_start_of_mpi_nor_other_threads_hide_it)
{
    const char *source = "0: 10 +MPI_Init; 9000 -; 9000 +f; 9100 -; 0.1: 10 +poll; 9100 -\n"
                         "1: 5000 +MPI_Init; 9000 -; 9000 +f; 9020 -; 9020 +MPI_Wait; 9100 -\n"
                         "1.1: 10 +poll; 9100 -";
    assert_contains(report_text(source, "report/imbalance.txt"),
                    "The difference is 40.0% of the run.");
}

TEST(even_work_is_called_so_but_not_for_want_of_any)
{
    assert_contains(report_text("0: 10 +f; 90 -; 1: 10 +f; 90 -", "report/imbalance.txt"),
                    "no call path's work is uneven");
    assert_contains(report_text("0:" BARRIER(1, 9) "1:" BARRIER(5, 9), "report/imbalance.txt"),
                    "Nothing could be compared");
}
