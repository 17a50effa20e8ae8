/* The examples and the manual's plugin, with values worked out by hand. */
#include "install.h"

#include <errno.h>

static const char TWO_RANKS[] =
    "0: 100 +main; 110 +f; 120 +f; 125 -f; 130 -f; 140 +f; 150 -f; 160 +MPI_Send;"
    "   161 send 1 tag=7 bytes=64; 170 -MPI_Send; 200 -main\n"
    "1: 100 +main; 105 +f; 115 -f; 120 +MPI_Recv; 165 recv 0 tag=7 bytes=64; 190 -MPI_Recv;"
    "   200 -main";

/* Through a mount, with cat as a witness; with cat alone where there is no FUSE. */
static const char *read_view(const char *plugin, const char *source, const char *path)
{
    const char *text = cat_view(plugin, source, path);
    if (can_mount())
        assert_text(read_file(format("%s/view/%s", mount_trace(plugin, source), path)), text);
    return text;
}

TEST(the_manual_begins_with_a_plugin_that_works)
{
    build_source("copy", manual_excerpt("#include.*?\\.steps = steps\\};\n"));
    assert_succeeds(run("cp", "-r", format("%s/.", folder_of(make_trace(TWO_RANKS))), "."));
    assert_succeeds(
        run_shell("'%s' %s", froomfs_program(), manual_excerpt("export --plugin=[^\n]*")));
    assert_events("out/traces.otf2", "0: 100 +main; 110 +f; 130 -f; 140 +f; 150 -f; 200 -main\n"
                                     "1: 100 +main; 105 +f; 115 -f; 200 -main");
}

MOUNT_TEST(selective_keeps_the_first_calls)
{
    const char *plugin = build_example("selective"), *source = make_trace(TWO_RANKS);
    const char *mount = mount_trace(plugin, source);
    const char *chain = "time=0..100%/selective=f,first:1/nompi";
    const char *anchor = format("%s/view/%s/traces.otf2", mount, chain);
    assert_well_formed(anchor);
    assert_events(anchor, "0: 100 +main; 110 +f; 130 -f; 200 -main\n"
                          "1: 100 +main; 105 +f; 115 -f; 200 -main");
    const char *readme = read_file(format("%s/README", folder_of(anchor)));
    assert_contains(readme, "Watches 1 of 4 regions:\n      f\n");
    ck_assert_ptr_eq(strstr(readme, "Watches"), g_strrstr(readme, "Watches"));
    assert_same_files(folder_of(anchor), export_folder(plugin, source, chain));
    assert_contains(read_file(format("%s/README", mount)),
                    "  selective=REGIONS[,first:N]\n      Keeps only the first N calls");

    ck_assert_int_eq(read_errno(format("%s/view/selective=f,first:x/README", mount)), EINVAL);
    assert_contains(mount_errors(mount), "selective.so: \"x\" is not a number of calls");
}

TEST(each_task_has_its_own_calls)
{
    const char *source = make_trace("0: 10 omp_task_switch 1; 11 +f; 12 omp_task_switch 2; 13 +f;"
                                    "14 omp_task_switch 1; 15 -f; 16 omp_task_switch 2; 17 -f");
    assert_events(export_view(build_example("selective"), source, "selective=f,first:1"),
                  "0: 10 omp_task_switch 1; 11 +f; 12 omp_task_switch 2; 14 omp_task_switch 1;"
                  "15 -f; 16 omp_task_switch 2");
}

TEST(snapshots_divide_the_time)
{
    const char *source = make_trace("0: 100 +main; 115 +f; 132 -f; 140 -main\n1: 199 +g; 203 -g");
    const char *text = read_view(build_example("snapshots"), source, "source/report/snapshots.txt");
    /* A tenth of 103 ticks is 11. */
    require(g_str_has_prefix(text, "location 0 at 0.000000011 s, in main\n"
                                   "  0.000000011 s  main\n"
                                   "location 0 at 0.000000022 s, in main > f\n"
                                   "  0.000000004 s  main\n"
                                   "  0.000000007 s  f\n"
                                   "location 0 at 0.000000033 s, in main\n"
                                   "  0.000000001 s  main\n"
                                   "  0.000000010 s  f\n"
                                   "location 0 at 0.000000044 s\n"
                                   "  0.000000007 s  main\n"
                                   "location 0 at 0.000000055 s\n"),
            "%s", text);
    require(g_str_has_suffix(text, "location 1 at 0.000000099 s\n"
                                   "location 1 at 0.000000103 s\n"
                                   "  0.000000004 s  g\n"),
            "%s", text);
}

