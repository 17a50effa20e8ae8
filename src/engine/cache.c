/*
 * Blocks are lists of pages in one arena, so the budget is exact and nothing fragments. The arena
 * asks for huge pages: faulting memory in 4 KiB at a time is slower than making its content.
 */
#include "engine/cache.h"

#include "base/lock.h"
#include "base/pool.h"

#include <lz4.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096, FILTER_SLACK = 64, QUIET_MICROSECONDS = 500000 };

/* About the speed at which a block is packed and unpacked again. */
enum { PACKED_BYTES_PER_MICROSECOND = 500 };

typedef struct Block {
    Key key;
    const void *owner;
    const BlockFilter *filter;
    size_t size, stored; /* equal unless it is packed */
    size_t filtered;     /* the size that it unpacks to */
    Indices pages;
    GQueue *queue; /* that it is in, if any */
    GList link;
    uint64_t last_use;
    unsigned pins; /* the table holds one, and so does each thread that is using the pages */
} Block;

static Lock lock;
static pthread_cond_t raw_added = PTHREAD_COND_INITIALIZER;
static uint8_t *arena;
static size_t page_count, page_limit, pages_touched;
static size_t pages_leaving; /* beyond those, while they are being returned to the system */
static Indices free_pages;
static Table blocks;
/* Raw blocks by what it costs to make them again, and the others. The longest unused come first. */
static GQueue cheap_blocks, costly_blocks, settled_blocks;
static CacheFigures figures;
static uint64_t uses;

