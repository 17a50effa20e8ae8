/*
 * The communication model: what every location has waited for, or let others wait for.
 *
 * One pass reduces each location to a list of its synchronization points: the records of messages,
 * collectives, RMA, I/O and threads, and the calls that block without a record. Each point is then
 * linked to the other record of its operation, and to its partner. Waits, skew, queues and replays
 * follow these links, and decode no event again. The lists are spills (base/spill.h).
 */
#pragma once

#include "analysis/call_paths.h"
#include "base/keyed.h"
#include "base/spill.h"
#include "trace/pairing.h"
#include "trace/walker.h"

typedef struct {
    Ref location; /* NO_REF for no point */
    uint32_t index;
} PointRef;

#define NO_POINT ((PointRef){NO_REF, 0})

/* A point's kind is that of its record, or one of these. */
enum {
    POINT_PROBE = EV_LIMIT,
    POINT_MATCHED_RECEIVE, /* MPI_Mrecv, for which Score-P writes no record */
    POINT_BLOCKED,         /* a thread waits, and no record says for whom */
    /* A collective without MPI's records: of a team of threads, or a call that stands for one. */
    POINT_COLLECTIVE_BEGIN,
    POINT_COLLECTIVE_END,
    /* General active target synchronization, once for each member of the group. */
    POINT_EPOCH_SIGNAL, /* MPI_Win_post or MPI_Win_complete */
    POINT_EPOCH_WAIT,   /* MPI_Win_start or MPI_Win_wait */
    /*
     * Accelerators. The begin of a kernel or copy stands for its stream's idle time: `enter` is
     * when the work before it has ended, and its partner is its launch.
     */
    POINT_LAUNCH,      /* where the host's call begins */
    POINT_STREAM_WAIT, /* shares that idle time; its partner is an end on another location */
    POINT_DEVICE_BEGIN,
    POINT_DEVICE_END,  /* it has the path of the kernel, which lies below that of its launch */
    POINT_DEVICE_SYNC, /* a call of the host; its partner is an end */
    POINT_KIND_LIMIT,
};

/* The operation of a collective is an OTF2_CollectiveOp, or one of these. */
enum {
    COLLECTIVE_INIT = 200,
    COLLECTIVE_FINALIZE,
    COLLECTIVE_NEIGHBORS,
    COLLECTIVE_FENCE,
    /* Profiles of NCCL and gloo do not say which member is the root. */
    COLLECTIVE_FROM_ANY,
    COLLECTIVE_TO_ANY,
    COLLECTIVE_FORK,
    COLLECTIVE_THREAD_BARRIER,
    COLLECTIVE_JOIN,
};

enum {
    POINT_IN_CALL = 1 << 0, /* `enter` and `leave` are those of a call that can block */
    /* Of the end of a collective: */
    POINT_SENDS = 1 << 1,
    POINT_RECEIVES = 1 << 2,
    POINT_IS_ROOT = 1 << 3,
    POINT_TAKES_NO_PART = 1 << 4,
    POINT_IN_GROUP = 1 << 5,   /* also of its begin: `object` and `member` are set */
    POINT_HOLDS_ALL = 1 << 6,  /* no member has left before the last came, though one might have */
    POINT_IS_PARTIAL = 1 << 7, /* some member has no record of it, or none can be told */
};

typedef struct {
    uint64_t time;         /* of the record */
    uint64_t enter, leave; /* of the call around it; without one that blocks, its own time */
    uint64_t ordinal : 40; /* of the record */
    uint64_t kind : 8, flags : 8;
    /* A collective's operation, an I/O mode, or for threads and epochs a WaitCause. */
    uint64_t mode : 8;
    union {
        struct {
            PointRef mate; /* the other record of the same operation; itself if that has one */
            union {
                /*
                 * A send and its receive are partners. The end of a collective, a lock's
                 * acquisition and the like have the point that they have waited for longest.
                 */
                PointRef partner;
                struct {
                    uint32_t instance, place;
                } member; /* the begin of a collective */
                struct {
                    uint32_t channel, index;
                } numbered; /* until it is linked */
            };
        };
        struct {
            uint64_t id;
            uint32_t peer, tag;
        } record; /* until it is paired */
    };
    /* A large array begins 16 bytes into a cache line. So what partners never ask for is last. */
    uint64_t bytes; /* of a collective, what it sends or else what it receives */
    uint32_t path;
    /*
     * A message or RMA transfer: its peer's location. I/O: the handle. The begin of a collective:
     * its CommGroup. The end of one: the root's place in that. NO_REF if there is none.
     */
    Ref object;
} SyncPoint;

