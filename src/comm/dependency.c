#include "comm/dependency.h"

#include "comm/build.h"

#include <otf2/otf2.h>

const WaitCauseInfo wait_causes[CAUSE_COUNT] = {
    [CAUSE_LATE_SENDER] = {"late_sender", "a receive or probe began before its send"},
    [CAUSE_LATE_RECEIVER] = {"late_receiver", "a send blocked until its receiver came"},
    [CAUSE_BARRIER] = {"wait_at_barrier", "members waited for the last one"},
    [CAUSE_NXN] = {"wait_at_nxn", "an all-to-all waited for its last member"},
    [CAUSE_LATE_BROADCAST] = {"late_broadcast", "a broadcast or scatter waited for its root"},
    [CAUSE_EARLY_REDUCE] = {"early_reduce", "a root began before any other member"},
    [CAUSE_LATE_ROOT] = {"late_root", "a reduction or gather held a member further"},
    [CAUSE_EARLY_SCAN] = {"early_scan", "a scan waited for a lower rank"},
    [CAUSE_NEIGHBORS] = {"wait_at_neighbors", "a collective waited for a neighbor"},
    [CAUSE_CREATE] = {"wait_at_create", "making or freeing a communicator or window"},
    [CAUSE_FINALIZE] = {"wait_at_finalize", "MPI_Finalize waited for the last rank"},
    [CAUSE_FENCE] = {"wait_at_fence", "a fence waited for its last member"},
    [CAUSE_LATE_POST] = {"late_post", "an access began before its target's post"},
    [CAUSE_EARLY_WAIT] = {"early_wait", "a target waited for an origin to complete"},
    [CAUSE_WINDOW_LOCK] = {"wait_at_window_lock", "another rank held the window's lock"},
    [CAUSE_THREAD_BARRIER] = {"wait_at_thread_barrier", "threads waited for the last one"},
    [CAUSE_LOCK] = {"lock_contention", "another thread held the lock"},
    [CAUSE_CRITICAL] = {"critical_contention", "another thread was in the section"},
    [CAUSE_CONDITION] = {"wait_at_condition", "a thread waited to be signalled"},
    [CAUSE_TASKWAIT] = {"wait_at_taskwait", "a thread waited for tasks, and ran none"},
    [CAUSE_JOIN] = {"wait_at_join", "a thread waited for another to end"},
    [CAUSE_DEVICE] = {"wait_at_device", "the host waited for an accelerator's work"},
};

/* Collectives. */

typedef enum { FLOW_NONE, FLOW_FROM_ROOT, FLOW_TO_ROOT, FLOW_AMONG_ALL, FLOW_UPWARDS } DataFlow;

typedef struct {
    uint8_t flow, certainty, cause;
    bool needs_data;      /* without any, it may return at once */
    bool has_own_amounts; /* a member can send without receiving, or the reverse */
} CollectiveRule;

#define EXCHANGES(flow, cause, own_amounts)                                                        \
    {                                                                                              \
        flow, DEPENDENCY_ORDERS_CLOCKS, cause, true, own_amounts                                   \
    }
#define MAY_WAIT(cause)                                                                            \
    {                                                                                              \
        FLOW_AMONG_ALL, DEPENDENCY_OBSERVED, cause, false, false                                   \
    }

