/* All that changes the mount: kept files beside an anchor, and saved views. The rest is EROFS. */
#include "fuse/handlers.h"
#include "tree/keep.h"
#include "tree/saved.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <unistd.h>

int write_refusal(fuse_req_t req)
{
    if (!server_of(req)->is_writable)
        return EROFS;
    return fuse_req_ctx(req)->uid == getuid() ? 0 : EACCES;
}

/* Replies if the user may not write. */
static bool is_refused(fuse_req_t req)
{
    int code = write_refusal(req);
    if (code)
        fuse_reply_err(req, code);
    return code;
}

static Node *generated_node(fuse_req_t req, fuse_ino_t inode)
{
    return inode_is_kept(inode) ? NULL : inodes_get(server_of(req)->inodes, inode);
}

static int log_failure(fuse_req_t req, const GError *error)
{
    tree_log(server_of(req)->tree, error->message);
    return errno_for(error);
}

int place_find(fuse_req_t req, fuse_ino_t parent, const char *name, bool create, Place *place)
{
    *place = (Place){parent, name, NULL};
    g_autoptr(Node) folder = generated_node(req, parent);
    if (!folder)
        return 0;
    if (!node_can_keep(folder) || !name_can_be_kept(name))
        return EROFS;
    g_autoptr(GError) error = NULL;
    place->keep_folder = node_keep_folder(folder, create, &error);
    return place->keep_folder ? 0 : create ? log_failure(req, error) : errno_for(error);
}

/* For a name that the kernel has found, and that may be a generated one. */
static int find_existing(fuse_req_t req, fuse_ino_t parent, const char *name, Place *place)
{
    int code = place_find(req, parent, name, false, place);
    return !code && place->keep_folder && !kept_exists(place) ? EROFS : code;
}

void reply_kept_entry(fuse_req_t req, int code, const struct fuse_entry_param *entry)
{
    if (code)
        fuse_reply_err(req, code);
    else if (fuse_reply_entry(req, entry) != 0)
        kept_forget(entry->ino, 1);
}

static void create(fuse_req_t req, fuse_ino_t parent, const char *name, mode_t mode)
{
    if (is_refused(req))
        return;
    g_auto(Place) place = {0};
    struct fuse_entry_param entry;
    int code = S_ISREG(mode) || S_ISDIR(mode) ? place_find(req, parent, name, true, &place) : EPERM;
    reply_kept_entry(req, code ? code : kept_create(&place, mode, &entry), &entry);
}

/* With no handler for CREATE, the kernel makes files through this. */
void on_mknod(fuse_req_t req, fuse_ino_t parent, const char *name, mode_t mode,
              dev_t device G_GNUC_UNUSED)
{
    create(req, parent, name, mode);
}

void on_mkdir(fuse_req_t req, fuse_ino_t parent, const char *name, mode_t mode)
{
    create(req, parent, name, S_IFDIR | mode);
}

static bool holds_saved_views(fuse_req_t req, fuse_ino_t inode)
{
    g_autoptr(Node) node = generated_node(req, inode);
    return node && node_holds_saved_views(node);
}

/* A shell makes it easy to give the view's whole path, through view/ or a group. */
static const char *chain_of_target(const Server *server, const char *target)
{
    size_t length = strlen(server->mountpoint);
    if (!g_str_has_prefix(target, server->mountpoint) || target[length] != '/')
        return target;
    return target + length + 1 + strcspn(target + length + 1, "/");
}

void on_symlink(fuse_req_t req, const char *target, fuse_ino_t parent, const char *name)
{
    if (is_refused(req))
        return;
    if (!holds_saved_views(req, parent)) {
        fuse_reply_err(req, EPERM);
        return;
    }
    Request request;
    request_begin(&request, req, parent);
    saved_view_add(request.node, name, chain_of_target(request.server, target), &request.error);
    if (request_end(&request))
        generated_lookup(req, parent, name);
}

