/* Checks who asks, and leads each request to the generated tree or to the kept files. */
#include "fuse/handlers.h"

#include "tree/keep.h"
#include "tree/saved.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

static void on_init(void *data, struct fuse_conn_info *connection)
{
    Server *server = data;
    /* Filling ahead needs every part of a listing to be READDIRPLUS. */
    connection->want &= ~(unsigned)FUSE_CAP_READDIRPLUS_AUTO;
    /* A wait must be the reader's own, so that a signal reaches it. */
    connection->want &= ~(unsigned)FUSE_CAP_ASYNC_READ;
    /* O_TRUNC must come as SETATTR, since there may be no OPEN. */
    connection->want &= ~(unsigned)FUSE_CAP_ATOMIC_O_TRUNC;
    server->skips_open &= (connection->capable & FUSE_CAP_NO_OPEN_SUPPORT) != 0;
    server->on_ready();
}

int kept_refusal(fuse_req_t req, fuse_ino_t inode, mode_t others_bit)
{
    uid_t user = fuse_req_ctx(req)->uid;
    if (!inode_is_kept(inode) || user == getuid() || user == 0)
        return 0;
    struct stat status;
    mode_t bits = others_bit | others_bit << 3; /* whether in the file's group or not */
    int code = kept_stat(inode, &status);
    return code || (status.st_mode & bits) == bits ? code : EACCES;
}

static void on_lookup(fuse_req_t req, fuse_ino_t parent, const char *name)
{
    if (request_is_refused(req))
        return;
    g_auto(Place) place = {0};
    if (place_find(req, parent, name, false, &place) ||
        (place.keep_folder && !kept_exists(&place))) {
        generated_lookup(req, parent, name);
        return;
    }
    struct fuse_entry_param entry;
    int code = kept_refusal(req, parent, S_IXOTH);
    reply_kept_entry(req, code ? code : kept_lookup(&place, &entry), &entry);
}

static void on_forget(fuse_req_t req, fuse_ino_t inode, uint64_t lookups)
{
    if (inode_is_kept(inode))
        kept_forget(inode, lookups);
    else
        inodes_forget(server_of(req)->inodes, inode, lookups);
    fuse_reply_none(req);
}

void reply_kept_attributes(fuse_req_t req, fuse_ino_t inode)
{
    struct stat status;
    int code = kept_stat(inode, &status);
    if (code)
        fuse_reply_err(req, code);
    else
        fuse_reply_attr(req, &status, 0);
}

static void on_getattr(fuse_req_t req, fuse_ino_t inode, struct fuse_file_info *info)
{
    if (inode != FUSE_ROOT_ID && !info && request_is_refused(req))
        return;
    if (inode_is_kept(inode))
        reply_kept_attributes(req, inode);
    else
        generated_getattr(req, inode);
}

static void on_access(fuse_req_t req, fuse_ino_t inode, int mask)
{
    if (request_is_refused(req))
        return;
    int code = mask & R_OK ? kept_refusal(req, inode, S_IROTH) : 0;
    if (!code && mask & W_OK) {
        g_autoptr(Node) node =
            inode_is_kept(inode) ? NULL : inodes_get(server_of(req)->inodes, inode);
        code = node && !generated_is_writable(server_of(req), node) ? EROFS : write_refusal(req);
    }
    fuse_reply_err(req, code);
}

static void on_readlink(fuse_req_t req, fuse_ino_t inode)
{
    g_autoptr(Node) link = inodes_get(server_of(req)->inodes, inode);
    if (!request_is_refused(req))
        fuse_reply_readlink(req, node_link_target(link));
}

static void on_open(fuse_req_t req, fuse_ino_t inode, struct fuse_file_info *info)
{
    bool writes = (info->flags & O_ACCMODE) != O_RDONLY;
    if (server_of(req)->skips_open) {
        fuse_reply_err(req, ENOSYS);
        return;
    }
    if (request_is_refused(req))
        return;
    int code = writes ? write_refusal(req) : kept_refusal(req, inode, S_IROTH);
    if (code)
        fuse_reply_err(req, code);
    else if (inode_is_kept(inode))
        fuse_reply_open(req, info);
    else if (writes)
        generated_write(req, inode);
    else
        generated_open(req, inode, info);
}

static void on_read(fuse_req_t req, fuse_ino_t inode, size_t size, off_t offset,
                    struct fuse_file_info *info)
{
    if (!inode_is_kept(inode)) {
        generated_read(req, inode, size, offset, info);
        return;
    }
    auto_vec Bytes bytes = {0};
    int code = kept_read(inode, size, offset, &bytes);
    if (code)
        fuse_reply_err(req, code);
    else
        fuse_reply_buf(req, (const char *)bytes.at, bytes.count);
}

static void on_release(fuse_req_t req, fuse_ino_t inode G_GNUC_UNUSED, struct fuse_file_info *info)
{
    if (handle_of(info))
        open_file_close(handle_of(info));
    fuse_reply_err(req, 0);
}

/* Tools ask for the free space before they write, and that is the kept files'. */
static void on_statfs(fuse_req_t req, fuse_ino_t inode G_GNUC_UNUSED)
{
    struct statvfs status = {.f_bsize = 512};
    g_autofree char *path = write_refusal(req) ? NULL : g_strdup(tree_keep(server_of(req)->tree));
    while (path && statvfs(path, &status) != 0 && strrchr(path, '/'))
        *strrchr(path, '/') = 0;
    status.f_namemax = 1024;
    fuse_reply_statfs(req, &status);
}

const struct fuse_lowlevel_ops handlers = {
    .init = on_init,
    .lookup = on_lookup,
    .forget = on_forget,
    .getattr = on_getattr,
    .setattr = on_setattr,
    .readlink = on_readlink,
    .mknod = on_mknod,
    .mkdir = on_mkdir,
    .unlink = on_remove,
    .rmdir = on_remove,
    .symlink = on_symlink,
    .rename = on_rename,
    .open = on_open,
    .read = on_read,
    .write = on_write,
    .release = on_release,
    .fsync = on_fsync,
    .opendir = on_opendir,
    .readdir = on_readdir,
    .readdirplus = on_readdirplus,
    .releasedir = on_releasedir,
    .fsyncdir = on_fsync,
    .statfs = on_statfs,
    .access = on_access,
};
