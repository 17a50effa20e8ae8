/* Making calls that nest out of slices that need not. */
#include "sources/chrome/collection.h"
#include "trace/devices.h"

#include <otf2/otf2.h>

/* The slices around the latest start, by their places in a list; the outermost first. */
typedef Indices OpenSlices;

/* Forgets the slices that are over at this time, and gives the innermost of the rest, or NULL. */
static Slice *innermost_at(OpenSlices *open, const Slices *slices, int64_t time)
{
    while (open->count && slices->at[*vec_last(open)].end <= time)
        open->count--;
    return open->count ? &slices->at[*vec_last(open)] : NULL;
}

uint32_t slice_lanes_add(SliceLanes *lanes, uint32_t preferred, const Slice *slice)
{
    uint32_t lane = lanes_place(&lanes->lanes, preferred, (LaneInterval){slice->start, slice->end});
    vec_pad(&lanes->slices, lane);
    vec_push(&lanes->slices.at[lane - 1], *slice);
    return lane;
}

void slice_lanes_finish(SliceLanes *lanes, Collection *collection, Thread model)
{
    vec_each (slices, &lanes->slices) {
        model.lane++;
        model.slices = *slices;
        vec_push(&collection->threads, model);
    }
    vec_free(&lanes->slices);
    lanes_clear(&lanes->lanes);
}

static int compare_outer_first(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    const Slice *x = a, *y = b;
    return x->start != y->start ? ORDER(x->start, y->start) : ORDER(y->end, x->end);
}

/* Were the slices written as they ended, each after those inside it? */
static bool come_by_end(const Slices *slices)
{
    bool by_start = true;
    for (size_t i = 1; i < slices->count; i++) {
        if (slices->at[i].end < slices->at[i - 1].end)
            return false;
        by_start &= compare_outer_first(&slices->at[i - 1], &slices->at[i], NULL) <= 0;
    }
    return !by_start;
}

/* Of slices with the same start and end, only the order in the file tells which is the outer. */
static void sort_slices(Slices *slices)
{
    bool inner_first = come_by_end(slices);
    vec_sort_stably(slices, compare_outer_first);
    for (size_t first = 0, end = 0; inner_first && first < slices->count; first = end) {
        Slice *low = &slices->at[first];
        while (end < slices->count && !compare_outer_first(low, &slices->at[end], NULL))
            end++;
        for (Slice *high = &slices->at[end - 1]; low < high && low->end > low->start; high--) {
            Slice inner = *low;
            *low++ = *high;
            *high = inner;
        }
    }
}

/* Merges the paired marks into the slices, from the back, keeping the order within each. */
static void merge_marks(Thread *thread)
{
    if (thread->marks.count > thread->slices.count) {
        Slices fewer = thread->slices;
        thread->slices = thread->marks;
        thread->marks = fewer;
    }
    Slices *into = &thread->slices, *from = &thread->marks;
    size_t own = into->count;
    vec_extend(into, from->count);
    while (from->count) {
        Slice *last = &into->at[own + from->count - 1];
        if (own && compare_outer_first(&into->at[own - 1], vec_last(from), NULL) > 0)
            *last = into->at[--own];
        else
            *last = from->at[--from->count];
    }
    vec_free(from);
}

static void shorten(Collection *collection, Slice *slice, int64_t end)
{
    Ref name = defs_intern(collection->defs, OVERHANG_NAME);
    Ref attribute = attribute_find(collection, name, OTF2_TYPE_UINT64, false);
    uint64_t overhang = (uint64_t)(slice->end - end);
    AttributeList list = attributes_list(&collection->attributes, slice, EV_LEAVE);
    bool again = false;
    while (list.left && !again) {
        Attribute earlier = attributes_next(&list);
        again = earlier.attribute == attribute;
        overhang += again ? earlier.value : 0;
    }
    attributes_add(&collection->attributes, slice, EV_LEAVE, attribute, overhang);
    collection->remarks[REMARK_SHORTENED] += !again;
    slice->end = end;
}

/* Is so much of a slice that crosses another an artefact of how the two were measured? */
static bool may_shorten(const Collection *collection, const Slice *slice, int64_t by)
{
    /* A start and a length that are each rounded can be off by a unit, which is a microsecond. */
    enum { ALWAYS_ROUNDING = 2, MICROSECOND = 1000, PARTS = 50 };
    uint32_t category = collection->call_stack_category;
    return by <= ALWAYS_ROUNDING ||
           (by <= MICROSECOND && by * PARTS <= slice->end - slice->start) ||
           (category && slice_region(collection, slice)->category + 1 == category);
}

/*
 * Where a slice crosses the end of open ones, it either is their child and ends too late, or they
 * end too late and it follows them. Gives the one that it then begins in, or NULL.
 */
static Slice *uncross(Collection *collection, OpenSlices *open, const Slices *slices, Slice *slice)
{
    for (Slice *outer; (outer = innermost_at(open, slices, slice->start));) {
        if (slice->end <= outer->end)
            return outer;
        int64_t beyond = slice->end - outer->end, within = outer->end - slice->start;
        bool cuts_own = may_shorten(collection, slice, beyond);
        bool cuts_outer = outer->start < slice->start && may_shorten(collection, outer, within);
        if (cuts_own && (!cuts_outer || beyond <= within))
            shorten(collection, slice, outer->end);
        else if (cuts_outer)
            shorten(collection, outer, slice->start);
        else
            return outer;
    }
    return NULL;
}

/* On a thread, what begins in a slice that has moved to a lane is its child, and goes with it. */
static void spread(Collection *collection, Ref index)
{
    Thread *thread = &collection->threads.at[index];
    Slices *slices = &thread->slices;
    auto_vec OpenSlices open = {0};
    SliceLanes lanes = {0};
    uint32_t kept = 0;
    vec_each (slice, slices) {
        const Slice *outer = innermost_at(&open, slices, slice->start);
        bool follows = !thread->is_stream &&
                       lanes_have_caller(&lanes.lanes, (LaneInterval){slice->start, slice->end},
                                         outer ? outer->start : INT64_MIN);
        if (!follows && !thread->is_stream)
            outer = uncross(collection, &open, slices, slice);
        if (follows || (outer && slice->end > outer->end)) {
            slice_lanes_add(&lanes, lanes.lanes.latest, slice);
            collection->remarks[REMARK_OVERLAP]++;
        } else {
            vec_push(&open, kept);
            slices->at[kept++] = *slice;
        }
    }
    slices->count = kept;
    slice_lanes_finish(&lanes, collection,
                       (Thread){thread->naming, thread->process,
                                thread->owner == NO_REF ? index : thread->owner, 1,
                                .kind = thread->kind, .is_stream = thread->is_stream});
}

static bool sort_thread(void *data, size_t index, GError **error)
{
    Thread *thread = &((Collection *)data)->threads.at[index];
    sort_slices(&thread->slices);
    merge_marks(thread);
    return job_continues(error);
}

bool threads_arrange(Collection *collection, GError **error)
{
    size_t count = collection->threads.count;
    vec_each (thread, &collection->threads) {
        vec_each (slice, &thread->slices) {
            collection->remarks[REMARK_UNENDED] += slice->end == UNFINISHED;
            slice->end = MIN(slice->end, collection->last);
        }
        marks_pair(collection, thread);
    }
    if (!pool_for(NULL, count, sort_thread, collection, error))
        return false;
    clocks_check(collection);
    for (Ref thread = 0; thread < count; thread++)
        spread(collection, thread);
    return job_continues(error);
}
