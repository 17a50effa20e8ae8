#include "fuse/fill.h"

#include "base/recent.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    FEWEST_FILES = 256,
    RANGE_FILES = 1024,
    RANGE_BYTES = 64 << 20,
    REQUESTS_BEFORE_FILL = 8,
    KEPT_RANGES = 1024,
};

/* A thread that lists a folder through the mountpoint. */
typedef struct {
    char *path;
    int device;
    GArray *files;
    pid_t thread;
} Lister;

/* The requests for a range since the kernel may last have had its names. */
typedef struct {
    unsigned requests;
    int64_t expires;
} Demand;

/* Names should outlast one reading of the folder, in whatever order. */
static double seconds_for(const Siblings *siblings)
{
    enum { FILES_PER_SECOND = 4096, MOST_SECONDS = 30 };
    size_t more = siblings->count / FILES_PER_SECOND;
    return MIN(NAME_SECONDS + (double)more, MOST_SECONDS);
}

static Lock lock;
static Recent *demands;
static GSList *listers;

static bool is_due(const Server *server, const Node *file, const Siblings *siblings)
{
    g_autofree char *key = g_strdup_printf("%" PRIx64 " %" PRIu64 " %s %zu",
                                           node_number(file, ".."), tree_edits(server->tree),
                                           siblings->class->name, siblings->index / RANGE_FILES);
    int64_t now = g_get_monotonic_time();
    HOLD(&lock);
    demands = demands ? demands : recent_new(KEPT_RANGES, g_free);
    Demand *demand = recent_get(demands, key);
    if (!demand || demand->expires < now) {
        demand = g_new(Demand, 1);
        *demand = (Demand){0, now + (int64_t)(seconds_for(siblings) * G_USEC_PER_SEC)};
        recent_put(demands, key, demand);
    }
    return ++demand->requests == REQUESTS_BEFORE_FILL;
}

GArray *fill_files_for(pid_t thread)
{
    HOLD(&lock);
    for (GSList *link = listers; link; link = link->next)
        if (((Lister *)link->data)->thread == thread)
            return g_array_ref(((Lister *)link->data)->files);
    return NULL;
}

static void set_listed(Lister *lister, bool listed)
{
    HOLD(&lock);
    listers = listed ? g_slist_prepend(listers, lister) : g_slist_remove(listers, lister);
}

static void *list_folder(void *data)
{
    Lister *lister = data;
    lister->thread = (pid_t)syscall(SYS_gettid);
    set_listed(lister, true);
    /* Were we killed, this thread would wait for its answer as long as it held the device open. */
    DIR *folder =
        unshare(CLONE_FILES) == 0 && close(lister->device) == 0 ? opendir(lister->path) : NULL;
    while (folder && readdir(folder))
        continue;
    if (folder)
        closedir(folder);
    set_listed(lister, false);
    g_array_unref(lister->files);
    g_free(lister->path);
    g_free(lister);
    return NULL;
}

static void hand_over_names(Server *server, const Node *file, GArray *files)
{
    g_autofree char *path = node_path(file), *folder = g_path_get_dirname(path);
    Lister *lister = g_new(Lister, 1);
    *lister = (Lister){g_build_filename(server->mountpoint, folder, NULL),
                       fuse_session_fd(server->session), g_array_ref(files), 0};
    pthread_t thread;
    if (pthread_create(&thread, NULL, list_folder, lister) != 0) {
        g_array_unref(lister->files);
        g_free(lister->path);
        g_free(lister);
        return;
    }
    /* Once the session has ended, nobody answers the thread. */
    for (struct timespec limit; !fuse_session_exited(server->session);) {
        clock_gettime(CLOCK_REALTIME, &limit);
        limit.tv_sec++;
        if (pthread_timedjoin_np(thread, NULL, &limit) != ETIMEDOUT)
            return;
    }
    pthread_detach(thread);
}

typedef struct {
    Server *server;
    Node *file;
    size_t first;     /* the index of the range among the file's siblings */
    bool is_constant; /* all have its bytes, as the empty local definitions do */
    double seconds;
    GArray *files;
    atomic_uint_fast64_t bytes;
} Fill;

static bool measure_file(void *data, size_t index, GError **error)
{
    Fill *fill = data;
    FilledFile *filled = &g_array_index(fill->files, FilledFile, index);
    g_autoptr(Node) node = node_sibling(fill->file, fill->first + index, error);
    if (!node)
        return false;
    filled->content = node_ref(fill->is_constant ? fill->file : node);
    filled->seconds = fill->seconds;
    if (!node_known_size(filled->content, &filled->size) &&
        !node_size(filled->content, &filled->size, error))
        return false;
    if (filled->size > SMALL_FILE || atomic_fetch_add(&fill->bytes, filled->size) > RANGE_BYTES)
        return fail(error, ERROR_INVALID, "too large to fill ahead");
    filled->node = g_steal_pointer(&node);
    return true;
}

static bool store_file(void *data, size_t index, GError **error)
{
    const Fill *fill = data;
    const FilledFile *filled = &g_array_index(fill->files, FilledFile, index);
    /* A store waits for any READ of the page, and at the session's end that gets no answer. */
    if (!filled->inode || fuse_session_exited(fill->server->session))
        return true;
    g_autoptr(OpenFile) file = node_open(filled->content, error);
    g_auto(Loan) loan = {0};
    if (!file || !open_file_read(file, 0, filled->size, &loan, error))
        return false;
    off_t offset = 0;
    vec_each (piece, &loan.pieces) {
        struct fuse_bufvec bytes = FUSE_BUFVEC_INIT(piece->iov_len);
        bytes.buf[0].mem = piece->iov_base;
        fuse_lowlevel_notify_store(fill->server->session, filled->inode, offset, &bytes,
                                   FUSE_BUF_NO_SPLICE);
        offset += (off_t)piece->iov_len;
    }
    return true;
}

static void clear_file(void *filled)
{
    node_unref(((FilledFile *)filled)->node);
    node_unref(((FilledFile *)filled)->content);
}

void fill_ahead(Server *server, Node *file)
{
    Siblings siblings;
    if (!node_siblings(file, &siblings) || siblings.count < FEWEST_FILES ||
        !is_due(server, file, &siblings))
        return;
    g_autoptr(GArray) files = g_array_new(FALSE, TRUE, sizeof(FilledFile));
    Fill fill = {server,
                 file,
                 siblings.index / RANGE_FILES * RANGE_FILES,
                 siblings.class->is_constant,
                 seconds_for(&siblings),
                 files,
                 0};
    g_array_set_clear_func(files, clear_file);
    g_array_set_size(files, (guint)MIN(RANGE_FILES, siblings.count - fill.first));
    g_autoptr(GError) error = NULL; /* the reader will meet it itself */
    if (!pool_for(NULL, files->len, measure_file, &fill, &error))
        g_clear_error(&error);
    if (!job_continues(&error))
        return;
    hand_over_names(server, file, files);
    pool_for(NULL, fill.is_constant ? 1 : files->len, store_file, &fill, &error);
}
