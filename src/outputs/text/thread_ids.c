#include "outputs/text/thread_ids.h"

#include <otf2/otf2.h>

typedef VEC(ThreadId) ThreadIds;

static bool compute(View *view, const Memo *memo G_GNUC_UNUSED, void *result,
                    GError **error G_GNUC_UNUSED)
{
    const Layout *layout = view_layout(view);
    ThreadIds *thread_ids = result;
    auto_vec Indices taken = {0}; /* by process */
    g_auto(Table) rankless = {0};
    vec_pad(&taken, layout_rank_count(layout) + layout->places.count);
    vec_each (place, &layout->places) {
        ThreadId thread_id = {place->rank, place->thread};
        if (thread_id.process == NO_REF) {
            Key group = {defs_word(view->defs, SPACE_LOCATION, thread_ids->count, LOCATION_PROCESS),
                         0};
            if (!table_get(&rankless, group))
                table_set(&rankless, group, rankless.count + 1);
            thread_id = (ThreadId){layout_rank_count(layout) + (Ref)table_get(&rankless, group) - 1,
                                   NO_REF};
        }
        /* A rank may span several groups of threads, as when a process has made another. */
        if (thread_id.thread != NO_REF &&
            place->process != layout->first_threads.at[thread_id.process])
            thread_id.thread = NO_REF;
        taken.at[thread_id.process] += thread_id.thread != NO_REF;
        vec_push(thread_ids, thread_id);
    }
    for (int metrics = 0; metrics <= 1; metrics++) {
        for (Ref location = 0; location < thread_ids->count; location++) {
            ThreadId *thread_id = &thread_ids->at[location];
            uint64_t type = defs_word(view->defs, SPACE_LOCATION, location, LOCATION_TYPE);
            if (thread_id->thread == NO_REF && (type == OTF2_LOCATION_TYPE_METRIC) == metrics)
                thread_id->thread = taken.at[thread_id->process]++;
        }
    }
    (void)vec_reserve(thread_ids, 1);
    return true;
}

const ThreadId *view_thread_ids(View *view, GError **error)
{
    static const Memo memo = {sizeof(ThreadIds), compute, vec_cleanup};
    const ThreadIds *thread_ids = view_memo(view, &memo, error);
    return thread_ids ? thread_ids->at : NULL;
}