/* The records of MPI_Alltoallv and of neighborhoods do not say which pairs have exchanged data. */
static const CollectiveRule rules[UINT8_MAX + 1] = {
    [OTF2_COLLECTIVE_OP_BARRIER] = {FLOW_AMONG_ALL, DEPENDENCY_ORDERS_CLOCKS, CAUSE_BARRIER, false,
                                    false},
    [OTF2_COLLECTIVE_OP_BCAST] = EXCHANGES(FLOW_FROM_ROOT, CAUSE_LATE_BROADCAST, false),
    [OTF2_COLLECTIVE_OP_SCATTER] = EXCHANGES(FLOW_FROM_ROOT, CAUSE_LATE_BROADCAST, false),
    [OTF2_COLLECTIVE_OP_SCATTERV] = EXCHANGES(FLOW_FROM_ROOT, CAUSE_LATE_BROADCAST, false),
    [OTF2_COLLECTIVE_OP_GATHER] = EXCHANGES(FLOW_TO_ROOT, CAUSE_EARLY_REDUCE, false),
    [OTF2_COLLECTIVE_OP_GATHERV] = EXCHANGES(FLOW_TO_ROOT, CAUSE_EARLY_REDUCE, true),
    [OTF2_COLLECTIVE_OP_REDUCE] = EXCHANGES(FLOW_TO_ROOT, CAUSE_EARLY_REDUCE, false),
    [OTF2_COLLECTIVE_OP_ALLGATHER] = EXCHANGES(FLOW_AMONG_ALL, CAUSE_NXN, false),
    [OTF2_COLLECTIVE_OP_ALLGATHERV] = EXCHANGES(FLOW_AMONG_ALL, CAUSE_NXN, true),
    [OTF2_COLLECTIVE_OP_ALLTOALL] = EXCHANGES(FLOW_AMONG_ALL, CAUSE_NXN, false),
    [OTF2_COLLECTIVE_OP_ALLREDUCE] = EXCHANGES(FLOW_AMONG_ALL, CAUSE_NXN, false),
    [OTF2_COLLECTIVE_OP_REDUCE_SCATTER] = EXCHANGES(FLOW_AMONG_ALL, CAUSE_NXN, true),
    [OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK] = EXCHANGES(FLOW_AMONG_ALL, CAUSE_NXN, false),
    [OTF2_COLLECTIVE_OP_SCAN] = EXCHANGES(FLOW_UPWARDS, CAUSE_EARLY_SCAN, false),
    [OTF2_COLLECTIVE_OP_EXSCAN] = EXCHANGES(FLOW_UPWARDS, CAUSE_EARLY_SCAN, false),
    [OTF2_COLLECTIVE_OP_ALLTOALLV] = MAY_WAIT(CAUSE_NXN),
    [OTF2_COLLECTIVE_OP_ALLTOALLW] = MAY_WAIT(CAUSE_NXN),
    [OTF2_COLLECTIVE_OP_CREATE_HANDLE... OTF2_COLLECTIVE_OP_DESTROY_HANDLE_AND_DEALLOCATE] =
        MAY_WAIT(CAUSE_CREATE),
    [COLLECTIVE_FINALIZE] = MAY_WAIT(CAUSE_FINALIZE),
    [COLLECTIVE_NEIGHBORS] = MAY_WAIT(CAUSE_NEIGHBORS),
    [COLLECTIVE_FROM_ANY] = MAY_WAIT(CAUSE_LATE_BROADCAST),
    [COLLECTIVE_TO_ANY] = MAY_WAIT(CAUSE_LATE_ROOT),
    [COLLECTIVE_FENCE] = {FLOW_AMONG_ALL, DEPENDENCY_ORDERS_CLOCKS, CAUSE_FENCE, false, false},
    [COLLECTIVE_FORK] = {FLOW_FROM_ROOT, DEPENDENCY_CERTAIN, CAUSE_NONE, false, false},
    [COLLECTIVE_THREAD_BARRIER] = {FLOW_AMONG_ALL, DEPENDENCY_CERTAIN, CAUSE_THREAD_BARRIER, false,
                                   false},
    [COLLECTIVE_JOIN] = {FLOW_TO_ROOT, DEPENDENCY_CERTAIN, CAUSE_NONE, false, false},
};

/* `direction` is POINT_SENDS or POINT_RECEIVES. */
static bool moves_data(const CommModel *model, const SyncPoint *end, unsigned direction)
{
    const CollectiveRule *rule = &rules[end->mode];
    unsigned wanted = rule->has_own_amounts ? direction : POINT_SENDS | POINT_RECEIVES;
    return !rule->needs_data || !model->has_sizes || end->flags & wanted;
}

static const SyncPoint *member_at(const CommModel *model, const CommGroup *group, uint32_t place,
                                  uint32_t instance)
{
    const SyncPoint *end = comm_find(model, comm_member_end(model, group, place, instance));
    return end && end->flags & POINT_IN_GROUP && !(end->flags & POINT_TAKES_NO_PART) ? end : NULL;
}

PointRef comm_member_arrival(const CommModel *model, const CommGroup *group, uint32_t place,
                             uint32_t instance)
{
    const SyncPoint *end = member_at(model, group, place, instance);
    return end && moves_data(model, end, POINT_SENDS) ? end->mate : NO_POINT;
}

