#include "base/file.h"

#include "base/lock.h"
#include "base/readahead.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

/* On slow storage an open is a request, and makes many clients drop or check their pages. */
enum { IDLE_DESCRIPTORS = 16, IDLE_DESCRIPTORS_IF_SLOW = 4096 };

static Lock lock;
static GQueue idle; /* files that are open and not being read, the longest unused first */
static atomic_uint_fast64_t bytes_read;

static uint64_t nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static Stamp stamp_of(const struct stat *status)
{
    return (Stamp){status->st_ino, (uint64_t)status->st_size, nanoseconds(status->st_mtim),
                   nanoseconds(status->st_ctim)};
}

/* `storage` is where the file is expected, and becomes where it is. */
static bool stamp_path(const char *path, Stamp *stamp, Storage **storage, GError **error)
{
    struct stat status;
    *stamp = (Stamp){0};
    StorageRequest request = storage_begin(*storage);
    bool found = stat(path, &status) == 0;
    storage_end(&request);
    if (!found)
        return errno == ENOENT || errno == ENOTDIR || fail_errno(error, path);
    if (!S_ISREG(status.st_mode))
        return fail(error, ERROR_DAMAGED, "%s: not a regular file", path);
    *stamp = stamp_of(&status);
    *storage = storage_of(status.st_dev, *storage);
    return true;
}

static bool fail_changed(const InputFile *file, GError **error)
{
    return fail(error, ERROR_CHANGED, "%s: changed or removed while in use; mount the trace again",
                file->path);
}

/* The time of the last change of status does not count, since chmod and ln set it too. */
static bool check_stamp(const InputFile *file, Stamp now, GError **error)
{
    const Stamp *noted = &file->stamp;
    return (now.inode == noted->inode && now.size == noted->size &&
            now.modified == noted->modified && !now.changed == !noted->changed) ||
           fail_changed(file, error);
}

InputFile file_unstamped(char *path)
{
    return (InputFile){.path = path, .descriptor = -1};
}

bool file_stamp(InputFile *file, GError **error)
{
    return stamp_path(file->path, &file->stamp, &file->storage, error);
}

bool file_init(InputFile *file, char *path, GError **error)
{
    *file = file_unstamped(path);
    return file_stamp(file, error);
}

/* Takes the descriptor of `file`, or with NULL the longest unused, if more than `kept` are idle. */
static int take_idle(InputFile *file, size_t kept)
{
    HOLD(&lock);
    if (idle.length <= kept)
        return -1;
    file = file ? file : idle.head->data;
    int descriptor = file->descriptor;
    if (descriptor >= 0)
        g_queue_unlink(&idle, &file->link);
    file->descriptor = -1;
    return descriptor;
}

/* Outside the lock, as it can be slow. */
static bool close_idle(InputFile *file, size_t kept)
{
    int descriptor = take_idle(file, kept);
    if (descriptor >= 0)
        close(descriptor);
    return descriptor >= 0;
}

void file_clear(InputFile *file)
{
    if (!file->path)
        return;
    readahead_forget(file);
    close_idle(file, 0);
    g_clear_pointer(&file->path, g_free);
}

bool file_exists(const InputFile *file)
{
    return file->stamp.inode || file->stamp.changed;
}

bool file_verify(const InputFile *file, GError **error)
{
    Stamp now;
    Storage *storage = file->storage;
    return stamp_path(file->path, &now, &storage, error) && check_stamp(file, now, error);
}

/* Joins the readers of the file's descriptor; if it has none, `opened` becomes it. */
static int join_readers(InputFile *file, int opened)
{
    HOLD(&lock);
    if (file->descriptor < 0)
        file->descriptor = opened;
    else if (!file->readers)
        g_queue_unlink(&idle, &file->link);
    file->readers += file->descriptor >= 0;
    return file->descriptor;
}

int open_sparingly(const char *path, int flags)
{
    int descriptor;
    while ((descriptor = open(path, flags | O_CLOEXEC, 0666)) < 0 && errno == EMFILE &&
           close_idle(NULL, 0))
        continue;
    return descriptor;
}

static int acquire(InputFile *file)
{
    int descriptor = join_readers(file, -1);
    if (descriptor >= 0)
        return descriptor;
    /* Outside the lock, as it can be slow; without blocking, as it may be a FIFO by now. */
    int opened = open_sparingly(file->path, O_RDONLY | O_NONBLOCK);
    if (opened < 0 && errno == EWOULDBLOCK) /* a file server holds a lease on it */
        opened = open_sparingly(file->path, O_RDONLY);
    if (opened >= 0 && (descriptor = join_readers(file, opened)) != opened)
        close(opened);
    return descriptor;
}

static void leave_readers(InputFile *file)
{
    HOLD(&lock);
    file->link.data = file;
    if (!--file->readers)
        g_queue_push_tail_link(&idle, &file->link);
}

static void release(InputFile *file)
{
    leave_readers(file);
    close_idle(NULL, storage_is_slow(file->storage)
                         ? MIN((size_t)sysconf(_SC_OPEN_MAX) / 4, IDLE_DESCRIPTORS_IF_SLOW)
                         : IDLE_DESCRIPTORS);
}

static bool read_exactly(InputFile *file, int descriptor, uint8_t *buffer, size_t size,
                         uint64_t offset, GError **error)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(descriptor, buffer + done, size - done, (off_t)(offset + done));
        if (got == 0)
            return fail_changed(file, error);
        if (got < 0 && errno != EINTR)
            return fail_errno(error, file->path);
        done += (size_t)MAX(got, 0);
    }
    bytes_read += size;
    /* A write stamps the file before it alters bytes, so checking afterwards misses none. */
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return fail_errno(error, file->path);
    return check_stamp(file, stamp_of(&status), error);
}

static bool open_and_read(InputFile *file, void *buffer, size_t size, uint64_t offset,
                          GError **error)
{
    int descriptor = acquire(file);
    if (descriptor < 0 && errno == ENOENT && file_exists(file))
        return fail_changed(file, error);
    if (descriptor < 0)
        return fail_errno(error, file->path);
    bool ok = read_exactly(file, descriptor, buffer, size, offset, error);
    release(file);
    return ok;
}

bool file_read_directly(InputFile *file, void *buffer, size_t size, uint64_t offset, GError **error)
{
    StorageRequest request = storage_begin(file->storage);
    bool ok = open_and_read(file, buffer, size, offset, error);
    storage_end(&request);
    return ok;
}

bool file_read(InputFile *file, void *buffer, size_t size, uint64_t offset, GError **error)
{
    size_t done = readahead_read(file, buffer, size, offset);
    return (done && done == size) ||
           file_read_directly(file, (uint8_t *)buffer + done, size - done, offset + done, error);
}

bool file_read_all(InputFile *file, Bytes *content, GError **error)
{
    return file_read(file, vec_extend(content, file->stamp.size), file->stamp.size, 0, error);
}

uint64_t file_bytes_read(void)
{
    return bytes_read;
}

bool write_fully(int descriptor, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, (const uint8_t *)data + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(written, 0);
    }
    return true;
}
