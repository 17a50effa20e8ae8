/* Tasks, teams and samples in the reports, against values worked out by hand. */
#include "../support/support.h"

#define TEAM                                                                                       \
    "group threads type=comm_locations paradigm=openmp members=0,0.1;"                             \
    "group both paradigm=openmp members=0,1; comm team both;"                                      \
    "region par paradigm=openmp role=parallel; region bar paradigm=openmp role=implicit_barrier\n"

/* Some producers write no switch back after a task has completed. */
static const char completed_tasks[] =
    TEAM "0: 10 +main; 20 +par; 30 +bar; 35 task_switch team 0 1; 35 +task; 36 +f; 55 -f; 55 -task;"
         "   55 task_complete team 0 1; 60 -bar; 60 -par; 70 +par; 80 -par; 110 -main; 0.1:";

TEST(what_a_task_has_interrupted_goes_on_when_it_completes)
{
    Json *profile = read_report(completed_tasks, "report/profile");
    assert_text(report_rows(profile, "regions", "region calls inclusive_ns exclusive_ns"),
                "main 1 100 50\npar 2 50 20\nf 1 19 19\nbar 1 30 10\ntask 1 20 1\n");
    assert_text(report_sentences(profile, "warnings"), "");
    assert_text(report_rows(read_report(completed_tasks, "report/openmp"), "regions",
                            "runs time_ns waiting_ns"),
                "2 50 10\n");
}

static const char *const cuts[] = {"depth=1",     "depth=3",     "collapse=par",   "collapse=bar",
                                   "time=..30ns", "time=30ns..", "time=47ns..65ns"};

TEST_EACH(such_a_trace_stays_balanced, G_N_ELEMENTS(cuts))
{
    const char *view = export_view(make_trace(completed_tasks), cuts[i]);
    g_autoptr(Trace) trace = trace_read(view);
    ck_assert_uint_eq(trace_defects(trace).count[UNBALANCED_CALLS], 0);
    assert_text(report_sentences(read_report(view, "report/profile"), "warnings"), "");
}

TEST(a_task_that_a_step_has_removed_is_not_taken_for_waiting)
{
    Json *openmp = read_report(completed_tasks, "depth=3/report/openmp");
    assert_text(report_rows(openmp, "regions", "waiting_ns"), "10\n");
    assert_contains(report_sentences(openmp, "warnings"), "A step has removed calls");
}

TEST(a_leave_does_not_end_another_region_of_its_name)
{
    const char *source =
        make_trace("region a name=f; region b name=f; 0: 10 +a; 20 -b; 50 +g; 60 -");
    assert_text(
        report_rows(read_report(source, "report/profile"), "regions", "region inclusive_ns"),
        "f 50\ng 10\n");
    assert_contains(cat_view(source, "report/profile.csv"), "\nf,compiler,1,0.000000050,");
    assert_lines(cat_view(source, "as=csv/calls.csv"), "0,0,0,g,2,40,50\n0,0,0,f,1,0,50");
}

static const char two_forks[] = TEAM
    "0: 10 +main; 20 +a; 20 fork 2; 20 team_begin team; 20 +par; 30 -; 30 team_end team; 30 join;"
    "   30 -a; 80 +b; 80 fork 2; 80 team_begin team; 80 +par; 100 -; 100 team_end team; 100 join;"
    "   100 -b; 110 -main\n"
    "0.1: 20 team_begin team; 20 +par; 30 -; 30 team_end team;"
    "     80 team_begin team; 80 +par; 85 +work; 100 -; 100 -; 100 team_end team";

TEST(a_worker_is_idle_outside_parallel_regions)
{
    const char *source = make_trace(two_forks);
    for (const char *const *name = WORDS("summary", "profile", "openmp", "waits"); *name; name++)
        assert_near(report_fact(read_report(source, format("report/%s", *name)), "idle_threads_ns"),
                    70, 0);
    assert_contains(cat_view(source, "report/profile.txt"), "70 ns: 35.0% of all threads' time");
    assert_near(
        report_fact(read_report(source, "time=20ns..80ns/report/profile"), "idle_threads_ns"), 50,
        0);
}

TEST(its_calls_lie_below_their_fork)
{
    assert_text(report_rows(read_report(two_forks, "report/calltree"), "paths",
                            "path calls inclusive_ns exclusive_ns"),
                "main 1 130 70\nmain/b 1 40 0\nmain/b/par 2 40 25\nmain/b/par/work 1 15 15\n"
                "main/a 1 20 0\nmain/a/par 2 20 20\n");
}

TEST(the_imbalance_of_ranks_is_not_that_of_threads)
{
    Json *openmp = read_report("region par paradigm=openmp role=parallel\n"
                               "0: 10 +par; 20 -; 1: 10 +par; 50 -; 2: 10 +par; 20 -",
                               "report/openmp");
    assert_text(report_rows(openmp, "regions", "threads imbalance max_rank"), "1 0 1\n");
}

