/*
 * Matching the calls that the ranks of a job make of a communication library.
 *
 * MPI's records pair by their order alone, but profiles begin and end where they please, and a
 * group's calls may run on several streams. So calls are matched here, and each set of locations
 * that has met gets a communicator, on which every collective is whole.
 */
#include "sources/chrome/collection.h"

#include <otf2/otf2.h>

unsigned operation_named(const char *name)
{
    static const struct {
        const char *beginning;
        uint8_t operation;
    } names[] = {
        {"allreduce", OTF2_COLLECTIVE_OP_ALLREDUCE},
        {"sparseallreduce", OTF2_COLLECTIVE_OP_ALLREDUCE},
        {"allgather", OTF2_COLLECTIVE_OP_ALLGATHER},
        {"alltoallv", OTF2_COLLECTIVE_OP_ALLTOALLV},
        {"alltoall", OTF2_COLLECTIVE_OP_ALLTOALL},
        {"reducescatter", OTF2_COLLECTIVE_OP_REDUCE_SCATTER},
        {"reduce", OTF2_COLLECTIVE_OP_REDUCE},
        {"broadcast", OTF2_COLLECTIVE_OP_BCAST},
        {"barrier", OTF2_COLLECTIVE_OP_BARRIER},
        {"gather", OTF2_COLLECTIVE_OP_GATHER},
        {"scatter", OTF2_COLLECTIVE_OP_SCATTER},
        {"sendrecv", OPERATION_UNKNOWN},
        {"send", OPERATION_SEND},
        {"recv", OPERATION_RECEIVE},
    };
    char letters[24] = {0};
    for (size_t count = 0; *name && count < sizeof letters - 1; name++)
        if (g_ascii_isalpha(*name))
            letters[count++] = g_ascii_tolower(*name);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_str_has_prefix(letters, names[i].beginning))
            return names[i].operation;
    return OPERATION_UNKNOWN;
}

unsigned communication_role(const char *name)
{
    const char *rest = name + strcspn(name, ":_");
    switch (operation_named(rest)) {
    case OTF2_COLLECTIVE_OP_BCAST:
    case OTF2_COLLECTIVE_OP_SCATTER:
        return OTF2_REGION_ROLE_COLL_ONE2ALL;
    case OTF2_COLLECTIVE_OP_REDUCE:
    case OTF2_COLLECTIVE_OP_GATHER:
        return OTF2_REGION_ROLE_COLL_ALL2ONE;
    case OPERATION_SEND:
    case OPERATION_RECEIVE:
        return OTF2_REGION_ROLE_POINT2POINT;
    case OTF2_COLLECTIVE_OP_BARRIER:
        return OTF2_REGION_ROLE_COLL_OTHER;
    case OPERATION_UNKNOWN:
        return strstr(rest, "SendRecv") ? OTF2_REGION_ROLE_POINT2POINT
                                        : OTF2_REGION_ROLE_COLL_OTHER;
    default:
        return OTF2_REGION_ROLE_COLL_ALL2ALL;
    }
}

/* The collectives of one rank in one group, in the order of their posting. */
typedef struct {
    LibraryCall *at;
    size_t count;
} CallSequence;

/* A call with the number of the collective that it is a share in. */
typedef struct {
    size_t instance;
    LibraryCall *call;
} Share;

typedef VEC(Share) Shares;

typedef struct {
    Collection *job;
    GHashTable *communicators; /* the bytes of a name and members -> the communicator + 1 */
    Indices first_threads;     /* by process: the CPU thread that stands for it, + 1 */
} CallMatcher;

/* Alignment. */

static bool are_alike(const LibraryCall *a, const LibraryCall *b)
{
    return a->operation == b->operation && (a->sent == b->sent || !a->sent || !b->sent ||
                                            a->operation != OTF2_COLLECTIVE_OP_ALLREDUCE);
}

