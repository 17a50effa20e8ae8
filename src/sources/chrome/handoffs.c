/*
 * Work that one thread hands to another, as PyTorch does to gloo's. Each piece is a thread of its
 * own in OTF2's terms, which is created, begins, ends, and may be waited for.
 *
 * No slice shows that waiting. It is taken to be there where the first thread records nothing for
 * long, between the calls that some function makes, and goes on just when the work ends.
 */
#include "sources/chrome/collection.h"

enum { SHORTEST_PAUSE = 100000, PAUSE_PER_LAG = 4, CANDIDATES = 16 };

typedef struct {
    int64_t start, end;
} Pause;

typedef VEC(Pause) Pauses;

static void add_pause(Pauses *pauses, int64_t *latest, int64_t time, bool may_wait)
{
    if (may_wait && time - *latest >= SHORTEST_PAUSE)
        vec_push(pauses, {*latest, time});
    *latest = time;
}

/* A slice that calls nothing is at work, unless its name says otherwise. */
static void find_pauses(const Collection *job, const Slices *slices, Pauses *pauses)
{
    auto_vec VEC(const Slice *) open = {0};
    int64_t latest = slices->count ? slices->at->start : 0;
    for (size_t next = 0; next < slices->count || open.count;) {
        const Slice *top = open.count ? *vec_last(&open) : NULL;
        if (top && (next == slices->count || top->end <= slices->at[next].start)) {
            add_pause(pauses, &latest, top->end,
                      top != &slices->at[next - 1] || strstr(slice_name(job, top), "wait"));
            open.count--;
        } else {
            add_pause(pauses, &latest, slices->at[next].start, true);
            vec_push(&open, &slices->at[next++]);
        }
    }
}

/* The longest pause that the end of a call explains, or NULL. Either may be recorded first. */
static const Pause *pause_for(const Pauses *pauses, const LibraryCall *call)
{
    const Pause *best = NULL;
    size_t count = vec_bisect(pauses, pause, pause->start < call->end);
    for (size_t back = 1; back <= MIN(count, CANDIDATES); back++) {
        const Pause *pause = &pauses->at[count - back];
        int64_t waited = MIN(pause->end, call->end) - pause->start;
        bool is_too_early = pause->end <= call->done && call->done <= call->end;
        if (pause->start >= call->posted && pause->end > call->start && !is_too_early &&
            ABS(pause->end - call->end) <= waited / PAUSE_PER_LAG &&
            (!best || pause->end - pause->start > best->end - best->start))
            best = pause;
    }
    return best;
}

static void add_record(Collection *job, Ref thread, EventKind kind, int64_t time, uint64_t number,
                       bool closes)
{
    vec_push(&job->threads.at[thread].points, {time, number, .kind = kind, .closes = closes});
}

static bool is_handed_off(const LibraryCall *call)
{
    return call->poster != NO_REF && call->poster != call->thread && call->end > call->start;
}

void handoffs_find_waits(Collection *job)
{
    auto_vec VEC(Pauses) pauses = {0}; /* by thread */
    auto_vec Bytes is_searched = {0};
    vec_pad(&pauses, job->threads.count);
    vec_pad(&is_searched, job->threads.count);
    vec_each (call, &job->library_calls) {
        const Pause *pause = NULL;
        if (is_handed_off(call)) {
            if (!is_searched.at[call->poster])
                find_pauses(job, &job->threads.at[call->poster].slices, &pauses.at[call->poster]);
            is_searched.at[call->poster] = true;
            pause = pause_for(&pauses.at[call->poster], call);
        }
        call->is_awaited = pause != NULL;
        call->done = pause ? MIN(pause->end, call->end) : call->end;
    }
    vec_each (own, &pauses)
        vec_free(own);
}

void handoffs_add_records(Collection *job)
{
    uint64_t number = 0;
    vec_each (call, &job->library_calls) {
        if (!is_handed_off(call))
            continue;
        number++;
        add_record(job, call->poster, EV_THREAD_CREATE, call->posted, number, false);
        add_record(job, call->thread, EV_THREAD_BEGIN, call->start, number, false);
        add_record(job, call->thread, EV_THREAD_END, call->done,
                   call->is_awaited ? number : UINT64_MAX, true);
        if (call->is_awaited)
            add_record(job, call->poster, EV_THREAD_WAIT, call->done, number, true);
    }
}
