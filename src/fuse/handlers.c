/*
 * Each handler calls the tree and replies once. LOOKUP never waits for a size, since the kernel
 * would hold up the folder's other names meanwhile: a file's attributes expire at once, and so the
 * kernel asks again through GETATTR, where a wait blocks nobody else and can be interrupted.
 */
#include "fuse/handlers.h"

#include "fuse/access.h"
#include "fuse/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/statvfs.h>

static const double NAME_SECONDS = 1;
enum { PREFERRED_READ = 1 << 20 };

/*
 * sendfile and splice do not ask again: they stop at the size that the kernel last heard of, or at
 * a short read. So a size that LOOKUP does not know must be too large, never too small.
 */
static const uint64_t UNKNOWN_SIZE = (uint64_t)1 << 60;

typedef struct {
    fuse_req_t req;
    Server *server;
    Node *node;
    const char *name; /* that is being looked up */
    Job job;
    Waiter waiter;
    GError *error;
} Request;

static void on_interrupt(fuse_req_t req G_GNUC_UNUSED, void *waiter)
{
    waiter_signalled(waiter);
}

/* Replies if the user has no right to what the mount shows. */
static bool is_refused(fuse_req_t req)
{
    bool refused = !access_allowed(((Server *)fuse_req_userdata(req))->tree, req);
    if (refused)
        fuse_reply_err(req, EACCES);
    return refused;
}

static void request_begin(Request *request, fuse_req_t req, fuse_ino_t inode)
{
    Server *server = fuse_req_userdata(req);
    *request = (Request){req, server, .node = inodes_get(server->inodes, inode)};
    job_enter(&request->job);
    request->waiter = (Waiter){.pid = fuse_req_ctx(req)->pid, .job = &request->job};
    fuse_req_interrupt_func(req, on_interrupt, &request->waiter);
}

static int errno_for(const GError *error)
{
    if (error_is(error, ERROR_NOT_FOUND))
        return ENOENT;
    if (error_is(error, ERROR_USAGE) || error_is(error, ERROR_INVALID))
        return EINVAL;
    return error_is(error, ERROR_CANCELLED) ? EINTR : EIO;
}

/* Shells and viewers try many names that are not there, so only what looks like a slip is logged.
 */
static bool is_worth_logging(const Request *request, int code)
{
    if (code != ENOENT)
        return code != EINTR;
    return (request->name && strchr(request->name, '=')) ||
           strstr(request->error->message, "did you mean");
}

/* Replies if there was an error. True if it is for the caller to reply. */
static bool request_end(Request *request)
{
    fuse_req_interrupt_func(request->req, NULL, NULL);
    waiter_leave(&request->waiter);
    job_leave();
    g_autoptr(GError) error = request->error;
    g_autoptr(Node) node = request->node;
    if (!error)
        return true;
    int code = errno_for(error);
    if (code == EINTR && !request->job.cancelled)
        code = EIO; /* the mount is ending, and a reader would try again after EINTR */
    if (is_worth_logging(request, code)) {
        g_autofree char *path = node_path(node);
        g_autofree char *line = g_strconcat(path, *path ? ": " : "", error->message, NULL);
        tree_log(request->server->tree, line);
    }
    fuse_reply_err(request->req, code);
    return false;
}

static struct stat attributes(const Server *server, const Node *node, uint64_t size)
{
    struct stat status = server->common;
    status.st_ino = node_number(node, NULL);
    status.st_mode = node_is_folder(node) ? S_IFDIR | 0555 : S_IFREG | 0444;
    status.st_nlink = 1; /* for a folder: the number of folders in it is not known */
    status.st_size = (off_t)size;
    status.st_blocks = (blkcnt_t)((size + 511) / 512);
    /* Readers size their buffers by this, and the kernel faults in all of a buffer at each read. */
    status.st_blksize = size >= (uint64_t)4 * PREFERRED_READ ? PREFERRED_READ : 4096;
    return status;
}

static void on_init(void *data, struct fuse_conn_info *connection)
{
    /* Either would have the kernel ask for sizes that nobody wants. */
    connection->want &= ~(unsigned)(FUSE_CAP_READDIRPLUS | FUSE_CAP_AUTO_INVAL_DATA);
    /* The first short read sets the size, and so must not be one from beyond the end. */
    connection->want &= ~(unsigned)FUSE_CAP_ASYNC_READ;
    ((Server *)data)->on_ready();
}

/* Only after the reply: the kernel locks the folder to take the news. */
static void shed_views(Server *server)
{
    uint64_t parent;
    g_autofree char *name = NULL;
    if (inodes_take_surplus(server->inodes, &parent, &name))
        fuse_lowlevel_notify_inval_entry(server->session, parent, name, strlen(name));
}

static void on_lookup(fuse_req_t req, fuse_ino_t parent, const char *name)
{
    if (is_refused(req))
        return;
    Request request;
    request_begin(&request, req, parent);
    request.name = name;
    g_autoptr(Node) node = node_lookup(request.node, name, &request.error);
    bool is_folder = !node || node_is_folder(node);
    uint64_t size = is_folder ? 0 : UNKNOWN_SIZE;
    if (!is_folder)
        node_known_size(node, &size);
    if (!request_end(&request))
        return;
    Server *server = request.server;
    fuse_ino_t inode = inodes_remember(server->inodes, parent, name, node);
    struct fuse_entry_param entry = {.ino = inode,
                                     .attr = attributes(server, node, size),
                                     .attr_timeout = is_folder ? NAME_SECONDS : 0,
                                     .entry_timeout = NAME_SECONDS};
    if (fuse_reply_entry(req, &entry) != 0)
        inodes_forget(server->inodes, inode, 1);
    shed_views(server);
}

