/*
 * Serving the tree's folders and files. An inode is one version of a file, so the kernel may keep
 * its size and pages for good; only names expire.
 *
 * LOOKUP never waits for a size, since the kernel would hold up the folder's other names meanwhile.
 * The attributes then expire at once, and the kernel asks again through GETATTR, where a wait
 * blocks nobody else and can be interrupted.
 */
#include "fuse/fill.h"
#include "fuse/handlers.h"
#include "fuse/parked.h"
#include "tree/keep.h"
#include "tree/saved.h"

static const double FOREVER = 1e9;
enum { PREFERRED_READ = 1 << 20 };

/*
 * sendfile and splice do not ask again: they stop at the size that the kernel last heard of, or at
 * a short read. So a size that LOOKUP does not know must be too large, never too small.
 */
static const uint64_t UNKNOWN_SIZE = (uint64_t)1 << 60;

bool generated_is_writable(const Server *server, const Node *node)
{
    return server->is_writable &&
           (node_can_keep(node) || node_holds_saved_views(node) || node_is_replaceable(node));
}

static mode_t mode_of(const Server *server, const Node *node)
{
    if (node_link_target(node))
        return S_IFLNK | 0777;
    mode_t mode = node_is_folder(node) ? S_IFDIR | 0555 : S_IFREG | 0444;
    return generated_is_writable(server, node) ? mode | S_IWUSR : mode;
}

static struct stat attributes(const Server *server, const Node *node, uint64_t size)
{
    struct stat status = server->common;
    status.st_ino = node_number(node, NULL);
    status.st_mode = mode_of(server, node);
    status.st_nlink = 1; /* for a folder: the number of folders in it is not known */
    status.st_size = (off_t)size;
    status.st_blocks = (blkcnt_t)((size + 511) / 512);
    /* Readers size their buffers by this, and the kernel faults in all of a buffer at each read. */
    status.st_blksize = size >= (uint64_t)4 * PREFERRED_READ ? PREFERRED_READ : 4096;
    return status;
}

static double attribute_seconds(const Server *server, const Node *node)
{
    return node_is_folder(node) ? NAME_SECONDS : server->is_private ? FOREVER : 0;
}

static void invalidate(Server *server, Names *names)
{
    vec_each (name, names) {
        fuse_lowlevel_notify_inval_entry(server->session, name->parent, name->name,
                                         strlen(name->name));
        g_free(name->name);
    }
    vec_free(names);
}

/* Only after the reply: the kernel locks the folder to take the news. */
static void shed_surplus(Server *server)
{
    Names surplus = inodes_take_surplus(server->inodes);
    invalidate(server, &surplus);
}

/* Whoever has opened a new anchor must find no name that leads to the old events. */
static void invalidate_outdated(Server *server)
{
    static Lock lock;
    static uint64_t edits_seen;
    HOLD(&lock);
    uint64_t edits = tree_edits(server->tree);
    if (edits == edits_seen)
        return;
    Names outdated = inodes_outdated(server->inodes);
    invalidate(server, &outdated);
    edits_seen = edits;
}

/* What happens when a reader opens a file, or first reads an inode if we hear of no OPEN. */
static bool admit_reader(Request *request)
{
    if (!node_verify(request->node, &request->error))
        return false;
    node_pin(request->node);
    if (!node_is_location_file(request->node))
        invalidate_outdated(request->server);
    return true;
}

/* With no OPEN, only a new inode makes the kernel come back, so that the reader is admitted. */
static bool needs_admission(const Server *server, const Node *file)
{
    g_autoptr(GError) error = NULL;
    return server->skips_open && !(node_is_pinned(file) && node_verify(file, &error));
}

/* Call it once the inode is remembered: a later edit then finds it among the outdated. */
static double name_seconds(const Node *node, double seconds)
{
    if (node_is_folder(node) || node_link_target(node))
        return seconds;
    bool stays = node_follows_anchor(node) && !node_is_replaceable(node) && node_is_pinned(node);
    return stays ? seconds : 0;
}