static bool has_root(const LibraryCall *call)
{
    return call->operation == OTF2_COLLECTIVE_OP_BCAST ||
           call->operation == OTF2_COLLECTIVE_OP_SCATTER ||
           call->operation == OTF2_COLLECTIVE_OP_GATHER ||
           call->operation == OTF2_COLLECTIVE_OP_REDUCE;
}

static int compare_doubles(const void *a, const void *b)
{
    return ORDER(*(const double *)a, *(const double *)b);
}

/*
 * Can call i of `own` be call i + shift of `model`? They must be alike, and but for one offset
 * between the clocks nearly all must overlap. Gives the size of that offset, or -1.
 */
static double offset_for(CallSequence model, CallSequence own, ptrdiff_t shift)
{
    const double slack = 100e3, drift = 200e-6;
    ptrdiff_t first = MAX(-shift, 0),
              end = MIN((ptrdiff_t)own.count, (ptrdiff_t)model.count - shift);
    if (2 * (end - first) <= (ptrdiff_t)own.count)
        return -1;
    auto_vec VEC(double) offsets = {0};
    for (ptrdiff_t i = first; i < end; i++) {
        if (!are_alike(&own.at[i], &model.at[i + shift]))
            return -1;
        if (!has_root(&own.at[i]))
            vec_push(&offsets, (double)(model.at[i + shift].end - own.at[i].end));
    }
    if (!offsets.count)
        return ABS((double)(model.at[first + shift].end - own.at[first].end));
    vec_sort(&offsets, compare_doubles);
    double offset = offsets.at[offsets.count / 2];
    double margin = slack + drift * ABS((double)(own.at[end - 1].end - own.at[first].posted));
    size_t apart = 0;
    for (ptrdiff_t i = first; i < end; i++) {
        const LibraryCall *a = &model.at[i + shift], *b = &own.at[i];
        apart += !has_root(b) && ((double)(a->posted - b->end) > offset + margin ||
                                  (double)(a->end - b->posted) < offset - margin);
    }
    return apart * 4 <= offsets.count ? ABS(offset) : -1;
}

/* Ranks with equally many calls have most likely recorded the same, whatever the clocks say. */
static bool find_shift(CallSequence model, CallSequence own, ptrdiff_t *shift)
{
    enum { REACH = 8 };
    *shift = 0;
    if (model.count == own.count && offset_for(model, own, 0) >= 0)
        return true;
    ptrdiff_t by_time = (ptrdiff_t)vec_bisect(&model, call, call->end < own.at->posted) -
                        (ptrdiff_t)vec_bisect(&own, call, call->end < model.at->posted);
    const ptrdiff_t guesses[] = {0, (ptrdiff_t)(model.count - own.count), by_time};
    double least = -1;
    for (size_t i = 0; i < G_N_ELEMENTS(guesses); i++) {
        for (ptrdiff_t tried = guesses[i] - REACH; tried <= guesses[i] + REACH; tried++) {
            double offset = offset_for(model, own, tried);
            if (offset >= 0 && (least < 0 || offset < least)) {
                least = offset;
                *shift = tried;
            }
        }
    }
    return least >= 0;
}

static bool is_numbered(CallSequence calls)
{
    for (size_t i = 0; i < calls.count; i++)
        if (calls.at[i].sequence <= (i ? calls.at[i - 1].sequence : 0))
            return false;
    return true;
}

/* By the producer's numbers, or else by order, or else where calls are missing by their times. */
static void align(CallSequence model, CallSequence own, Shares *shares)
{
    bool by_number = is_numbered(model) && is_numbered(own);
    ptrdiff_t shift = 0;
    bool by_order = !by_number && (model.at == own.at || find_shift(model, own, &shift));
    size_t next = 0;
    for (size_t i = 0; i < own.count; i++) {
        LibraryCall *call = &own.at[i];
        while (!by_order && next < model.count &&
               (by_number ? model.at[next].sequence < call->sequence
                          : model.at[next].end < call->posted))
            next++;
        next = by_order ? i + (size_t)shift : next;
        bool found = next < model.count && are_alike(&model.at[next], call) &&
                     (by_order || (by_number ? model.at[next].sequence == call->sequence
                                             : model.at[next].posted <= call->end));
        vec_push(shares, {found ? next++ : model.count + shares->count, call});
    }
}

