/* Keeping some of a view's locations. A step has only to say which. */
#pragma once

#include "engine/step.h"
#include "survey/cut.h"
#include "trace/remap.h"

/* What becomes of a location. A process that keeps anything keeps its first thread, if empty. */
typedef enum { REMOVED, KEPT, EMPTIED } Fate;

/* The data of a step's view. Everything is indexed as in its input. */
typedef struct {
    Bytes fates; /* by location */
    Remap remap;
    Table places;          /* a group's address and a member's place -> its new place + 1 */
    Bytes broken_teams;    /* by communicator: it has lost a record that its teams need */
    bool keeps_all;        /* so events pass as they are */
    bool splits_processes; /* some process stays, and loses the events of a thread */
    Cut *cut;
} Subset;

/*
 * Call from `define`, with `fates` set to KEPT or REMOVED. With `metrics_follow`, the locations
 * that only record metrics are not chosen that way, but stay as long as what they measure does.
 */
bool subset_define(View *view, bool metrics_follow, GError **error);
void subset_clear(void *data);
bool subset_open(Cursor *cursor, GError **error);
bool subset_apply(Cursor *cursor, Batch *batch, GError **error);
bool subset_plan(Cut *cut, View *view, Ref process, GError **error);

/* The new number of a rank in `group`; NO_REF if it was removed. Special ranks stay. */
uint64_t subset_rank(const View *view, const Def *group, uint64_t rank);

#define SUBSET_VIEW(define_function)                                                               \
    {                                                                                              \
        .data_size = sizeof(Subset), .clear = subset_clear, .define = (define_function),           \
        .state_size = sizeof(CutPosition), .cuts = true, .open = subset_open,                      \
        .apply = subset_apply                                                                      \
    }
