/* Effects that come before their causes, which shows that clocks disagree. */
#include "reports/check/check.h"
#include "survey/traffic.h"

#include <otf2/otf2.h>

/* A collective that some members have yet to report. */
typedef struct {
    uint64_t last_begin, members;
    Spot first_end;
} Meeting;

typedef struct {
    const Layout *layout;
    Findings *findings;
    uint64_t *largest;
    VEC(Meeting) meetings;
    Indices unused; /* places in `meetings` */
    Table places;   /* communicator and index -> a place in `meetings` + 1 */
} Search;

static void compare(const Search *search, Fault fault, uint64_t cause, const Spot *effect)
{
    if (effect->time >= cause)
        return;
    findings_add(search->findings, fault, 1, effect->location, effect->time);
    *search->largest = MAX(*search->largest, cause - effect->time);
}

/* The number of members, if none can end this collective before all have begun it; or else 0. */
static size_t meeting_size(const Layout *layout, const Operation *op)
{
    bool exchanges = op->collective_op == OTF2_COLLECTIVE_OP_ALLREDUCE ||
                     op->collective_op == OTF2_COLLECTIVE_OP_ALLGATHER ||
                     op->collective_op == OTF2_COLLECTIVE_OP_ALLTOALL;
    if (CHANNEL_TAG(op->channel) != ON_COMM || !op->post.kind ||
        (op->collective_op != OTF2_COLLECTIVE_OP_BARRIER && !(exchanges && op->bytes)))
        return 0;
    const Def *comm = defs_at(layout->defs, SPACE_COMM, CHANNEL_COMM(op->channel));
    const Def *group = defs_at(layout->defs, SPACE_GROUP, comm->words[COMM_GROUP]);
    return comm->kind == DEF_COMM ? group->count - GROUP_MEMBERS : 0;
}

static void meet(Search *search, const Operation *op)
{
    size_t size = meeting_size(search->layout, op);
    if (!size)
        return;
    Key key = {op->channel.b, op->index};
    size_t place = table_get(&search->places, key);
    if (!place) {
        place = 1 + (search->unused.count ? search->unused.at[--search->unused.count]
                                          : search->meetings.count);
        table_set(&search->places, key, place);
    }
    vec_pad(&search->meetings, place);
    Meeting *meeting = &search->meetings.at[place - 1];
    meeting->last_begin = MAX(meeting->last_begin, op->post.time);
    if (!meeting->members || op->done.time < meeting->first_end.time)
        meeting->first_end = op->done;
    if (++meeting->members < size)
        return;
    compare(search, FAULT_EARLY_COLLECTIVE, meeting->last_begin, &meeting->first_end);
    *meeting = (Meeting){0};
    table_set(&search->places, key, 0);
    vec_push(&search->unused, (uint32_t)place - 1);
}

static bool sweep(Search *search, Traffic *traffic, GError **error)
{
    while (!traffic->ended) {
        Moment now;
        if (!traffic_step(traffic, &now, error))
            return false;
        traffic_feed(traffic, &now, 0);
        for (Transfer transfer; traffic_take(traffic, &transfer);) {
            if (transfer.send.type == OP_COLLECTIVE)
                meet(search, &transfer.send);
            else if (transfer.send.numbered && transfer.receive.numbered)
                compare(search, FAULT_EARLY_RECEIVE, transfer.send.post.time,
                        &transfer.receive.done);
        }
    }
    return true;
}

bool find_skew(View *view, Findings *findings, uint64_t *largest, GError **error)
{
    Search search = {view_layout(view), findings, .largest = largest};
    g_auto(Traffic) traffic = {.timeline.view = view};
    traffic_begin(&traffic);
    /* Sends that nothing receives would all wait in memory until the end. */
    if (findings->of[FAULT_UNHEARD_SEND].count)
        traffic.timeline.skips[EV_MPI_SEND] = traffic.timeline.skips[EV_MPI_ISEND] = true;
    *largest = 0;
    bool ok = sweep(&search, &traffic, error);
    vec_free(&search.meetings);
    vec_free(&search.unused);
    table_clear(&search.places);
    return ok;
}
