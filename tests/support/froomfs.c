#include "froomfs.h"

#include "notation.h"
#include "scratch.h"
#include "verify.h"

#include <sys/wait.h>
#include <unistd.h>

const char *froomfs_program(void)
{
    const char *named = g_getenv("FROOMFS_PROGRAM");

    return named ? named : build_path("froomfs");
}

static Run *start(const char *const *command, const char *const *words, const char *last)
{
    return run_start(words_join(words_join(command, words), WORDS(last)));
}

const char *export_folder_at(const char *file, int line, const char *const *words)
{
    const char *folder = scratch_path("export");

    assert_exit_at(file, line, run_wait(start(WORDS(froomfs_program(), "export"), words, folder)),
                   0, WORDS(""));
    return folder;
}

const char *anchor_of(const char *source)
{
    return g_file_test(source, G_FILE_TEST_EXISTS) ? source : make_trace(source);
}

const char *assert_view_at(const char *file, int line, const char *source, const char *chain,
                           const char *events)
{
    const char *anchor = anchor_of(source);
    const char *view = format("%s/traces.otf2", export_folder_at(file, line, WORDS(anchor, chain)));

    assert_well_formed_at(file, line, view);
    assert_statements_at(file, line, events_of(view), events);
    return view;
}

bool can_mount(void)
{
#ifdef FUSE_USE_VERSION
    g_autofree char *helper = g_find_program_in_path("fusermount3");

    return helper && access("/dev/fuse", R_OK | W_OK) == 0;
#else
    return false;
#endif
}

const char *mount_at(const char *file, int line, const char *const *words)
{
    const char *mountpoint = scratch_path("mount");

    assert_exit_at(file, line, run_wait(start(WORDS(froomfs_program()), words, mountpoint)), 0,
                   WORDS(""));
    return mountpoint;
}

Run *mount_foreground_words(const char *mountpoint, const char *const *words)
{
    Run *server = start(WORDS(froomfs_program(), "-f"), words, mountpoint);
    const char *status = format("%s/status", mountpoint);

    while (!file_exists(status)) {
        siginfo_t ended = {0};

        waitid(P_PID, (id_t)server->pid, &ended, WEXITED | WNOHANG | WNOWAIT);
        require(!ended.si_pid, "%s\nended:\n%s", server->command, run_wait(server)->err);
        g_usleep(2000);
    }
    return server;
}

void unmount(const char *mountpoint)
{
    assert_succeeds(run("fusermount3", "-u", mountpoint));
}

uint64_t mount_status(const char *mountpoint, const char *key)
{
    const char *status = format("\n%s", read_file(format("%s/status", mountpoint)));
    const char *found = strstr(status, format("\n%s ", key));

    require(found, "status has no %s:%s", key, status);
    return g_ascii_strtoull(found + 1 + strlen(key), NULL, 10);
}

const char *mount_errors(const char *mountpoint)
{
    return read_file(format("%s/errors", mountpoint));
}
