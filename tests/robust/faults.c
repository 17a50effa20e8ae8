/* When things go wrong around froomfs: nothing hangs, no wrong byte is served, nothing half stays.
 */
#include "common.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Whoever opens the file waits until the lease is closed. */
static int stall(const char *path)
{
    int lease = open(path, O_RDONLY | O_CLOEXEC);
    signal(SIGIO, SIG_IGN);
    ck_assert_int_eq(fcntl(lease, F_SETLEASE, F_WRLCK), 0);
    return lease;
}

static void wait_until_wanted(int lease)
{
    while (fcntl(lease, F_GETLEASE) == F_WRLCK)
        g_usleep(1000);
}

static const char *const changes[] = {
    "printf x | dd of=demo/traces/1.evt bs=1 seek=400000 conv=notrunc status=none",
    "cp demo/traces/2.evt other && mv other demo/traces/1.evt",
    "truncate -s 300000 demo/traces/1.evt",
    "rm demo/traces/1.evt",
    "rm -r demo",
    "rm demo/traces/1.evt && mkfifo demo/traces/1.evt",
};

TEST_EACH(a_file_that_changes_while_it_is_read_serves_no_other_byte,
          can_mount() * G_N_ELEMENTS(changes))
{
    const char *source = demo_trace(400000);
    size_t size, done = 0;
    const char *right =
        read_bytes(format("%s/traces/1.evt", export_folder(source, "nompi")), &size);
    const char *top = mount_trace("--cache=0", source);
    int file = open(format("%s/view/nompi/traces/1.evt", top), O_RDONLY);
    char block[65536];

    for (ssize_t got; (got = read(file, block, sizeof block)) != 0; done += (size_t)got) {
        if (got < 0) {
            ck_assert_int_eq(errno, EIO);
            break;
        }
        ck_assert_mem_eq(block, right + done, (size_t)got);
        if (!done)
            assert_succeeds(run("sh", "-c", changes[i]));
    }
    close(file);
    ck_assert_int_eq(read_errno(format("%s/view/nompi/traces/1.evt", top)), EIO);
    ck_assert_int_eq(read_errno(format("%s/view/source/traces.otf2", top)), EIO);
    assert_contains(mount_errors(top), "demo/traces");
}

static const char *const harmless[] = {
    "chmod -R go-rwx demo",
    "chmod -R u+r demo",
    "cp -al demo linked",
    "cp -al demo linked && rm -r linked",
};

TEST_EACH(a_change_of_status_is_no_change, can_mount() * G_N_ELEMENTS(harmless))
{
    const char *source = demo_trace(4000), *right = export_folder(source, "nompi");
    const char *top = mount_trace(source);
    ck_assert_int_eq(read_errno(format("%s/view/source/traces/0.evt", top)), 0);
    assert_succeeds(run_shell("sleep 0.02 && %s", harmless[i]));

    assert_same_files(format("%s/view/nompi", top), right);
    assert_text(mount_errors(top), "");
}

MOUNT_TEST(a_change_among_many_locations_is_seen_at_once)
{
    assert_succeeds(
        run(build_path("contrib/demo/generate"), "--ranks=1100", "--events=110000", "demo"));
    const char *view = format("%s/view/nompi", mount_trace("demo"));
    ck_assert_int_eq(read_errno(format("%s/traces/700.evt", view)), 0);
    ck_assert_int_eq(read_errno(format("%s/traces.otf2", view)), 0);
    ck_assert_int_eq(truncate("demo/traces/700.evt", 100), 0);

    ck_assert_int_eq(read_errno(format("%s/traces/700.evt", view)), EIO);
    ck_assert_int_eq(read_errno(format("%s/traces.otf2", view)), EIO);
}

MOUNT_TEST(a_read_error_is_named)
{
    /* The source lies on a file system that dies: another mount. */
    Run *lower = mount_foreground("lower", demo_trace(40000));
    const char *top = mount_trace("lower/view/source/traces.otf2");
    ck_assert_int_eq(read_errno(format("%s/view/nompi/traces/0.evt", top)), 0);
    kill(lower->pid, SIGKILL);
    run_wait(lower);

    ck_assert_int_eq(read_errno(format("%s/view/nompi/traces/1.evt", top)), EIO);
    assert_contains(mount_errors(top), "not connected");
    unmount(top);
    assert_fails(froomfs("demo", "lower"), 1, "fusermount3 -u lower");
}