G_STATIC_ASSERT(sizeof(SyncPoint) == 64);

typedef struct {
    Spill points;
    Indices paths;      /* a location's own number of a path -> the model's */
    size_t first_point; /* counted over all locations */
    uint32_t first_use; /* while it is linked: its rank's first in CommLinking.uses */
    /* A call with points has made another, as MPI_Recv may read(). Calls are then in no order. */
    bool has_nested_calls;
    bool has_handoffs; /* it waits for the end of a thread, or for a device */
    /* What its process has done that explains a missing record; on its first thread. */
    uint64_t freed_requests, unrecorded_receives;
} CommLocation;

/* A process, or a thread of a team. */
typedef struct {
    size_t first;   /* in CommModel.collectives */
    uint32_t count; /* of its collectives in this group */
    Ref location;
} GroupMember;

/* Those that call the collectives of one communicator, window or team, in the order of rank. */
typedef struct {
    Key channel;
    size_t first; /* in CommModel.members */
    uint32_t size;
    uint32_t split;        /* of an inter-communicator: the first place of its second group; or 0 */
    uint32_t whole;        /* the instances that every member of the communicator has */
    uint32_t instances;    /* those that are judged: at least half of the members have them */
    size_t first_instance; /* counted over all groups */
} CommGroup;

/* The messages from one process to another with one communicator and tag. */
typedef struct {
    Key key;
    uint32_t sends, receives;
    size_t first; /* while it is linked: in the list of all sends */
} CommChannel;

/* How often the clocks are seen to disagree. */
typedef struct {
    uint64_t count;
    uint64_t ticks; /* the most by which a record is too early */
    PointRef first;
} Skew;

typedef struct {
    uint64_t messages, collectives;     /* that are whole */
    uint64_t lone_sends, lone_receives; /* whose other end is not in the trace */
    uint64_t partial_collectives;       /* calls of which some member has no record */
    uint64_t lone_records;              /* that lack their post, completion or peer */
    Skew early_receives, early_collectives;
} CommTotals;

typedef struct CommLinking CommLinking;

typedef struct {
    VEC(CommLocation) locations;
    CallPaths paths;
    KEYED(CommChannel) channels;
    VEC(CommGroup) groups;
    Table group_index; /* a channel -> its group + 1 */
    Table places;      /* a group and a member's location -> its place + 1 */
    VEC(GroupMember) members;
    VEC(PointRef) collectives; /* member by member: the end of each of its instances */
    size_t points, instances;  /* of all locations, and of all groups */
    bool has_sizes;            /* some producers record every collective as empty */
    CommTotals totals;
    CommLinking *linking; /* until it is finished */
} CommModel;

extern const Analysis comm_analysis;

static inline const CommModel *view_comm(View *view, GError **error)
{
    return view_analysis(view, &comm_analysis, error);
}

/* The ticks by which the clocks disagree at least. */
static inline uint64_t comm_skew(const CommModel *model)
{
    return MAX(model->totals.early_receives.ticks, model->totals.early_collectives.ticks);
}

static inline uint32_t comm_count(const CommModel *model, Ref location)
{
    return (uint32_t)(model->locations.at[location].points.tail.count / sizeof(SyncPoint));
}

static inline SyncPoint *comm_points(const CommModel *model, Ref location)
{
    return (SyncPoint *)model->locations.at[location].points.tail.at;
}

/* NULL for NO_POINT. */
static inline SyncPoint *comm_find(const CommModel *model, PointRef ref)
{
    return ref.location == NO_REF ? NULL : comm_points(model, ref.location) + ref.index;
}

/* For a point that is known to be there. */
static inline SyncPoint *comm_at(const CommModel *model, PointRef ref)
{
    return comm_points(model, ref.location) + ref.index;
}

/* A point's place in an array that has something for each. */
static inline size_t comm_number(const CommModel *model, PointRef ref)
{
    return model->locations.at[ref.location].first_point + ref.index;
}

