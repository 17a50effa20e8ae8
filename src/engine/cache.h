/*
 * The block cache: one for the process, with a hard budget.
 *
 * Packing a block costs more than making it from a cheap chain, so blocks stay raw while there is
 * room. The oldest are packed with LZ4 when room is needed or the mount is quiet, and only when all
 * are packed is one evicted. A view never evicts its own blocks: readers scan, and a scan that
 * evicts its own beginning would never hit.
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

/* May decline. `owner` identifies the view, and `filter` may be NULL. */
void cache_put(Key key, const void *owner, const uint8_t *data, size_t size,
               const BlockFilter *filter);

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
} CacheFigures;

CacheFigures cache_figures(void);
