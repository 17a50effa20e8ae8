#include "fuse/kept.h"

#include "base/file.h"
#include "fuse/request.h"
#include "tree/keep.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* Half a marker file would make the view unreadable, so a failed write takes the rewrite back. */
typedef enum { UNDO_NOTHING, UNDO_CREATION, UNDO_TRUNCATION } Undo;

typedef struct {
    uint64_t number, lookups;
    char *path; /* NULL once it has no name */
    ino_t real_inode;
    mode_t type;
    int unlinked; /* a descriptor for those who still have it open, or -1 */
    char *backup; /* only for markers */
    Undo undo;
} KeptInode;

/* It is held throughout each operation, since a rename moves the paths. */
static Lock lock;
static GHashTable *by_number, *by_path;
static uint64_t last_number = (uint64_t)1 << 62;

void place_clear(Place *place)
{
    g_clear_pointer(&place->keep_folder, g_free);
}

static KeptInode *find(fuse_ino_t number)
{
    return g_hash_table_lookup(by_number, &number);
}

static KeptInode *find_path(const char *path)
{
    return by_path ? g_hash_table_lookup(by_path, path) : NULL;
}

/* Empty in a folder that was removed, so that any system call gives ENOENT. */
static char *path_of(const Place *place)
{
    if (place->keep_folder)
        return g_build_filename(place->keep_folder, KEEP_FILES, place->name, NULL);
    const char *folder = find(place->parent)->path;
    return folder ? g_build_filename(folder, place->name, NULL) : g_strdup("");
}

/* Takes `path`, which may be NULL. */
static void set_path(KeptInode *inode, char *path)
{
    if (inode->path)
        g_hash_table_remove(by_path, inode->path);
    g_free(inode->path);
    g_clear_pointer(&inode->backup, g_free);
    inode->undo = UNDO_NOTHING;
    inode->path = path;
    if (path)
        g_hash_table_insert(by_path, path, inode);
}

static KeptInode *add(const char *path, const struct stat *status)
{
    if (!by_number) {
        by_number = g_hash_table_new(g_int64_hash, g_int64_equal);
        by_path = g_hash_table_new(g_str_hash, g_str_equal);
    }
    KeptInode *inode = g_new(KeptInode, 1);
    *inode = (KeptInode){++last_number, .real_inode = status->st_ino,
                         .type = status->st_mode & S_IFMT, .unlinked = -1};
    g_hash_table_insert(by_number, &inode->number, inode);
    set_path(inode, g_strdup(path));
    return inode;
}

static bool is_shown(const struct stat *status)
{
    return S_ISREG(status->st_mode) || S_ISDIR(status->st_mode);
}

/* Nothing may be cached, since other mounts of the trace write the same files. */
static int remember(const Place *place, const char *path, struct fuse_entry_param *entry)
{
    *entry = (struct fuse_entry_param){0};
    if (lstat(path, &entry->attr) != 0)
        return errno;
    if (!is_shown(&entry->attr))
        return ENOENT;
    KeptInode *inode = find_path(path);
    if (inode &&
        (inode->real_inode != entry->attr.st_ino || inode->type != (entry->attr.st_mode & S_IFMT)))
        set_path(g_steal_pointer(&inode), NULL);
    inode = inode ? inode : add(path, &entry->attr);
    if (place->keep_folder && name_is_replaceable(place->name) && !inode->backup)
        inode->backup = g_build_filename(place->keep_folder, KEEP_OLD_MARKERS, NULL);
    if (entry->attr.st_size)
        inode->undo = UNDO_NOTHING; /* this is a later user of the file */
    inode->lookups++;
    entry->ino = inode->number;
    return 0;
}

int kept_lookup(const Place *place, struct fuse_entry_param *entry)
{
    HOLD(&lock);
    g_autofree char *path = path_of(place);
    return remember(place, path, entry);
}

/* The owner must be able to open it again for each operation. */
static mode_t permissions(mode_t wanted, mode_t type)
{
    return (wanted & ACCESSPERMS) | (S_ISDIR(type) ? S_IRWXU : S_IRUSR | S_IWUSR);
}

