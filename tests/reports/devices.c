/* Accelerators: launches, the call tree, waiting, and the report gpu. */
#include "../support/support.h"

#define DEVICE                                                                                     \
    "process gpu0 type=accelerator creator=rank0; location 0.1 name=one type=gpu process=gpu0;"    \
    "location 0.2 name=two type=gpu process=gpu0; attribute queue type=location;"                  \
    "attribute correlation type=uint64; attribute bytes type=uint64;"                              \
    "region cuLaunchKernel paradigm=cuda role=wrapper; region k paradigm=cuda;"                    \
    "region cuStreamSynchronize paradigm=cuda role=wrapper; region j paradigm=cuda;"               \
    "region cuCtxSynchronize paradigm=cuda role=wrapper;"                                          \
    "region reduce paradigm=cuda role=coll_all2all; region note paradigm=cuda role=artificial;"    \
    "region 'Memcpy HtoD' paradigm=cuda role=data_transfer;"                                       \
    "parameter site name='callsite id' type=uint64\n"

/* In each, `a` launches k on the first stream, and then `b` launches j on the second, where it runs
 * first. */
static const char *const launches[] = {
    "0: 10 +a; 11 +cuLaunchKernel @correlation=7; 12 -; 13 -; 20 +b;"
    "   21 +cuLaunchKernel @correlation=8; 22 -; 23 -\n"
    "0.1: 50 +k @correlation=7; 90 -\n 0.2: 25 +note; 30 +j @correlation=8; 40 -; 45 -",

    "0: 10 +a; 11 +cuLaunchKernel @queue=0.1; 12 -; 13 -; 20 +b; 21 +cuLaunchKernel @queue=0.2;"
    "   22 -; 23 -\n"
    "0.1: 50 +k; 90 -\n 0.2: 30 +j; 40 -",

    "0: 10 +a; 11 +cuLaunchKernel; 11 parameter_uint site 5; 12 -; 13 -; 20 +b; 21 +cuLaunchKernel;"
    "   21 parameter_uint site 6; 22 -; 23 -\n"
    "0.1: 50 +k; 50 parameter_uint site 5; 90 -\n 0.2: 30 +j; 30 parameter_uint site 6; 40 -",

    /* A launch without a kernel is over once the host has waited for its stream. */
    "0: 1 +cuLaunchKernel @queue=0.1; 2 -; 3 +cuStreamSynchronize; 4 - @queue=0.1; 10 +a;"
    "   11 +cuLaunchKernel @queue=0.1; 12 -; 13 -; 20 +b; 21 +cuLaunchKernel; 22 -; 23 -\n"
    "0.1: 50 +k; 90 -\n 0.2: 30 +j; 40 -",
};

TEST_EACH(kernels_lie_below_their_launches, G_N_ELEMENTS(launches))
{
    const char *source = make_trace(format(DEVICE "%s", launches[i]));
    const char *stacks = report_rows(read_report(source, "report/calltree"), "paths", "path calls");

    assert_lines(stacks, "a/cuLaunchKernel/k 1");
    assert_lines(stacks, "b/cuLaunchKernel/j 1");
    assert_text(report_rows(read_report(source, "report/gpu"), "operators", "region time_ns"),
                "a 40\nb 10\n");
}

static const char busy[] =
    DEVICE "0: 100 +main; 100 +op; 100 +cuLaunchKernel @correlation=1; 110 -;"
           "   110 +cuLaunchKernel @correlation=2; 120 -; 120 -; 120 +load; 700 -;"
           "   700 +cuLaunchKernel @correlation=3; 710 -; 710 +cuCtxSynchronize; 910 -; 1000 -\n"
           "0.1: 150 +note; 200 +k @correlation=1; 400 -; 750 +k @correlation=3; 900 -; 950 -\n"
           "0.2: 300 +reduce @correlation=2; 500 -; 550 +'Memcpy HtoD' @bytes=1024; 600 -";

TEST(a_device_adds_up_the_union_of_its_streams)
{
    Json *gpu = read_report(busy, "report/gpu");

    assert_text(report_rows(gpu, "devices",
                            "rank device span_ns compute_ns communication_ns "
                            "exposed_communication_ns copy_ns idle_ns idle_before_launch_ns "
                            "max_launch_delay_ns"),
                "0 gpu0 700 350 200 100 50 200 100 180\n");
    assert_text(report_rows(gpu, "kernels", "region calls time_ns"), "k 2 350\nreduce 1 200\n");
    assert_text(report_rows(gpu, "idle", "region idle_ns"),
                "load 150\ncuCtxSynchronize 40\ncuLaunchKernel 10\n");
    assert_text(report_rows(gpu, "transfers", "direction total_bytes"), "host to device 1024\n");
    assert_text(report_rows(gpu, "api", "region"), "cuCtxSynchronize\ncuLaunchKernel\n");
}

TEST(while_the_launching_thread_rests_the_first_explains_idle_time)
{
    Json *gpu = read_report(DEVICE "0: 10 +forward; 50 -; 50 +backward; 100 -\n"
                                   "0.3: 60 +grad; 70 +cuLaunchKernel @correlation=1; 80 -; 90 -\n"
                                   "0.1: 10 +k; 20 -; 75 +k @correlation=1; 90 -",
                            "report/gpu");

    assert_text(report_rows(gpu, "idle", "region idle_ns"),
                "forward 30\nbackward 10\ngrad 10\ncuLaunchKernel 5\n");
}

