/*
 * Storage that makes its clients wait: Lustre, GPFS, NFS, or a disk whose pages are not cached.
 *
 * There a request takes about a millisecond, and speed comes from having many under way. From the
 * page cache, any such effort is a loss. So requests are timed, and each device is treated as it
 * has lately behaved.
 */
#pragma once

#include "base/pool.h"

#include <stdint.h>

typedef struct Storage Storage;

/* Lives as long as the process. A right guess, which may be NULL, spares a lock. */
Storage *storage_of(uint64_t device, Storage *likely);
/* Have several requests had to wait, within the last seconds? False for NULL. */
bool storage_is_slow(const Storage *storage);

typedef struct {
    Storage *storage; /* may be NULL */
    int64_t start;
    long sleeps;
    bool paused;
} StorageRequest;

/* Around system calls that may wait. On slow storage, another thread may work meanwhile. */
StorageRequest storage_begin(Storage *storage);
/* Keeps errno. */
void storage_end(const StorageRequest *request);

/* How many requests may be under way. Each needs a descriptor, so `ulimit -n` can lower this. */
unsigned storage_depth(void);

/* Calls `task`, which does little but wait, outside the pool. False if there is no thread. */
bool storage_background(GDestroyNotify task, void *data);

/* As pool_for, for a body that does little but wait. While it does not, the pool runs it. */
bool storage_for(size_t count, LoopFunc *body, void *data, GError **error);