TEST(a_failed_write_leaves_nothing)
{
    const char *source = demo_trace(400000);
    assert_fails(
        run_shell("ulimit -f 512 && exec '%s' export %s source out", froomfs_program(), source), 1,
        ".evt", "too large");
    assert_text(list_folder("."), "demo");
    assert_fails(
        run_shell("exec '%s' cat %s source/traces/0.evt >/dev/full", froomfs_program(), source), 1,
        "No space left");
}

static const int signals[] = {SIGINT,  SIGTERM, SIGHUP,    SIGQUIT, SIGXCPU, SIGUSR1,
                              SIGUSR2, SIGALRM, SIGVTALRM, SIGPIPE, SIGPWR};

TEST_EACH(a_signal_during_an_export_leaves_nothing, G_N_ELEMENTS(signals))
{
    const char *source = demo_trace(40000);
    int lease = stall("demo/traces/3.evt");
    signal(signals[i], SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    Run *export = run_start(WORDS(froomfs_program(), "export", source, "nompi", "out"));
    wait_until_wanted(lease);
    kill(export->pid, signals[i]);
    while (process_figure(export->pid, "ShdPnd:"))
        g_usleep(1000);
    g_usleep(50000);
    close(lease);
    ck_assert_int_eq(run_wait(export)->status, 128 + signals[i]);
    assert_text(list_folder("."), "demo");
}

TEST(a_folder_that_appears_meanwhile_is_not_replaced)
{
    const char *source = demo_trace(40000);
    int lease = stall("demo/traces/3.evt");
    Run *export = run_start(WORDS(froomfs_program(), "export", source, "nompi", "out"));
    wait_until_wanted(lease);
    assert_succeeds(run("mkdir", "out"));
    close(lease);
    assert_fails(run_wait(export), 1, "never overwrites");
    assert_text(list_folder("."), "demo out");
    assert_text(list_folder("out"), "");
}

MOUNT_TEST(a_killed_reader_leaves_the_pass_to_the_next)
{
    const char *source = demo_trace(40000), *right = export_folder(source, "nompi");
    const char *top = mount_trace(source);
    const char *const *reading =
        WORDS("cmp", format("%s/view/nompi/traces.def", top), format("%s/traces.def", right));
    int lease = stall("demo/traces/0.evt");
    Run *first = run_start(reading);
    wait_until_wanted(lease);
    Run *second = run_start(reading);
    kill(first->pid, SIGKILL);
    close(lease);
    run_wait(first);
    assert_succeeds(run_wait(second));
    assert_text(mount_errors(top), "");
}

static void ignore(int number G_GNUC_UNUSED)
{
}

MOUNT_TEST(only_a_signal_that_means_stop_ends_a_wait)
{
    const char *path = format("%s/view/nompi/traces.def", mount_trace(demo_trace(40000)));
    int lease = stall("demo/traces/0.evt"), status;
    pid_t reader = fork();
    if (!reader) {
        char byte;
        close(lease);
        sigaction(SIGWINCH, &(struct sigaction){.sa_handler = ignore}, NULL);
        _exit(read(open(path, O_RDONLY), &byte, 1) == 1 ? 0 : errno);
    }
    wait_until_wanted(lease);
    kill(reader, SIGWINCH);
    g_usleep(50000);
    close(lease);
    waitpid(reader, &status, 0);
    ck_assert_int_eq(status, 0);
}

TEST_EACH(a_mount_can_end_during_a_pass, can_mount() * 2)
{
    Run *server = mount_foreground("mnt", demo_trace(40000));
    int lease = stall("demo/traces/0.evt");
    Run *reader = run_start(WORDS("cat", "mnt/view/nompi/traces.def"));
    wait_until_wanted(lease);
    if (i)
        kill(server->pid, SIGTERM);
    else
        assert_succeeds(run("fusermount3", "-uz", "mnt"));
    close(lease);
    const Run *read = run_wait(reader);
    ck_assert_int_eq(run_wait(server)->status, 0);
    assert_text(list_folder("mnt"), "");
    if (!read->status)
        ck_assert_uint_eq(read->out_size,
                          file_size(format("%s/traces.def", export_folder("demo", "nompi"))));
}

MOUNT_TEST(a_mount_never_hides_what_it_reads)
{
    const char *source = demo_trace(4000);
    assert_fails(froomfs(source, "demo"), 1, "not empty");
    assert_fails(froomfs(source, "demo/traces"), 1, "not empty");
    assert_succeeds(run("mkdir", "mine"));
    assert_fails(froomfs("--views=mine", source, "mine"), 1, "named views");
    assert_fails(froomfs("--views=mine", source, "mine/group"), 1, "named views");
    assert_text(list_folder("mine"), "");
}
