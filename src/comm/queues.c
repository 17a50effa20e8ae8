#include "comm/queues.h"

#include "comm/merge.h"

/* False for all but the posting of a whole message's receive, and of one that is cancelled. */
static bool find_interval(const CommModel *model, const SyncPoint *post, QueueInterval *interval)
{
    bool is_request = post->kind == EV_MPI_IRECV_REQUEST;
    if (!is_request && post->kind != EV_MPI_RECV &&
        (post->kind != EV_MPI_IRECV || post->mate.location != NO_REF))
        return false;
    const SyncPoint *receive = is_request ? comm_find(model, post->mate) : post;
    uint64_t posted = is_request ? post->time : post->enter;
    if (receive && receive->kind == EV_MPI_REQUEST_CANCELLED) {
        *interval = (QueueInterval){QUEUE_POSTED, posted, receive->time};
        return true;
    }
    const SyncPoint *send = receive ? comm_find(model, receive->partner) : NULL;
    if (!send)
        return false;
    /* Whatever the sender's clock says, the message had arrived when it was received. */
    uint64_t arrived = MIN(send->time, receive->time);
    *interval = posted <= arrived ? (QueueInterval){QUEUE_POSTED, posted, arrived}
                                  : (QueueInterval){QUEUE_UNEXPECTED, arrived, posted};
    return true;
}

/* Times come nearly in order, where insertion is several times as fast as qsort. */
static void sort_times(Words *times)
{
    enum { MOVES_PER_TIME = 16 };
    size_t moves = 0;
    for (size_t i = 1; i < times->count; i++) {
        uint64_t time = times->at[i], *hole = &times->at[i];
        for (; hole > times->at && hole[-1] > time; hole--, moves++)
            hole[0] = hole[-1];
        *hole = time;
        if (moves > MOVES_PER_TIME * times->count) {
            vec_sort(times, compare_words);
            return;
        }
    }
}

void comm_queues(const CommModel *model, const Layout *layout, Ref process,
                 QueueIntervalFunc *hear_interval, QueueLengthsFunc *hear_lengths, void *data)
{
    enum { LISTS = 2 * QUEUE_COUNT };
    Words times[LISTS] = {0}; /* for each queue: when entries come, and when they go */
    auto_vec PointMerge merge = point_merge_process(model, layout, process);
    size_t next[LISTS] = {0};
    PointRef ref;
    for (const SyncPoint *point; (point = point_merge_next(&merge, &ref));) {
        QueueInterval interval;
        comm_prefetch_partner(model, ref);
        if (!find_interval(model, point, &interval))
            continue;
        if (hear_interval)
            hear_interval(data, &interval);
        vec_push(&times[2 * (size_t)interval.queue], interval.from);
        vec_push(&times[2 * (size_t)interval.queue + 1], interval.to);
    }
    for (int i = 0; i < LISTS; i++) {
        sort_times(&times[i]);
        vec_push(&times[i], UINT64_MAX);
    }
    for (QueueLengths before = {0};;) {
        QueueLengths now = {.time = UINT64_MAX};
        for (int i = 0; i < LISTS; i++)
            now.time = MIN(now.time, times[i].at[next[i]]);
        if (now.time == UINT64_MAX)
            break;
        for (int i = 0; i < LISTS; i++)
            while (times[i].at[next[i]] == now.time)
                next[i]++;
        for (size_t queue = 0; queue < QUEUE_COUNT; queue++)
            now.lengths[queue] = (uint32_t)(next[2 * queue] - next[2 * queue + 1]);
        if (memcmp(now.lengths, before.lengths, sizeof now.lengths) != 0)
            hear_lengths(data, &now);
        before = now;
    }
    for (int i = 0; i < LISTS; i++)
        vec_free(&times[i]);
}
