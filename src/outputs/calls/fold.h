/*
 * Folding loops in a stream of calls, and printing it as an indented outline.
 *
 * Calls and loops are items. When an item ends, it and those before it may be one more round of the
 * loop before them, or equal as many items before them and so make a new loop. Only a window of the
 * stream is kept, and what has left it is printed and final.
 */
#pragma once

#include "trace/routines.h"
#include "trace/walker.h"

/* Positions count the tokens from the start of the folded stream. */
typedef struct {
    uint64_t start;
    uint64_t head;   /* its first token */
    uint32_t length; /* for a loop: the items in its body */
} FoldItem;

/* A zeroed Folding is at the start. */
typedef struct {
    Words tokens;
    uint64_t printed;    /* the position of tokens.at[0] */
    VEC(FoldItem) items; /* that have ended within the window, and are in no other item */
    CallStack stack;
    size_t indent;
} Folding;

/* Appends whatever text has become final. */
void folding_feed(Folding *folding, const Routines *routines, const Batch *batch, bool is_last,
                  Bytes *out);
void folding_visit(Visitor *visitor, Folding *folding);
