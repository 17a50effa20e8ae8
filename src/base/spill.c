#include "base/spill.h"

#include "base/file.h"
#include "base/mapping.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

/* A process has some 65,000 mappings, and a file is not worth it for a few pages. */
enum { LEAST_WRITE = 1 << 20, LEAST_FILE = 1 << 14, MOST_MAPPINGS = 1 << 15 };

/* The kernel caches what one call writes in one piece, and maps all of that at the first touch. */
enum { LARGEST_FOLIO = 1 << 16 };

static size_t limit = 64 << 20;
static atomic_size_t resident;

void spill_set_limit(size_t bytes)
{
    limit = bytes;
}

static bool fail_file(GError **error)
{
    g_autofree char *name = g_strdup_printf("a temporary file in %s (see TMPDIR)", g_get_tmp_dir());
    return fail_errno(error, name);
}

static void charge(Spill *spill, size_t bytes)
{
    if (bytes != spill->charged)
        resident += bytes - spill->charged;
    spill->charged = bytes;
}

static bool open_file(Spill *spill, GError **error)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "froomfs-XXXXXX", NULL);
    spill->file = mkostemp(path, O_CLOEXEC) + 1;
    return (spill->file && unlink(path) == 0) || fail_file(error);
}

static bool store(Spill *spill, size_t size, GError **error)
{
    if (!spill->file && !open_file(spill, error))
        return false;
    for (size_t done = 0; done < size; done += LARGEST_FOLIO)
        if (!write_fully(spill->file - 1, spill->tail.at + done, MIN(size - done, LARGEST_FOLIO)))
            return fail_file(error);
    /* The room is used again, since fresh pages cost more than writing them out does. */
    Bytes *tail = &spill->tail;
    vec_remove(tail, 0, size);
    if (tail->room > 2 * (LEAST_WRITE + tail->count))
        tail->at = g_realloc(tail->at, tail->room = 2 * (LEAST_WRITE + tail->count));
    spill->stored += size;
    charge(spill, tail->count);
    return true;
}

/* Faults and misses of the TLB would otherwise take a third of an analysis's time. */
static void grow_ahead(Bytes *tail)
{
    if (tail->count < HUGE_PAGE / 4 || tail->room - tail->count > tail->count / 4)
        return;
    tail->room = MAX(2 * tail->count, 2 * HUGE_PAGE);
    tail->at = tail->count < HUGE_PAGE ? g_realloc(tail->at, tail->room)
                                       : memory_resize_huge(tail->at, &tail->room);
}

bool spill_flush(Spill *spill, size_t kept, GError **error)
{
    /* All threads share the sum, so it follows in steps. */
    if (spill->tail.count - spill->charged > MIN(spill->charged / 8, LEAST_WRITE))
        charge(spill, spill->tail.count);
    if (!spill->file && resident <= limit) {
        grow_ahead(&spill->tail);
        return true;
    }
    size_t size = spill->tail.count - kept;
    return size < MAX(LEAST_WRITE, kept) || store(spill, size, error);
}

bool spill_read(const Spill *spill, uint64_t offset, void *to, size_t size, GError **error)
{
    if (offset < spill->stored)
        return pread(spill->file - 1, to, size, (off_t)offset) == (ssize_t)size || fail_file(error);
    memcpy(to, spill->tail.at + (offset - spill->stored), size);
    return true;
}

static bool stays_in_memory(size_t size)
{
    return resident <= limit || size < LEAST_FILE || mapping_count() >= MOST_MAPPINGS;
}

/* The file must have all its blocks, or a full disk would raise SIGBUS later. */
static bool map_file(Spill *spill, size_t size, GError **error)
{
    void *all = mapping_open(spill->file - 1, size);
    if (!all)
        return fail_file(error);
    spill_clear(spill);
    *spill = (Spill){{all, size, 0}, .is_mapped = true};
    return true;
}

bool spill_finish(Spill *spill, GError **error)
{
    Bytes *tail = &spill->tail;
    charge(spill, tail->count);
    if (!spill->file && stays_in_memory(tail->count)) {
        tail->at = g_realloc(tail->at, tail->room = tail->count);
        return true;
    }
    return store(spill, tail->count, error) && map_file(spill, spill->stored, error);
}

bool spill_allocate(Spill *spill, size_t size, GError **error)
{
    Bytes *tail = &spill->tail;
    charge(spill, size);
    if (stays_in_memory(size)) {
        tail->count = tail->room = size;
        tail->at = size < 2 * HUGE_PAGE ? g_malloc(size) : memory_resize_huge(NULL, &tail->room);
        return true;
    }
    charge(spill, 0);
    if (!open_file(spill, error))
        return false;
    errno = posix_fallocate(spill->file - 1, 0, (off_t)size);
    return errno ? fail_file(error) : map_file(spill, size, error);
}

void spill_visit(Visitor *visitor, Spill *spill)
{
    if (visitor->mode == VISIT_LOAD) {
        spill->is_mapped = false;
        spill->charged = 0;
    }
    if (visitor->mode == VISIT_FREE) {
        charge(spill, 0);
        if (spill->file)
            close(spill->file - 1);
        if (spill->is_mapped)
            mapping_close(g_steal_pointer(&spill->tail.at));
        vec_free(&spill->tail);
        *spill = (Spill){0};
    } else if (visitor->mode == VISIT_SAVE || !spill->is_mapped) {
        visit_vec(visitor, &spill->tail);
    }
}