static void on_forget(fuse_req_t req, fuse_ino_t inode, uint64_t lookups)
{
    inodes_forget(((Server *)fuse_req_userdata(req))->inodes, inode, lookups);
    fuse_reply_none(req);
}

static void *handle_of(const struct fuse_file_info *info)
{
    return (void *)(uintptr_t)info->fh;
}

static void on_getattr(fuse_req_t req, fuse_ino_t inode, struct fuse_file_info *info)
{
    if (inode != FUSE_ROOT_ID && !info && is_refused(req))
        return;
    Request request;
    request_begin(&request, req, inode);
    bool is_folder = node_is_folder(request.node);
    uint64_t size = 0;
    if (!is_folder && info)
        open_file_size(handle_of(info), &size, &request.error);
    else if (!is_folder)
        node_size(request.node, &size, &request.error);
    struct stat status = attributes(request.server, request.node, size);
    if (request_end(&request))
        fuse_reply_attr(req, &status, is_folder ? NAME_SECONDS : 0);
}

static void on_open(fuse_req_t req, fuse_ino_t inode, struct fuse_file_info *info)
{
    if ((info->flags & O_ACCMODE) != O_RDONLY) {
        fuse_reply_err(req, EROFS);
        return;
    }
    if (is_refused(req))
        return;
    Request request;
    request_begin(&request, req, inode);
    OpenFile *file = node_open(request.node, &request.error);
    /* The page cache would hold each block twice, and mix the versions that readers have open. */
    info->direct_io = true;
    info->fh = (uintptr_t)file;
    if (request_end(&request) && fuse_reply_open(req, info) != 0)
        open_file_close(file);
}

static void on_read(fuse_req_t req, fuse_ino_t inode, size_t size, off_t offset,
                    struct fuse_file_info *info)
{
    Request request;
    request_begin(&request, req, inode);
    g_auto(Loan) loan = {0};
    open_file_read(handle_of(info), (uint64_t)offset, size, &loan, &request.error);
    if (request_end(&request))
        fuse_reply_iov(req, loan.pieces.at, (int)loan.pieces.count);
}

static void on_release(fuse_req_t req, fuse_ino_t inode G_GNUC_UNUSED, struct fuse_file_info *info)
{
    open_file_close(handle_of(info));
    fuse_reply_err(req, 0);
}

/* A folder's entries as the kernel takes them, made once when it is opened. */
typedef struct {
    fuse_req_t req;
    const Node *folder;
    Bytes entries;
} Entries;

static void add_entry(void *data, const char *name, bool is_folder)
{
    Entries *list = data;
    struct stat status = {.st_ino = node_number(list->folder, name),
                          .st_mode = is_folder ? S_IFDIR : S_IFREG};
    size_t size = fuse_add_direntry(list->req, NULL, 0, name, NULL, 0);
    char *entry = (char *)vec_extend(&list->entries, size);
    fuse_add_direntry(list->req, entry, size, name, &status, (off_t)list->entries.count);
}

static void free_entries(Entries *list)
{
    vec_free(&list->entries);
    g_free(list);
}

static void on_opendir(fuse_req_t req, fuse_ino_t inode, struct fuse_file_info *info)
{
    if (is_refused(req))
        return;
    Request request;
    request_begin(&request, req, inode);
    Entries *list = g_new(Entries, 1);
    *list = (Entries){req, request.node, {0}};
    add_entry(list, ".", true);
    add_entry(list, "..", true);
    node_list(request.node, add_entry, list, &request.error);
    info->fh = (uintptr_t)list;
    if (!request_end(&request) || fuse_reply_open(req, info) != 0)
        free_entries(list);
}

/* The kernel ignores an entry that is cut off at the end, and asks for it again. */
static void on_readdir(fuse_req_t req, fuse_ino_t inode G_GNUC_UNUSED, size_t size, off_t offset,
                       struct fuse_file_info *info)
{
    const Bytes *entries = &((const Entries *)handle_of(info))->entries;
    size_t start = MIN((size_t)offset, entries->count);
    /* A copy, since the folder may be released before the call that replies has returned. */
    auto_vec Bytes reply = {0};
    vec_append(&reply, entries->at + start, MIN(size, entries->count - start));
    fuse_reply_buf(req, (const char *)reply.at, reply.count);
}

static void on_releasedir(fuse_req_t req, fuse_ino_t inode G_GNUC_UNUSED,
                          struct fuse_file_info *info)
{
    free_entries(handle_of(info));
    fuse_reply_err(req, 0);
}

static void on_statfs(fuse_req_t req, fuse_ino_t inode G_GNUC_UNUSED)
{
    fuse_reply_statfs(req, &(struct statvfs){.f_bsize = 512, .f_namemax = 1024});
}

const struct fuse_lowlevel_ops handlers = {
    .init = on_init,
    .lookup = on_lookup,
    .forget = on_forget,
    .getattr = on_getattr,
    .open = on_open,
    .read = on_read,
    .release = on_release,
    .opendir = on_opendir,
    .readdir = on_readdir,
    .releasedir = on_releasedir,
    .statfs = on_statfs,
};