/* Communicators. */

/* The threads of a process are one member, and each stream is one. */
static Ref member_of_call(CallMatcher *matcher, const LibraryCall *call)
{
    const Thread *thread = &matcher->job->threads.at[call->thread];
    if (thread->is_stream)
        return call->thread;
    Ref *first = &matcher->first_threads.at[thread->process];
    *first = *first ? *first : call->thread + 1;
    return *first - 1;
}

/* `key` has the name, and then the members. */
static Ref communicator_for(CallMatcher *matcher, const Words *key)
{
    g_autoptr(GBytes) bytes = g_bytes_new(key->at, key->count * sizeof *key->at);
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(matcher->communicators, bytes));
    if (!known) {
        Communicator made = {.name = (Ref)key->at[0]};
        vec_append(&made.threads, key->at + 1, key->count - 1);
        vec_push(&matcher->job->communicators, made);
        known = (guint)matcher->job->communicators.count;
        g_hash_table_insert(matcher->communicators, g_steal_pointer(&bytes),
                            GUINT_TO_POINTER(known));
    }
    return known - 1;
}

static int compare_shares(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    return ORDER(((const Share *)a)->instance, ((const Share *)b)->instance);
}

static void match_group(CallMatcher *matcher, LibraryCall *calls, size_t count)
{
    auto_vec VEC(CallSequence) ranks = {0};
    size_t longest = 0;
    for (size_t i = 0; i < count; i++) {
        if (!i || calls[i].rank != calls[i - 1].rank)
            vec_push(&ranks, {calls + i, 0});
        if (++vec_last(&ranks)->count > ranks.at[longest].count)
            longest = ranks.count - 1;
    }
    auto_vec Shares shares = {0};
    auto_vec Words key = {0};
    vec_each (own, &ranks)
        align(ranks.at[longest], *own, &shares);
    vec_sort_stably(&shares, compare_shares);
    for (size_t first = 0, end = 0; first < shares.count; first = end) {
        key.count = 0;
        vec_push(&key, calls->group);
        for (; end < shares.count && shares.at[end].instance == shares.at[first].instance; end++)
            vec_push(&key, member_of_call(matcher, shares.at[end].call));
        Ref comm = communicator_for(matcher, &key);
        matcher->job->remarks[REMARK_PARTIAL] += end - first < ranks.count ? end - first : 0;
        int64_t last = INT64_MIN;
        for (size_t i = first; i < end && !has_root(shares.at[i].call); i++)
            last = MAX(last, shares.at[i].call->posted);
        for (size_t i = first; i < end; i++) {
            shares.at[i].call->comm = comm;
            shares.at[i].call->done = MAX(last, shares.at[i].call->start);
        }
    }
}

static void match_message(CallMatcher *matcher, LibraryCall *send, LibraryCall *receive)
{
    bool upwards = send->rank < receive->rank;
    uint64_t words[] = {send->group, member_of_call(matcher, upwards ? send : receive),
                        member_of_call(matcher, upwards ? receive : send)};
    send->comm = receive->comm = communicator_for(matcher, &(Words){words, G_N_ELEMENTS(words), 0});
    send->sent = receive->sent = MAX(send->sent, receive->received);
    send->partner = upwards;
    receive->partner = !upwards;
    receive->done = MAX(receive->start, send->start);
}

