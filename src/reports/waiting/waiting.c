#include "reports/waiting/waiting.h"

#include "reports/grid.h"

#include <otf2/otf2.h>

enum { FEWEST_PIECES = 1 << 14 };

/* One collective, while its members' operations come in. */
typedef VEC(Operation) Meeting;

typedef struct {
    Exchange exchange;
    Waiting *result;
    const Layout *layout;
    Table path_index; /* a path and a cause -> a place in `by_path` + 1 */
    VEC(Meeting) meetings;
    Indices unused;      /* places in `meetings` */
    Table meeting_index; /* a communicator and an index -> such a place + 1 */
    size_t pieces, pieces_due;
} Sweep;

/* A call that waits for several partners at once waits for the last of them, once. */
static void note_wait(Call *call, uint64_t until, Cause cause, Ref culprit)
{
    Delay *delay = &call->delays[cause == CAUSE_LATE_RECEIVER];
    if (call->blocks && until > call->start && until - call->start > delay->ticks)
        *delay = (Delay){until - call->start, cause, culprit};
}

static void charge(Sweep *sweep, const Call *call, const Delay *delay, uint64_t ticks)
{
    Waiting *result = sweep->result;
    Key key = {call->path, delay->cause}, when = {call->start, call->location};
    size_t place = table_get(&sweep->path_index, key);
    if (!place) {
        vec_push(&result->by_path, {.first = when, .path = call->path, .cause = delay->cause});
        table_set(&sweep->path_index, key, place = result->by_path.count);
    }
    PathWaits *row = &result->by_path.at[place - 1];
    spans_add(&row->waits, (Spans){ticks, 1, ticks});
    if (key_compare(when, row->first) < 0)
        row->first = when;
    Ref victim = sweep->layout->places.at[call->location].rank;
    Ref culprit = sweep->layout->places.at[delay->culprit].rank;
    if (victim != NO_REF)
        result->ranks.at[victim].waited += ticks;
    if (culprit != NO_REF)
        result->ranks.at[culprit].caused += ticks;
}

/* A late receiver is charged only with the time that the call would not have waited anyway. */
static void settle(void *sweep, const Call *call)
{
    const Delay *delays = call->delays;
    if (delays[0].ticks)
        charge(sweep, call, &delays[0], delays[0].ticks);
    if (delays[1].ticks > delays[0].ticks)
        charge(sweep, call, &delays[1], delays[1].ticks - delays[0].ticks);
}

static void check_order(Waiting *result, Fault fault, uint64_t cause, const EventRef *effect)
{
    if (effect->time >= cause)
        return;
    faults_add(&result->early, fault, 1, effect->location, effect->time);
    result->skew = MAX(result->skew, cause - effect->time);
}

static void judge_message(Sweep *sweep, const Operation *send, const Operation *receive)
{
    const Exchange *exchange = &sweep->exchange;
    sweep->result->messages++;
    sweep->result->impossible += receive->done.time < send->post.time;
    check_order(sweep->result, FAULT_EARLY_RECEIVE, send->post.time, &receive->done);
    uint64_t sent = exchange_call(exchange, &send->post)->start;
    note_wait(exchange_call(exchange, &receive->done), MIN(sent, receive->done.time),
              CAUSE_LATE_SENDER, send->post.location);
    if (!send->done.kind)
        return;
    /* A send that ends before its receive is posted was buffered, and did not wait. */
    Call *call = exchange_call(exchange, &send->done);
    const EventRef *post = receive->post.kind ? &receive->post : &receive->done;
    uint64_t posted = exchange_call(exchange, post)->start;
    if (posted < (send->done.kind == EV_MPI_SEND ? call->end : send->done.time))
        note_wait(call, posted, CAUSE_LATE_RECEIVER, post->location);
}

static Cause cause_of(uint8_t collective_op)
{
    switch (collective_op) {
    case OTF2_COLLECTIVE_OP_BARRIER:
        return CAUSE_BARRIER;
    case OTF2_COLLECTIVE_OP_ALLGATHER:
    case OTF2_COLLECTIVE_OP_ALLTOALL:
    case OTF2_COLLECTIVE_OP_ALLREDUCE:
    case OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK:
    case OTF2_COLLECTIVE_OP_ALLGATHERV:
    case OTF2_COLLECTIVE_OP_ALLTOALLV:
    case OTF2_COLLECTIVE_OP_ALLTOALLW:
    case OTF2_COLLECTIVE_OP_REDUCE_SCATTER:
        return CAUSE_ALL_TO_ALL;
    case OTF2_COLLECTIVE_OP_BCAST:
    case OTF2_COLLECTIVE_OP_SCATTER:
    case OTF2_COLLECTIVE_OP_SCATTERV:
        return CAUSE_LATE_ROOT;
    case OTF2_COLLECTIVE_OP_GATHER:
    case OTF2_COLLECTIVE_OP_GATHERV:
    case OTF2_COLLECTIVE_OP_REDUCE:
        return CAUSE_EARLY_ROOT;
    default:
        return CAUSE_OTHER_COLLECTIVE;
    }
}

