/* The life of a mount: the mountpoint, going into the background, the loop, the end. */
#include "fuse/mount.h"

#include "fuse/handlers.h"
#include "fuse/parked.h"
#include "fuse/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* A reader that waits for a pass holds a thread, and its interrupt needs another. */
enum { MAX_REQUESTS = 10000, IDLE_THREADS = 16 };

static int ready_pipe = -1;

/* Returns in the child only. */
static bool fork_away(GError **error)
{
    int ends[2];
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        return fail_errno(error, "cannot go into the background");
    close(ends[child != 0]);
    if (!child) {
        ready_pipe = ends[1];
        return true;
    }
    char ready;
    int status = 0;
    if (read(ends[0], &ready, 1) == 1)
        _exit(EXIT_SUCCESS);
    waitpid(child, &status, 0);
    _exit(WIFEXITED(status) && WEXITSTATUS(status) ? WEXITSTATUS(status) : EXIT_FAILURE);
}

/* The kernel has made contact, so the parent can go. */
static void on_ready(void)
{
    if (ready_pipe < 0)
        return;
    setsid();
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int descriptor = 0; null >= 0 && descriptor <= STDERR_FILENO; descriptor++)
        dup2(null, descriptor);
    if (null > STDERR_FILENO)
        close(null);
    if (chdir("/") == 0 && write(ready_pipe, "", 1) == 1)
        close(ready_pipe);
}

static bool is_our_mount(const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    FILE *mounts = real ? setmntent("/proc/self/mounts", "re") : NULL;
    if (!mounts)
        return false;
    bool found = false;
    for (const struct mntent *entry; !found && (entry = getmntent(mounts));)
        found = g_str_equal(entry->mnt_dir, real) && g_str_equal(entry->mnt_type, "fuse.froomfs");
    endmntent(mounts);
    return found;
}

/* A container's runtime has mounted already, and hands over the open device. */
static bool is_device(const char *mountpoint)
{
    return g_str_has_prefix(mountpoint, "/dev/fd/");
}

/* Gives its absolute path. `created` says whether it had to be made. */
static char *prepare_mountpoint(const char *path, bool *created, GError **error)
{
    struct stat status;
    if (is_device(path))
        return g_strdup(path);
    *created = stat(path, &status) != 0;
    if (*created && errno == ENOTCONN) {
        (void)fail(error, ERROR_SYSTEM, "%s: a dead mount is still here; run fusermount3 -u %s",
                   path, path);
        return NULL;
    }
    if (*created && g_mkdir_with_parents(path, 0777) != 0) {
        error_from_errno(error, path);
        return NULL;
    }
    g_autoptr(GDir) dir = g_dir_open(path, 0, error);
    bool is_empty = dir && !g_dir_read_name(dir);
    if (is_empty)
        return realpath(path, NULL);
    if (dir && is_our_mount(path))
        (void)fail(error, ERROR_INVALID,
                   "%s: a trace is already mounted here; run fusermount3 -u %s", path, path);
    else if (dir)
        (void)fail(error, ERROR_INVALID, "%s: not empty; mount on an empty or new folder", path);
    return NULL;
}

static struct fuse_session *new_session(const MountRequest *request, Server *server)
{
    struct fuse_args arguments = FUSE_ARGS_INIT(0, NULL);
    g_autofree char *options = NULL;
    g_autofree char *name = g_strconcat("fsname=", request->source, NULL);
    fuse_opt_add_opt(&options, "subtype=froomfs");
    fuse_opt_add_opt_escaped(&options, name);
    for (size_t i = 0; i < request->fuse_options->len; i++)
        fuse_opt_add_opt(&options, request->fuse_options->pdata[i]);
    fuse_opt_add_arg(&arguments, "froomfs");
    fuse_opt_add_arg(&arguments, "-o");
    fuse_opt_add_arg(&arguments, options);
    struct fuse_session *session = fuse_session_new(&arguments, &handlers, sizeof handlers, server);
    fuse_opt_free_args(&arguments);
    return session;
}

