/* Faulty archives as they really come, through the steps and reports that must cope with them. */
#include "../support/support.h"

static const char *const broken[] = {
    "0: 10 -a; 20 +b; 30 -b",
    "0: 10 +a; 20 +MPI_Recv; 30 -a; 40 -MPI_Recv; 50 +a",
    "0: 10 +a; 11 +#9; 12 send 7; 13 recv 0 comm=#4; 14 collective_end bcast root=9",
    "0: 10 +a; 18446744073709551610 -a; 1: 5 +a; 6 -a",
    "0: 10 task_switch t 0 1; 11 +a; 12 task_switch t 0 0; 0.1: 20 task_switch t 0 1; 21 -a",
};

TEST_EACH(every_step_and_report_copes, G_N_ELEMENTS(broken))
{
    const char *source = make_trace(format("comm t self; region a; %s", broken[i]));

    for (const char *const *chain =
             WORDS("collapse=a", "depth=1", "longer=5ns", "throttle", "sync", "diagnose",
                   "distinct", "queues", "anonymize", "scale=0.5");
         *chain; chain++) {
        test_note("%s", *chain);
        assert_well_formed(export_view(source, *chain));
    }
    for (const char *const *chain = WORDS("source/report", "as=text", "as=csv", "as=chrome");
         *chain; chain++)
        export_folder(source, *chain);
}

TEST(reports_add_up_a_name_that_each_rank_defines)
{
    const char *source = make_trace("clock resolution=1; region f0 name=f; region f1 name=f\n"
                                    "0: 1 +f0; 3 -f0; 1: 1 +f1; 6 -f1");

    assert_matches(cat_view(source, "source/report/profile.csv"), "^f,compiler,2,7(\\.0*)?,");
}

TEST(ranks_without_a_common_epoch_are_found_and_mended)
{
    const char *source =
        make_trace("0: 9000 +MPI_Init; 9010 -; 9020 +MPI_Send; 9020 send 1; 9030 -\n"
                   "1: 100 +MPI_Init; 110 -; 115 +MPI_Recv; 130 recv 0; 130 -");

    assert_contains(cat_view(source, "source/report/check.txt"), "disagree by at least 8.89 us");
    ck_assert(!g_regex_match_simple(" -\\d", cat_view(source, "source/report/waits.txt"), 0, 0));
    assert_contains(cat_view(source, "sync/report/check.txt"), "Nothing is broken");
    assert_contains(cat_view(source, "align=MPI_Init/report/check.txt"), "Nothing is broken");
}

TEST(requests_belong_to_the_process_and_their_ids_are_reused)
{
    static const char events[] =
        "0: 10 isend 1 request=140737488; 30 isend 1 request=140737488\n"
        "0.1: 20 isend_complete 140737488; 40 isend_complete 140737488; 1: 15 recv 0; 35 recv 0";

    assert_view(events, "repair", events);
    assert_view(events, "time=15ns..",
                "0: 30 isend 1 request=140737488; 0.1: 40 isend_complete 140737488; 1: 35 recv 0");
}

TEST(sends_without_any_receive_are_cut_by_time)
{
    assert_view("0: 10 send 1; 20 send 1; 30 send 1; 1:", "time=5ns..15ns/repair",
                "0: 20 send 1; 1:");
}

TEST(reports_after_anonymize_name_no_file_and_no_earlier_step)
{
    const char *source = make_trace_in("secret", "0: 10 +secret; 20 +#9; 30 -#9; 40 -secret");

    assert_succeeds(run("truncate", "-s", "-3", archive_file(source, 0, "evt")));
    assert_contains(cat_view(source, "anonymize/report/check.txt"), "damaged file");
    assert_lacks(cat_view(source, "anonymize/report/check.txt"), "secret");
    assert_lacks(cat_view(source, "repair/keep=secret/anonymize/report/steps.txt"), "secret");
    assert_lacks(cat_view(source, "keep=secret/anonymize/repair/report/steps.txt"), "secret");
}