struct fuse_entry_param generated_entry(Server *server, fuse_ino_t parent, const FilledFile *filled)
{
    Node *file = filled->content;
    fuse_ino_t inode = inodes_remember(server->inodes, parent, file, true);
    return (struct fuse_entry_param){.ino = inode,
                                     .attr = attributes(server, file, filled->size),
                                     .attr_timeout = attribute_seconds(server, file),
                                     .entry_timeout = name_seconds(file, filled->seconds)};
}

void generated_lookup(fuse_req_t req, fuse_ino_t parent, const char *name)
{
    Request request;
    request_begin(&request, req, parent);
    request.name = name;
    Server *server = request.server;
    g_autoptr(Node) node = node_lookup(request.node, name, &request.error);
    bool is_file = node && !node_is_folder(node);
    uint64_t size = is_file ? UNKNOWN_SIZE : 0;
    /* Told to an inode a second time, the unknown size could overwrite the true one. */
    bool may_reuse = !is_file || (node_known_size(node, &size) && !needs_admission(server, node));
    if (!request_end(&request))
        return;
    struct fuse_entry_param entry = {.ino =
                                         inodes_remember(server->inodes, parent, node, may_reuse),
                                     .attr = attributes(server, node, size)};
    /* Filling ahead begins in GETATTR. */
    if (size != UNKNOWN_SIZE && !node_is_location_file(node))
        entry.attr_timeout = attribute_seconds(server, node);
    if (!server->skips_open || !node_follows_anchor(node))
        entry.entry_timeout = name_seconds(node, NAME_SECONDS);
    if (fuse_reply_entry(req, &entry) != 0)
        inodes_forget(server->inodes, entry.ino, 1);
    shed_surplus(server);
}

void generated_getattr(fuse_req_t req, fuse_ino_t inode)
{
    Request request;
    request_begin(&request, req, inode);
    Server *server = request.server;
    uint64_t size = 0;
    if (!node_is_folder(request.node) && node_size(request.node, &size, &request.error) &&
        size <= SMALL_FILE && server->is_private)
        fill_ahead(server, request.node);
    struct stat status = attributes(server, request.node, size);
    double seconds = attribute_seconds(server, request.node);
    if (request_end(&request))
        fuse_reply_attr(req, &status, seconds);
}

void generated_open(fuse_req_t req, fuse_ino_t inode, struct fuse_file_info *info)
{
    Request request;
    request_begin(&request, req, inode);
    uint64_t size = 0;
    OpenFile *file = admit_reader(&request) && node_size(request.node, &size, &request.error)
                         ? node_open(request.node, &request.error)
                         : NULL;
    info->direct_io = size > SMALL_FILE;
    info->keep_cache = true;
    info->fh = (uintptr_t)file;
    if (request_end(&request) && fuse_reply_open(req, info) != 0)
        open_file_close(file);
}

static OpenFile *open_for_read(Request *request, fuse_ino_t inode)
{
    OpenFile *file = parked_take(inode);
    if (file)
        return file;
    if (!inodes_is_admitted(request->server->inodes, inode)) {
        if (!admit_reader(request))
            return NULL;
        inodes_admit(request->server->inodes, inode);
    }
    return node_open(request->node, &request->error);
}

void generated_read(fuse_req_t req, fuse_ino_t inode, size_t size, off_t offset,
                    struct fuse_file_info *info)
{
    Request request;
    request_begin(&request, req, inode);
    OpenFile *file = handle_of(info) ? handle_of(info) : open_for_read(&request, inode);
    g_auto(Loan) loan = {0};
    uint64_t total = 0;
    bool goes_on = file && open_file_read(file, (uint64_t)offset, size, &loan, &request.error) &&
                   !handle_of(info) && node_known_size(request.node, &total) &&
                   (uint64_t)offset + size < total;
    if (goes_on)
        parked_put(inode, file);
    if (request_end(&request))
        fuse_reply_iov(req, loan.pieces.at, (int)loan.pieces.count);
    if (file && !goes_on && !handle_of(info))
        open_file_close(file);
}
