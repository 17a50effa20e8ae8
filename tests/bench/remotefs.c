/* A stand-in for Lustre, GPFS or NFS: a read-only mirror of a folder on which every request waits.
 *
 *     remotefs FOLDER MOUNTPOINT
 *
 * A request takes a millisecond, and a read as much again for each 500 kB. Requests do not queue
 * behind each other. As such clients do, the kernel trusts attributes for a second and drops a
 * file's pages when it is opened. Once unmounted, the program prints what it was asked. */
#include <errno.h>
#include <fcntl.h>
#include <fuse.h>
#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum { ROUND_TRIP_US = 1000, BYTES_PER_US = 500, MOST_UNDER_WAY = 256 };

static const char *mirrored;
static atomic_ulong stats, opens, reads, bytes, listings, under_way, most_under_way;

static void travel(atomic_ulong *counter, size_t size)
{
    unsigned long now = ++under_way, most = most_under_way;

    while (most < now && !atomic_compare_exchange_weak(&most_under_way, &most, now))
        continue;
    ++*counter;
    bytes += size;
    g_usleep(ROUND_TRIP_US + size / BYTES_PER_US);
    under_way--;
}

static int serve_stat(const char *path, struct stat *status, struct fuse_file_info *file)
{
    g_autofree char *real = g_strconcat(mirrored, path, NULL);

    travel(&stats, 0);
    return (file ? fstat((int)file->fh, status) : stat(real, status)) == 0 ? 0 : -errno;
}

static int serve_open(const char *path, struct fuse_file_info *file)
{
    g_autofree char *real = g_strconcat(mirrored, path, NULL);

    travel(&opens, 0);
    int descriptor = open(real, O_RDONLY);
    if (descriptor < 0)
        return -errno;
    file->fh = (uint64_t)descriptor;
    return 0;
}

static int serve_read(const char *path G_GNUC_UNUSED, char *buffer, size_t size, off_t offset,
                      struct fuse_file_info *file)
{
    ssize_t result = pread((int)file->fh, buffer, size, offset);

    result = result < 0 ? -errno : result;
    travel(&reads, (size_t)MAX(result, 0));
    return (int)result;
}

static int serve_close(const char *path G_GNUC_UNUSED, struct fuse_file_info *file)
{
    close((int)file->fh);
    return 0;
}

static int serve_listing(const char *path, void *listing, fuse_fill_dir_t fill,
                         off_t offset G_GNUC_UNUSED, struct fuse_file_info *file G_GNUC_UNUSED,
                         enum fuse_readdir_flags flags G_GNUC_UNUSED)
{
    g_autofree char *real = g_strconcat(mirrored, path, NULL);
    g_autoptr(GDir) folder = g_dir_open(real, 0, NULL);

    travel(&listings, 0);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        fill(listing, name, NULL, 0, 0);
    return folder ? 0 : -EIO;
}

static void *configure(struct fuse_conn_info *connection, struct fuse_config *config)
{
    connection->max_background = MOST_UNDER_WAY;
    connection->congestion_threshold = MOST_UNDER_WAY;
    config->use_ino = true;
    return NULL;
}

int main(int argc, char **argv)
{
    static const struct fuse_operations served = {
        .init = configure,
        .getattr = serve_stat,
        .open = serve_open,
        .read = serve_read,
        .release = serve_close,
        .readdir = serve_listing,
    };
    struct rlimit descriptors;

    if (argc != 3 || !(mirrored = realpath(argv[1], NULL))) {
        g_printerr("usage: %s FOLDER MOUNTPOINT\n", argv[0]);
        return 2;
    }
    /* It holds a descriptor for each of its clients'. */
    getrlimit(RLIMIT_NOFILE, &descriptors);
    descriptors.rlim_cur = descriptors.rlim_max;
    setrlimit(RLIMIT_NOFILE, &descriptors);
    char *options = FUSE_USE_VERSION >= 312 ? "-oro,max_idle_threads=256,max_threads=256"
                                            : "-oro,max_idle_threads=256";
    int status = fuse_main(4, ((char *[]){argv[0], "-f", options, argv[2], NULL}), &served, NULL);
    printf("stats %lu\nopens %lu\nreads %lu\nbytes %lu\nlistings %lu\nmost_under_way %lu\n", stats,
           opens, reads, bytes, listings, most_under_way);
    return status;
}