bool cache_init(uint64_t budget, GError **error)
{
    page_limit = page_count = MIN(budget / PAGE, UINT32_MAX);
    figures.budget = budget;
    if (!page_count)
        return true;
    arena = mmap(NULL, page_count * PAGE, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (arena == MAP_FAILED)
        return fail_errno(error, "cannot reserve the cache; choose a smaller --cache");
    madvise(arena, page_count * PAGE, MADV_HUGEPAGE);
    return true;
}

static size_t pages_for(size_t size)
{
    return (size + PAGE - 1) / PAGE;
}

static size_t pages_used(void)
{
    return pages_touched - free_pages.count;
}

static size_t pages_free(void)
{
    return page_limit - MIN(page_limit, pages_used());
}

static void set_page_count(Block *block, size_t count)
{
    while (block->pages.count > count)
        vec_push(&free_pages, block->pages.at[--block->pages.count]);
    vec_reserve(&block->pages, count - block->pages.count);
    while (block->pages.count < count)
        vec_push(&block->pages,
                 free_pages.count ? free_pages.at[--free_pages.count] : (uint32_t)pages_touched++);
}

/* The adjacent pages from `offset` on, as far as they are needed for `size` bytes. */
static struct iovec run_at(const Block *block, size_t offset, size_t size)
{
    const uint32_t *page = &block->pages.at[offset / PAGE];
    struct iovec run = {arena + (size_t)*page * PAGE + offset % PAGE, PAGE - offset % PAGE};
    for (; run.iov_len < size && page[1] == page[0] + 1; page++)
        run.iov_len += PAGE;
    run.iov_len = MIN(run.iov_len, size);
    return run;
}

/* Copies between a block's first bytes and `outside`. */
static void transfer(const Block *block, size_t size, uint8_t *outside, bool inward)
{
    for (size_t done = 0; done < size;) {
        struct iovec run = run_at(block, done, size - done);
        memcpy(inward ? run.iov_base : outside + done, inward ? outside + done : run.iov_base,
               run.iov_len);
        done += run.iov_len;
    }
}

static Block *find(Key key)
{
    return (Block *)(uintptr_t)table_get(&blocks, key);
}

static void move_to(Block *block, GQueue *queue)
{
    if (block->queue)
        g_queue_unlink(block->queue, &block->link);
    if (queue)
        g_queue_push_tail_link(queue, &block->link);
    block->queue = queue;
}

static void unpin(Block *block)
{
    if (--block->pins)
        return;
    set_page_count(block, 0);
    vec_free(&block->pages);
    g_free(block);
}

static void evict(Block *block)
{
    table_set(&blocks, block->key, 0);
    figures.raw_bytes -= block->size;
    move_to(block, NULL);
    unpin(block);
}

static Block *oldest_unused(const GQueue *queue)
{
    for (GList *link = queue->head; link; link = link->next)
        if (((Block *)link->data)->pins == 1)
            return link->data;
    return NULL;
}

/* Either may be NULL. */
static Block *older(Block *a, Block *b)
{
    return !a || (b && b->last_use < a->last_use) ? b : a;
}

/* Leaves `packed` empty if that would save no page. Gives the size before LZ4. */
static size_t compress(const Block *block, Bytes *packed)
{
    size_t limit = (pages_for(block->size) - 1) * PAGE;
    if (!limit || block->size > LZ4_MAX_INPUT_SIZE)
        return 0;
    auto_vec Bytes plain = {0};
    auto_vec Bytes filtered = {0};
    memset(vec_reserve(&plain, block->size + FILTER_SLACK) + block->size, 0, FILTER_SLACK);
    transfer(block, block->size, vec_extend(&plain, block->size), false);
    if (block->filter)
        block->filter->apply(plain.at, plain.count, &filtered);
    const Bytes *input = block->filter ? &filtered : &plain;
    char *output = (char *)vec_reserve(packed, limit);
    packed->count = (size_t)LZ4_compress_default((const char *)input->at, output, (int)input->count,
                                                 (int)limit);
    return input->count;
}

/* Lets go of the lock while it works. */
static void pack(Block *block)
{
    auto_vec Bytes packed = {0};
    GQueue *queue = block->queue;
    block->pins++;
    move_to(block, NULL);
    pthread_mutex_unlock(&lock);
    size_t filtered = compress(block, &packed), size = packed.count;
    pthread_mutex_lock(&lock);
    if (find(block->key) == block) {
        bool being_read = block->pins > 2;
        if (size && !being_read) {
            block->stored = size;
            block->filtered = filtered;
            set_page_count(block, pages_for(size));
            transfer(block, size, packed.at, true);
        }
        move_to(block, being_read ? queue : &settled_blocks);
    }
    unpin(block);
}

static bool has_ample_room(void)
{
    return pages_used() * 4 < page_limit;
}

static void *pack_when_quiet(void *unused G_GNUC_UNUSED)
{
    pthread_mutex_lock(&lock);
    for (;;) {
        while (((size_t)cheap_blocks.length + costly_blocks.length) * 4 <= blocks.count ||
               has_ample_room())
            pthread_cond_wait(&raw_added, &lock);
        uint64_t before = uses;
        pthread_mutex_unlock(&lock);
        usleep(QUIET_MICROSECONDS);
        pthread_mutex_lock(&lock);
        for (Block *block;
             uses == before && !has_ample_room() &&
             (block = older(oldest_unused(&cheap_blocks), oldest_unused(&costly_blocks)));)
            pack(block);
    }
    return NULL;
}

static void start_packer(void)
{
    spawn_detached(pack_when_quiet);
}

static Block *oldest_of_others(const GQueue *queue, const void *owner)
{
    Block *block = oldest_unused(queue);
    return block && block->owner != owner ? block : NULL;
}

static bool make_room(size_t pages, const void *owner)
{
    while (pages_free() < pages) {
        Block *block = oldest_unused(&costly_blocks);
        if (block) {
            pack(block);
            continue;
        }
        block =
            older(oldest_of_others(&cheap_blocks, owner), oldest_of_others(&settled_blocks, owner));
        if (!block)
            return false;
        evict(block);
    }
    return true;
}

/* A block with its pages, which is not in the table yet; or NULL. */
static Block *admit(Key key, const Offer *offer)
{
    HOLD(&lock);
    size_t pages = pages_for(offer->size);
    uses++;
    if (!pages || pages > page_limit || find(key) || !make_room(pages, offer->owner) ||
        (pages_leaving && pages > free_pages.count))
        return NULL;
    Block *block = g_new(Block, 1);
    *block = (Block){key,
                     offer->owner,
                     offer->filter,
                     offer->size,
                     offer->size,
                     .link = {.data = block},
                     .last_use = uses,
                     .pins = 1};
    set_page_count(block, pages);
    return block;
}

void cache_put(Key key, const Offer *offer)
{
    static pthread_once_t packer = PTHREAD_ONCE_INIT;
    Block *block = admit(key, offer);
    if (!block)
        return;
    pthread_once(&packer, start_packer);
    transfer(block, offer->size, (uint8_t *)offer->data, true);
    bool is_cheap = (size_t)offer->microseconds * PACKED_BYTES_PER_MICROSECOND < offer->size;
    HOLD(&lock);
    if (find(key)) {
        unpin(block);
        return;
    }
    table_set(&blocks, key, (uintptr_t)block);
    figures.raw_bytes += offer->size;
    move_to(block, is_cheap ? &cheap_blocks : &costly_blocks);
    pthread_cond_signal(&raw_added);
}

static int descending(const void *a, const void *b)
{
    return ORDER(*(const uint32_t *)b, *(const uint32_t *)a);
}

/* Moves what lies beyond the limit into free pages before it, but for blocks that are in use. */
static void compact(void)
{
    auto_vec Indices vacated = {0};
    vec_sort(&free_pages, descending);
    table_each (entry, &blocks) {
        const Block *block = (const Block *)(uintptr_t)entry->value;
        vec_each (page, &block->pages) {
            if (*page < page_limit || block->pins > 1 || !free_pages.count ||
                *vec_last(&free_pages) >= page_limit)
                continue;
            vec_push(&vacated, *page);
            *page = free_pages.at[--free_pages.count];
            memcpy(arena + (size_t)*page * PAGE, arena + (size_t)*vec_last(&vacated) * PAGE, PAGE);
        }
    }
    vec_append(&free_pages, vacated.at, vacated.count);
    vec_sort(&free_pages, descending);
}

/* Frees the arena's end, and gives where that begins. */
static size_t shrink(size_t limit)
{
    HOLD(&lock);
    page_limit = MIN(limit, page_count);
    if (pages_touched <= page_limit)
        return pages_touched;
    for (Block *block;
         pages_used() > page_limit &&
         (block = older(older(oldest_unused(&cheap_blocks), oldest_unused(&costly_blocks)),
                        oldest_unused(&settled_blocks)));)
        evict(block);
    compact();
    for (; pages_touched > page_limit && pages_leaving < free_pages.count &&
           free_pages.at[pages_leaving] == pages_touched - 1;
         pages_leaving++)
        pages_touched--;
    vec_remove(&free_pages, 0, pages_leaving);
    return pages_touched;
}

/* Only at the arena's end, since the kernel would fill holes in a huge page again. */
void cache_set_limit(uint64_t bytes)
{
    size_t start = shrink(bytes / PAGE) * PAGE;
    if (!pages_leaving)
        return;
    start += -start % (size_t)sysconf(_SC_PAGESIZE);
    madvise(arena + start, page_count * PAGE - MIN(start, page_count * PAGE), MADV_DONTNEED);
    HOLD(&lock);
    pages_leaving = 0;
}

static Block *pin(Key key)
{
    HOLD(&lock);
    Block *block = find(key);
    uses++;
    ++*(block ? &figures.hits : &figures.misses);
    if (block) {
        block->pins++;
        block->last_use = uses;
        move_to(block, block->queue);
    }
    return block;
}

static void unpack(const Block *block, Bytes *whole)
{
    g_autofree uint8_t *packed = g_malloc(block->stored);
    auto_vec Bytes filtered = {0};
    Bytes *output = block->filter ? &filtered : whole;
    transfer(block, block->stored, packed, false);
    whole->count = 0;
    vec_reserve(output, block->filtered + FILTER_SLACK);
    LZ4_decompress_safe((const char *)packed, (char *)vec_extend(output, block->filtered),
                        (int)block->stored, (int)block->filtered);
    if (block->filter)
        block->filter->undo(filtered.at, whole);
}

CacheResult cache_read(Key key, size_t offset, size_t size, Loan *loan, Bytes *whole)
{
    Block *block = pin(key);
    if (!block)
        return CACHE_MISS;
    vec_push(&loan->blocks, block);
    if (block->stored != block->size) {
        unpack(block, whole);
        return CACHE_UNPACKED;
    }
    for (size_t done = 0; done < size; done += vec_last(&loan->pieces)->iov_len)
        vec_push(&loan->pieces, run_at(block, offset + done, size - done));
    return CACHE_LENT;
}

void loan_add_copy(Loan *loan, const void *data, size_t size)
{
    if (!size)
        return;
    vec_push(&loan->copies, memcpy(g_malloc(size), data, size));
    vec_push(&loan->pieces, {*vec_last(&loan->copies), size});
}

void loan_end(Loan *loan)
{
    vec_each (copy, &loan->copies)
        g_free(*copy);
    vec_free(&loan->copies);
    vec_free(&loan->pieces);
    HOLD(&lock);
    vec_each (block, &loan->blocks)
        unpin(*block);
    vec_free(&loan->blocks);
}

bool cache_has(Key key)
{
    HOLD(&lock);
    return find(key) != NULL;
}

void cache_remove(Key key)
{
    HOLD(&lock);
    if (find(key))
        evict(find(key));
}

CacheFigures cache_figures(void)
{
    HOLD(&lock);
    figures.bytes = (uint64_t)pages_used() * PAGE;
    figures.resident = (uint64_t)(pages_touched + pages_leaving) * PAGE;
    return figures;
}
