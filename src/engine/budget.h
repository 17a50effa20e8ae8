/*
 * One budget for all that a mount keeps: the cache's blocks, and views with all that they hold.
 *
 * Views are not weighed one by one. What the kernel counts for the process beyond the blocks is
 * taken to be theirs, so nothing that a step, memo or plugin allocates can be forgotten. Blocks and
 * views may each use what the other leaves, and each can claim half.
 */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

/* Call once, before any other use. Without that, nothing is cached and nothing is evicted. */
bool budget_init(uint64_t bytes, GError **error);

/* Frees up to `count` of the longest unused views. False if none can go. */
typedef bool EvictFunc(void *data, size_t count);
/* Once this returns, the function that it replaces is not running. NULL is allowed. */
void budget_set_evictor(EvictFunc *evict, void *data);

/* Frees what is over the budget. The caller must hold no lock. */
void budget_enforce(void);
/* Has another thread do that soon. Cheap; for whoever has taken memory, or is done with a view. */
void budget_enforce_soon(void);

/* The memory that is not the cache's blocks, whether it is kept or in use. */
uint64_t budget_heap_bytes(void);

/* Are results kept for later requests, as in a mount? */
bool budget_is_active(void);
