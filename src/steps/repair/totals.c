/* What all processes have recorded of each channel, and so which operations are whole. */
#include "steps/repair/repair.h"
#include "trace/timeline.h"

#include <otf2/otf2.h>

static bool is_message(EventKind kind)
{
    return kind == EV_MPI_SEND || kind == EV_MPI_ISEND || kind == EV_MPI_RECV ||
           kind == EV_MPI_IRECV;
}

static EventKind any_kind(const Operation *op)
{
    return op->post.kind ? op->post.kind : op->done.kind;
}

/* The faults that show without a look at other processes. */
static Fault judge_alone(const Operation *op)
{
    uint16_t classes = event_kinds[any_kind(op)].classes;
    if (op->type != OP_LOCAL || (op->done.kind == EV_MPI_REQUEST_CANCELLED && op->post.kind))
        return FAULT_COUNT;
    if (is_message(op->post.kind) || is_message(op->done.kind))
        return FAULT_NO_PEER;
    /* A one-sided transfer is complete in itself, and not every producer records its end. */
    if ((op->post.kind && op->done.kind) || classes == CLASS_RMA)
        return FAULT_COUNT;
    return classes & CLASS_COLLECTIVE ? FAULT_PARTIAL_COLLECTIVE : FAULT_LONE_REQUEST;
}

bool operation_lacks_partner(const Operation *op)
{
    return op->type != OP_LOCAL && !(op->post.kind && op->done.kind);
}

static void count_event(ProcessTotals *own, const Event *event)
{
    const EventKindInfo *info = &event_kinds[event->kind];
    if (info->role == ROLE_OPEN)
        table_add(&own->scopes, (Key){info->closer, 0}, 1);
    else if (info->role == ROLE_CLOSE)
        table_add(&own->scopes, (Key){event->kind, 0}, UINT64_MAX);
    else
        own->switches_tasks = true;
}

static bool count_events(View *view, Timeline *timeline, Pairing *pairing, ProcessTotals *own,
                         GError **error)
{
    const Layout *layout = view_layout(view);
    for (bool ended = false; !ended;) {
        MergedEvent now;
        if (!timeline_next(timeline, &now, error))
            return false;
        ended = !now.event;
        if (ended)
            pairing_finish(pairing);
        else if (event_is_paired(now.event))
            pairing_feed(pairing, layout, now.batch, now.event, now.location, now.ordinal, 0);
        else
            count_event(own, now.event);
        for (const Operation *op; (op = pairing_next(pairing));)
            own->needs_scan |= judge_alone(op) != FAULT_COUNT || operation_lacks_partner(op);
    }
    return true;
}

typedef struct {
    View *view;
    OperationTotals *totals;
} OperationCounting;

static bool count_process(void *data, size_t process, GError **error)
{
    const OperationCounting *counting = data;
    View *input = counting->view->input;
    const LocationInfo *places = view_layout(input)->places.at;
    if (places[process].process != process)
        return true;
    g_auto(Timeline) timeline = {.view = input};
    for (EventKind kind = 0; kind < EV_LIMIT; kind++)
        timeline.skips[kind] =
            event_kinds[kind].role == ROLE_NONE && !event_switches_task(&(Event){.kind = kind});
    for (Ref location = (Ref)process; location != NO_REF; location = places[location].next)
        timeline_add(&timeline, location);
    ProcessTotals *own = &counting->totals->processes.at[process];
    Pairing pairing = {0};
    bool ok = count_events(input, &timeline, &pairing, own, error);
    memcpy(own->counts, pairing.counts, sizeof own->counts);
    memset(pairing.counts, 0, sizeof own->counts);
    state_clear(&pairing, sizeof pairing, pairing_visit);
    return ok;
}

static uint64_t comm_of(const Defs *defs, Key channel)
{
    return CHANNEL_TAG(channel) == ON_WINDOW
               ? defs_word(defs, SPACE_WINDOW, CHANNEL_COMM(channel), WINDOW_COMM)
               : CHANNEL_COMM(channel);
}

