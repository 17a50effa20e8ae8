#include "base/memory.h"

#include <glib.h>
#include <malloc.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

static _Atomic uint64_t parts[MEMORY_PARTS];

typedef struct {
    uint64_t all, of_files;
} Residence;

static Residence read_residence(void)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/proc/self/statm", &text, NULL, NULL))
        return (Residence){0};
    enum { SIZE, RESIDENT, SHARED, FIELDS };
    uint64_t bytes[FIELDS];
    char *next = text;
    for (int field = 0; field < FIELDS; field++)
        bytes[field] = g_ascii_strtoull(next, &next, 10) * (uint64_t)sysconf(_SC_PAGESIZE);
    return (Residence){bytes[RESIDENT], bytes[SHARED]};
}

uint64_t memory_resident(void)
{
    Residence now = read_residence();
    return now.all - now.of_files;
}

uint64_t memory_mapped(void)
{
    return read_residence().of_files;
}

void memory_release(void)
{
    malloc_trim(0);
}

void memory_grow_ahead(void)
{
    g_free(g_malloc(1 << 20));
}

void *memory_resize_huge(void *at, size_t *size)
{
    /*
     * The allocator gives such a block a mapping of its own, with a header. The kernel aligns a
     * mapping of whole huge pages, and moves it without copying if the advice covers all of it.
     */
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), header = page / 2;
    size_t whole = (*size + header + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    at = g_realloc(at, *size = whole - header);
    madvise((char *)at - (uintptr_t)at % page, whole, MADV_HUGEPAGE);
    return at;
}

void memory_count(MemoryPart part, int64_t bytes)
{
    parts[part] += (uint64_t)bytes;
}

uint64_t memory_counted(MemoryPart part)
{
    return parts[part];
}