/* Renames a saved view, or removes it. */
static int change_saved_view(fuse_req_t req, fuse_ino_t parent, const char *name,
                             const char *new_name)
{
    g_autoptr(Node) folder = generated_node(req, parent);
    g_autoptr(GError) error = NULL;
    if (new_name ? saved_view_rename(folder, name, new_name, &error)
                 : saved_view_remove(folder, name, &error))
        return 0;
    return error_is(error, ERROR_NOT_FOUND) ? EROFS : log_failure(req, error);
}

void on_remove(fuse_req_t req, fuse_ino_t parent, const char *name)
{
    if (is_refused(req))
        return;
    if (holds_saved_views(req, parent)) {
        fuse_reply_err(req, change_saved_view(req, parent, name, NULL));
        return;
    }
    g_auto(Place) place = {0};
    int code = find_existing(req, parent, name, &place);
    fuse_reply_err(req, code ? code : kept_remove(&place));
}

/* The kernel has seen to RENAME_NOREPLACE. */
void on_rename(fuse_req_t req, fuse_ino_t parent, const char *name, fuse_ino_t new_parent,
               const char *new_name, unsigned flags)
{
    if (is_refused(req))
        return;
    if (flags & ~(unsigned)RENAME_NOREPLACE) {
        fuse_reply_err(req, EINVAL);
    } else if (parent == new_parent && holds_saved_views(req, parent)) {
        fuse_reply_err(req, change_saved_view(req, parent, name, new_name));
    } else {
        g_auto(Place) from = {0};
        g_auto(Place) to = {0};
        int code = find_existing(req, parent, name, &from);
        code = code ? code : place_find(req, new_parent, new_name, true, &to);
        fuse_reply_err(req, code ? code : kept_rename(&from, &to));
    }
}

static bool keep_a_copy(const Node *node, GError **error)
{
    g_autofree char *folder = node_keep_folder(node, true, error);
    if (!folder)
        return false;
    g_autofree char *path = g_build_filename(folder, KEEP_FILES, node_name(node), NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(OpenFile) file = node_open(node, error);
    g_auto(Loan) loan = {0};
    if (!file || !open_file_read(file, 0, G_MAXSSIZE, &loan, error))
        return false;
    auto_vec Bytes content = {0};
    vec_each (piece, &loan.pieces)
        vec_append(&content, piece->iov_base, piece->iov_len);
    return g_file_set_contents(path, (const char *)content.at, (gssize)content.count, error);
}

/* A generated inode never changes. On ESTALE the kernel looks the name up again, and finds the
 * copy.
 */
void generated_write(fuse_req_t req, fuse_ino_t inode)
{
    if (is_refused(req))
        return;
    Request request;
    request_begin(&request, req, inode);
    bool is_replaced =
        node_is_replaceable(request.node) && keep_a_copy(request.node, &request.error);
    if (request_end(&request))
        fuse_reply_err(req, is_replaced ? ESTALE : EROFS);
}

void on_setattr(fuse_req_t req, fuse_ino_t inode, struct stat *wanted, int which,
                struct fuse_file_info *info G_GNUC_UNUSED)
{
    if (!inode_is_kept(inode)) {
        generated_write(req, inode);
    } else if (!is_refused(req)) {
        int code = kept_change(inode, wanted, which);
        if (code)
            fuse_reply_err(req, code);
        else
            reply_kept_attributes(req, inode);
    }
}

/* The writer was checked at OPEN, or else nobody but the owner can reach the mount. */
void on_write(fuse_req_t req, fuse_ino_t inode, const char *bytes, size_t size, off_t offset,
              struct fuse_file_info *info G_GNUC_UNUSED)
{
    int code = inode_is_kept(inode) ? kept_write(inode, bytes, size, offset) : EROFS;
    if (code)
        fuse_reply_err(req, code);
    else
        fuse_reply_write(req, size);
}

void on_fsync(fuse_req_t req, fuse_ino_t inode, int data_only G_GNUC_UNUSED,
              struct fuse_file_info *info G_GNUC_UNUSED)
{
    fuse_reply_err(req, inode_is_kept(inode) ? kept_sync(inode) : 0);
}
