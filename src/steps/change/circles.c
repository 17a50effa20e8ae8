#include "steps/change/circles.h"

#include "survey/operations.h"

#include <otf2/otf2.h>

static const Def *comm_of(const Defs *defs, Key channel)
{
    uint64_t comm = CHANNEL_COMM(channel);
    if (CHANNEL_TAG(channel) == ON_WINDOW)
        comm = defs_word(defs, SPACE_WINDOW, comm, WINDOW_COMM);
    return defs_at(defs, SPACE_COMM, comm);
}

/* `totals` has the number of collectives for each pair of an entry of `channels` and a process. */
typedef struct {
    Table channels, totals;
    Table sends, receives;
} Census;

static void count_process(Census *census, Circles *circles, View *view, const Index *index,
                          Ref process)
{
    Table totals[2] = {0};
    process_totals(view, index, process, totals);
    if (totals[0].count || totals[1].count)
        vec_push(&circles->processes, process);
    table_each (entry, &totals[0]) {
        if (CHANNEL_TO(entry->key) != NO_REF) {
            table_set(&census->sends, entry->key, entry->value);
        } else if (CHANNEL_FROM(entry->key) == NO_REF) {
            table_set(&census->channels, entry->key, 1);
            table_set(&census->totals, (Key){entry->key.b, process}, entry->value);
        }
    }
    table_each (entry, &totals[1])
        table_set(&census->receives, entry->key, entry->value);
    table_clear(&totals[0]);
    table_clear(&totals[1]);
}

/* Seats the members in the order of their ranks, which is what a scan follows. */
static void seat_members(Circles *circles, Census *census, Key channel, const Def *comm,
                         bool second)
{
    const Layout *layout = circles->layout;
    const Def *group =
        defs_at(layout->defs, SPACE_GROUP, comm->words[second ? COMM_OTHER_GROUP : COMM_GROUP]);
    Ref base = (Ref)circles->all.count - second;
    Circle circle = {circles->seats.count, 0, base + (comm->kind == DEF_INTER_COMM && !second)};
    size_t members =
        group->words[GROUP_TYPE] == OTF2_GROUP_TYPE_COMM_GROUP ? group->count - GROUP_MEMBERS : 0;
    for (size_t i = 0; i < members; i++) {
        Ref process = layout->places.at[layout_member(layout, group, i)].process;
        uint64_t total = table_set(&census->totals, (Key){channel.b, process}, 0);
        if (!total)
            continue;
        vec_push(&circles->seats, {total, process});
        table_set(&circles->places, (Key){base, process}, 2 * (uint64_t)circle.size++ + second + 1);
    }
    vec_push(&circles->all, circle);
}

void circles_find(Circles *circles, View *view, const Index *index)
{
    const Layout *layout = circles->layout = view_layout(view);
    Census census = {0};
    for (Ref location = 0; location < layout->places.count; location++)
        if (layout->places.at[location].process == location)
            count_process(&census, circles, view, index, location);
    table_each (entry, &census.sends) {
        uint64_t received = table_get(&census.receives, entry->key);
        vec_push(&circles->all, {circles->seats.count, 1, NO_REF});
        vec_push(&circles->seats, {MIN(entry->value, received), CHANNEL_FROM(entry->key)});
        entry->value = circles->all.count;
    }
    circles->by_channel = census.sends;
    table_each (entry, &census.channels) {
        const Def *comm = comm_of(layout->defs, entry->key);
        table_set(&circles->by_channel, entry->key, circles->all.count + 1);
        seat_members(circles, &census, entry->key, comm, false);
        if (comm->kind == DEF_INTER_COMM)
            seat_members(circles, &census, entry->key, comm, true);
    }
    table_clear(&census.channels);
    table_clear(&census.totals);
    table_clear(&census.receives);
}

void circles_clear(Circles *circles)
{
    vec_free(&circles->all);
    vec_free(&circles->seats);
    vec_free(&circles->processes);
    table_clear(&circles->by_channel);
    table_clear(&circles->places);
}

