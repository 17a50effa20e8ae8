#include "engine/budget.h"

#include "base/lock.h"
#include "base/memory.h"
#include "base/pool.h"
#include "engine/cache.h"

#include <errno.h>
#include <semaphore.h>
#include <unistd.h>

enum {
    WORKING_MEMORY = 32 << 20, /* for the program and its threads' buffers; outside the budget */
    WORTH_RELEASING = 8 << 20,
    STEPS = 32, /* in which the cache's share changes */
    PAUSE_MICROSECONDS = 20000,
};

static bool is_active;
static uint64_t budget;
static atomic_bool is_due;
static sem_t became_due;

static Lock lock; /* for the rest; held by the one thread that enforces */
static EvictFunc *evict;
static void *evict_data;
static uint64_t taken_from_cache;
static uint64_t lowest; /* that views have had since freed memory was last released */

uint64_t budget_heap_bytes(void)
{
    uint64_t all = memory_resident(), blocks = cache_figures().resident;
    return all - MIN(all, blocks);
}

static uint64_t view_bytes(void)
{
    uint64_t heap = budget_heap_bytes();
    return heap - MIN(heap, WORKING_MEMORY);
}

static bool fits(uint64_t views)
{
    return !views || views + cache_figures().resident <= budget;
}

/* Shrinking the cache moves pages, so its limit does not follow every small change. */
static void limit_cache(uint64_t views)
{
    uint64_t step = budget / STEPS, wanted = views ? MIN(views + step, budget / 2) : 0;
    if (!views || MIN(views, budget / 2) > taken_from_cache || wanted + step < taken_from_cache)
        taken_from_cache = wanted;
    cache_set_limit(budget - taken_from_cache);
}

static uint64_t release_and_measure(void)
{
    memory_release();
    return lowest = view_bytes();
}

void budget_enforce(void)
{
    if (!is_active)
        return;
    HOLD(&lock);
    uint64_t views = view_bytes();
    lowest = MIN(lowest, views);
    if (!fits(views) && views > lowest + WORTH_RELEASING)
        views = release_and_measure();
    limit_cache(views);
    /* Views can be tiny, and measuring takes longer than freeing one of those. */
    for (size_t count = 1; !fits(views) && evict && evict(evict_data, count);
         count += count / 2 + 1)
        views = release_and_measure();
}

/* What a pass has freed may be less than it had when memory was last released. */
static void settle(void)
{
    HOLD(&lock);
    if (!fits(view_bytes()))
        limit_cache(release_and_measure());
}

/* A pass takes its memory bit by bit, and unused views make way for it as it does. */
static void *enforce_when_due(void *unused G_GNUC_UNUSED)
{
    while (sem_wait(&became_due) == 0 || errno == EINTR) {
        do {
            usleep(PAUSE_MICROSECONDS);
            is_due = false;
            budget_enforce();
        } while (pool_is_working());
        if (!is_due)
            settle();
    }
    return NULL;
}

bool budget_is_active(void)
{
    return is_active;
}

void budget_enforce_soon(void)
{
    if (is_active && !is_due && !atomic_exchange(&is_due, true))
        sem_post(&became_due);
}

bool budget_init(uint64_t bytes, GError **error)
{
    if (!cache_init(bytes, error))
        return false;
    budget = bytes;
    is_active = true;
    sem_init(&became_due, 0, 0);
    spawn_detached(enforce_when_due);
    return true;
}

void budget_set_evictor(EvictFunc *function, void *data)
{
    HOLD(&lock);
    evict = function;
    evict_data = data;
}
