/* Joining the logs of a rank, and tying its kernels and copies to their launches. */
#include "analysis/streams.h"

#include "base/keyed.h"

/* The launches that can only be told apart by their order. */
typedef struct {
    Key key;        /* see queue_key */
    uint32_t first; /* a call + 1 */
} LaunchQueue;

typedef struct {
    DeviceWork *work;
    size_t first_call;
    Table correlated; /* an id -> its call + 1 */
    KEYED(LaunchQueue) queues;
    Indices next;  /* by call of the rank: the one behind it in its queue + 1 */
    Words done_by; /* likewise: when the host has seen its work end */
} LaunchMatcher;

static Key queue_key(ActivityKind kind, LaunchTag tag, Ref stream)
{
    uint64_t sort = kind == ACTIVITY_COMMUNICATION ? ACTIVITY_COMPUTE : kind;
    return tag.kind ? (Key){sort << 1 | 1, tag.id} : (Key){sort << 1, stream};
}

static void queue_launches(LaunchMatcher *matcher)
{
    const HostCalls *calls = &matcher->work->calls;
    g_auto(Table) drained = {0}; /* a stream -> the end of the next call that waits for it */
    vec_pad(&matcher->next, calls->count - matcher->first_call);
    vec_pad(&matcher->done_by, calls->count - matcher->first_call);
    for (uint32_t number = (uint32_t)calls->count; number > matcher->first_call; number--) {
        const HostCall *call = &calls->at[number - 1];
        size_t own = number - 1 - matcher->first_call;
        if (call->awaits == AWAITS_STREAM && call->stream != NO_REF)
            table_set(&drained, (Key){call->stream, 0}, call->leave);
        if (call->tag.kind == TAG_CORRELATION) {
            if (!table_get(&matcher->correlated, (Key){call->tag.id, 0}))
                table_set(&matcher->correlated, (Key){call->tag.id, 0}, number);
        } else if (call->launches) {
            LaunchQueue *queue =
                keyed_row(&matcher->queues, queue_key(call->launches, call->tag, call->stream));
            matcher->next.at[own] = queue->first;
            matcher->done_by.at[own] = table_get(&drained, (Key){call->stream, 0}) - 1;
            queue->first = number;
        }
    }
}

/*
 * Work never begins before its launch, nor after the host has waited for it. So where one of the
 * two is not in the trace, the order is right again once the stream has run empty.
 */
static uint32_t take_launch(LaunchMatcher *matcher, Key key, uint64_t begin)
{
    size_t row = table_get(&matcher->queues.index, key);
    LaunchQueue *queue = row ? &matcher->queues.rows.at[row - 1] : NULL;
    while (queue && queue->first && matcher->work->calls.at[queue->first - 1].enter <= begin) {
        uint32_t call = queue->first - 1;
        queue->first = matcher->next.at[call - matcher->first_call];
        if (begin <= matcher->done_by.at[call - matcher->first_call])
            return call;
    }
    return NO_REF;
}

static uint32_t find_launch(LaunchMatcher *matcher, const StreamActivity *activity)
{
    const LaunchTag none = {0};
    if (activity->tag.kind == TAG_CORRELATION)
        return (uint32_t)table_get(&matcher->correlated, (Key){activity->tag.id, 0}) - 1;
    const Key keys[] = {queue_key(activity->kind, activity->tag, activity->location),
                        queue_key(activity->kind, none, activity->location),
                        queue_key(activity->kind, none, NO_REF)};
    uint32_t launch = NO_REF;
    for (size_t i = 0; activity->kind && launch == NO_REF && i < G_N_ELEMENTS(keys); i++)
        launch = take_launch(matcher, keys[i], activity->begin);
    return launch;
}

static void tie_launches(DeviceWork *work, size_t first_call, size_t first_activity)
{
    LaunchMatcher matcher = {work, .first_call = first_call};
    auto_vec VEC(Key) order = {0};
    queue_launches(&matcher);
    for (size_t i = first_activity; i < work->activities.count; i++)
        vec_push(&order, {work->activities.at[i].begin, i});
    if (matcher.queues.rows.count)
        vec_sort(&order, compare_keyed);
    vec_each (next, &order) {
        StreamActivity *activity = &work->activities.at[next->b];
        activity->launch = find_launch(&matcher, activity);
        const HostCall *launch = activity_launch(work, activity);
        uint32_t above = launch                       ? launch->path
                         : activity->parent != NO_REF ? work->activities.at[activity->parent].path
                                                      : ROOT_PATH;
        activity->path = activity->routine == OUTSIDE
                             ? above
                             : call_paths_child(&work->paths, above, activity->routine);
        /* Kineto shows on a stream that the host waits for it. */
        if (launch && launch->awaits == AWAITS_STREAM && !activity->kind)
            work->calls.at[activity->launch].stream = activity->location;
    }
    table_clear(&matcher.correlated);
    keyed_clear(&matcher.queues);
    vec_free(&matcher.next);
    vec_free(&matcher.done_by);
}