enum { POINTS_FETCHED_TOGETHER = 32 };
void comm_fetch_partners(const CommModel *model, PointRef from);

/* Partners lie anywhere in memory, so whoever follows their links in order fetches them ahead. */
INLINED void comm_prefetch_partner(const CommModel *model, PointRef ref)
{
    if (ref.index % POINTS_FETCHED_TOGETHER == 0)
        comm_fetch_partners(model, ref);
}

/* In CommModel.paths. */
static inline uint32_t comm_path(const CommModel *model, PointRef ref)
{
    return model->locations.at[ref.location].paths.at[comm_at(model, ref)->path];
}

static inline bool point_equal(PointRef a, PointRef b)
{
    return a.location == b.location && a.index == b.index;
}

static inline bool point_sends(const SyncPoint *point)
{
    return point->kind == EV_MPI_SEND || point->kind == EV_MPI_ISEND;
}

static inline bool point_receives(const SyncPoint *point)
{
    return point->kind == EV_MPI_RECV || point->kind == EV_MPI_IRECV;
}

static inline bool point_is_of_device(const SyncPoint *point)
{
    return point->kind >= POINT_LAUNCH && point->kind <= POINT_DEVICE_SYNC;
}

/* Is it the post or completion of an operation whose other record is missing? */
static inline bool point_lacks_mate(const SyncPoint *point)
{
    return point->mate.location == NO_REF && point->kind < EV_LIMIT &&
           event_is_paired(&(Event){.kind = point->kind});
}

/* Is it a send or receive with a peer, but without a record at the peer? */
static inline bool comm_lacks_other_end(const CommModel *model, const SyncPoint *point)
{
    return (point_sends(point) || point_receives(point)) && point->object != NO_REF &&
           (point->partner.location == NO_REF ||
            (model->locations.at[point->object].unrecorded_receives &&
             comm_at(model, point->partner)->kind == POINT_MATCHED_RECEIVE));
}

/* The first point of its operation: where a non-blocking one was posted, or else itself. */
static inline PointRef comm_post(const CommModel *model, PointRef done)
{
    PointRef post = comm_at(model, done)->mate;
    return post.location != NO_REF ? post : done;
}

static inline bool point_ends_collective(const SyncPoint *point)
{
    return point->kind == EV_MPI_COLLECTIVE_END || point->kind == EV_RMA_COLLECTIVE_END ||
           point->kind == EV_NON_BLOCKING_COLLECTIVE_COMPLETE ||
           point->kind == POINT_COLLECTIVE_END;
}

/* The routine of the call that a point lies in. */
static inline uint32_t comm_routine(const CommModel *model, PointRef ref)
{
    return model->paths.all.at[comm_path(model, ref)].routine;
}

/* Are they points of one call? Only those of the calls that it makes can lie between them. */
static inline bool points_share_call(const SyncPoint *a, const SyncPoint *b)
{
    return a->enter == b->enter && a->leave == b->leave && a->path == b->path &&
           a->flags & b->flags & POINT_IN_CALL;
}

/* The end of a member's share in an instance; NO_POINT if it has none. */
static inline PointRef comm_member_end(const CommModel *model, const CommGroup *group,
                                       uint32_t place, uint32_t instance)
{
    const GroupMember *member = &model->members.at[group->first + place];
    return instance < member->count ? model->collectives.at[member->first + instance] : NO_POINT;
}

/* No point of the location before this one has a call that ends at `time` or later. */
uint32_t comm_seek(const CommModel *model, Ref location, uint64_t time);

/* Goes on to the next point whose call reaches into [from, to), if this one does not. */
static inline bool comm_reach(const CommModel *model, PointRef *ref, uint64_t from, uint64_t to)
{
    for (; ref->index < comm_count(model, ref->location); ref->index++) {
        const SyncPoint *point = comm_at(model, *ref);
        if (point->enter < to && point->leave >= from)
            return true;
        if (point->enter >= to && !model->locations.at[ref->location].has_nested_calls)
            break;
    }
    return false;
}

/* The points of a location whose calls reach into a Scope's time. */
#define comm_each_in(ref, model, of, scope)                                                        \
    for (PointRef ref = {of, comm_seek(model, of, (scope)->from)};                                 \
         comm_reach(model, &ref, (scope)->from, (scope)->to); ref.index++)
