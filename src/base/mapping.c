#include "base/mapping.h"

#include "base/lock.h"
#include "base/memory.h"
#include "base/pool.h"

#include <sys/mman.h>
#include <time.h>

enum { MOST_GROWTH = 24 << 20, CPU_NANOSECONDS_BETWEEN_LOOKS = 4000000 };

static Lock lock;
static GHashTable *sizes; /* by address */

static void drop_pages(void *at, void *size, void *unused G_GNUC_UNUSED)
{
    madvise(at, GPOINTER_TO_SIZE(size), MADV_DONTNEED);
}

/* It goes by the process's CPU time, so it sleeps while a mount is idle. */
static void *trim_when_grown(void *unused G_GNUC_UNUSED)
{
    const struct timespec pause = {0, CPU_NANOSECONDS_BETWEEN_LOOKS};
    uint64_t least = memory_mapped();
    while (clock_nanosleep(CLOCK_PROCESS_CPUTIME_ID, 0, &pause, NULL) == 0) {
        HOLD(&lock);
        uint64_t now = g_hash_table_size(sizes) ? memory_mapped() : least;
        if (now > least + MOST_GROWTH) {
            g_hash_table_foreach(sizes, drop_pages, NULL);
            least = memory_mapped();
        }
        least = MIN(least, now);
    }
    return NULL;
}

void *mapping_open(int file, size_t size)
{
    void *at = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (at == MAP_FAILED)
        return NULL;
    HOLD(&lock);
    if (!sizes) {
        sizes = g_hash_table_new(NULL, NULL);
        spawn_detached(trim_when_grown);
    }
    g_hash_table_insert(sizes, at, GSIZE_TO_POINTER(size));
    return at;
}

void mapping_close(void *at)
{
    HOLD(&lock);
    munmap(at, GPOINTER_TO_SIZE(g_hash_table_lookup(sizes, at)));
    g_hash_table_remove(sizes, at);
}

size_t mapping_count(void)
{
    HOLD(&lock);
    return sizes ? g_hash_table_size(sizes) : 0;
}
