/* Pairing the "B" and "E" events of a thread. */
#include "sources/chrome/collection.h"

/* An end looks this far for the begin of its name, so that a wrong name cannot cost much. */
enum { SEARCH_DEPTH = 256 };

typedef VEC(Slice *) OpenMarks;

static int compare_starts(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    return ORDER(((const Slice *)a)->start, ((const Slice *)b)->start);
}

/* Takes the innermost open "B" with the name of an "E", or else with any name. */
static Slice *take_begin(const Collection *collection, OpenMarks *open, const Slice *end)
{
    size_t found = open->count - 1;
    for (size_t depth = 0; end->end != NO_REF && depth < MIN(open->count, SEARCH_DEPTH); depth++) {
        if (slice_region(collection, open->at[open->count - 1 - depth])->name == end->end) {
            found -= depth;
            break;
        }
    }
    Slice *begin = open->at[found];
    vec_remove(open, found, 1);
    return begin;
}

/* Are they whole pairs as they come? Sorting would mix up those of them that touch. */
static bool come_in_pairs(const Collection *collection, const Slices *marks)
{
    auto_vec OpenMarks open = {0};
    vec_each (mark, marks) {
        const Slice *outer = open.count ? *vec_last(&open) : NULL;
        if (outer ? mark->start < MAX(outer->start, mark[-1].start) : !mark->slot)
            return false;
        if (mark->slot)
            vec_push(&open, mark);
        else
            take_begin(collection, &open, mark);
    }
    return !open.count;
}

/* Gives each "B" the time and the attributes of its "E". */
static void find_ends(Collection *collection, Slices *marks)
{
    auto_vec OpenMarks open = {0};
    vec_each (mark, marks) {
        if (mark->slot) {
            mark->end = collection->last;
            vec_push(&open, mark);
        } else if (open.count) {
            Slice *begin = take_begin(collection, &open, mark);
            begin->end = mark->start;
            begin->attributes =
                attributes_join(&collection->attributes, begin->attributes, mark->attributes);
        } else {
            collection->remarks[REMARK_UNBEGUN]++;
        }
    }
    collection->remarks[REMARK_UNENDED] += open.count;
}

/* Keeps what only the order of the marks tells: where a call of no length lies in a tie. */
static void drop_ends(Slices *marks)
{
    auto_vec VEC(int64_t) open = {0};
    size_t kept = 0;
    vec_each (mark, marks) {
        if (!mark->slot) {
            open.count -= open.count > 0;
            continue;
        }
        while (mark->end == mark->start && mark->held < MIN(open.count, MAX_HELD) &&
               open.at[open.count - 1 - mark->held] == mark->start)
            mark->held++;
        vec_push(&open, mark->end);
        marks->at[kept++] = *mark;
    }
    marks->count = kept;
}

void marks_pair(Collection *collection, Thread *thread)
{
    if (!come_in_pairs(collection, &thread->marks))
        vec_sort_stably(&thread->marks, compare_starts);
    find_ends(collection, &thread->marks);
    drop_ends(&thread->marks);
    vec_sort_stably(&thread->marks, compare_starts);
}
