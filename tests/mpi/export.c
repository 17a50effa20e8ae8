/* froomfs-mpi, with several ranks on this machine. */
#include "../support/support.h"

static const char *const *launch(int ranks)
{
    /* For Open MPI; other implementations ignore these. */
    static const char *const settings[][2] = {
        {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
        {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
        {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
        {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"},
        {"OMPI_MCA_pml", "ob1"},
        {"OMPI_MCA_btl", "self,vader"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        g_setenv(settings[i][0], settings[i][1], TRUE);
    /* MPI leaks, from libraries that it has unloaded by the time that a leak could be named. */
    g_setenv("LSAN_OPTIONS", "detect_leaks=0", TRUE);
    return words_join(WORDS("mpirun", "-n"), WORDS(format("%d", ranks)));
}

#define export_with(ranks, ...)                                                                    \
    run_wait(run_start(                                                                            \
        words_join(launch(ranks), WORDS(build_path("froomfs-mpi"), "export", __VA_ARGS__))))

static const char *const chains[] = {
    "source",
    "nompi",
    "time=20%..70%/ranks=0-2/time=10%..90%",
    "threads=1",
    "ranks=0",
    "repair/sync/longer=5ns",
    "nompi/report",
    "as=text",
    "report",
    "time=20%..70%/ranks=1-3/report",
};

TEST_EACH(ranks_write_the_bytes_of_export, G_N_ELEMENTS(chains))
{
    const char *source = random_trace(
        (Shape){(unsigned)i, .ranks = 5, .threads = 2, .actions = 300, .mapped = true});
    assert_succeeds(export_with(2 + i % 3, source, chains[i], "out"));
    const char *right = export_folder(source, chains[i]);
    assert_same_files("out", right);
    assert_text(list_folder("out"), list_folder(right));
}

TEST(ranks_share_the_parallel_report_of_a_plugin)
{
    const char *source = random_trace((Shape){1, .ranks = 5, .threads = 2, .actions = 300});
    assert_succeeds(run("cc", "-shared", "-fPIC", "-I", source_path("src/plugin"), "-o", "s.so",
                        source_path("contrib/plugins/snapshots.c")));
    assert_succeeds(export_with(3, "--plugin=./s.so", source, "source/report", "out"));
    assert_text(read_file("out/snapshots.txt"),
                cat_view("--plugin=./s.so", source, "report/snapshots.txt"));
}

TEST_EACH(two_ranks_each_read_about_half, 3)
{
    const char *chain = WORDS("nompi", "time=50%..51%", "report")[i];
    assert_succeeds(
        run(build_path("contrib/demo/generate"), "--ranks=4", "--events=12000000", "demo"));
    double size = 4.0 * (double)file_size("demo/traces/0.evt");
    /* A shell's figures include those of the children that it has waited for. */
    const char *script = format("'%s' export --threads=1 demo %s out && grep rchar /proc/$$/io",
                                build_path("froomfs-mpi"), chain);
    const char *out =
        assert_succeeds(run_wait(run_start(words_join(launch(2), WORDS("sh", "-c", script)))));
    for (int rank = 0; rank < 2; rank++) {
        out = strstr(out, "rchar:") + strlen("rchar:");
        ck_assert_double_eq_tol(g_ascii_strtod(out, NULL) / size, 0.55, 0.1);
    }
}

TEST_EACH(a_rank_that_fails_ends_the_job, 2)
{
    assert_succeeds(run(build_path("contrib/demo/generate"), "--ranks=4", "--events=4000", "demo"));
    assert_succeeds(run("truncate", "-s", "-500", "demo/traces/1.evt"));
    assert_fails(export_with(3, "demo", i ? "time=10%..20%" : "nompi", "out"), 1, "1.evt",
                 "repair");
    assert_text(list_folder("."), "demo");
}

TEST(one_rank_prints_the_warnings)
{
    const char *source = make_trace("0: 10 +main; 20 -main; 1: 10 +main; 20 -main");
    assert_text(export_with(2, source, "drop=absent", "out")->err,
                froomfs("export", source, "drop=absent", "alone")->err);
}

TEST(the_job_never_overwrites)
{
    const char *source = make_trace("0: 10 +main; 20 -main");
    write_file("out/precious", "");
    assert_fails(export_with(2, source, "source", "out"), 1, "never overwrites");
    assert_text(list_folder("out"), "precious");
}

TEST(froomfs_itself_does_not_link_mpi)
{
    assert_lacks(assert_succeeds(run("ldd", froomfs_program())), "libmpi");
}