/* The fewest operations of a collective channel that any member has; all, if it lists none. */
static uint64_t count_whole(OperationTotals *totals, const Layout *layout, Key channel)
{
    uint64_t comm = comm_of(layout->defs, channel), fewest = UINT64_MAX - 1;
    uint64_t paradigm = layout_paradigm(layout, comm);
    const Def *def = defs_at(layout->defs, SPACE_COMM, comm);
    /* The windows of accelerators list streams, which never take part. */
    if (CHANNEL_TAG(channel) == ON_WINDOW && paradigm != OTF2_PARADIGM_MPI &&
        paradigm != OTF2_PARADIGM_SHMEM)
        return fewest;
    for (int side = 0; side <= (def->kind == DEF_INTER_COMM); side++) {
        const Def *group =
            defs_at(layout->defs, SPACE_GROUP, def->words[side ? COMM_OTHER_GROUP : COMM_GROUP]);
        for (size_t place = 0; place < group->count - GROUP_MEMBERS; place++) {
            Ref process = layout->places.at[layout_member(layout, group, place)].process;
            table_set(&totals->members, (Key){channel.b, process}, 1);
            fewest = MIN(fewest, table_get(&totals->processes.at[process].counts[0], channel));
        }
    }
    return fewest;
}

/* Missing receives are the producer's doing only if some would be on a location that is intact. */
static bool lacks_receives(const OperationTotals *totals, const Repair *repair)
{
    if (totals->totals[1].count)
        return false;
    table_each (entry, &totals->totals[0])
        if (!repair->cut_short.at[CHANNEL_TO(entry->key)])
            return true;
    return false;
}

static void add_up(OperationTotals *totals, const Layout *layout)
{
    vec_each (process, &totals->processes) {
        for (int side = 0; side < 2; side++) {
            table_each (entry, &process->counts[side]) {
                if (CHANNEL_TO(entry->key) != NO_REF)
                    table_add(&totals->totals[side], entry->key, entry->value);
                else if (!table_get(&totals->collectives, entry->key))
                    table_set(&totals->collectives, entry->key,
                              count_whole(totals, layout, entry->key) + 1);
            }
        }
    }
}

/* `index` counts the process's operations on the channel. */
static Fault judge_numbered(const OperationTotals *totals, Ref process, Key channel, bool receives,
                            uint64_t index)
{
    if (CHANNEL_TO(channel) != NO_REF) {
        if (index < table_get(&totals->totals[!receives], channel))
            return FAULT_COUNT;
        return receives                 ? FAULT_LONE_RECEIVE
               : totals->lacks_receives ? FAULT_UNRECORDED_RECEIVE
                                        : FAULT_LONE_SEND;
    }
    uint64_t whole = table_get(&totals->collectives, channel);
    bool is_whole = whole == UINT64_MAX ||
                    (index + 1 < whole && table_get(&totals->members, (Key){channel.b, process}));
    return is_whole ? FAULT_COUNT : FAULT_PARTIAL_COLLECTIVE;
}

/* If a process's last operation on each channel is whole, so are the others. */
static void find_surplus(OperationTotals *totals)
{
    for (Ref process = 0; process < totals->processes.count; process++) {
        ProcessTotals *own = &totals->processes.at[process];
        for (int side = 0; side < 2; side++) {
            table_each (entry, &own->counts[side])
                own->needs_scan |= judge_numbered(totals, process, entry->key, side,
                                                  entry->value - 1) != FAULT_COUNT;
            table_clear(&own->counts[side]);
        }
    }
}

static bool compute_totals(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    OperationTotals *totals = result;
    vec_pad(&totals->processes, view_location_count(view));
    if (!pool_for("totals", totals->processes.count, count_process,
                  &(OperationCounting){view, totals}, error))
        return false;
    add_up(totals, view_layout(view->input));
    totals->lacks_receives = lacks_receives(totals, view->data);
    find_surplus(totals);
    return true;
}

static void clear_totals(void *result)
{
    OperationTotals *totals = result;
    for (int side = 0; side < 2; side++) {
        vec_each (process, &totals->processes)
            table_clear(&process->counts[side]);
        table_clear(&totals->totals[side]);
    }
    vec_each (process, &totals->processes)
        table_clear(&process->scopes);
    vec_free(&totals->processes);
    table_clear(&totals->collectives);
    table_clear(&totals->members);
}

const OperationTotals *operation_totals(View *view, GError **error)
{
    static const Memo memo = {sizeof(OperationTotals), compute_totals, clear_totals};
    return view_memo(view, &memo, error);
}

Fault totals_judge(const OperationTotals *totals, const Layout *layout, const Operation *op)
{
    if (op->type != OP_LOCAL)
        return judge_numbered(totals, layout->places.at[operation_first(op)->location].process,
                              op->channel, op->type == OP_RECEIVE, op->index);
    return judge_alone(op);
}