TEST(a_sum_over_threads_says_so)
{
    const char *source = make_trace("0: 10 +main; 60 +MPI_Recv; 110 recv 1; 110 -; 110 -\n"
                                    "0.1: 10 +MPI_Recv; 110 recv 1 tag=1; 110 -\n"
                                    "1: 10 +main; 100 send 0; 100 send 0 tag=1; 110 -");
    assert_contains(report_sentences(read_report(source, "report/mpi"), "summary"),
                    "50.0% of the time: 150 ns of 300 ns, summed over the 3 threads that call MPI "
                    "on 2 ranks.");
    Json *waits = read_report(source, "report/waits");
    assert_contains(report_sentences(waits, "summary"), "130 ns, which is 43.3% of the threads'");
    assert_near(cell_number(report_row(waits, "ranks", "rank=0"), "share"), 0.65, 1e-9);
}

/* Only MPI is instrumented. Samples come every 10 ns, 60 in heavy and 30 in light. */
static const char *sampled_trace(void)
{
    g_autoptr(GString) trace =
        g_string_new("region main paradigm=sampling; region heavy paradigm=sampling;"
                     "region light paradigm=sampling\n"
                     "0: 10 context_enter main/MPI_Init; 100 context_leave main/MPI_Init;");
    for (int time = 100; time < 1000; time += 10)
        g_string_append_printf(trace, "%d sample main/%s;", time, time < 700 ? "heavy" : "light");
    g_string_append(trace,
                    "1000 context_enter main/MPI_Finalize; 1001 context_leave main/MPI_Finalize");
    return make_trace(trace->str);
}

TEST(paths_and_times_come_from_the_context_tree)
{
    const char *source = sampled_trace();
    assert_matches(cat_view(source, "report/profile.txt"), "\\Aheavy takes the most time: 60.5%");
    assert_text(cat_view(source, "report/stacks.folded"),
                "main;heavy 600\nmain;light 300\nmain;MPI_Init 90\nmain;MPI_Finalize 1\n");
    assert_lines(cat_view(source, "as=csv/calls.csv"), "0,0,0,heavy,2,90,690");
    assert_contains(cat_view(source, "report/timeline.svg"), "heavy");
}

static const char *frequent_mpi_trace(void)
{
    g_autoptr(GString) trace = g_string_new("0: +main;");
    for (int call = 0; call < 100; call++)
        g_string_append(trace, "+MPI_Test; -;");
    return make_trace(format("%s -", trace->str));
}

TEST_EACH(the_advice_on_size_works_when_it_is_followed, 2 + corpus_count())
{
    const char *source = i >= 2 ? corpus_anchor(i - 2) : i ? sampled_trace() : frequent_mpi_trace();
    Json *size = read_report(source, "report/size");
    g_auto(GStrv) advice =
        g_regex_split_simple("([\\d.]+)% of the bytes belong .* the step (\\w+=\\S+) can",
                             report_sentences(size, "summary"), 0, 0);
    require(advice[1] || i >= 2, "no advice");
    if (!advice[1])
        return;
    double before = report_fact(size, "size_bytes");
    double after =
        report_fact(read_report(source, format("%s/report/size", advice[2])), "size_bytes");
    /* Less where records that stay have shared the timestamps. */
    double promised = before * g_ascii_strtod(advice[1], NULL) / 100;
    ck_assert_double_ge(before - after, promised * (i < 2 ? 0.99 : 0.5));
}

TEST(io_counts_where_another_thread_completes_it)
{
    Json *io =
        read_report("region aio_write role=file_io; region aio_suspend role=file_io; handle data\n"
                    "0: 10 +aio_write; 11 io_begin data write flags=1 bytes=4096 matching=1;"
                    "   12 io_issued data matching=1; 13 -; 13 +sleep; 90 -\n"
                    "0.1: 90 +aio_suspend; 95 io_complete data bytes=1000 matching=1; 96 -",
                    "report/io");
    assert_text(report_rows(io, "files", "file operation count total_bytes time_ns in_flight_ns"),
                "data write 1 1000 9 84\n");
}

MOUNT_TEST(a_profile_counts_its_samples_in_its_one_pass)
{
    const char *source = sampled_trace(), *mount = mount_trace(source);
    uint64_t before = mount_status(mount, "source_bytes_read"), size = 0;
    assert_text(read_file(format("%s/view/source/report/profile.txt", mount)),
                cat_view(source, "report/profile.txt"));
    for (const char *const *name = list_files(folder_of(source)); *name; name++)
        if (g_str_has_prefix(*name, "traces/"))
            size += file_size(format("%s/%s", folder_of(source), *name));
    ck_assert_uint_le(mount_status(mount, "source_bytes_read") - before, size);
}
