#include "process.h"

#include "scratch.h"
#include "test.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

const char *const *words_join(const char *const *first, const char *const *second)
{
    GPtrArray *words = g_ptr_array_new();

    for (; *first; first++)
        g_ptr_array_add(words, (char *)*first);
    for (; *second; second++)
        g_ptr_array_add(words, (char *)*second);
    g_ptr_array_add(words, NULL);
    return test_keep(g_ptr_array_free(words, FALSE));
}

const char *memory_limit(void)
{
    return is_sanitized() ? "" : "ulimit -d 1000000;";
}

/* Output goes to files, not pipes: a daemon may inherit them, and nobody needs to drain them. */
Run *run_start(const char *const *words)
{
    Run *run = test_keep(g_new0(Run, 1));
    posix_spawn_file_actions_t actions;

    run->command = test_keep(g_strjoinv(" ", (char **)words));
    run->out_file = memfd_create("out", MFD_CLOEXEC);
    run->err_file = memfd_create("err", MFD_CLOEXEC);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, run->out_file, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, run->err_file, STDERR_FILENO);
    int error = posix_spawnp(&run->pid, words[0], &actions, NULL, (char **)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    require(!error, "cannot run %s: %s", run->command, g_strerror(error));
    return run;
}

static const char *take_output(int file, size_t *size)
{
    const char *output = read_bytes(format("/proc/self/fd/%d", file), size);

    close(file);
    return output;
}

const Run *run_wait(Run *run)
{
    struct rusage usage;
    size_t size;
    int status;

    require(wait4(run->pid, &status, 0, &usage) == run->pid, "waiting for %s: %s", run->command,
            g_strerror(errno));
    run->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    run->peak_bytes = (size_t)usage.ru_maxrss * 1024;
    run->out = take_output(run->out_file, &run->out_size);
    run->err = take_output(run->err_file, &size);
    return run;
}

const char *assert_exit_at(const char *file, int line, const Run *run, int status,
                           const char *const *parts)
{
    if (run->status != status)
        test_fail(file, line, "%s\nended with %d, not %d:\n%s", run->command, run->status, status,
                  run->err);
    for (; *parts; parts++)
        if (!strstr(run->err, *parts))
            test_fail(file, line, "%s\ndoes not say \"%s\":\n%s", run->command, *parts, run->err);
    return run->out;
}