static int compare_calls(const void *a, const void *b)
{
    const HostCall *x = a, *y = b;
    int order = key_compare((Key){x->enter, x->location}, (Key){y->enter, y->location});
    return order ? order : ORDER(x->first, y->first);
}

/* Most ranks have one large log of each kind, which is then never in memory twice. */
#define take_all(to, from)                                                                         \
    ({                                                                                             \
        if ((to)->at) {                                                                            \
            vec_append(to, (from)->at, (from)->count);                                             \
            vec_free(from);                                                                        \
        } else {                                                                                   \
            *(to) = *(from);                                                                       \
            memset(from, 0, sizeof *(from));                                                       \
        }                                                                                          \
    })

static void take_log(DeviceWork *work, DeviceLog *log)
{
    auto_vec Indices numbers = {0};
    uint32_t first = (uint32_t)work->activities.count;
    call_paths_import(&work->paths, &log->own.paths, &numbers);
    vec_each (call, &log->calls)
        call->path = numbers.at[call->path];
    vec_each (activity, &log->activities)
        activity->parent += activity->parent == NO_REF ? 0 : first;
    take_all(&work->calls, &log->calls);
    take_all(&work->activities, &log->activities);
}

void device_work_join(DeviceWork *work, const RankStates *rank, size_t offset)
{
    size_t first_call = work->calls.count, first_activity = work->activities.count;
    for (size_t i = 0; i < rank->count; i++) {
        DeviceLog *log = (DeviceLog *)((char *)rank_state(rank, i) + offset);
        if (log->calls.count || log->activities.count)
            take_log(work, log);
    }
    if (work->calls.count > first_call)
        qsort(work->calls.at + first_call, work->calls.count - first_call, sizeof(HostCall),
              compare_calls);
    tie_launches(work, first_call, first_activity);
}

static int compare_entries(const void *a, const void *b)
{
    const Entry *x = a, *y = b;
    return key_equal(x->key, y->key) ? ORDER(x->value, y->value) : key_compare(x->key, y->key);
}

Indices device_work_in_order(const DeviceWork *work, const Streams *streams)
{
    auto_vec VEC(Entry) entries = {0};
    Indices order = {0};
    vec_each (activity, &work->activities)
        if (activity->kind)
            vec_push(&entries, {{streams->device_of.at[activity->location], activity->begin},
                                (uint64_t)(activity - work->activities.at)});
    vec_sort(&entries, compare_entries);
    vec_each (entry, &entries)
        vec_push(&order, (uint32_t)entry->value);
    return order;
}

Indices device_work_first_activities(const DeviceWork *work, Ref locations)
{
    Indices firsts = {0};
    vec_pad(&firsts, locations);
    for (uint32_t i = work ? (uint32_t)work->activities.count : 0; i--;)
        firsts.at[work->activities.at[i].location] = i;
    return firsts;
}

static void visit_work(Visitor *visitor, void *data)
{
    DeviceWork *work = data;
    call_paths_visit(visitor, &work->paths);
    visit_vec(visitor, &work->calls);
    visit_vec(visitor, &work->activities);
}

void device_work_clear(DeviceWork *work)
{
    state_clear(work, sizeof *work, visit_work);
}

static bool feed(void *log, const AnalysisInput *input, GError **error)
{
    return device_log_feed(log, log, input, error);
}

static void add_rank(void *work, const RankStates *rank)
{
    device_work_join(work, rank, 0);
}

static void visit_log(Visitor *visitor, void *log)
{
    device_log_visit(visitor, log);
}

const Analysis device_analysis = {
    .size = sizeof(DeviceWork),
    .visit = visit_work,
    .state_size = sizeof(DeviceLog),
    .visit_state = visit_log,
    .applies = view_has_streams,
    .of_uncut = true,
    .ignores_wait_calls = true,
    .feed = feed,
    .add_rank = add_rank,
};