/* All but the source, which is the end's partner. */
static Dependency collective_dependency(const CommModel *model, const SyncPoint *end)
{
    const Dependency none = {.source = NO_POINT};
    const CollectiveRule *rule = &rules[end->mode];
    if (!(end->flags & POINT_IN_GROUP) || end->flags & POINT_TAKES_NO_PART || !rule->flow)
        return none;
    const SyncPoint *begin = comm_at(model, end->mate);
    const CommGroup *group = &model->groups.at[begin->object];
    uint32_t place = begin->member.place;
    Dependency all = {rule->certainty,        rule->cause, NO_POINT,   group,
                      begin->member.instance, 0,           group->size};
    if (all.instance >= group->instances)
        return none;
    /* On an inter-communicator, data comes from the other group. */
    if (group->split)
        *(place < group->split ? &all.first : &all.end) = group->split;
    if (!moves_data(model, end, POINT_RECEIVES))
        all.certainty = DEPENDENCY_OBSERVED;
    bool is_root = end->flags & POINT_IS_ROOT;
    if (rule->flow == FLOW_FROM_ROOT) {
        if (is_root || end->object < all.first || end->object >= all.end)
            return none;
        all.end = (all.first = end->object) + 1;
    } else if (rule->flow == FLOW_UPWARDS) {
        all.end = MIN(all.end, place);
    } else if (rule->flow == FLOW_TO_ROOT && !is_root) {
        /* An implementation may hold a member until the root, or any other, has come. */
        all = (Dependency){DEPENDENCY_OBSERVED, CAUSE_LATE_ROOT, NO_POINT, group, all.instance, 0,
                           group->size};
        return rule->cause == CAUSE_NONE ? none : all;
    }
    return all.first < all.end ? all : none;
}

typedef struct {
    uint64_t enter, time;
    PointRef begin;
} Arrival;

typedef struct {
    VEC(Arrival) latest; /* by place: of those up to it on its side that others depend on */
    VEC(Arrival) all;    /* by rising `enter`, once that is needed */
    Skew skew;
} InstanceWork;

static Arrival arrival_of(const CommModel *model, PointRef ref)
{
    const SyncPoint *begin = comm_find(model, ref);
    return begin ? (Arrival){begin->enter, begin->time, ref} : (Arrival){0, 0, NO_POINT};
}

static int compare_arrivals(const void *a, const void *b)
{
    const Arrival *x = a, *y = b;
    return key_compare((Key){x->enter, x->begin.location}, (Key){y->enter, y->begin.location});
}

/* The last member that came while the point's call lasted. */
static PointRef last_before_end(const CommModel *model, const Dependency *on, const SyncPoint *end,
                                InstanceWork *work)
{
    if (on->end - on->first == 1 || on->cause == CAUSE_EARLY_SCAN) {
        const SyncPoint *only = member_at(model, on->group, on->first, on->instance);
        return on->end - on->first == 1 && only && comm_at(model, only->mate)->enter <= end->time
                   ? only->mate
                   : NO_POINT;
    }
    if (!work->all.count) {
        for (uint32_t place = 0; place < on->group->size; place++) {
            const SyncPoint *member = member_at(model, on->group, place, on->instance);
            if (member)
                vec_push(&work->all, arrival_of(model, member->mate));
        }
        vec_sort(&work->all, compare_arrivals);
    }
    size_t count = vec_bisect(&work->all, arrival, arrival->enter <= end->time);
    return count ? work->all.at[count - 1].begin : NO_POINT;
}