static Call *arrival_of(const Sweep *sweep, const Operation *op)
{
    return exchange_call(&sweep->exchange, op->post.kind ? &op->post : &op->done);
}

static const Operation *find_root(const Sweep *sweep, const Meeting *meeting)
{
    const LocationInfo *places = sweep->layout->places.at;
    /* On an inter-communicator, only the other group names the root. */
    Ref root = NO_REF;
    for (size_t i = 0; i < meeting->count && root == NO_REF; i++)
        root = meeting->at[i].root;
    vec_each (op, meeting)
        if (root != NO_REF && places[op->done.location].process == places[root].process)
            return op;
    return NULL;
}

static void judge_collective(Sweep *sweep, const Meeting *meeting)
{
    uint8_t kind = meeting->at[0].collective_op;
    Cause cause = cause_of(kind);
    const Operation *root = find_root(sweep, meeting), *late = meeting->at;
    vec_each (op, meeting)
        if (arrival_of(sweep, op)->start > arrival_of(sweep, late)->start)
            late = op;
    if (cause == CAUSE_LATE_ROOT)
        late = root;
    /* Other operations may let a member go before the one that is late has come. */
    bool binds = cause == CAUSE_BARRIER || kind == OTF2_COLLECTIVE_OP_ALLREDUCE;
    bool impossible = false;
    for (const Operation *op = meeting->at; late && op < meeting->at + meeting->count; op++) {
        uint64_t until = arrival_of(sweep, late)->start;
        bool left = op->done.time < until;
        impossible |= left && binds;
        if (op == late || (left && !binds) || (cause == CAUSE_EARLY_ROOT && op != root))
            continue;
        Call *call = op->done.kind == EV_MPI_COLLECTIVE_END
                         ? arrival_of(sweep, op)
                         : exchange_call(&sweep->exchange, &op->done);
        note_wait(call, MIN(until, op->done.time), cause, late->done.location);
    }
    sweep->result->collectives++;
    sweep->result->impossible += impossible;
}

/* Can it end only when all members of its communicator have begun it? */
static bool needs_all(const Defs *defs, const Operation *op)
{
    bool exchanges = op->collective_op == OTF2_COLLECTIVE_OP_ALLREDUCE ||
                     op->collective_op == OTF2_COLLECTIVE_OP_ALLGATHER ||
                     op->collective_op == OTF2_COLLECTIVE_OP_ALLTOALL;
    return (op->collective_op == OTF2_COLLECTIVE_OP_BARRIER || (exchanges && op->bytes)) &&
           defs_at(defs, SPACE_COMM, CHANNEL_COMM(op->channel))->kind == DEF_COMM;
}

static void check_collective(Sweep *sweep, const Meeting *meeting)
{
    uint64_t last_begin = 0;
    const EventRef *first_end = &meeting->at[0].done;
    vec_each (op, meeting) {
        if (!op->post.kind || !needs_all(sweep->layout->defs, op))
            return;
        last_begin = MAX(last_begin, op->post.time);
        if (op->done.time < first_end->time)
            first_end = &op->done;
    }
    check_order(sweep->result, FAULT_EARLY_COLLECTIVE, last_begin, first_end);
}

static size_t count_members(const Defs *defs, Ref comm)
{
    const Def *def = defs_at(defs, SPACE_COMM, comm);
    size_t count = defs_at(defs, SPACE_GROUP, def->words[COMM_GROUP])->count - GROUP_MEMBERS;
    if (def->kind == DEF_INTER_COMM)
        count += defs_at(defs, SPACE_GROUP, def->words[COMM_OTHER_GROUP])->count - GROUP_MEMBERS;
    return count;
}

static void end_meeting(Sweep *sweep, Meeting *meeting)
{
    vec_each (op, meeting)
        exchange_release(&sweep->exchange, op);
    sweep->exchange.held -= meeting->count;
    meeting->count = 0;
}

/* False if the operation is not kept for the other members. */
static bool join_meeting(Sweep *sweep, const Operation *op)
{
    size_t members = count_members(sweep->layout->defs, CHANNEL_COMM(op->channel));
    if (members < 2 || CHANNEL_FROM(op->channel) != NO_REF)
        return false;
    if (exchange_lacks_members(&sweep->exchange, op, members)) {
        sweep->result->lone_collectives++;
        return false;
    }
    Key key = {op->channel.b, op->index};
    size_t place = table_get(&sweep->meeting_index, key);
    if (!place) {
        place = sweep->unused.count ? sweep->unused.at[--sweep->unused.count]
                                    : sweep->meetings.count + 1;
        vec_pad(&sweep->meetings, place);
        table_set(&sweep->meeting_index, key, place);
    }
    Meeting *meeting = &sweep->meetings.at[place - 1];
    vec_push(meeting, *op);
    sweep->exchange.held++;
    if (meeting->count == members) {
        judge_collective(sweep, meeting);
        check_collective(sweep, meeting);
        end_meeting(sweep, meeting);
        table_set(&sweep->meeting_index, key, 0);
        vec_push(&sweep->unused, (uint32_t)place);
    }
    return true;
}

