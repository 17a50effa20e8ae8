/* Compressed pieces of data, which are written once. */
#pragma once

#include "base/lock.h"
#include "base/spill.h"

typedef struct {
    uint64_t offset;
    uint32_t packed, size;
} SpoolPiece;

/* A zeroed Spool is empty. Any number of threads may put, and afterwards any number may get. */
typedef struct {
    Lock lock;
    Spill bytes;
} Spool;

bool spool_put(Spool *spool, const void *data, size_t size, SpoolPiece *piece, GError **error);
/* Appends the piece to `out`. */
bool spool_get(const Spool *spool, const SpoolPiece *piece, Bytes *out, GError **error);
void spool_clear(Spool *spool);