static void link_instance(const CommModel *model, const CommGroup *group, uint32_t instance,
                          InstanceWork *work)
{
    enum { MEMBERS_FETCHED_AHEAD = 1024, LEAST_AHEAD = 32 };
    uint32_t later = instance + 1 + LEAST_AHEAD / group->size;
    uint32_t master = NO_REF;
    uint64_t first_end = UINT64_MAX;
    work->latest.count = work->all.count = 0;
    for (uint32_t place = 0; place < group->size; place++) {
        /* A later instance of the same member, whose begin is mostly the point before its end. */
        const SyncPoint *next = group->size <= MEMBERS_FETCHED_AHEAD
                                    ? comm_find(model, comm_member_end(model, group, place, later))
                                    : NULL;
        if (next) {
            __builtin_prefetch(next, 1);
            __builtin_prefetch((const char *)next - sizeof *next);
        }
        Arrival own = arrival_of(model, comm_member_arrival(model, group, place, instance));
        Arrival latest = place && place != group->split ? *vec_last(&work->latest) : own;
        if (own.begin.location != NO_REF &&
            (own.enter > latest.enter || latest.begin.location == NO_REF))
            latest = (Arrival){own.enter, latest.time, own.begin};
        latest.time = MAX(latest.time, own.time);
        vec_push(&work->latest, latest);
        const SyncPoint *end = member_at(model, group, place, instance);
        master = end && end->flags & POINT_IS_ROOT ? place : master;
        first_end = MIN(first_end, end ? end->time : 0);
    }
    Skew skew = {0};
    for (uint32_t place = 0; place < group->size; place++) {
        PointRef ref = comm_member_end(model, group, place, instance);
        SyncPoint *end = comm_find(model, ref);
        if (end && end->mode == COLLECTIVE_FORK)
            end->object = master;
        Dependency on = end ? collective_dependency(model, end) : (Dependency){0};
        if (on.certainty == DEPENDENCY_OBSERVED)
            end->partner = last_before_end(model, &on, end, work);
        if (on.certainty == DEPENDENCY_OBSERVED && !group->split && !rules[end->mode].needs_data &&
            on.cause != CAUSE_NEIGHBORS && vec_last(&work->latest)->enter <= first_end)
            end->flags |= POINT_HOLDS_ALL;
        if (on.certainty <= DEPENDENCY_OBSERVED)
            continue;
        Arrival latest =
            on.end - on.first == 1
                ? arrival_of(model, comm_member_arrival(model, group, on.first, instance))
                : work->latest.at[on.end - 1];
        end->partner = latest.begin;
        /* Across two groups, an implementation may hold a member for the others of its own too. */
        if (group->split && rules[end->mode].flow == FLOW_AMONG_ALL && latest.enter <= end->time)
            end->partner = last_before_end(
                model, &(Dependency){.group = group, instance, 0, group->size}, end, work);
        if (on.certainty == DEPENDENCY_ORDERS_CLOCKS && latest.time > end->time)
            skew_add(&skew, model, ref, latest.time - end->time);
    }
    skew.count = MIN(skew.count, 1);
    skew_join(&work->skew, model, &skew);
}

typedef struct {
    CommModel *model;
    Words shares; /* the first instance of each, counted over all groups; then their end */
    Lock lock;
} InstanceLinker;

static bool link_share(void *data, size_t share, GError **error)
{
    InstanceLinker *linker = data;
    CommModel *model = linker->model;
    InstanceWork work = {0};
    size_t next = linker->shares.at[share];
    const CommGroup *group =
        model->groups.at + vec_bisect(&model->groups, each, each->first_instance <= next) - 1;
    for (; next < linker->shares.at[share + 1]; next++) {
        while (next >= group->first_instance + group->instances)
            group++;
        link_instance(model, group, (uint32_t)(next - group->first_instance), &work);
    }
    vec_free(&work.latest);
    vec_free(&work.all);
    HOLD(&linker->lock);
    skew_join(&model->totals.early_collectives, model, &work.skew);
    return job_continues(error);
}

bool comm_link_collectives(CommModel *model, GError **error)
{
    enum { MEMBERS_IN_SHARE = 1 << 14 };
    InstanceLinker linker = {.model = model};
    size_t members = MEMBERS_IN_SHARE;
    vec_each (group, &model->groups) {
        for (uint32_t instance = 0; instance < group->instances;
             instance++, members += group->size) {
            if (members >= MEMBERS_IN_SHARE) {
                vec_push(&linker.shares, group->first_instance + instance);
                members = 0;
            }
        }
    }
    vec_push(&linker.shares, model->instances);
    bool ok = pool_for("matching", linker.shares.count - 1, link_share, &linker, error);
    vec_free(&linker.shares);
    return ok;
}

/* Messages. */

/*
 * A send that ends before its receive is posted was buffered, and did not wait. Unless it ends just
 * when its receiver, after a long time outside MPI, makes a call that gives MPI the chance to take
 * the message, and posts the receive right after.
 */
static PointRef late_receiver(const CommModel *model, const SyncPoint *done, PointRef receive)
{
    enum { CALLS_BEFORE_POST = 4, WAIT_PER_DELAY = 4 };
    PointRef post = comm_post(model, receive);
    uint64_t end = done->kind == EV_MPI_SEND ? done->leave : done->time;
    uint64_t posted = comm_at(model, post)->enter;
    if (posted < end)
        return post;
    for (PointRef before = post; before.index && post.index - before.index < CALLS_BEFORE_POST;) {
        before.index--;
        const SyncPoint *call = comm_at(model, before);
        if (call->enter < end)
            return call->enter > done->enter && call->flags & POINT_IN_CALL &&
                           (posted - call->enter) * WAIT_PER_DELAY < call->enter - done->enter
                       ? before
                       : NO_POINT;
    }
    return NO_POINT;
}

