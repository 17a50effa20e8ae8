/* What holds for the reports of any trace: random ones, and the corpus. */
#include "../support/support.h"

static const char *const names[] = {"summary.txt",   "profile.txt", "profile.csv",  "calltree.txt",
                                    "stacks.folded", "mpi.txt",     "matrix.csv",   "openmp.txt",
                                    "gpu.txt",       "io.txt",      "counters.txt", "timeline.svg",
                                    "index.html"};

/* A file that is asked for alone comes from another pass than when the folder is. */
TEST_EACH(threads_and_the_order_of_asking_change_nothing, 3)
{
    const char *anchor = random_trace((Shape){(unsigned)i, 6, 2, 400, .metrics = true});
    const char *folder = export_folder("--threads=1", anchor, "source/report");
    for (size_t n = 0; n < G_N_ELEMENTS(names); n++) {
        const char *path = format("%s/%s", folder, names[n]);
        if (file_exists(path))
            assert_text(cat_view("--threads=5", anchor, format("source/report/%s", names[n])),
                        read_file(path));
    }
}

TEST_EACH(real_traces_have_readable_reports, corpus_count())
{
    const char *anchor = corpus_anchor(i), *folder = export_folder(anchor, "source/report");
    for (size_t n = 0; n < G_N_ELEMENTS(names); n++) {
        const char *path = format("%s/%s", folder, names[n]);
        if (g_str_has_suffix(path, ".txt") && file_exists(path))
            assert_fits_terminal(read_file(path));
    }
}

MOUNT_TEST(a_mount_serves_any_part_of_a_report)
{
    const char *demo = scratch_path("demo");
    assert_succeeds(run(build_path("contrib/demo/generate"), demo));
    const char *mount = mount_trace("--cache=0", demo);
    for (const char *const *name = WORDS("stacks.folded", "index.html", "matrix.csv"); *name;
         name++) {
        const char *whole = cat_view(demo, format("source/report/%s", *name));
        const char *path = format("%s/view/source/report/%s", mount, *name);
        ck_assert_uint_eq(file_size(path), strlen(whole));
        assert_text(assert_succeeds(run("tail", "-c", "20", path)), whole + strlen(whole) - 20);
        assert_text(read_file(path), whole);
    }
}
