/*
 * The block cache: one for the process, with a hard budget.
 *
 * Blocks stay raw while there is room, and the oldest are packed with LZ4 when the mount is quiet.
 * When room is needed, those are packed that took longer to make than packing takes, and then the
 * oldest are evicted. A view never evicts its own blocks: readers scan, and a scan that evicts its
 * own beginning would never hit.
 */
#pragma once

#include "base/table.h"

#include <sys/uio.h>

/* Makes a block more compressible, and undoes that. Both append, and may read a little too far. */
typedef struct {
    void (*apply)(const uint8_t *block, size_t size, Bytes *out);
    void (*undo)(const uint8_t *filtered, Bytes *out);
} BlockFilter;

/* Call once, before any other use; without that, nothing is cached. Memory is taken as needed. */
bool cache_init(uint64_t budget, GError **error);

/* Uses at most so much of the budget, and returns the rest to the system. One caller at a time. */
void cache_set_limit(uint64_t bytes);

typedef struct {
    const void *owner; /* identifies the view */
    const uint8_t *data;
    size_t size;
    const BlockFilter *filter; /* optional */
    int64_t microseconds;      /* that it took to make */
} Offer;

/* May decline. */
void cache_put(Key key, const Offer *offer);

/* Bytes in pieces, some of which are the cache's own pages. It starts zeroed. */
typedef struct {
    VEC(struct iovec) pieces;
    VEC(struct Block *) blocks; /* that stay as they are until the loan ends */
    VEC(void *) copies;
} Loan;

void loan_add_copy(Loan *loan, const void *data, size_t size);
void loan_end(Loan *loan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Loan, loan_end)

typedef enum { CACHE_MISS, CACHE_LENT, CACHE_UNPACKED } CacheResult;

/* Adds a part of a raw block to `loan`, or replaces `whole` by all of a packed one. */
CacheResult cache_read(Key key, size_t offset, size_t size, Loan *loan, Bytes *whole);

bool cache_has(Key key);
void cache_remove(Key key);

typedef struct {
    uint64_t budget, bytes, raw_bytes, hits, misses;
    uint64_t resident; /* `bytes`, and free pages that have been used before */
} CacheFigures;

CacheFigures cache_figures(void);