static int run_loop(struct fuse_session *session)
{
#if FUSE_USE_VERSION >= 312
    struct fuse_loop_config *config = fuse_loop_cfg_create();
    fuse_loop_cfg_set_max_threads(config, MAX_REQUESTS);
    fuse_loop_cfg_set_idle_threads(config, IDLE_THREADS);
    int status = fuse_session_loop_mt(session, config);
    fuse_loop_cfg_destroy(config);
    return status;
#else
    return fuse_session_loop_mt(session,
                                &(struct fuse_loop_config){.max_idle_threads = IDLE_THREADS});
#endif
}

static struct fuse_session *watched_session;

/* The loop waits for its handlers before it returns, so their passes must be ended from outside. */
static void *keep_watch(void *unused G_GNUC_UNUSED)
{
    while (!fuse_session_exited(watched_session)) {
        g_usleep(G_USEC_PER_SEC / 5);
        waiters_check();
        parked_expire();
    }
    job_cancel(NULL);
    return NULL;
}

static bool has_option(const MountRequest *request, const char *option)
{
    return g_ptr_array_find_with_equal_func((GPtrArray *)request->fuse_options, option, g_str_equal,
                                            NULL);
}

/* As in mount(8), the last word counts. */
static bool is_writable(const MountRequest *request)
{
    bool writable = true;
    for (size_t i = 0; i < request->fuse_options->len; i++) {
        const char *option = request->fuse_options->pdata[i];
        writable = g_str_equal(option, "rw") || (writable && !g_str_equal(option, "ro"));
    }
    return writable;
}

static bool serve(Server *server, const char *mountpoint, GError **error)
{
    server->mountpoint = mountpoint;
    /* It would wait for its own answers. */
    if (tree_reads_folder(server->tree, mountpoint))
        return fail(error, ERROR_INVALID,
                    "%s: named views or kept files are read from there; mount elsewhere",
                    mountpoint);
    if (fuse_set_signal_handlers(server->session) != 0 ||
        fuse_session_mount(server->session, mountpoint) != 0)
        return fail(
            error, ERROR_SYSTEM,
            "%s: FUSE refuses to mount here; \"froomfs export\" and \"froomfs cat\" need no FUSE",
            mountpoint);
    watched_session = server->session;
    spawn_detached(keep_watch);
    job_leave(); /* this thread only waits now */
    int status = run_loop(server->session);
    fuse_session_unmount(server->session);
    /* Nothing is left to save, and the threads that watch and pack still use what there is. */
    _exit(status < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
}

bool mount_serve(const MountRequest *request, GError **error)
{
    if (!request->foreground && !fork_away(error))
        return false;
    g_autoptr(Tree) tree = request->open_tree(request->data, error);
    if (!tree)
        return false;
    Server server = {tree, .common = {.st_uid = getuid(), .st_gid = getgid()},
                     .on_ready = on_ready};
    server.is_writable = is_writable(request);
    server.is_private = !is_device(request->mountpoint) && !has_option(request, "allow_other") &&
                        !has_option(request, "allow_root");
    server.skips_open = server.is_private && tree_has_many_small_files(tree);
    clock_gettime(CLOCK_REALTIME, &server.common.st_mtim);
    server.common.st_atim = server.common.st_ctim = server.common.st_mtim;
    if (!(server.session = new_session(request, &server)))
        return fail(error, ERROR_USAGE, "FUSE does not take these options; see mount.fuse3(8)");
    server.inodes = inodes_new(tree_root(tree));
    bool created = false;
    g_autofree char *mountpoint = prepare_mountpoint(request->mountpoint, &created, error);
    bool ok = mountpoint && serve(&server, mountpoint, error);
    if (created)
        rmdir(request->mountpoint);
    inodes_free(server.inodes);
    fuse_session_destroy(server.session);
    return ok;
}