TEST(a_window_knows_the_launches_before_it)
{
    Json *gpu = read_report(busy, "time=250ns..700ns/report/gpu");

    assert_text(report_rows(gpu, "operators", "region calls time_ns"), "op 0 200\nmain 1 50\n");
}

TEST(the_host_waits_for_the_last_kernel)
{
    Json *waits = read_report(busy, "report/waits");

    assert_text(report_rows(waits, "paths", "path cause waiting_ns"),
                "main/cuCtxSynchronize wait_at_device 190\n");
}

static const char chained[] = DEVICE
    "0: 100 +main; 100 +cuLaunchKernel @correlation=1; 110 -; 110 +cuLaunchKernel @correlation=2;"
    "   120 -; 120 +cuCtxSynchronize; 910 -; 1000 -\n"
    "0.1: 120 +k @correlation=1; 500 -\n"
    "0.2: 510 +j @correlation=2; 900 -";

TEST(the_critical_path_follows_a_stream_that_waits_for_another)
{
    Json *critical = read_report(chained, "report/critical");

    assert_near(report_sum(critical, "paths", "critical_ns", "path=main/cuLaunchKernel/k"), 380, 0);
    assert_near(report_sum(critical, "paths", "critical_ns", "path=main/cuLaunchKernel/j"), 390, 0);
}

TEST(a_faster_kernel_brings_forward_all_that_follows_it)
{
    const char *source = make_trace(chained);
    const char *view = export_view(source, "whatif=k,scale:0.5");

    assert_text(location_events(view, "0.2"), "320 +j @correlation=2; 710 -j");
    assert_contains(location_events(view, "0"), "720 -cuCtxSynchronize; 810 -main");
    assert_text(events_of(export_view(source, "whatif=k,scale:1")), events_of(source));
}

TEST(balancing_does_not_take_waiting_for_a_device_for_work)
{
    const char *source =
        make_trace(DEVICE "0: 100 +step; 100 +cuLaunchKernel @correlation=1; 110 -;"
                          "   110 +cuCtxSynchronize; 910 -; 1000 -\n"
                          "0.1: 110 +k @correlation=1; 910 -\n 1: 100 +step; 1000 -");

    /* The mean of 100 and 900. */
    assert_text(location_events(export_view(source, "whatif=step,balance:all"), "1"),
                "100 +step; 600 -step");
}

/* As Score-P has it, the copy is no call. */
static const char copying[] =
    DEVICE "region cuMemcpyHtoD paradigm=cuda role=wrapper; member gpu0_power unit=W;"
           "group all type=comm_locations paradigm=cuda members=0,0.1;"
           "group both paradigm=cuda members=0,1; comm devices both; window copies comm=devices\n"
           "0: 100 metric gpu0_power 1000000000; 100 +main; 105 +cuMemcpyHtoD; 400 -;"
           "   400 +cuLaunchKernel; 410 -; 410 +cuCtxSynchronize; 500 -; 500 -;"
           "   500 metric gpu0_power 1000000000\n"
           "0.1: 110 rma_get copies 0 bytes=64; 400 rma_complete_blocking copies; 420 +k; 500 -";

TEST(a_copy_without_a_call_counts_for_its_launch)
{
    const char *source = make_trace(copying);

    assert_text(report_rows(read_report(source, "report/causes"), "paths", "path direct_ns"),
                "main/cuMemcpyHtoD 295\nmain/cuLaunchKernel/k 80\nmain/cuLaunchKernel 10\n");
    assert_near(report_sum(read_report(source, "report/critical"), "paths", "critical_ns",
                           "path=main/cuMemcpyHtoD"),
                295, 0);
    assert_near(report_sum(read_report(source, "report/energy"), "regions", "energy_j",
                           "region=cuMemcpyHtoD"),
                290, 1e-6);
}

TEST(names_that_differ_in_their_middle_stay_apart)
{
    const char *pad = format("%0100d", 0);
    const char *source = make_trace(
        format(DEVICE "0:\n0.1: 10 +k%s1%s; 20 -; 30 +k%s2%s; 40 -", pad, pad, pad, pad));

    for (const char *const *name = WORDS("report/gpu.txt", "report/profile.txt"); *name; name++) {
        g_auto(GStrv) parts =
            g_regex_split_simple("^(k0[^|]*)\\|", report_text(source, *name), G_REGEX_MULTILINE, 0);
        ck_assert_uint_ge(g_strv_length(parts), 5);
        ck_assert_str_ne(parts[1], parts[3]);
    }
}

TEST(paths_that_end_alike_show_where_they_part)
{
    const char *inner = format("+%030d; +%030d; +f; -; -; -", 1, 2);
    const char *text = report_text(format("0: 10 +main; +a; %s; -; +b; %s; -; -", inner, inner),
                                   "report/critical.txt");

    assert_matches(text, "\\|\\.\\.\\./a/\\.\\.\\./0+2/f$");
    assert_matches(text, "\\|\\.\\.\\./b/\\.\\.\\./0+2/f$");
}