/* The sends of one channel, and then its receives. */
static void match_channel(CallMatcher *matcher, LibraryCall *calls, size_t count)
{
    size_t sends = 0;
    while (sends < count && calls[sends].operation == OPERATION_SEND)
        sends++;
    size_t receives = count - sends, whole = MIN(sends, receives);
    LibraryCall *send = calls, *receive = calls + sends;
    /* What is left over may lie at either end of the profile. */
    for (size_t extra = sends - whole; whole && extra && send->end < receive->posted; extra--)
        send++;
    for (size_t extra = receives - whole; whole && extra && receive->end < send->posted; extra--)
        receive++;
    if (calls->rank == calls->peer)
        whole = 0;
    for (size_t i = 0; i < whole; i++)
        match_message(matcher, send + i, receive + i);
    matcher->job->remarks[REMARK_LONE_MESSAGE] += count - 2 * whole;
}

/* All collectives of a group are one channel. */
static Key channel_of_call(const LibraryCall *call)
{
    bool sends = call->operation == OPERATION_SEND;
    if (call->operation < OPERATION_SEND)
        return (Key){(uint64_t)call->group << 32, UINT64_MAX};
    return (Key){(uint64_t)call->group << 32 | call->tag,
                 (uint64_t)(sends ? call->rank : call->peer) << 32 |
                     (sends ? call->peer : call->rank)};
}

static int compare_calls(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    const LibraryCall *x = a, *y = b;
    int order = key_compare(channel_of_call(x), channel_of_call(y));
    if (!order)
        order = x->operation < OPERATION_SEND ? ORDER(x->rank, y->rank)
                                              : ORDER(x->operation, y->operation);
    return order ? order : ORDER(x->posted, y->posted);
}

static void add_records(Thread *threads, const LibraryCall *call, uint32_t request)
{
    Points *points = &threads[call->thread].points;
    bool blocks = call->poster == NO_REF, closes = call->done > call->start;
    if (call->operation == OPERATION_SEND) {
        vec_push(points, {call->start, call->sent, .other = call->partner, call->comm, call->tag,
                          EV_MPI_SEND});
    } else if (call->operation == OPERATION_RECEIVE) {
        vec_push(points, {call->done, call->sent, .other = call->partner, call->comm, call->tag,
                          EV_MPI_RECV, .closes = closes});
    } else {
        vec_push(blocks ? points : &threads[call->poster].points,
                 {call->posted, .tag = request,
                  .kind = blocks ? EV_MPI_COLLECTIVE_BEGIN : EV_NON_BLOCKING_COLLECTIVE_REQUEST});
        vec_push(points, {call->done, call->sent, call->received, .comm = call->comm, request,
                          blocks ? EV_MPI_COLLECTIVE_END : EV_NON_BLOCKING_COLLECTIVE_COMPLETE,
                          call->operation, closes});
    }
}

void operations_match(Collection *job)
{
    g_autoptr(GHashTable) communicators =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    CallMatcher matcher = {job, .communicators = communicators};
    LibraryCall *calls = job->library_calls.at;
    vec_pad(&matcher.first_threads, job->processes.count);
    vec_sort_stably(&job->library_calls, compare_calls);
    vec_each (call, &job->library_calls) {
        call->comm = NO_REF;
        call->done = call->start;
    }
    for (size_t first = 0, end = 0; first < job->library_calls.count; first = end) {
        while (end < job->library_calls.count &&
               key_equal(channel_of_call(&calls[end]), channel_of_call(&calls[first])))
            end++;
        if (calls[first].operation < OPERATION_SEND)
            match_group(&matcher, calls + first, end - first);
        else
            match_channel(&matcher, calls + first, end - first);
    }
    handoffs_find_waits(job);
    for (size_t i = 0; i < job->library_calls.count; i++)
        if (calls[i].comm != NO_REF)
            add_records(job->threads.at, &calls[i], (uint32_t)i + 1);
    handoffs_add_records(job);
    vec_free(&matcher.first_threads);
    vec_free(&job->library_calls);
}
