/* The index on disk: it saves reading, and can never change a result. */
#include "common.h"

#include <sys/stat.h>

static const char WINDOW[] = "time=60%..61%";

static const char *store(void)
{
    return format("%s/froomfs", g_getenv("XDG_CACHE_HOME"));
}

static const char *only_index(void)
{
    assert_matches(list_folder(store()), "^[0-9a-f]+\\.index froomfs\\.usage$");
    return format("%s/%s", store(), list_files(store())[0]);
}

MOUNT_TEST(a_later_mount_reads_little_more_than_its_window)
{
    const char *source = demo_trace(8000000), *right = export_folder("--index=off", source, WINDOW);
    size_t size = 4 * file_size("demo/traces/0.evt");
    require(!file_exists(store()), "an index was kept");
    export_folder(source, "time=10%..11%");

    struct stat status;
    stat(only_index(), &status);
    ck_assert_uint_eq(status.st_mode & 0777, 0600);
    ck_assert_uint_lt((size_t)status.st_size, size / 200);
    const char *top = mount_trace(source);
    assert_same_files(format("%s/view/%s", top, WINDOW), right);
    ck_assert_uint_lt(mount_status(top, "source_bytes_read"), size / 5);
}

MOUNT_TEST(a_wide_window_is_planned_from_its_edges)
{
    const char *source = demo_trace(8000000);
    size_t size = 4 * file_size("demo/traces/0.evt");
    const char *right = export_folder(source, "time=10%..90%"), *top = mount_trace(source);
    assert_same_files(format("%s/view/time=10%%..90%%", top), right);
    ck_assert_uint_lt(mount_status(top, "source_bytes_read"), size);
}

MOUNT_TEST(the_findings_of_a_window_take_one_pass_over_the_source)
{
    const char *source = demo_trace(600000);
    size_t size = 4 * file_size("demo/traces/0.evt");
    export_folder(source, WINDOW);
    const char *top = mount_trace(source);
    assert_succeeds(run_shell("cat %s/view/%s/report/findings.txt", top, WINDOW));
    ck_assert_uint_gt(mount_status(top, "source_bytes_read"), size / 2);
    ck_assert_uint_lt(mount_status(top, "source_bytes_read"), 2 * size);
}

static const char *const damages[] = {
    "truncate -s 0",
    "truncate -s -100",
    "sh -c 'printf xxxxxxxx | dd of=$0 bs=1 seek=600 conv=notrunc status=none'",
    "chmod 666",
};

TEST_EACH(a_damaged_index_is_made_again, G_N_ELEMENTS(damages))
{
    const char *source = demo_trace(600000), *right = export_folder(source, WINDOW);
    size_t size = file_size(only_index());
    assert_succeeds(run_shell("%s %s", damages[i], only_index()));
    const Run *again = froomfs("export", source, WINDOW, "again");
    assert_text(again->err, "");
    assert_same_files("again", right);
    ck_assert_uint_eq(file_size(only_index()), size);
}

/* A request that never completes makes the state of the pairing too large for most marks. */
TEST(a_pending_request_changes_no_window)
{
    g_autoptr(GString) text = g_string_new("0: 0 +main; 0 irecv_request 1");
    for (int time = 10; time < 100000; time += 2)
        g_string_append_printf(text, "\n%d +f; %d %s -f", time, time + 1,
                               time % 20 ? ""
                                         : format("send 0; %d recv 0; %d", time + 1, time + 1));
    assert_view(make_trace(format("clock resolution=1000 start=0 length=100000\n%s", text->str)),
                "time=90s..90.002s",
                "0: 90000 +main; 90000 +f; 90001 send 0; 90001 recv 0; 90001 -f; 90002 -main");
}

TEST(a_changed_source_has_another_index)
{
    export_folder(demo_trace(600000), WINDOW);
    assert_succeeds(run(build_path("contrib/demo/generate"), "--ranks=4", "--events=600000",
                        "--seed=9", "new"));
    assert_succeeds(run_shell("cp -p new/traces.def demo && cp -p new/traces/* demo/traces"));
    assert_same_files(export_folder("demo", WINDOW), export_folder("--index=off", "demo", WINDOW));
}

TEST(the_index_can_be_moved_or_be_unwritable)
{
    const char *source = demo_trace(40000),
               *right = export_folder("--index=elsewhere", source, WINDOW);
    assert_matches(list_folder("elsewhere"), "^[0-9a-f]+\\.index ");
    assert_same_files(export_folder("--index=demo/traces.def/below", source, WINDOW), right);
}

TEST(the_oldest_indexes_go_once_the_store_is_counted_as_full)
{
    const char *source = demo_trace(40000), *usage = format("%s/froomfs.usage", store());
    export_folder(source, WINDOW);
    const char *first = only_index(), *old = format("%s/%064d.index", store(), 0);
    size_t blocks = file_size(usage);
    ck_assert_uint_eq(blocks, file_size(first) / 4096 + 1);
    assert_succeeds(run_shell("fallocate -l 800M %s && touch -d 2001-01-01 %s", old, old));

    export_folder(source, format("nompi/%s", WINDOW));
    require(file_exists(old), "the folder was listed for an index that had room");
    ck_assert_uint_gt(file_size(usage), blocks);

    assert_succeeds(run("truncate", "-s", "256K", usage));
    export_folder(source, format("depth=2/%s", WINDOW));
    require(!file_exists(old) && file_exists(first), "left: %s", list_folder(store()));
    ck_assert_uint_lt(file_size(usage), 100);
}

MOUNT_TEST(within_is_planned_from_its_own_part)
{
    const char *source = demo_trace(600000);
    size_t size = 4 * file_size("demo/traces/0.evt");
    export_folder(source, WINDOW);
    const char *top = mount_trace(source);
    assert_well_formed(format("%s/view/within=timestep,5..6/traces.otf2", top));
    /* One pass finds the calls, and one writes them. */
    ck_assert_uint_lt(mount_status(top, "source_bytes_read"), size * 7 / 2);
}
