/* Making calls that nest out of slices that need not. No time is ever changed for it. */
#include "sources/chrome/chrome.h"

typedef VEC(int64_t) SliceEnds;

struct Lane {
    Slices slices;
    SliceEnds open;     /* of the slices around the latest start, the outermost first */
    int64_t busy_until; /* the end of the outermost */
    size_t number;
};

void sort_stably(void *elements, size_t count, size_t size, GCompareDataFunc compare)
{
    for (const char *at = elements; count > 1 && at < (char *)elements + (count - 1) * size;
         at += size) {
        if (compare(at, at + size, NULL) > 0) {
            g_qsort_with_data(elements, (gint)count, size, compare, NULL);
            return;
        }
    }
}

/* Forgets the slices that are over when this one starts, and opens it if it fits in the rest. */
static bool nest(SliceEnds *open, const Slice *slice, bool may_be_outermost)
{
    while (open->count && *vec_last(open) <= slice->start)
        open->count--;
    bool fits = open->count ? slice->end <= *vec_last(open) : may_be_outermost;
    if (fits)
        vec_push(open, slice->end);
    return fits;
}

static int compare_lanes(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    const Lane *x = a, *y = b;
    return x->busy_until != y->busy_until ? ORDER(x->busy_until, y->busy_until)
                                          : ORDER(x->number, y->number);
}

static Lane *take_idle_lane(Lanes *lanes, int64_t time)
{
    if (!lanes->by_end)
        lanes->by_end = g_sequence_new(NULL);
    GSequenceIter *first = g_sequence_get_begin_iter(lanes->by_end);
    Lane *lane = g_sequence_iter_is_end(first) ? NULL : g_sequence_get(first);
    if (lane && lane->busy_until <= time) {
        g_sequence_remove(first);
        return lane;
    }
    lane = g_new0(Lane, 1);
    lane->number = lanes->all.count;
    vec_push(&lanes->all, lane);
    return lane;
}

Lane *lanes_place(Lanes *lanes, Lane *preferred, const Slice *slice)
{
    Lane *lane = preferred;
    if (!lane || !nest(&lane->open, slice, false)) {
        lane = take_idle_lane(lanes, slice->start);
        nest(&lane->open, slice, true);
        lane->busy_until = slice->end;
        g_sequence_insert_sorted(lanes->by_end, lane, compare_lanes, NULL);
    }
    vec_push(&lane->slices, *slice);
    return lane;
}

Slices lane_take_slices(Lane *lane)
{
    Slices slices = lane->slices;
    lane->slices = (Slices){0};
    return slices;
}

void lanes_clear(Lanes *lanes)
{
    vec_each (lane, &lanes->all) {
        vec_free(&(*lane)->slices);
        vec_free(&(*lane)->open);
        g_free(*lane);
    }
    vec_free(&lanes->all);
    g_clear_pointer(&lanes->by_end, g_sequence_free);
}

static int compare_starts(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    return ORDER(((const Slice *)a)->start, ((const Slice *)b)->start);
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

/* Gives each "B" the time and the attributes of its "E". */
static void find_ends(Thread *thread, Collection *collection, Lock *lock)
{
    auto_vec VEC(Slice *) open = {0};
    vec_each (mark, &thread->marks) {
        if (mark->slot) {
            mark->end = collection->last;
            vec_push(&open, mark);
        } else if (open.count) {
            Slice *begin = open.at[--open.count];
            begin->end = mark->start;
            if (mark->attributes) {
                HOLD(lock);
                begin->attributes =
                    attributes_join(collection->attributes, begin->attributes, mark->attributes);
            }
        } else {
            thread->unbegun++;
        }
    }
    thread->unended += open.count;
}

/* Keeps what only the order of the marks tells: where a call of no length lies in a tie. */
static void drop_ends(Slices *marks)
{
    auto_vec SliceEnds open = {0};
    size_t kept = 0;
    vec_each (mark, marks) {
        if (!mark->slot) {
            open.count -= open.count > 0;
            continue;
        }
        while (mark->held < MIN(open.count, MAX_HELD) &&
               open.at[open.count - 1 - mark->held] == mark->start)
            mark->held++;
        vec_push(&open, mark->end);
        marks->at[kept++] = *mark;
    }
    marks->count = kept;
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

static void spread(Thread *thread)
{
    auto_vec SliceEnds open = {0};
    Lane *latest = NULL;
    size_t kept = 0;
    vec_each (slice, &thread->slices) {
        if (nest(&open, slice, true))
            thread->slices.at[kept++] = *slice;
        else
            latest = lanes_place(&thread->overlapping, latest, slice);
    }
    thread->slices.count = kept;
}

typedef struct {
    Collection *collection;
    Lock lock; /* of its attributes */
} LaneAssignment;

static bool arrange_thread(void *data, size_t index, GError **error)
{
    LaneAssignment *arranging = data;
    Thread *thread = &arranging->collection->threads.at[index];
    vec_each (slice, &thread->slices) {
        thread->unended += slice->end == UNFINISHED;
        slice->end = MIN(slice->end, arranging->collection->last);
    }
    sort_slices(&thread->slices);
    vec_sort_stably(&thread->marks, compare_starts);
    find_ends(thread, arranging->collection, &arranging->lock);
    drop_ends(&thread->marks);
    merge_marks(thread);
    spread(thread);
    return job_continues(error);
}

bool threads_arrange(Collection *collection, GError **error)
{
    LaneAssignment arranging = {.collection = collection};
    if (!pool_for(NULL, collection->threads.count, arrange_thread, &arranging, error))
        return false;
    vec_each (thread, &collection->threads) {
        collection->remarks[REMARK_UNENDED] += thread->unended;
        collection->remarks[REMARK_UNBEGUN] += thread->unbegun;
        vec_each (lane, &thread->overlapping.all)
            collection->remarks[REMARK_OVERLAP] += (*lane)->slices.count;
    }
    return true;
}
