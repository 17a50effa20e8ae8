/* What the files of the step `merge` share. */
#pragma once

#include "steps/params.h"
#include "steps/patterns.h"
#include "steps/retime.h"
#include "trace/remap.h"

typedef enum { ALIGN_BEST, ALIGN_CLOCK, ALIGN_START, ALIGN_REGION } AlignHow;

typedef struct {
    AlignHow how;
    Patterns region;
} Alignment;

typedef struct {
    InputList inputs;
    Alignment alignment;
    Duration shift;
} MergeConfig;

/* One of the traces that are merged. */
typedef struct {
    View *view;
    const char *name;
    Remap remap;
    Ref first_location;
    /* By its own communicator: what to add to a rank that counts all locations. Mostly empty. */
    Indices rank_shifts;
} MergedPart;

/* The data of the view. */
typedef struct {
    VEC(MergedPart) parts; /* the step's input, then the added traces */
} Merge;

/* Fills view->defs, view->origins and the rest of each part from the parts' views. */
bool merge_definitions(View *view, GError **error);

/* A rank in a record or definition of this part on `comm`, as it must read in the view. */
static inline uint64_t part_rank(const MergedPart *part, uint64_t comm, uint64_t rank)
{
    /* The highest values stand for no rank, or for the root's own side of an inter-communicator. */
    return comm < part->rank_shifts.count && rank < MAX_LOCATIONS
               ? rank + part->rank_shifts.at[comm]
               : rank;
}

/* The map of a part's times. The first call reads the ends of all parts. */
const TimeMap *merge_map(View *view, size_t part, GError **error);
bool merge_retime(View *view, Timing *timing, GError **error);
bool merge_explain(View *view, GString *text, GError **error);
