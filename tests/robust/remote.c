/* Sources on storage where each request waits. These count requests; `make bench` times them. */
#include "common.h"

#include <errno.h>
#include <unistd.h>

enum { RANKS = 96 };

static const char FAR[] = "far/traces.otf2";

/* The folder "near", of generated ranks, as "far". */
static Run *serve(unsigned ranks, unsigned events)
{
    assert_succeeds(run(build_path("contrib/demo/generate"), format("--ranks=%u", ranks),
                        format("--events=%u", events), "near"));
    assert_succeeds(run("mkdir", "far"));
    Run *server = run_start(WORDS(build_path("tests/bench/remotefs"), "near", "far"));
    while (!file_exists(FAR))
        g_usleep(1000);
    return server;
}

/* Ends the server. */
static const char *requests_to(Run *server)
{
    assert_succeeds(run("fusermount3", "-uz", "far"));
    const char *requests = assert_succeeds(run_wait(server));
    test_note("%s", requests);
    return requests;
}

static uint64_t figure(const char *requests, const char *key)
{
    return g_ascii_strtoull(strstr(requests, key) + strlen(key), NULL, 10);
}

static size_t events_size(unsigned ranks)
{
    size_t size = 0;
    for (unsigned rank = 0; rank < ranks; rank++)
        size += file_size(format("near/traces/%u.evt", rank));
    return size;
}

static const char *const passes[] = {"nompi", "time=40%..50%", "sync", "report", "as=text"};

TEST_EACH(a_small_source_is_fetched_once_and_many_files_at_a_time,
          can_mount() * G_N_ELEMENTS(passes))
{
    Run *server = serve(RANKS, 1000 * RANKS);
    const char *view = export_folder("--threads=1", FAR, passes[i]);
    const char *requests = requests_to(server);

    ck_assert_uint_le(figure(requests, "opens"), 2 * RANKS + 16);
    ck_assert_uint_le(figure(requests, "reads"), 2 * RANKS + 16);
    ck_assert_uint_gt(figure(requests, "most_under_way"), 8);
    assert_succeeds(run("sh", "-c", "rmdir far && mv near far"));
    assert_same_files(view, export_folder(FAR, passes[i]));
}

static const char *const chains[] = {"source", "longer=1ms", "time=70%..80%", "sync"};

TEST_EACH(a_source_too_large_to_keep_gives_the_same_bytes, can_mount() * G_N_ELEMENTS(chains))
{
    Run *server = serve(6, 1300000);
    const char *view = export_folder("--cache=0", "--threads=2", FAR, chains[i]);
    const char *requests = requests_to(server);

    assert_same_files(format("%s/traces", view),
                      format("%s/traces", export_folder("near", chains[i])));
    if (i == 0)
        ck_assert_uint_lt(figure(requests, "bytes"), events_size(6) * 3 / 2);
}

MOUNT_TEST(little_is_fetched_in_vain)
{
    Run *server = serve(RANKS, 1000 * RANKS);
    cat_view(FAR, "source/traces/40.evt");

    ck_assert_uint_le(figure(requests_to(server), "opens"), 8);
}

MOUNT_TEST(few_descriptors_are_enough)
{
    serve(RANKS, 1000 * RANKS);
    assert_succeeds(run_shell("ulimit -n 24 && exec '%s' export --threads=2 %s sync out",
                              froomfs_program(), FAR));
    assert_same_files("out/traces", format("%s/traces", export_folder("near", "sync")));
}

MOUNT_TEST(a_failure_while_reading_ahead_waits_for_its_own_reader)
{
    serve(RANKS, 1000 * RANKS);
    const char *top = mount_trace(FAR);
    ck_assert_int_eq(unlink("near/traces/30.evt"), 0);
    for (unsigned rank = 0; rank < 30; rank++)
        ck_assert_int_eq(read_errno(format("%s/view/nompi/traces/%u.evt", top, rank)), 0);

    ck_assert_int_eq(read_errno(format("%s/view/nompi/traces/30.evt", top)), EIO);
    assert_contains(mount_errors(top), "30.evt: changed or removed");
}

MOUNT_TEST(a_change_is_noticed_though_all_bytes_are_kept)
{
    serve(8, 8000);
    const char *top = mount_trace(FAR), *anchor = format("%s/view/nompi/traces.otf2", top);
    assert_well_formed(anchor);
    ck_assert_int_eq(truncate("near/traces/5.evt", 100), 0);

    while (read_errno(anchor) != EIO)
        g_usleep(50000);
    ck_assert_int_eq(read_errno(format("%s/view/source/traces/0.evt", top)), EIO);
    assert_contains(mount_errors(top), "5.evt: changed or removed");
}
