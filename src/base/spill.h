/*
 * Bytes that are written from front to back and may outgrow memory. Once all spills of the process
 * hold more than a limit, the large ones go to temporary files that have no name.
 */
#pragma once

#include "base/visit.h"

/*
 * A zeroed Spill is empty, and any can be moved. A thread should fill one of its own, and only then
 * put it into an array, whose cache lines it would otherwise share with other threads.
 */
typedef struct {
    Bytes tail;      /* what follows the file's bytes; add to it at will */
    uint64_t stored; /* in the file */
    size_t charged;  /* to the limit */
    int file;        /* its descriptor + 1 */
    bool is_mapped;
} Spill;

void spill_set_limit(size_t bytes);

static inline uint64_t spill_size(const Spill *spill)
{
    return spill->stored + spill->tail.count;
}

/* Call it now and then while adding. The last `kept` bytes stay in `tail`. */
bool spill_flush(Spill *spill, size_t kept, GError **error);

/* Copies bytes out, on any number of threads. They must lie all in `tail`, or all before it. */
bool spill_read(const Spill *spill, uint64_t offset, void *to, size_t size, GError **error);

/* Ends the adding. From then on `tail` has all the bytes, which may be read and changed. */
bool spill_finish(Spill *spill, GError **error);

/* Makes an empty one a finished one of this size. Its bytes have no value yet. */
bool spill_allocate(Spill *spill, size_t size, GError **error);

/* Only a finished spill can be saved. */
void spill_visit(Visitor *visitor, Spill *spill);

static inline void spill_clear(Spill *spill)
{
    spill_visit(&(Visitor){.mode = VISIT_FREE}, spill);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Spill, spill_clear)