/* A probe has waited for the message of the next receive that its thread posts. */
static PointRef probed_send(const CommModel *model, PointRef probe)
{
    enum { POINTS_AHEAD = 16 };
    uint32_t end = MIN(comm_count(model, probe.location), probe.index + 1 + POINTS_AHEAD);
    for (PointRef next = {probe.location, probe.index + 1}; next.index < end; next.index++) {
        const SyncPoint *point = comm_at(model, next);
        if (point->kind == EV_MPI_IRECV_REQUEST)
            point = comm_find(model, point->mate);
        else if (point->kind != EV_MPI_RECV && point->kind != POINT_MATCHED_RECEIVE)
            continue;
        const SyncPoint *send = point ? comm_find(model, point->partner) : NULL;
        if (send && send->enter <= comm_at(model, probe)->leave)
            return point->partner;
    }
    return NO_POINT;
}

static Dependency depend(Certainty certainty, WaitCause cause, PointRef source)
{
    return (Dependency){source.location == NO_REF ? DEPENDENCY_NONE : certainty, cause,
                        .source = source};
}

Dependency comm_dependency(const CommModel *model, PointRef ref)
{
    const SyncPoint *point = comm_at(model, ref);
    switch (point->kind) {
    case EV_MPI_RECV:
    case EV_MPI_IRECV:
        return depend(DEPENDENCY_ORDERS_CLOCKS, CAUSE_LATE_SENDER, point->partner);
    case POINT_MATCHED_RECEIVE:
        return depend(DEPENDENCY_OBSERVED, CAUSE_LATE_SENDER, point->partner);
    case POINT_PROBE:
        return depend(DEPENDENCY_OBSERVED, CAUSE_LATE_SENDER, probed_send(model, ref));
    case EV_MPI_SEND:
    case EV_MPI_ISEND_COMPLETE: {
        const SyncPoint *send = comm_find(model, point->mate);
        bool received = send && send->partner.location != NO_REF;
        return depend(DEPENDENCY_OBSERVED, CAUSE_LATE_RECEIVER,
                      received ? late_receiver(model, point, send->partner) : NO_POINT);
    }
    case POINT_EPOCH_WAIT:
    case EV_RMA_REQUEST_LOCK:
    case EV_RMA_ACQUIRE_LOCK: {
        /* These may return at once, and leave the waiting to a later call. */
        const SyncPoint *source = comm_find(model, point->partner);
        return depend(DEPENDENCY_OBSERVED, point->mode,
                      source && source->enter <= point->leave ? point->partner : NO_POINT);
    }
    case EV_OMP_ACQUIRE_LOCK:
    case EV_THREAD_ACQUIRE_LOCK:
        return depend(DEPENDENCY_OBSERVED, point->mode, point->partner);
    case POINT_STREAM_WAIT:
    case POINT_DEVICE_SYNC:
        return depend(DEPENDENCY_OBSERVED, point->mode, point->partner);
    case POINT_DEVICE_BEGIN:
    case EV_THREAD_BEGIN:
    case EV_THREAD_WAIT:
        return depend(DEPENDENCY_CERTAIN, point->mode, point->partner);
    default:
        break;
    }
    if (!point_ends_collective(point) || point->partner.location == NO_REF)
        return depend(DEPENDENCY_NONE, CAUSE_NONE, NO_POINT);
    Dependency on = collective_dependency(model, point);
    on.source = point->partner;
    if ((on.certainty == DEPENDENCY_OBSERVED && !(point->flags & POINT_HOLDS_ALL)) ||
        rules[point->mode].flow == FLOW_FROM_ROOT)
        on.group = NULL;
    return on;
}

bool comm_is_judged(const CommModel *model, PointRef ref)
{
    const SyncPoint *point = comm_at(model, ref);
    if (point_ends_collective(point)) {
        const SyncPoint *begin = point->flags & POINT_IN_GROUP ? comm_at(model, point->mate) : NULL;
        const CommGroup *group = begin ? &model->groups.at[begin->object] : NULL;
        return group && begin->member.instance < MIN(group->whole, group->instances);
    }
    if (point->kind == POINT_PROBE)
        return probed_send(model, ref).location != NO_REF;
    if (point->kind == EV_MPI_ISEND_COMPLETE && !(point = comm_find(model, point->mate)))
        return false;
    bool needs_partner = point_sends(point) || point_receives(point) ||
                         point->kind == POINT_MATCHED_RECEIVE || point->kind == POINT_EPOCH_WAIT;
    return !needs_partner || point->partner.location != NO_REF;
}
