/* How and where a report is made changes none of its bytes. */
#include "../support/support.h"

#include <errno.h>

/* A file that is asked for alone comes from another pass than when the folder is. */
TEST_EACH(threads_and_the_order_of_asking_change_nothing, 2)
{
    const char *source = random_trace((Shape){(unsigned)i, 6, 2, 400, .metrics = true});
    const char *chain = i ? "time=10%..80%/ranks=1-4/report" : "report";
    const char *folder = export_folder("--threads=1", source, chain);
    assert_same_files(export_folder("--threads=3", source, chain), folder);
    for (const char *const *name = list_files(folder); *name; name++) {
        test_note("%s", *name);
        if (!g_str_has_prefix(*name, "csv/"))
            assert_text(cat_view("--threads=5", source, format("%s/%s", chain, *name)),
                        read_file(format("%s/%s", folder, *name)));
    }
}

TEST_EACH(nor_do_they_for_a_real_trace, corpus_count())
{
    assert_same_files(export_folder("--threads=5", "--cache=0", corpus_anchor(i), "report"),
                      export_folder("--threads=1", corpus_anchor(i), "report"));
}

/* One thread takes these ranks in runs of 8, three in runs of 2, and nine one by one. */
TEST(nor_do_they_for_very_many_ranks)
{
    assert_succeeds(
        run(build_path("contrib/demo/generate"), "--ranks=2051", "--events=200000", "demo"));
    const char *folder = export_folder("--threads=9", "demo", "report");
    assert_same_files(export_folder("--threads=1", "demo", "report"), folder);
    assert_same_files(export_folder("--threads=3", "demo", "report"), folder);
}

TEST(a_model_in_temporary_files_gives_the_same_reports)
{
    const char *source =
        random_trace((Shape){.seed = 2, .ranks = 2, .threads = 2, .actions = 50000});
    const char *folder = export_folder(source, "report");
    g_setenv("TMPDIR", folder_of(write_file(format("%s/other", scratch_path("tmp")), "")), TRUE);
    assert_same_files(export_folder("--cache=0", source, "report"), folder);
    assert_text(list_folder(g_getenv("TMPDIR")), "other");
    /* This shows that there were such files. */
    g_setenv("TMPDIR", scratch_path("missing"), TRUE);
    assert_fails(froomfs("cat", "--cache=0", source, "report/waits.txt"), 1, "TMPDIR");
}

MOUNT_TEST(a_mount_has_the_files_of_export_and_decodes_at_most_twice)
{
    const char *source = random_trace((Shape){3, 3, 2, 3000, .metrics = true});
    const char *mount = mount_trace(source), *folder = export_folder(source, "report");
    const char *mounted = format("%s/view/source/report", mount);
    assert_same_files(mounted, folder);
    size_t size = 0;
    for (const char *const *name = list_files(folder_of(source)); *name; name++)
        size += file_size(format("%s/%s", folder_of(source), *name));
    ck_assert_uint_le(mount_status(mount, "source_bytes_read"), size * 21 / 10);
    assert_text(list_folder(mounted), list_folder(folder));
    assert_text(list_folder(format("%s/csv", mounted)), list_folder(format("%s/csv", folder)));
    ck_assert_int_eq(read_errno(format("%s/csv/io-files.csv", mounted)), ENOENT);
}

MOUNT_TEST(the_pass_of_the_summary_serves_the_profile_too)
{
    const char *source = random_trace((Shape){3, 3, 2, 3000, .metrics = true});
    const char *mount = mount_trace(source);
    assert_text(read_file(format("%s/view/source/report/summary.txt", mount)),
                cat_view(source, "report/summary.txt"));
    uint64_t before = mount_status(mount, "source_bytes_read");
    assert_text(read_file(format("%s/view/source/report/profile.txt", mount)),
                cat_view(source, "report/profile.txt"));
    ck_assert_uint_eq(mount_status(mount, "source_bytes_read"), before);
}

MOUNT_TEST(a_mount_serves_any_part_of_a_report)
{
    const char *demo = scratch_path("demo");
    assert_succeeds(run(build_path("contrib/demo/generate"), demo));
    const char *mount = mount_trace("--cache=0", demo);
    for (const char *const *name =
             WORDS("stacks.folded", "index.html", "matrix.csv", "csv/calltree-paths.csv");
         *name; name++) {
        const char *whole = cat_view(demo, format("source/report/%s", *name));
        const char *path = format("%s/view/source/report/%s", mount, *name);
        ck_assert_uint_eq(file_size(path), strlen(whole));
        assert_text(assert_succeeds(run("tail", "-c", "20", path)), whole + strlen(whole) - 20);
        assert_text(read_file(path), whole);
    }
}