/* How data flows in a collective. */
typedef enum { FLOW_UNKNOWN, FLOW_FROM_ROOT, FLOW_TO_ROOT, FLOW_AMONG_ALL, FLOW_UPWARDS } Flow;

/* The records of MPI_Alltoallv and MPI_Alltoallw do not say which pairs have exchanged data. */
static Flow flow_of(uint8_t collective_op)
{
    switch (collective_op) {
    case OTF2_COLLECTIVE_OP_BCAST:
    case OTF2_COLLECTIVE_OP_SCATTER:
    case OTF2_COLLECTIVE_OP_SCATTERV:
        return FLOW_FROM_ROOT;
    case OTF2_COLLECTIVE_OP_GATHER:
    case OTF2_COLLECTIVE_OP_GATHERV:
    case OTF2_COLLECTIVE_OP_REDUCE:
        return FLOW_TO_ROOT;
    case OTF2_COLLECTIVE_OP_BARRIER:
    case OTF2_COLLECTIVE_OP_ALLGATHER:
    case OTF2_COLLECTIVE_OP_ALLGATHERV:
    case OTF2_COLLECTIVE_OP_ALLTOALL:
    case OTF2_COLLECTIVE_OP_ALLREDUCE:
    case OTF2_COLLECTIVE_OP_REDUCE_SCATTER:
    case OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK:
        return FLOW_AMONG_ALL;
    case OTF2_COLLECTIVE_OP_SCAN:
    case OTF2_COLLECTIVE_OP_EXSCAN:
        return FLOW_UPWARDS;
    default:
        return FLOW_UNKNOWN;
    }
}

/* The process's own circle and its place there. */
static Part find_seat(const Circles *circles, Ref base, Ref process)
{
    uint64_t found = table_get(&circles->places, (Key){base, process});
    if (!found--)
        return NO_PART;
    return (Part){base + (Ref)(found % 2), (uint32_t)(found / 2), (uint32_t)(found / 2) + 1,
                  .binds = true};
}

static Part collective_part(const Circles *circles, Ref base, Ref process, const Contact *contact)
{
    Part own = find_seat(circles, base, process);
    own.binds = contact->flags & (contact->gives ? MEMBER_SENDS : MEMBER_RECEIVES);
    if (own.circle == NO_REF || contact->gives)
        return own;
    Ref givers = circles->all.at[own.circle].takers;
    Ref root = contact->root == NO_REF ? NO_REF : circles->layout->places.at[contact->root].process;
    Part all = {givers, 0, circles->all.at[givers].size, .binds = own.binds},
         none = {.circle = givers};
    switch (flow_of(contact->collective_op)) {
    case FLOW_FROM_ROOT: {
        Part seat = find_seat(circles, base, root);
        return own.binds && seat.circle == givers ? seat : none;
    }
    case FLOW_TO_ROOT:
        return root == process || contact->flags & MEMBER_IS_ROOT ? all : none;
    case FLOW_AMONG_ALL:
        return all;
    case FLOW_UPWARDS:
        return (Part){givers, 0, MIN(own.from, all.to), .binds = own.binds};
    default:
        return none;
    }
}

Part circles_part(const Circles *circles, Ref process, const Contact *contact)
{
    Ref circle = (Ref)table_get(&circles->by_channel, contact->channel) - 1;
    if (circle == NO_REF ||
        (!contact->collective && contact->index >= circle_seats(circles, circle)->total))
        return NO_PART;
    Part part = contact->collective ? collective_part(circles, circle, process, contact)
                                    : (Part){circle, .to = 1, .binds = true};
    part.gives = contact->gives;
    part.collective = contact->collective;
    return part;
}

static size_t count_present(const Circles *circles, Ref circle, uint64_t index)
{
    size_t present = 0;
    for (size_t i = 0; i < circles->all.at[circle].size; i++)
        present += circle_seats(circles, circle)[i].total > index;
    return present;
}

size_t circles_attendance(const Circles *circles, Ref circle, uint64_t index)
{
    Ref takers = circles->all.at[circle].takers;
    return count_present(circles, circle, index) +
           (takers == NO_REF ? 1 : count_present(circles, takers, index));
}
