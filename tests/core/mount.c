/* The mounted tree, and the promises that only a mount can break. */
#include "../support/support.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char calls[] = "0: 1 +a; 2 -a; 3 +b; 4 -b; 1: 1 +a; 2 -a";

/* Mounts on "mnt", so that paths are short. */
static void mount_here(const char *source)
{
    assert_succeeds(froomfs("--threads=2", source, "mnt"));
}

MOUNT_TEST(the_top_explains_itself)
{
    mount_here(make_trace(calls));
    assert_matches(list_folder("mnt"), "^README .*errors filtered .*schema status view$");
    for (const char *const *step =
             WORDS("drop=", "keep=", "dropevents=", "time=", "ranks=", "threads=", "locations=");
         *step; step++)
        assert_contains(read_file("mnt/README"), *step);
    for (const char *const *key = WORDS("source_bytes_read", "cache_bytes", "cache_raw_bytes",
                                        "cache_hits", "cache_misses");
         *key; key++)
        assert_matches(read_file("mnt/status"), format("^%s \\d+$", *key));
    assert_text(mount_errors("mnt"), "");
    ck_assert_uint_eq(g_strv_length((char **)list_files("mnt/schema")), EVENT_KIND_COUNT);
}

MOUNT_TEST(slips_are_explained)
{
    const char *source = make_trace(calls);

    mount_here(source);
    assert_fails(froomfs("cat", source, "report/profil.txt"), 1, "profile.txt");
    assert_fails(froomfs(source, "mnt"), 1, "already mounted");
}

MOUNT_TEST(a_view_lists_no_further_step)
{
    const char *marked = mount_trace(make_trace(format("%s; marker 1 note", calls)));

    mount_here(make_trace(calls));
    assert_events("mnt/view/nompi/drop=a/traces.otf2", "0: 3 +b; 4 -b; 1:");
    assert_text(list_folder("mnt/view/nompi"), "README report traces traces.def traces.otf2");
    assert_text(list_folder("mnt/view/nompi/traces"), "0.def 0.evt 1.def 1.evt");
    assert_text(list_folder(format("%s/view/drop=a", marked)),
                "README report traces traces.def traces.marker traces.otf2");
    assert_lacks(assert_succeeds(run("find", "mnt")), "drop");
}

/* Copies as busybox does, with no stat before. The kernel looks the name up again after `pause`. */
static void send_file(const char *from, const char *to, unsigned pause)
{
    int in = open(from, O_RDONLY), out = creat(to, 0666);

    ck_assert_int_gt(sendfile(out, in, NULL, 16), 0);
    g_usleep(pause);
    ck_assert_int_eq(access(from, F_OK), 0);
    while (sendfile(out, in, NULL, 1 << 20) > 0)
        continue;
    close(in);
    close(out);
}

MOUNT_TEST(sendfile_copies_whole_files)
{
    const char *source = random_trace((Shape){.seed = 1, .ranks = 2, .actions = 8000});
    const char *exported = export_folder(source, "source");
    unsigned pause = 1100000;

    mount_here(source);
    for (const char *const *name =
             WORDS("traces/0.evt", "traces/1.evt", "traces.def", "traces.otf2");
         *name; name++, pause = 0) {
        send_file(format("mnt/view/source/%s", *name), "copy", pause);
        assert_succeeds(run("cmp", "copy", format("%s/%s", exported, *name)));
    }
    send_file("mnt/README", "copy", 0);
    assert_text(read_file("copy"), read_file("mnt/README"));
}

MOUNT_TEST(stat_tells_the_size_of_every_file)
{
    mount_here(random_trace(random_shape(3)));
    for (const char *const *folder = WORDS("mnt/schema", "mnt/view/nompi/time=10%..90%"); *folder;
         folder++)
        assert_same_files(*folder, *folder);
    ck_assert_uint_eq(file_size("mnt/README"), strlen(read_file("mnt/README")));
}

MOUNT_TEST(unknown_names_and_bad_arguments_differ)
{
    mount_here(make_trace(calls));
    for (const char *const *name =
             WORDS("nonesuch", "view/nonesuch", "view/nompi/.git", "view/nompi/traces/2.evt",
                   "view/nompi/traces/00.evt", "view/nompi/traces.marker",
                   "view/nompi/report/nonesuch.txt");
         *name; name++)
        require(read_errno(format("mnt/%s", *name)) == ENOENT, "%s is not ENOENT", *name);
    assert_text(mount_errors("mnt"), "");
    ck_assert_int_eq(read_errno("mnt/view/nonesuch=1"), ENOENT);
    assert_contains(mount_errors("mnt"), "nonesuch");
    ck_assert_int_eq(read_errno("mnt/view/time=soon/README"), EINVAL);
    assert_contains(mount_errors("mnt"), "time=soon");
    ck_assert_int_eq(read_errno("mnt/view/ranks=7/traces.otf2"), EINVAL);
    assert_contains(mount_errors("mnt"), "ranks=7");
}

MOUNT_TEST(nothing_generated_can_be_written)
{
    mount_here(make_trace(calls));
    ck_assert(open("mnt/view/source/traces/0.evt", O_WRONLY) < 0 && errno == EROFS);
    ck_assert(mkdir("mnt/new", 0755) < 0 && errno == EROFS);
    ck_assert(unlink("mnt/README") < 0 && errno == EROFS);
}