int kept_create(const Place *place, mode_t mode, struct fuse_entry_param *entry)
{
    HOLD(&lock);
    g_autofree char *path = path_of(place);
    mode_t bits = permissions(mode, mode);
    if ((S_ISDIR(mode) ? mkdir(path, bits) : mknod(path, S_IFREG | bits, 0)) != 0)
        return errno;
    int code = remember(place, path, entry);
    if (!code && find(entry->ino)->backup)
        find(entry->ino)->undo = UNDO_CREATION;
    return code;
}

void kept_forget(fuse_ino_t number, uint64_t lookups)
{
    HOLD(&lock);
    KeptInode *inode = find(number);
    if (!inode || (inode->lookups -= MIN(lookups, inode->lookups)))
        return;
    set_path(inode, NULL);
    if (inode->unlinked >= 0)
        close(inode->unlinked);
    g_hash_table_remove(by_number, &number);
    g_free(inode);
}

bool kept_exists(const Place *place)
{
    g_autofree char *path = g_build_filename(place->keep_folder, KEEP_FILES, place->name, NULL);
    struct stat status;
    return lstat(path, &status) == 0 && is_shown(&status);
}

static int open_inode(const KeptInode *inode, int flags)
{
    if (inode->path)
        return open_sparingly(inode->path, flags | O_NOFOLLOW);
    errno = ESTALE;
    return inode->unlinked < 0 ? -1 : fcntl(inode->unlinked, F_DUPFD_CLOEXEC, 0);
}

/* Closes the descriptor of an operation, and gives the first error of the two. */
static int finish(int descriptor, bool ok)
{
    int code = ok ? 0 : errno;
    return descriptor >= 0 && close(descriptor) != 0 && ok ? errno : code;
}

/* Removes `path`, or renames `source` to it. */
static int displace(const char *path, const char *source)
{
    KeptInode *inode = find_path(path);
    int descriptor = inode && S_ISREG(inode->type) ? open_inode(inode, O_RDWR) : -1;
    if ((source ? rename(source, path) : remove(path)) != 0)
        return finish(descriptor, false);
    if (inode) {
        set_path(inode, NULL);
        inode->unlinked = descriptor;
    }
    return 0;
}

int kept_remove(const Place *place)
{
    HOLD(&lock);
    g_autofree char *path = path_of(place);
    return displace(path, NULL);
}

static void move_contents(const char *from, const char *to)
{
    g_autoptr(GList) inodes = g_hash_table_get_values(by_path);
    for (GList *link = inodes; link; link = link->next) {
        KeptInode *inode = link->data;
        if (g_str_has_prefix(inode->path, from) && inode->path[strlen(from)] == '/')
            set_path(inode, g_strconcat(to, inode->path + strlen(from), NULL));
    }
}

static int back_up(KeptInode *inode)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *content = NULL;
    gsize size = 0;
    if (!g_file_get_contents(inode->path, &content, &size, &error) ||
        (size && !g_file_set_contents(inode->backup, content, (gssize)size, &error)))
        return errno_for(error);
    if (size)
        inode->undo = UNDO_TRUNCATION;
    return 0;
}

int kept_rename(const Place *from, const Place *to)
{
    HOLD(&lock);
    g_autofree char *old_path = path_of(from), *new_path = path_of(to);
    if (g_str_equal(old_path, new_path))
        return 0;
    KeptInode *replaced = find_path(new_path);
    int code = replaced && replaced->backup && S_ISREG(replaced->type) ? back_up(replaced) : 0;
    code = code ? code : displace(new_path, old_path);
    KeptInode *inode = code ? NULL : find_path(old_path);
    if (inode && S_ISDIR(inode->type))
        move_contents(old_path, new_path);
    if (inode)
        set_path(inode, g_steal_pointer(&new_path));
    return code;
}

int kept_stat(fuse_ino_t number, struct stat *status)
{
    HOLD(&lock);
    int descriptor = open_inode(find(number), O_PATH);
    return finish(descriptor, descriptor >= 0 && fstat(descriptor, status) == 0);
}

