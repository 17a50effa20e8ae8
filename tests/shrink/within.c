#include "../support/support.h"

static const char steps[] =
    "process gpu0 type=accelerator creator=rank0; location 0.2 type=gpu process=gpu0;"
    "attribute correlation type=uint64; region note role=artificial\n"
    "0: 10 +main; 20 +step; 21 +launch @correlation=1; 22 -; 30 -step; 30 +step;"
    "   31 +launch @correlation=2; 32 -; 40 -step; 50 +step; 60 -step; 90 -main\n"
    "0.1: 15 +helper; 35 +inner; 36 -; 55 -helper\n"
    "0.2: 32 +note; 33 +k @correlation=1; 45 -; 46 +k @correlation=2; 70 -; 71 -note\n"
    "1: 10 +main; 60 +step; 65 -step; 70 +step; 75 -step; 90 -main";

TEST(within_keeps_each_process_s_own_calls_and_their_kernels)
{
    assert_view(steps, "within=step,2",
                "0: 30 +main; 30 +step; 31 +launch @correlation=2; 32 -launch; 40 -step; 40 -main\n"
                "0.1: 30 +helper; 35 +inner; 36 -inner; 40 -helper\n"
                "0.2: 46 +note; 46 +k @correlation=2; 70 -k; 70 -note\n"
                "1: 70 +main; 70 +step; 75 -step; 75 -main");
}

TEST(within_closes_calls_between_its_parts)
{
    const char *view = export_view(make_trace(steps), "within=step");

    assert_text(location_events(view, "0.1"),
                "20 +helper; 35 +inner; 36 -inner; 40 -helper; 50 +helper; 55 -helper");
    assert_text(location_events(view, "1"), "60 +main; 60 +step; 65 -step; 65 -main; "
                                            "70 +main; 70 +step; 75 -step; 75 -main");
}

TEST(within_names_what_it_cannot_find)
{
    const char *source = make_trace(steps);

    assert_fails(froomfs("cat", source, "within=nothing/report/profile.txt"), 1, "no region");
    assert_fails(froomfs("cat", source, "within=step,4/report/profile.txt"), 1, "more than 3");
    assert_fails(froomfs("cat", source, "within=k/report/profile.txt"), 1, "no CPU thread");
}

static const char late[] =
    "0: 10 +a; 10 +MPI_Recv; 50 recv 1; 50 -; 50 -a; 50 +MPI_Send; 50 send 1; 51 -;"
    "   60 +MPI_Recv; 80 recv 1; 80 -\n"
    "1: 10 +b; 40 -; 40 +MPI_Send; 40 send 0; 41 -; 42 +a; 45 +MPI_Recv; 55 recv 0; 55 -; 75 -a;"
    "   75 +MPI_Send; 75 send 0; 76 -";

TEST(within_has_the_waits_of_the_whole_run_in_each_rank_s_calls)
{
    const char *source = make_trace(late);

    assert_lacks(events_of(export_view(source, "within=a")), "recv");
    assert_text(
        report_rows(read_report(source, "within=a/report/waits"), "paths", "rank path waiting_ns"),
        "0 a/MPI_Recv 30\n1 a/MPI_Recv 5\n");
}

/* It runs on rank 1 up to 40, on rank 0 up to 50, and on rank 1 up to 75. */
TEST(within_clips_the_critical_path_and_the_causes_by_location)
{
    const char *source = make_trace(late);
    Json *critical = read_report(source, "within=a/report/critical");

    assert_near(report_sum(critical, "paths", "critical_ns", "rank=0"), 10, 0);
    assert_near(report_sum(critical, "paths", "critical_ns", "rank=1"), 25, 0);
    assert_near(report_fact(read_report(source, "within=a/report/causes"), "waiting_ns"), 35, 0);
}

TEST_EACH(within_stays_whole, 24)
{
    const char *source = random_trace(random_shape((unsigned)i));
    const char *chain = random_chain(
        (unsigned)i, WORDS("within=f{0-3}", "within=MPI_*", "within=main,1", "within=f*,2..{2-9}"),
        1);
    const char *view = export_view(source, chain);

    assert_well_formed(view);
    assert_whole(view);
    assert_text(events_of(export_view(source, "within=main")), events_of(source));
}

/* More operations lie between its two records than a pending request keeps its place for. */
TEST_EACH(within_tells_a_request_that_ends_much_later_from_one_that_never_does, 2)
{
    g_autoptr(GString) text = g_string_new("0: 1 +a; 2 isend 1 request=7; 3 -a\n"
                                           "1: 1 +a; 2 recv 0; 3 -a");
    for (int time = 10; time < 40000; time++)
        g_string_append_printf(text, "\n0: %d send 1\n1: %d recv 0", time, time);
    if (i)
        g_string_append(text, "\n0: 50000 isend_complete 7");
    const char *view = export_view(make_trace(text->str), "within=a");

    assert_text(location_events(view, "1"), i ? "1 +a; 3 -a" : "1 +a; 2 recv 0; 3 -a");
    ck_assert_int_eq(strstr(location_events(view, "0"), "isend") == NULL, i);
}
