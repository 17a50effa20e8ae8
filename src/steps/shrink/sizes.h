/* Where the bytes of a view's event files go. */
#pragma once

#include "steps/shrink/ends.h"
#include "trace/view.h"

/* The regions of one name. Those that can be filtered are kept apart from those that cannot. */
typedef struct {
    const char *name;
    bool filterable;
    uint64_t calls;
    uint64_t bytes;         /* all that goes with the calls, so no less than removing them saves */
    uint64_t ended;         /* the calls that were left */
    unsigned __int128 time; /* of those, with the calls below them */
} RegionSize;

typedef struct {
    uint64_t events;
    uint64_t bytes; /* with attributes; a timestamp counts for the first record that has it */
} KindSize;

typedef struct {
    KindSize kinds[EV_LIMIT];
    Table samples; /* the region slot that calling-context samples hit -> their number */
    VEC(RegionSize) regions;
    Indices region_of; /* by region slot */
    uint64_t events;
    uint64_t bytes;   /* of all records and timestamps, without the framing of chunks */
    uint64_t largest; /* the most that one location has of those */
} Sizes;

/* Takes one pass, and lives as long as the view. */
const Sizes *view_sizes(View *view, GError **error);

typedef struct {
    KindSize kinds[EV_LIMIT];
    Table samples;
    Ends ends;
    uint64_t time;
    uint64_t metrics; /* the bytes of those that wait for their call */
    bool started;
} LocationCount;

/* For a pass that does more than view_sizes: counts one location after another. Zeroed at first. */
typedef struct {
    LocationCount own;
    const Event *followed; /* how far `own.ends` is in the present batch */
    VEC(RegionSize) slots;
    Indices used; /* the slots with bytes, since a location may use few of very many */
} SizeCount;

void sizes_begin(Sizes *sizes, const Defs *defs);
void sizes_count(SizeCount *count, const Defs *defs, const Batch *batch);
/* At the end of a location. Leaves `count` ready for the next. */
void sizes_add(Sizes *sizes, SizeCount *count);
void sizes_visit(Visitor *visitor, void *sizes);
void size_count_visit(Visitor *visitor, void *count);

/* The mean duration of a call in ticks; infinite if none was left. */
double size_mean(const RegionSize *region);

/* Names the large regions that no filter can remove, and the step that does; NULL without any. */
char *sizes_advise_drop(const Sizes *sizes);

/* The exact size of the event files together. Takes one pass at every call. */
bool view_measure(View *view, uint64_t *bytes, GError **error);