static void join_pieces(Sweep *sweep, const Words *open, uint64_t now)
{
    sweep->pieces = 0;
    vec_each (rank, &sweep->result->ranks) {
        for (Queue queue = 0; queue < QUEUE_COUNT; queue++) {
            pieces_join(&rank->queues[queue].pieces, open, now);
            sweep->pieces += rank->queues[queue].pieces.count;
        }
    }
    /* Each round looks at all that is open, so as much that is new has to come between two. */
    sweep->pieces_due = 2 * sweep->pieces + FEWEST_PIECES + open->count +
                        sweep->exchange.calls.count + sweep->exchange.callers.count;
}

static void note_stay(Sweep *sweep, const Stay *stay)
{
    QueueUse *use = &sweep->result->ranks.at[stay->rank].queues[stay->queue];
    uint64_t ticks = stay->to - stay->from;
    spans_add(&use->stays, (Spans){ticks, 1, ticks});
    if (!ticks)
        return;
    pieces_add(&use->pieces, stay->from, stay->to);
    sweep->pieces += 2;
    if (sweep->pieces >= sweep->pieces_due) {
        auto_vec Words open = {0};
        exchange_open_times(&sweep->exchange, &open);
        join_pieces(sweep, &open, sweep->exchange.now);
    }
}

static void take(Sweep *sweep, const Transfer *transfer)
{
    const Operation *send = &transfer->send, *receive = &transfer->receive;
    Stay stay;
    if (send->type == OP_COLLECTIVE && join_meeting(sweep, send))
        return;
    if (stay_of(&sweep->exchange, transfer, &stay))
        note_stay(sweep, &stay);
    if (send->post.kind && receive->done.kind)
        judge_message(sweep, send, receive);
    else if (receive->done.kind)
        sweep->result->lone_receives++;
    else if (send->type == OP_SEND)
        sweep->result->lone_sends++;
    exchange_release(&sweep->exchange, send);
    exchange_release(&sweep->exchange, receive);
}

static int compare_rows(const void *a, const void *b)
{
    const PathWaits *x = a, *y = b;
    int order = key_compare(x->first, y->first);
    return order ? order : ORDER(x->cause, y->cause);
}

static void finish(Sweep *sweep)
{
    Waiting *result = sweep->result;
    Exchange *exchange = &sweep->exchange;
    vec_each (meeting, &sweep->meetings) {
        result->lone_collectives += meeting->count;
        end_meeting(sweep, meeting);
        vec_free(meeting);
    }
    join_pieces(sweep, &(Words){0}, UINT64_MAX);
    for (size_t location = 0; location < exchange->callers.count; location++) {
        const Caller *caller = &exchange->callers.at[location];
        Ref rank = sweep->layout->places.at[location].rank;
        if (caller->has_comm && rank != NO_REF)
            result->ranks.at[rank].time += caller->last - caller->first;
    }
    vec_sort(&result->by_path, compare_rows);
    result->bare_records = exchange->bare_records;
    result->paths = exchange->paths;
    exchange->paths = (CallPaths){0};
    exchange_clear(exchange);
    table_clear(&sweep->path_index);
    table_clear(&sweep->meeting_index);
    vec_free(&sweep->meetings);
    vec_free(&sweep->unused);
}

static bool run_sweep(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    Sweep sweep = {.exchange = {view, settle, .data = &sweep}, result, .layout = view_layout(view)};
    vec_pad(&sweep.result->ranks, layout_rank_count(sweep.layout));
    Transfer transfer;
    bool ok, more;
    while ((ok = exchange_next(&sweep.exchange, &transfer, &more, error)) && more)
        take(&sweep, &transfer);
    finish(&sweep);
    return ok;
}

static void clear_waiting(void *result)
{
    Waiting *waiting = result;
    vec_each (rank, &waiting->ranks)
        for (Queue queue = 0; queue < QUEUE_COUNT; queue++)
            vec_free(&rank->queues[queue].pieces);
    vec_free(&waiting->ranks);
    vec_free(&waiting->by_path);
    vec_free(&waiting->paths);
}

const Waiting *view_waiting(View *view, GError **error)
{
    static const Memo memo = {sizeof(Waiting), run_sweep, clear_waiting};
    return view_memo(view, &memo, error);
}

void waiting_append_doubts(const Waiting *waiting, GString *text)
{
    if (waiting->lone_sends || waiting->lone_receives)
        report_say(text,
                   "Left out, as their other end is not in the trace: %s send%s and %s receive%s.",
                   show_count(waiting->lone_sends).text, plural(waiting->lone_sends),
                   show_count(waiting->lone_receives).text, plural(waiting->lone_receives));
    if (waiting->impossible)
        report_say(text,
                   "The clocks disagree: %s operation%s ended before a partner began. Times are "
                   "cut off where the waiting call ends; the step \"sync\" corrects the clocks.",
                   show_count(waiting->impossible).text, plural(waiting->impossible));
}
