/* Tying together the points of a rank: the records of each operation, and what threads hand on. */
#include "comm/build.h"
#include "comm/merge.h"

typedef struct {
    const RankStates *rank;
    const Layout *layout;
    CommState *first;
    Table places;  /* a location -> its place in the rank + 1 */
    Table uses[2]; /* a channel -> its use + 1; [1] is for receives */
    Table shared;  /* a window and a target -> is the lock on it shared? */
    Pairing pairing;
    Handoffs handoffs;
} RankPairing;

static CommLocation *location_of(const RankPairing *own, Ref location)
{
    size_t place =
        location == own->rank->locations[0] ? 0 : table_get(&own->places, (Key){location, 0}) - 1;
    return &own->first[place].location;
}

static Spill *points_of(const RankPairing *own, Ref location)
{
    return &location_of(own, location)->points;
}

static SyncPoint *find_point(const void *own, PointRef ref)
{
    return (SyncPoint *)points_of(own, ref.location)->tail.at + ref.index;
}

/* `key` tells the use apart within the rank. Gives it one more operation. */
static void number_point(RankPairing *own, SyncPoint *point, Key key, ChannelUse use)
{
    ChannelUses *uses = &own->first->uses;
    size_t number = table_get(&own->uses[use.receives], key);
    if (UNLIKELY(!number)) {
        vec_push(uses, use);
        table_set(&own->uses[use.receives], key, number = uses->count);
    }
    point->numbered.channel = (uint32_t)number - 1;
    point->numbered.index = uses->at[number - 1].count++;
}

static PointRef ref_of(const EventRef *where)
{
    return where->kind ? (PointRef){where->location, (uint32_t)where->ordinal} : NO_POINT;
}

static void take_operation(RankPairing *own, const Operation *op)
{
    PointRef post = ref_of(&op->post), done = ref_of(&op->done);
    SyncPoint *first = op->post.kind ? find_point(own, post) : NULL;
    SyncPoint *last = op->done.kind ? find_point(own, done) : NULL;
    if (first)
        first->mate = done;
    if (last)
        last->mate = post;
    SyncPoint *named = first && (op->type == OP_SEND || !last) ? first : last;
    if (!named)
        return;
    bool is_transfer = event_kinds[named->kind].classes == CLASS_RMA;
    own->first->lone_records += !is_transfer && (!first || !last);
    if (op->type == OP_LOCAL) {
        own->first->lone_records +=
            point_sends(named) || point_receives(named) || point_ends_collective(named) ||
            (first && point_sends(first) && named->kind != EV_MPI_REQUEST_CANCELLED);
        if (first && point_sends(first))
            first->object = NO_REF;
        if (point_ends_collective(named) && !first)
            named->flags |= POINT_IS_PARTIAL;
        if (point_receives(named))
            named->object = NO_REF;
        return;
    }
    Ref process = own->layout->places.at[operation_last(op)->location].process;
    Key key = op->type == OP_COLLECTIVE ? (Key){(uint64_t)process << 32 | NO_REF, op->channel.b}
                                        : op->channel;
    named->object = op->type == OP_SEND      ? CHANNEL_TO(op->channel)
                    : op->type == OP_RECEIVE ? CHANNEL_FROM(op->channel)
                                             : op->root;
    number_point(own, named, key,
                 (ChannelUse){op->channel, process, .receives = op->type == OP_RECEIVE});
    /* A send that has lost its place is numbered before it leaves the queue. */
    named->numbered.index = (uint32_t)op->index;
}

static void take_operations(RankPairing *own)
{
    for (const Operation *op; (op = pairing_next(&own->pairing));)
        take_operation(own, op);
}

static void pair_collective(RankPairing *own, SyncPoint *end, PointRef ref, uint32_t tag)
{
    Ref process = own->layout->places.at[ref.location].process;
    Ref owner = tag == ON_ROUTINE ? process : ref.location;
    Key channel = channel_of(tag == ON_ROUTINE ? NO_REF : process, NO_REF, end->object, tag);
    end[-1].mate = ref;
    end->mate = (PointRef){ref.location, ref.index - 1};
    end->object = NO_REF;
    number_point(own, end, (Key){(uint64_t)owner << 32 | NO_REF, channel.b},
                 (ChannelUse){.channel = channel, owner});
}

static void pair_epoch(RankPairing *own, SyncPoint *point, Ref location, uint64_t window)
{
    if (point->object == NO_REF)
        return;
    bool waits = point->kind == POINT_EPOCH_WAIT;
    Ref here = own->layout->places.at[location].process;
    Ref there = own->layout->places.at[point->object].process;
    Key channel = channel_of(waits ? there : here, waits ? here : there,
                             (uint32_t)window | EPOCH_CHANNEL, point->mode);
    number_point(own, point, channel, (ChannelUse){channel, here, .receives = waits});
}

static void pair_window_lock(RankPairing *own, const SyncPoint *point, PointRef ref,
                             const OperationRecord *record)
{
    Key key = {record->id, record->peer};
    bool gives = point->kind == EV_RMA_RELEASE_LOCK;
    bool is_shared = table_set(&own->shared, key, record->tag) || record->tag;
    /* A lock is given up somewhere in its unlock, and had at the latest when its call ends. */
    vec_push(&own->first->window_locks,
             {key, gives ? point->enter : point->leave, ref, gives, is_shared});
}

