#include "base/store.h"

#include "base/file.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    STORE_LIMIT = 1 << 30,
    TRIMMED_SIZE = STORE_LIMIT / 4 * 3,
    DISK_BLOCK = 4096,
    DIGEST_LENGTH = 64
};
static const char SUFFIX[] = ".index", USAGE_NAME[] = "froomfs.usage";

static char *store_folder;

void store_set_folder(const char *folder)
{
    g_free(store_folder);
    store_folder = g_strdup(folder);
}

static bool is_private(const struct stat *status)
{
    return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

/* An index holds structs as they lie in memory, so the program's own stamp is part of the key. */
static char *path_of(const char *identity)
{
    struct stat program;
    if (!store_folder || stat("/proc/self/exe", &program) != 0)
        return NULL;
    g_autofree char *key =
        g_strdup_printf("%s %jd %jd %s", PACKAGE_VERSION, (intmax_t)program.st_size,
                        (intmax_t)program.st_mtime, identity);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    return g_strconcat(store_folder, "/", digest, SUFFIX, NULL);
}

/* It covers the file's name too, so that one index cannot pass for another. */
static uint64_t checksum(const char *path, const uint8_t *content, size_t size)
{
    const char *name = strrchr(path, '/');
    return crc32_z(crc32_z(0, (const uint8_t *)name, strlen(name)), content, size);
}

static bool read_entry(const char *identity, Bytes *content)
{
    g_autofree char *path = path_of(identity);
    struct stat status;
    char *data;
    gsize size;
    uint64_t sum;
    if (!path || lstat(path, &status) != 0 || !S_ISREG(status.st_mode) || !is_private(&status) ||
        status.st_size > STORE_LIMIT || !g_file_get_contents(path, &data, &size, NULL))
        return false;
    *content = (Bytes){(uint8_t *)data, size, size};
    if (size <= sizeof sum)
        return false;
    content->count -= sizeof sum;
    memcpy(&sum, content->at + content->count, sizeof sum);
    utimensat(AT_FDCWD, path, NULL, 0); /* the longest unused are removed first */
    return sum == checksum(path, content->at, content->count);
}

bool store_load(const char *identity, void *state, size_t size, VisitFunc *visit)
{
    auto_vec Bytes saved = {0};
    if (read_entry(identity, &saved) && state_load(state, size, visit, &saved, NULL))
        return true;
    state_clear(state, size, visit);
    return false;
}

typedef struct {
    char *path;
    uint64_t size;
    time_t used;
} Stored;

static int newest_first(const void *a, const void *b)
{
    return ORDER(((const Stored *)b)->used, ((const Stored *)a)->used);
}

/* Removes the longest unused, so that they and `total` more bytes fit. Gives the new total. */
static uint64_t trim_store(uint64_t total)
{
    g_autoptr(GDir) dir = g_dir_open(store_folder, 0, NULL);
    auto_vec VEC(Stored) files = {0};
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(store_folder, name, NULL);
        struct stat status;
        /* Only our own files, among them those that a killed process left half written. */
        if (strspn(name, "0123456789abcdef") == DIGEST_LENGTH &&
            g_str_has_prefix(name + DIGEST_LENGTH, SUFFIX) && lstat(path, &status) == 0)
            vec_push(&files,
                     {g_steal_pointer(&path), (uint64_t)status.st_blocks * 512, status.st_mtime});
    }
    vec_sort(&files, newest_first);
    bool full = false;
    vec_each (file, &files) {
        full |= total + file->size > TRIMMED_SIZE;
        if (full)
            unlink(file->path);
        else
            total += file->size;
        g_free(file->path);
    }
    return total;
}

/*
 * Listing the folder for each new index would take quadratic time. So a file has one byte for each
 * disk block in use, and the folder is listed only when that says that it is full. Appending needs
 * no lock between processes, and a count that is too high does no harm.
 */
static void make_room(size_t size)
{
    size_t blocks = size / DISK_BLOCK + 1;
    g_autofree char *path = g_build_filename(store_folder, USAGE_NAME, NULL);
    g_autofree char *zeros = g_malloc0(blocks);
    int usage =
        open(path, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    struct stat status;
    bool own =
        usage >= 0 && fstat(usage, &status) == 0 && S_ISREG(status.st_mode) && is_private(&status);
    if (!own || !status.st_size || (uint64_t)status.st_size + blocks > STORE_LIMIT / DISK_BLOCK ||
        !write_fully(usage, zeros, blocks)) {
        uint64_t total = trim_store(blocks * DISK_BLOCK);
        if (own && ftruncate(usage, (off_t)(total / DISK_BLOCK)) != 0)
            unlink(path);
    }
    if (usage >= 0)
        close(usage);
}

bool store_has_room_for(size_t size)
{
    return store_folder && size <= STORE_LIMIT / 2;
}

static void write_entry(const char *path, const Bytes *content)
{
    make_room(content->count + sizeof(uint64_t));
    g_autofree char *partial = g_strconcat(path, ".XXXXXX", NULL);
    int descriptor = g_mkstemp_full(partial, O_WRONLY | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return;
    uint64_t sum = checksum(path, content->at, content->count);
    bool ok = write_fully(descriptor, content->at, content->count) &&
              write_fully(descriptor, &sum, sizeof sum);
    if (close(descriptor) != 0 || !ok || rename(partial, path) != 0)
        unlink(partial);
}

void store_save(const char *identity, void *state, size_t size, VisitFunc *visit)
{
    g_autofree char *path = path_of(identity);
    size_t bytes = state_size(state, size, visit);
    if (!path || !store_has_room_for(bytes) || g_mkdir_with_parents(store_folder, 0700) != 0)
        return;
    auto_vec Bytes saved = {0};
    vec_reserve(&saved, bytes);
    if (state_save(state, size, visit, &saved))
        write_entry(path, &saved);
}
