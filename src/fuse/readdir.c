/* Listing folders. An entry's offset is its place in a list that is made at OPENDIR. */
#include "fuse/fill.h"
#include "fuse/handlers.h"
#include "tree/keep.h"
#include "tree/saved.h"

typedef struct {
    const char *name;
    uint64_t number;
    mode_t type;
    FilledFile *filled; /* if the kernel is to keep the entry */
} FolderEntry;

typedef struct {
    VEC(FolderEntry) entries;
    GStringChunk *names;
    GArray *filled;
    const Node *folder; /* while the list is made; NULL for a kept folder */
    bool has_replacement;
} OpenFolder;

static void add_name(OpenFolder *open, const char *name, uint64_t number, mode_t type)
{
    vec_push(&open->entries, {g_string_chunk_insert(open->names, name), number, type, NULL});
}

static void add_kept(void *data, const char *name, const struct stat *status)
{
    OpenFolder *open = data;
    if (open->folder) {
        if (g_str_equal(name, ".") || g_str_equal(name, "..") || !name_can_be_kept(name))
            return;
        open->has_replacement |= name_is_replaceable(name);
    }
    add_name(open, name, status->st_ino, status->st_mode & S_IFMT);
}

static void add_entry(void *data, const char *name, bool is_folder)
{
    OpenFolder *open = data;
    /* Some named views are links, so their type is left unknown. */
    mode_t type = node_holds_saved_views(open->folder) ? 0 : is_folder ? S_IFDIR : S_IFREG;
    if (!open->has_replacement || !name_is_replaceable(name))
        add_name(open, name, node_number(open->folder, name), type);
}

static void add_filled(OpenFolder *open)
{
    for (guint i = 0; i < open->filled->len; i++) {
        FilledFile *file = &g_array_index(open->filled, FilledFile, i);
        if (file->node && node_number(file->node, "..") == node_number(open->folder, NULL))
            vec_push(&open->entries,
                     {node_name(file->node), node_number(file->node, NULL), S_IFREG, file});
    }
}

static void close_folder(OpenFolder *open)
{
    vec_free(&open->entries);
    g_string_chunk_free(open->names);
    g_clear_pointer(&open->filled, g_array_unref);
    g_free(open);
}

/* Replies if it fails. */
static bool list_kept(fuse_req_t req, fuse_ino_t inode, OpenFolder *open)
{
    g_auto(Place) place = {0};
    int code = kept_refusal(req, inode, S_IROTH);
    if (!code && !place_find(req, inode, ".", false, &place))
        code = kept_list(&place, add_kept, open);
    if (code)
        fuse_reply_err(req, code);
    return !code;
}

/* Likewise. */
static bool list_generated(fuse_req_t req, fuse_ino_t inode, OpenFolder *open)
{
    g_autoptr(Node) folder = inodes_get(server_of(req)->inodes, inode);
    open->folder = folder;
    add_entry(open, ".", true);
    add_entry(open, "..", true);
    if ((open->filled = fill_files_for(fuse_req_ctx(req)->pid))) {
        add_filled(open);
        return true;
    }
    if (!list_kept(req, inode, open))
        return false;
    Request request;
    request_begin(&request, req, inode);
    node_list(folder, add_entry, open, &request.error);
    return request_end(&request);
}

void on_opendir(fuse_req_t req, fuse_ino_t inode, struct fuse_file_info *info)
{
    if (request_is_refused(req))
        return;
    OpenFolder *open = g_new(OpenFolder, 1);
    *open = (OpenFolder){.names = g_string_chunk_new(4096)};
    info->fh = (uintptr_t)open;
    if (!(inode_is_kept(inode) ? list_kept : list_generated)(req, inode, open) ||
        fuse_reply_open(req, info) != 0)
        close_folder(open);
}

static size_t encode(fuse_req_t req, char *buffer, size_t room, const char *name,
                     const struct fuse_entry_param *entry, size_t next, bool plus)
{
    return plus ? fuse_add_direntry_plus(req, buffer, room, name, entry, (off_t)next)
                : fuse_add_direntry(req, buffer, room, name, &entry->attr, (off_t)next);
}

static void reply_entries(fuse_req_t req, fuse_ino_t inode, size_t size, size_t first,
                          const OpenFolder *open, bool plus)
{
    Server *server = server_of(req);
    g_autofree char *buffer = g_malloc(size);
    auto_vec Words remembered = {0};
    size_t used = 0;
    for (size_t i = first; i < open->entries.count; i++) {
        const FolderEntry *entry = &open->entries.at[i];
        /* With no inode, the kernel only lists the name. */
        struct fuse_entry_param facts = {.attr = {.st_ino = entry->number, .st_mode = entry->type}};
        if (used + encode(req, NULL, 0, entry->name, &facts, 0, plus) > size)
            break;
        if (plus && entry->filled) {
            facts = generated_entry(server, inode, entry->filled);
            entry->filled->inode = facts.ino;
            vec_push(&remembered, facts.ino);
        }
        used += encode(req, buffer + used, size - used, entry->name, &facts, i + 1, plus);
    }
    if (fuse_reply_buf(req, buffer, used) != 0)
        vec_each (number, &remembered)
            inodes_forget(server->inodes, *number, 1);
}

void on_readdir(fuse_req_t req, fuse_ino_t inode, size_t size, off_t offset,
                struct fuse_file_info *info)
{
    reply_entries(req, inode, size, (size_t)offset, handle_of(info), false);
}

void on_readdirplus(fuse_req_t req, fuse_ino_t inode, size_t size, off_t offset,
                    struct fuse_file_info *info)
{
    reply_entries(req, inode, size, (size_t)offset, handle_of(info), true);
}

void on_releasedir(fuse_req_t req, fuse_ino_t inode G_GNUC_UNUSED, struct fuse_file_info *info)
{
    close_folder(handle_of(info));
    fuse_reply_err(req, 0);
}
