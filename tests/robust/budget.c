/* --cache bounds all that a mount keeps, and never costs a reader the view that it is reading. */
#include "common.h"

#include <fcntl.h>
#include <unistd.h>

enum { MEGABYTE = 1 << 20 };

/* Each view that renames its regions holds their 8 MB of names. */
static const char *wordy_trace(void)
{
    g_autoptr(GString) text = g_string_new("0: 1 +main; 9 -main\n1: 1 +main; 9 -main\n");
    g_autofree char *name = g_strnfill(4000, 'n');

    for (int region = 0; region < 2000; region++)
        g_string_append_printf(text, "region x%d%s\n", region, name);
    return make_trace(text->str);
}

static const char *renamed(const char *top, int number, const char *file)
{
    return format("%s/view/rename=^x,y%d/%s", top, number, file);
}

static void visit_views(const char *top, int first, int end)
{
    for (int number = first; number < end; number++)
        ck_assert_int_eq(read_errno(renamed(top, number, "traces/0.evt")), 0);
}

MOUNT_TEST(many_chains_stay_within_the_budget)
{
    const char *source = wordy_trace(), *top = scratch_path("mount");
    Run *server = mount_foreground(top, "--cache=32M", source);

    visit_views(top, 0, 30);
    ck_assert_uint_ge(mount_status(top, "views_evicted"), 20);
    if (!is_sanitized()) {
        ck_assert_uint_ge(mount_status(top, "views_kept"), 2);
        ck_assert_uint_lt(process_figure(server->pid, "VmHWM:") * 1024, (32UL + 96) * MEGABYTE);
    }
    assert_same_files(renamed(top, 0, "."), export_folder(source, "rename=^x,y0"));
    unmount(top);
    assert_succeeds(run_wait(server));
}

MOUNT_TEST(blocks_give_way_to_views)
{
    assert_succeeds(
        run(build_path("contrib/demo/generate"), "--ranks=2", "--events=4000000", "demo"));
    const char *top = mount_trace("--cache=32M", "demo", format("wordy=%s", wordy_trace()));

    assert_succeeds(run_shell("cat %s/view/source/traces/*.evt >/dev/null", top));
    for (int number = 0; number < 8; number++)
        ck_assert_int_eq(read_errno(format("%s/view/merge/rename=^x,y%d/README", top, number)), 0);
    ck_assert_uint_le(mount_status(top, "cache_bytes"), 16UL * MEGABYTE);
    ck_assert_uint_gt(mount_status(top, "cache_raw_bytes"), 8UL * MEGABYTE);
    assert_same_files(format("%s/view/source", top), export_folder("demo", "source"));
}

MOUNT_TEST(views_that_are_being_read_stay)
{
    const char *top = mount_trace("--cache=0", wordy_trace());
    int files[6];

    /* Open files hold these, which take more than the budget allows. */
    for (int k = 0; k < 6; k++)
        ck_assert_int_ge(files[k] = open(renamed(top, 100 + k, "traces/0.evt"), O_RDONLY), 0);
    ck_assert_uint_eq(mount_status(top, "views_evicted"), 0);
    for (int round = 0; round < 2; round++)
        visit_views(top, 0, 3);
    uint64_t evicted = mount_status(top, "views_evicted");
    ck_assert_uint_gt(evicted, 0);
    for (int round = 0; round < 5; round++)
        visit_views(top, 0, 3);
    ck_assert_uint_eq(mount_status(top, "views_evicted"), evicted);

    for (int k = 0; k < 6; k++)
        close(files[k]);
    for (int waits = 0; waits < 1000 && mount_status(top, "views_evicted") == evicted; waits++)
        g_usleep(10000);
    ck_assert_uint_gt(mount_status(top, "views_evicted"), evicted);
}

MOUNT_TEST(status_shows_the_parts)
{
    const char *top = mount_trace(demo_trace(1000000));

    ck_assert_uint_eq(mount_status(top, "index_bytes"), 0);
    ck_assert_int_eq(read_errno(format("%s/view/time=10%%..90%%/traces/0.evt", top)), 0);
    for (const char *const *part = WORDS("cache_bytes", "definition_bytes", "index_bytes",
                                         "checkpoint_bytes", "other_bytes");
         *part; part++)
        require(mount_status(top, *part) > 0, "%s is 0", *part);
    ck_assert_uint_eq(mount_status(top, "views_kept"), 1);
}

static const char *zoom_file(const char *top, const char *window, const char *name)
{
    return format("%s/view/time=%s/report/%s", top, window, name);
}

/* Nearly each call of the generator has a path of its own, and a zoom shows only the costliest. */
MOUNT_TEST(a_zoom_keeps_no_more_than_it_shows)
{
    assert_succeeds(
        run(build_path("contrib/demo/generate"), "--ranks=16", "--events=3000000", "demo"));
    const char *top = scratch_path("mount");
    Run *server = mount_foreground(top, "--cache=16M", "demo");

    for (const char *const *window = WORDS("1%..99%", "20%..21%", "2%..98%"); *window; window++) {
        ck_assert_int_eq(read_errno(zoom_file(top, *window, "page/timeline.js")), 0);
        ck_assert_int_eq(read_errno(zoom_file(top, *window, "page/tables.js")), 0);
    }
    const uint64_t allowed = is_sanitized() ? UINT64_MAX : (16 + 32) * 1024;
    for (int waits = 0; waits < 500 && process_figure(server->pid, "RssAnon:") > allowed; waits++)
        g_usleep(10000);
    ck_assert_uint_le(process_figure(server->pid, "RssAnon:"), allowed);

    /* Here the tables come from the whole tree. */
    ck_assert_int_eq(read_errno(zoom_file(top, "20%..30%", "calltree.txt")), 0);
    assert_text(read_file(zoom_file(top, "20%..30%", "page/tables.js")),
                cat_view("demo", "time=20%..30%/report/page/tables.js"));
    unmount(top);
    assert_succeeds(run_wait(server));
}