static struct timespec time_to_set(struct timespec time, int which, int flag, int now_flag)
{
    if (!(which & flag) || which & now_flag)
        time.tv_nsec = which & now_flag ? UTIME_NOW : UTIME_OMIT;
    return time;
}

static bool change(int descriptor, mode_t type, const struct stat *wanted, int which)
{
    struct timespec times[] = {
        time_to_set(wanted->st_atim, which, FUSE_SET_ATTR_ATIME, FUSE_SET_ATTR_ATIME_NOW),
        time_to_set(wanted->st_mtim, which, FUSE_SET_ATTR_MTIME, FUSE_SET_ATTR_MTIME_NOW)};
    uid_t user = which & FUSE_SET_ATTR_UID ? wanted->st_uid : (uid_t)-1;
    gid_t group = which & FUSE_SET_ATTR_GID ? wanted->st_gid : (gid_t)-1;
    if (which & (FUSE_SET_ATTR_UID | FUSE_SET_ATTR_GID) && fchown(descriptor, user, group) != 0)
        return false;
    if (which & FUSE_SET_ATTR_MODE && fchmod(descriptor, permissions(wanted->st_mode, type)) != 0)
        return false;
    if (which & FUSE_SET_ATTR_SIZE && ftruncate(descriptor, wanted->st_size) != 0)
        return false;
    return futimens(descriptor, times) == 0;
}

int kept_change(fuse_ino_t number, const struct stat *wanted, int which)
{
    HOLD(&lock);
    KeptInode *inode = find(number);
    bool resizes = which & FUSE_SET_ATTR_SIZE;
    int code = resizes && !wanted->st_size && inode->backup ? back_up(inode) : 0;
    if (code)
        return code;
    int descriptor = open_inode(inode, resizes ? O_WRONLY : O_RDONLY);
    return finish(descriptor, descriptor >= 0 && change(descriptor, inode->type, wanted, which));
}

/* A short reply would tell the kernel that the file ends there. */
static bool read_part(int descriptor, size_t size, off_t offset, Bytes *bytes)
{
    for (ssize_t got = 1; got && bytes->count < size; bytes->count += (size_t)got) {
        size_t rest = size - bytes->count;
        got = pread(descriptor, vec_reserve(bytes, rest), rest, offset + (off_t)bytes->count);
        if (got < 0)
            return false;
    }
    return true;
}

int kept_read(fuse_ino_t number, size_t size, off_t offset, Bytes *bytes)
{
    HOLD(&lock);
    int descriptor = open_inode(find(number), O_RDONLY);
    return finish(descriptor, descriptor >= 0 && read_part(descriptor, size, offset, bytes));
}

int kept_write(fuse_ino_t number, const char *bytes, size_t size, off_t offset)
{
    HOLD(&lock);
    KeptInode *inode = find(number);
    int descriptor = open_inode(inode, O_WRONLY);
    int code = finish(descriptor, descriptor >= 0 && lseek(descriptor, offset, SEEK_SET) >= 0 &&
                                      write_fully(descriptor, bytes, size));
    if (code && inode->undo != UNDO_NOTHING &&
        (inode->undo == UNDO_CREATION ? remove(inode->path) : rename(inode->backup, inode->path)) ==
            0)
        set_path(inode, NULL);
    return code;
}

int kept_sync(fuse_ino_t number)
{
    HOLD(&lock);
    int descriptor = open_inode(find(number), O_RDONLY);
    return finish(descriptor, descriptor >= 0 && fsync(descriptor) == 0);
}

int kept_list(const Place *place, KeptEntryFunc *add_entry, void *data)
{
    if (place->keep_folder && !kept_exists(place))
        return 0;
    HOLD(&lock);
    g_autofree char *path = path_of(place);
    DIR *folder = opendir(path);
    if (!folder)
        return errno;
    struct stat status;
    for (const struct dirent *entry; (errno = 0, entry = readdir(folder));)
        if (fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            is_shown(&status))
            add_entry(data, entry->d_name, &status);
    int code = errno;
    closedir(folder);
    return code;
}
