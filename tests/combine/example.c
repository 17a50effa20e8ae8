/* The manual's worked example. */
#include "../support/support.h"

#define CHAIN "merge/match=send,receive,by:id/metrics=power"
#define INPUTS "driver", "worker1", "worker2", "pytorch.json", "power.csv"

static void make_inputs(void)
{
    assert_succeeds(run(build_path("contrib/example/job"), "."));
    write_file("pytorch.json", read_file(source_path("contrib/example/pytorch.json")));
    write_file("power.csv", read_file(source_path("contrib/example/power.csv")));
}

/* Nanoseconds from the start of the driver. */
static uint64_t time_of(const Trace *trace, uint64_t location, unsigned ordinal)
{
    const Record *start = trace_location(trace, 0)->events->pdata[0];
    const Record *event = trace_location(trace, location)->events->pdata[ordinal];
    return event->time - start->time;
}

TEST(the_logs_of_a_job_become_one_timeline)
{
    make_inputs();
    const char *view = export_view(INPUTS, CHAIN);
    g_autoptr(Trace) trace = trace_read(view);

    assert_well_formed(view);
    assert_whole(view);
    assert_python_reads(view);
    ck_assert_uint_eq(trace_count(trace, KIND_MpiSend), 12);
    ck_assert_uint_eq(trace_count(trace, KIND_Metric), 26);
    /* The first task leaves, arrives and starts the framework's step; then power rises. */
    ck_assert_uint_eq(time_of(trace, 0, 2), 100000000);
    ck_assert_uint_eq(time_of(trace, 1, 3), 120000000);
    ck_assert_uint_eq(time_of(trace, 3, 0), 120000000);
    ck_assert_uint_eq(time_of(trace, 4, 1), 250000000);

    const char *report = cat_view(INPUTS, CHAIN "/report/steps.txt");
    assert_contains(report, "pytorch.json is aligned by clock (dates)");
    assert_contains(report, "Makes 12 messages. Left over: 0 sends and 0 receives.");
}

/* The indented lines of the manual's section. */
static const char *manual_commands(void)
{
    g_auto(GStrv) lines = g_strsplit(read_file(source_path("man/parts/example.pod")), "\n", -1);
    const char *script = "";

    for (char **line = lines; *line; line++)
        if (**line == ' ')
            script = format("%s%s\n", script, *line);
    return script;
}

MOUNT_TEST(the_commands_of_the_manual_work)
{
    const char *output =
        assert_succeeds(run_shell("set -e; PATH='%s':$PATH; mkdir -p contrib/example\n"
                                  "ln -s '%s'/p* '%s' contrib/example\n%s",
                                  folder_of(froomfs_program()), source_path("contrib/example"),
                                  build_path("contrib/example/job"), manual_commands()));

    assert_matches(output, "^MPI_RECV +2 ");
    assert_contains(output, "Makes 12 messages.");
    assert_same_files(format("%s/view/" CHAIN, mount_trace(INPUTS)), "job");
}

TEST(a_thousand_archives_merge)
{
    assert_succeeds(run(build_path("contrib/example/job"), "--workers=999", "--rounds=1", "."));
    assert_succeeds(run_shell("ulimit -n 256 && '%s' export driver worker* "
                              "merge/match=send,receive,by:id/ranks=0,999 out",
                              froomfs_program()));
    g_autoptr(Trace) trace = trace_read("out/traces.otf2");

    ck_assert_uint_eq(trace_count(trace, KIND_Region), 4);
    ck_assert_uint_eq(trace_count(trace, KIND_MpiRecv), 2);
    assert_whole("out/traces.otf2");
}