MOUNT_TEST(listing_reads_no_events)
{
    const char *source = random_trace((Shape){.ranks = 4, .actions = 20000});
    size_t size = file_size(archive_file(source, 1, "evt"));

    mount_here(source);
    uint64_t before = mount_status("mnt", "source_bytes_read");
    ck_assert_uint_lt(before, size / 10);
    assert_succeeds(run("ls", "-l", "mnt", "mnt/view", "mnt/filtered/nompi", "mnt/view/drop=f1"));
    assert_succeeds(run("ls", "mnt/filtered/nompi/traces", "mnt/filtered/nompi/report"));
    read_file("mnt/filtered/nompi/traces.otf2");
    ck_assert_uint_eq(mount_status("mnt", "source_bytes_read"), before);

    ck_assert_uint_gt(file_size("mnt/filtered/nompi/traces/1.evt"), 0);
    ck_assert_uint_ge(mount_status("mnt", "source_bytes_read") - before, size);
    ck_assert_uint_lt(mount_status("mnt", "source_bytes_read") - before, size * 3 / 2);
}

static const char *const changes[] = {
    "cp other/traces/0.evt run/traces/0.evt",
    "mv other/traces/0.evt run/traces/0.evt",
    "rm run/traces/0.evt",
    "rm -r run; mv other run",
};

TEST_EACH(a_changed_source_gives_errors, can_mount() * G_N_ELEMENTS(changes))
{
    make_trace_in("other", "0: 1 +a; 2 -a; 3 +b; 5 -b; 1: 1 +a; 2 -a");
    mount_here(make_trace_in("run", calls));
    assert_events("mnt/view/source/traces.otf2", calls);
    assert_succeeds(run_shell("%s", changes[i]));
    ck_assert_int_eq(read_errno("mnt/view/source/traces/0.evt"), EIO);
    ck_assert_int_ne(read_errno("mnt/view/drop=a/traces/0.evt"), 0);
    assert_contains(mount_errors("mnt"), "run/traces");
}

TEST_EACH(a_first_visit_to_repair_shows_no_other_source, can_mount() * G_N_ELEMENTS(changes))
{
    make_trace_in("other", "0: 1 +a; 2 -a; 3 +b; 5 -b; 1: 1 +a; 2 -a");
    mount_here(make_trace_in("run", calls));
    assert_succeeds(run_shell("%s", changes[i]));
    ck_assert_int_eq(read_errno("mnt/view/repair/traces.otf2"), EIO);
    ck_assert_int_eq(read_errno("mnt/view/repair/traces/0.evt"), EIO);
    assert_contains(mount_errors("mnt"), "mount the trace again");
}

MOUNT_TEST(an_open_file_keeps_its_version_or_fails)
{
    const char *source = random_trace((Shape){.seed = 1, .ranks = 1, .actions = 30000});
    const char *other = random_trace((Shape){.seed = 2, .ranks = 1, .actions = 30000});
    size_t size;
    const char *expected = read_bytes(archive_file(export_view(source, "nompi"), 0, "evt"), &size);
    int file =
        open(format("%s/view/nompi/traces/0.evt", mount_trace("--cache=0", source)), O_RDONLY);
    char bytes[4096];

    ck_assert_int_eq(read(file, bytes, sizeof bytes), sizeof bytes);
    assert_succeeds(run("cp", archive_file(other, 0, "evt"), archive_file(source, 0, "evt")));
    for (size_t offset = 0; offset + sizeof bytes <= size; offset += 16 * sizeof bytes) {
        ssize_t got = pread(file, bytes, sizeof bytes, (off_t)offset);

        require(got < 0
                    ? errno == EIO
                    : got == sizeof bytes && memcmp(bytes, expected + offset, sizeof bytes) == 0,
                "the bytes at %zu are of another version", offset);
    }
    close(file);
}

/* While the test holds a lease on a source file, whoever opens it waits: a pass of any length. */
static int take_lease(const char *path)
{
    int lease = open(path, O_RDONLY | O_CLOEXEC);

    signal(SIGIO, SIG_IGN);
    ck_assert_int_eq(fcntl(lease, F_SETLEASE, F_WRLCK), 0);
    return lease;
}

static bool has_ended(const Run *reader)
{
    siginfo_t ended = {0};

    waitid(P_PID, (id_t)reader->pid, &ended, WEXITED | WNOHANG | WNOWAIT);
    return ended.si_pid != 0;
}

MOUNT_TEST(ctrl_c_frees_a_reader_that_waits_for_a_pass)
{
    enum { SLOW = 40 };
    const char *source = random_trace((Shape){.ranks = SLOW + 1, .actions = 100});
    const char *const *reading = WORDS("cat", "mnt/view/drop=f1/traces.def");
    int leases[SLOW], released = 0;

    mount_here(source);
    for (int rank = 0; rank < SLOW; rank++)
        leases[rank] = take_lease(archive_file(source, rank, "evt"));
    Run *first = run_start(reading);
    while (fcntl(leases[0], F_GETLEASE) == F_WRLCK && !has_ended(first))
        g_usleep(1000);
    Run *second = run_start(reading);

    assert_contains(read_file("mnt/status"), "cache_bytes");
    assert_contains(list_folder("mnt/view/drop=f1/traces"), "0.evt");
    ck_assert_int_eq(read_errno(format("mnt/view/drop=f1/traces/%d.evt", SLOW)), 0);
    require(!has_ended(first), "the reader did not wait: %s", mount_errors("mnt"));
    kill(second->pid, SIGINT);
    ck_assert_int_eq(run_wait(second)->status, 128 + SIGINT);

    /* The pass goes on file by file, and must stop well before its end. */
    kill(first->pid, SIGINT);
    for (; released < SLOW && !has_ended(first); g_usleep(50000))
        close(leases[released++]);
    ck_assert_int_lt(released, SLOW);
    ck_assert_int_eq(run_wait(first)->status, 128 + SIGINT);
    while (released < SLOW)
        close(leases[released++]);
    assert_same_files("mnt/view/drop=f1", export_folder(source, "drop=f1"));
}
