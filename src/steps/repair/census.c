/* What all parties have recorded of each channel, and so which operations are whole. */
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

/* The faults that show without a look at other parties. */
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

static void count_event(PartyCensus *own, const Event *event)
{
    const EventKindInfo *info = &event_kinds[event->kind];
    if (info->role == ROLE_OPEN)
        table_add(&own->scopes, (Key){info->closer, 0}, 1);
    else if (info->role == ROLE_CLOSE)
        table_add(&own->scopes, (Key){event->kind, 0}, UINT64_MAX);
    else
        own->switches_tasks = true;
}

static bool count_events(View *view, Timeline *timeline, Pairing *pairing, PartyCensus *own,
                         GError **error)
{
    const Layout *layout = view_layout(view);
    for (bool ended = false; !ended;) {
        Moment now;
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
            own->needs_walk |= judge_alone(op) != FAULT_COUNT || operation_lacks_partner(op);
    }
    return true;
}

typedef struct {
    View *view;
    Census *census;
} Counting;

static bool count_party(void *data, size_t party, GError **error)
{
    const Counting *counting = data;
    View *input = counting->view->input;
    const Place *places = view_layout(input)->places.at;
    if (places[party].party != party)
        return true;
    g_auto(Timeline) timeline = {.view = input};
    for (EventKind kind = 0; kind < EV_LIMIT; kind++)
        timeline.skips[kind] =
            event_kinds[kind].role == ROLE_NONE && !event_switches_task(&(Event){.kind = kind});
    for (Ref location = (Ref)party; location != NO_REF; location = places[location].next)
        timeline_add(&timeline, location);
    PartyCensus *own = &counting->census->parties.at[party];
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
static uint64_t count_whole(Census *census, const Layout *layout, Key channel)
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
            Ref party = layout->places.at[layout_member(layout, group, place)].party;
            table_set(&census->members, (Key){channel.b, party}, 1);
            fewest = MIN(fewest, table_get(&census->parties.at[party].counts[0], channel));
        }
    }
    return fewest;
}

/* Missing receives are the producer's doing only if some would be on a location that is intact. */
static bool is_deaf(const Census *census, const Repair *repair)
{
    if (census->totals[1].count)
        return false;
    table_each (entry, &census->totals[0])
        if (!repair->cut_short.at[CHANNEL_TO(entry->key)])
            return true;
    return false;
}

static void add_up(Census *census, const Layout *layout)
{
    vec_each (party, &census->parties) {
        for (int side = 0; side < 2; side++) {
            table_each (entry, &party->counts[side]) {
                if (CHANNEL_TO(entry->key) != NO_REF)
                    table_add(&census->totals[side], entry->key, entry->value);
                else if (!table_get(&census->collectives, entry->key))
                    table_set(&census->collectives, entry->key,
                              count_whole(census, layout, entry->key) + 1);
            }
        }
    }
}

/* `index` counts the party's operations on the channel. */
static Fault judge_numbered(const Census *census, Ref party, Key channel, bool receives,
                            uint64_t index)
{
    if (CHANNEL_TO(channel) != NO_REF) {
        if (index < table_get(&census->totals[!receives], channel))
            return FAULT_COUNT;
        return receives ? FAULT_LONE_RECEIVE : census->deaf ? FAULT_UNHEARD_SEND : FAULT_LONE_SEND;
    }
    uint64_t whole = table_get(&census->collectives, channel);
    bool is_whole = whole == UINT64_MAX ||
                    (index + 1 < whole && table_get(&census->members, (Key){channel.b, party}));
    return is_whole ? FAULT_COUNT : FAULT_PARTIAL_COLLECTIVE;
}

/* If a party's last operation on each channel is whole, so are the others. */
static void find_surplus(Census *census)
{
    for (Ref party = 0; party < census->parties.count; party++) {
        PartyCensus *own = &census->parties.at[party];
        for (int side = 0; side < 2; side++) {
            table_each (entry, &own->counts[side])
                own->needs_walk |= judge_numbered(census, party, entry->key, side,
                                                  entry->value - 1) != FAULT_COUNT;
            table_clear(&own->counts[side]);
        }
    }
}

static bool compute_census(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    Census *census = result;
    vec_pad(&census->parties, view_location_count(view));
    if (!pool_for("census", census->parties.count, count_party, &(Counting){view, census}, error))
        return false;
    add_up(census, view_layout(view->input));
    census->deaf = is_deaf(census, view->data);
    find_surplus(census);
    return true;
}

static void clear_census(void *result)
{
    Census *census = result;
    for (int side = 0; side < 2; side++) {
        vec_each (party, &census->parties)
            table_clear(&party->counts[side]);
        table_clear(&census->totals[side]);
    }
    vec_each (party, &census->parties)
        table_clear(&party->scopes);
    vec_free(&census->parties);
    table_clear(&census->collectives);
    table_clear(&census->members);
}

const Census *census_of(View *view, GError **error)
{
    static const Memo memo = {sizeof(Census), compute_census, clear_census};
    return view_memo(view, &memo, error);
}

Fault census_judge(const Census *census, const Layout *layout, const Operation *op)
{
    if (op->type != OP_LOCAL)
        return judge_numbered(census, layout->places.at[operation_first(op)->location].party,
                              op->channel, op->type == OP_RECEIVE, op->index);
    return judge_alone(op);
}
