/*
 * Calling contexts while calls are removed.
 *
 * Viewers draw a record's whole path in the context tree, so the children of a removed node move
 * to its nearest ancestor that stays, and so do the samples taken in it. An unwind distance tells
 * how much of a path is new since the last record, and is counted anew over what stays.
 */
#pragma once

#include "trace/view.h"

typedef struct {
    Ref heir; /* the node itself if it stays; else its nearest ancestor that does, or NO_REF */
    uint32_t level; /* of the heir, in the new tree; a root has 1 */
} ContextNode;

typedef struct {
    const Defs *before;
    VEC(ContextNode) nodes;
} ContextTree;

/* Takes the nodes that are set in `gone` out of the view's tree. They stay defined, as leaves. */
void contexts_prune(ContextTree *tree, View *view, const Bytes *gone);
void contexts_clear(ContextTree *tree);

/* Is this a record of a call whose context has been taken out? */
bool contexts_lack(const ContextTree *tree, const Batch *batch, const Event *event);

/* What a cursor remembers of the records that it has removed. Zeroed at the start. */
typedef struct {
    uint32_t progress; /* the highest level at which they made progress, + 1; or 0 */
    uint32_t hidden;   /* the context of the outermost open call that went singly, + 1; or 0 */
} Unwinding;

/*
 * Hears of every calling-context record and whether its call goes, and corrects the record.
 * Gives whether it goes: a sample does if no node of its path stays.
 */
bool contexts_follow(const ContextTree *tree, Unwinding *unwinding, Batch *batch,
                     const Event *event, bool goes);