static void pair_handoff(RankPairing *own, const SyncPoint *point, PointRef ref,
                         const OperationRecord *record)
{
    enum { LOCKS, STARTS, ENDS };
    EventKind kind = point->kind;
    uint64_t sort = kind == EV_THREAD_CREATE || kind == EV_THREAD_BEGIN ? STARTS
                    : kind == EV_THREAD_END || kind == EV_THREAD_WAIT   ? ENDS
                                                                        : LOCKS;
    bool gives = kind == EV_THREAD_CREATE || kind == EV_THREAD_END ||
                 kind == EV_THREAD_RELEASE_LOCK || kind == EV_OMP_RELEASE_LOCK;
    uint64_t process = own->layout->places.at[ref.location].process;
    vec_push(&own->handoffs, {{(process << 32 | record->peer) << 2 | sort, record->id},
                              sort == LOCKS ? 2 * (uint64_t)record->tag + gives : !gives,
                              ref,
                              gives,
                              false});
}

static void pair_point(RankPairing *own, SyncPoint *point, PointRef ref)
{
    const OperationRecord record = {.where = {point->time, ref.index, ref.location, point->kind},
                                    .id = point->record.id,
                                    .object = point->object,
                                    .peer = point->record.peer,
                                    .tag = point->record.tag};
    point->mate = point->partner = NO_POINT;
    if (point->kind < EV_LIMIT && event_is_paired(&(Event){.kind = point->kind})) {
        pairing_add(&own->pairing, own->layout, &record, 0);
        if (kind_is_transfer(point->kind))
            point->object =
                layout_window_peer(own->layout, record.object, ref.location, record.peer);
        if (event_kinds[point->kind].role != ROLE_POST)
            take_operations(own);
    } else if (point->kind == POINT_COLLECTIVE_END) {
        pair_collective(own, point, ref, record.tag);
    } else if (point->kind == POINT_EPOCH_SIGNAL || point->kind == POINT_EPOCH_WAIT) {
        pair_epoch(own, point, ref.location, record.id);
    } else if (point->kind < EV_LIMIT && event_kinds[point->kind].classes == CLASS_RMA) {
        pair_window_lock(own, point, ref, &record);
    } else if (point->kind < EV_LIMIT && event_kinds[point->kind].classes == CLASS_THREAD) {
        pair_handoff(own, point, ref, &record);
    }
}

/* The threads of a process share their requests, so their records are taken in time order. */
static __attribute__((flatten)) void pair_process(RankPairing *own, Ref process)
{
    auto_vec PointMerge merge = {0};
    for (Ref location = process; location != NO_REF;
         location = own->layout->places.at[location].next) {
        const Bytes *points = &points_of(own, location)->tail;
        point_merge_add(&merge, location, (SyncPoint *)points->at,
                        points->count / sizeof(SyncPoint));
    }
    PointRef ref;
    for (SyncPoint *point; (point = point_merge_next(&merge, &ref));) {
        if (!point_is_of_device(point))
            pair_point(own, point, ref);
        if (G_UNLIKELY(ref.index &&
                       (point->enter < point[-1].enter || point->leave < point[-1].leave)))
            location_of(own, ref.location)->has_nested_calls = true;
    }
    pairing_finish(&own->pairing);
    take_operations(own);
    state_clear(&own->pairing, sizeof own->pairing, pairing_visit);
}

bool comm_pair(const RankStates *rank, GError **error)
{
    if (!comm_add_devices(rank, error))
        return false;
    RankPairing own = {rank, view_layout(rank->view), .first = rank->states};
    for (size_t i = 1; i < rank->count; i++)
        table_set(&own.places, (Key){rank->locations[i], 0}, i + 1);
    for (size_t i = 0; i < rank->count; i++)
        if (own.layout->places.at[rank->locations[i]].process == rank->locations[i])
            pair_process(&own, rank->locations[i]);
    handoffs_link(&own.handoffs, find_point, &own);

    vec_free(&own.handoffs);
    table_clear(&own.places);
    table_clear(&own.uses[0]);
    table_clear(&own.uses[1]);
    table_clear(&own.shared);
    return job_continues(error);
}

static int compare_handoffs(const void *a, const void *b)
{
    const Handoff *x = a, *y = b;
    int order = key_compare(x->key, y->key);
    order = order ? order : key_compare((Key){x->order, !x->gives}, (Key){y->order, !y->gives});
    return order ? order
                 : key_compare((Key){x->point.location, x->point.index},
                               (Key){y->point.location, y->point.index});
}

void handoffs_sort(Handoffs *handoffs)
{
    vec_sort(handoffs, compare_handoffs);
}

void handoffs_link(Handoffs *handoffs, PointFunc *find, const void *data)
{
    handoffs_sort(handoffs);
    const Handoff *given[2] = {NULL, NULL}; /* the last of all, and the last that was exclusive */
    vec_each (handoff, handoffs) {
        const Handoff *giver = given[handoff->is_shared];
        if (handoff->gives) {
            given[0] = handoff;
            given[1] = handoff->is_shared ? given[1] : handoff;
        } else if (giver && key_equal(giver->key, handoff->key)) {
            find(data, handoff->point)->partner = giver->point;
        }
    }
}
