#include "fuse/handlers.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/statvfs.h>

static void on_init(void *data, struct fuse_conn_info *connection)
{
    Server *server = data;
    /* Filling ahead needs every part of a listing to be READDIRPLUS. */
    connection->want &= ~(unsigned)FUSE_CAP_READDIRPLUS_AUTO;
    /* A wait must be the reader's own, so that a signal reaches it. */
    connection->want &= ~(unsigned)FUSE_CAP_ASYNC_READ;
    server->skips_open &= (connection->capable & FUSE_CAP_NO_OPEN_SUPPORT) != 0;
    server->on_ready();
}

static void on_lookup(fuse_req_t req, fuse_ino_t parent, const char *name)
{
    if (!request_is_refused(req))
        generated_lookup(req, parent, name);
}

static void on_getattr(fuse_req_t req, fuse_ino_t inode, struct fuse_file_info *info)
{
    if (inode == FUSE_ROOT_ID || info || !request_is_refused(req))
        generated_getattr(req, inode);
}

static void on_open(fuse_req_t req, fuse_ino_t inode, struct fuse_file_info *info)
{
    if (((Server *)fuse_req_userdata(req))->skips_open)
        fuse_reply_err(req, ENOSYS);
    else if ((info->flags & O_ACCMODE) != O_RDONLY)
        fuse_reply_err(req, EROFS);
    else if (!request_is_refused(req))
        generated_open(req, inode, info);
}

static void on_forget(fuse_req_t req, fuse_ino_t inode, uint64_t lookups)
{
    inodes_forget(((Server *)fuse_req_userdata(req))->inodes, inode, lookups);
    fuse_reply_none(req);
}

static void on_release(fuse_req_t req, fuse_ino_t inode G_GNUC_UNUSED, struct fuse_file_info *info)
{
    if (handle_of(info))
        open_file_close(handle_of(info));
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
    .read = generated_read,
    .release = on_release,
    .opendir = on_opendir,
    .readdir = on_readdir,
    .readdirplus = on_readdirplus,
    .releasedir = on_releasedir,
    .statfs = on_statfs,
};
