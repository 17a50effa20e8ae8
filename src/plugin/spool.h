/* Compressed pieces of data, written once: the first in memory, the rest in a temporary file. */
#pragma once

#include "base/error.h"
#include "base/lock.h"
#include "base/vec.h"

typedef struct {
    uint64_t offset;
    uint32_t packed, size;
} SpoolPiece;

/* A zeroed Spool is empty. Any number of threads may put, and afterwards any number may get. */
typedef struct {
    Lock lock;
    Bytes memory;
    uint64_t size;
    bool has_file; /* for all that lies beyond `memory` */
    int file;
} Spool;

bool spool_put(Spool *spool, const void *data, size_t size, SpoolPiece *piece, GError **error);
/* Appends the piece to `out`. */
bool spool_get(const Spool *spool, const SpoolPiece *piece, Bytes *out, GError **error);
void spool_clear(Spool *spool);
