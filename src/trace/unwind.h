/*
 * Calling contexts as plain calls. A trace that was recorded with unwinding has no Enter for most
 * frames: each sample, and each instrumented call, names a node of the context tree instead. The
 * location is taken to stay in that node until its next such record.
 */
#pragma once

#include "trace/batch.h"
#include "trace/defs.h"

/* A zeroed Unwinder is at the start of a location. */
typedef struct {
    Indices open; /* contexts, from the outermost */
    Indices path; /* a work area */
    uint64_t time;
} Unwinder;

static inline bool defs_have_contexts(const Defs *defs)
{
    return defs_count(defs, SPACE_CONTEXT) > 0;
}

/* Replaces `out` by the events of `batch`, with Enter and Leave for what its contexts imply. */
void unwind_batch(Unwinder *unwinder, const Defs *defs, const Batch *batch, bool is_last,
                  Batch *out);

void unwinder_visit(Visitor *visitor, Unwinder *unwinder);