MOUNT_TEST(a_parallel_report_shares_the_pass_of_the_others)
{
    const char *source = random_trace((Shape){1, 2, 1, .actions = 60000});
    const char *plugin = build_example("snapshots"), *top = mount_trace(plugin, PROBE, source);

    /* The probe has a parallel report that fails, and others that read by themselves. */
    read_file(format("%s/view/source/report/profile.txt", top));
    read_file(format("%s/view/source/report/waits.txt", top));
    uint64_t before = mount_status(top, "source_bytes_read");
    const char *text = read_file(format("%s/view/source/report/snapshots.txt", top));
    ck_assert_int_eq(read_errno(format("%s/view/source/report/racy.txt", top)), EIO);
    ck_assert_uint_eq(mount_status(top, "source_bytes_read"), before);
    assert_text(text, cat_view(plugin, source, "report/snapshots.txt"));
    assert_contains(mount_errors(top), "froomfs_shared is not for FROOMFS_PARALLEL");
}

TEST(balance_is_the_mean_over_the_maximum)
{
    assert_text(
        read_view(build_example("balance"), make_trace(TWO_RANKS), "drop=f/report/balance.txt"),
        "Load balance: 66.7%\n\n"
        "  rank        useful_s  events_dropped\n"
        "     0     0.000000090               6\n"
        "     1     0.000000030               2\n");
}

TEST(the_logger_prints_any_event)
{
    const char *source =
        make_trace("attribute note type=string; attribute ratio type=float\n"
                   "member watts type=double; member drift type=int64\n"
                   "0: 10 +'a\\nb\\033' @note=hi @ratio=0.5; 30 send 1 tag=7 bytes=64; 50 -\n"
                   "1: 10 metric watts+drift 1.5,-3; 40 recv 0 tag=7 bytes=64");
    assert_text(read_view(build_example("logger"), source, "source/report/log.txt"),
                "# tick location kind field=value... @attribute=value...\n"
                "10 0 Enter region=\"a\\x0ab\\x1b\" @note=\"hi\" @ratio=0.5\n"
                "10 1 Metric metric=\"watts\" type=10 value=1.5 type=8 value=-3\n"
                "30 0 MpiSend receiver=1 communicator=\"MPI_COMM_WORLD\" msgTag=7 msgLength=64\n"
                "40 1 MpiRecv sender=0 communicator=\"MPI_COMM_WORLD\" msgTag=7 msgLength=64\n"
                "50 0 Leave region=\"a\\x0ab\\x1b\"\n");
}

TEST(a_long_report_is_complete)
{
    const char *source = random_trace((Shape){.seed = 1, .ranks = 3, .actions = 25000});
    g_autoptr(Trace) trace = trace_read(source);
    const char *plugin = build_example("logger"),
               *text = cat_view(plugin, source, "report/log.txt");
    size_t lines = 0;
    uint64_t last = 0;
    for (const char *end = strchr(text, '\n'); end[1]; end = strchr(end + 1, '\n'), lines++) {
        uint64_t time = g_ascii_strtoull(end + 1, NULL, 10);
        require(time >= last, "line %zu is out of order", lines);
        last = time;
    }
    ck_assert_uint_eq(lines, trace_count(trace, KIND_COUNT));

    g_setenv("TMPDIR", scratch_path("missing"), TRUE);
    assert_fails(froomfs("cat", "--cache=1M", plugin, source, "report/log.txt"), 1,
                 "temporary file", "TMPDIR");
}

TEST(the_program_has_every_function_of_the_header)
{
    assert_text(assert_succeeds(run_shell(
                    "nm -D --defined-only '%s' >symbols && grep -o 'froomfs_[a-z_]*(' '%s' | "
                    "tr -d '(' | while read -r f; do grep -qw $f symbols || echo $f; done",
                    froomfs_program(), installed("include/froomfs/plugin.h"))),
                "");
    assert_contains(read_file("symbols"), "froomfs_on_event");
    assert_lacks(read_file("symbols"), "view_define");
}
