#include "base/file.h"

#include "base/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_IDLE_DESCRIPTORS = 16 };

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

static bool stamp_path(const char *path, Stamp *stamp, GError **error)
{
    struct stat status;
    *stamp = (Stamp){0};
    if (stat(path, &status) != 0)
        return errno == ENOENT || errno == ENOTDIR || fail_errno(error, path);
    if (!S_ISREG(status.st_mode))
        return fail(error, ERROR_DAMAGED, "%s: not a regular file", path);
    *stamp = stamp_of(&status);
    return true;
}

static bool fail_changed(const InputFile *file, GError **error)
{
    return fail(error, ERROR_CHANGED, "%s: changed or removed while in use; mount the trace again",
                file->path);
}

static bool check_stamp(const InputFile *file, Stamp now, GError **error)
{
    return memcmp(&now, &file->stamp, sizeof now) == 0 || fail_changed(file, error);
}

bool file_init(InputFile *file, char *path, GError **error)
{
    *file = (InputFile){.path = path, .descriptor = -1};
    return stamp_path(path, &file->stamp, error);
}

static void close_idle(InputFile *file)
{
    g_queue_unlink(&idle, &file->link);
    close(file->descriptor);
    file->descriptor = -1;
}

void file_clear(InputFile *file)
{
    HOLD(&lock);
    if (file->path && file->descriptor >= 0)
        close_idle(file);
    g_clear_pointer(&file->path, g_free);
}

bool file_exists(const InputFile *file)
{
    return file->stamp.inode || file->stamp.changed;
}

bool file_verify(const InputFile *file, GError **error)
{
    Stamp now;
    return stamp_path(file->path, &now, error) && check_stamp(file, now, error);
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

static bool close_an_idle_one(void)
{
    HOLD(&lock);
    if (!idle.head)
        return false;
    close_idle(idle.head->data);
    return true;
}

int open_sparingly(const char *path, int flags)
{
    int descriptor;
    while ((descriptor = open(path, flags | O_CLOEXEC, 0666)) < 0 && errno == EMFILE &&
           close_an_idle_one())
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

static void release(InputFile *file)
{
    HOLD(&lock);
    if (--file->readers)
        return;
    file->link.data = file;
    g_queue_push_tail_link(&idle, &file->link);
    if (idle.length > MAX_IDLE_DESCRIPTORS)
        close_idle(idle.head->data);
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

bool file_read(InputFile *file, void *buffer, size_t size, uint64_t offset, GError **error)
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
