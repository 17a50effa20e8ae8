#include "trace/layout.h"

#include <otf2/otf2.h>

typedef struct {
    uint64_t location_group, id;
    Ref location;
} ThreadKey;

static int compare_threads(const void *a, const void *b)
{
    const ThreadKey *x = a, *y = b;
    return key_compare((Key){x->location_group, x->id}, (Key){y->location_group, y->id});
}

/* Numbers the CPU threads, and notes the first one of each process in `firsts`. */
static void number_threads(Layout *layout, Ref *firsts)
{
    const Defs *defs = layout->defs;
    auto_vec VEC(ThreadKey) threads = {0};
    for (Ref ref = 0; ref < defs_count(defs, SPACE_LOCATION); ref++) {
        const uint64_t *words = defs_at(defs, SPACE_LOCATION, ref)->words;
        vec_push(&layout->places, {NO_REF, NO_REF, ref, NO_REF});
        if (words[LOCATION_TYPE] == OTF2_LOCATION_TYPE_CPU_THREAD)
            vec_push(&threads, {words[LOCATION_PROCESS], words[LOCATION_ID], ref});
    }
    vec_sort(&threads, compare_threads);
    vec_each (thread, &threads) {
        LocationInfo *place = &layout->places.at[thread->location];
        place->thread = 0;
        if (thread->location_group == NO_REF)
            continue;
        if (thread == threads.at || thread[-1].location_group != thread->location_group) {
            firsts[thread->location_group] = thread->location;
        } else {
            LocationInfo *before = &layout->places.at[thread[-1].location];
            *place = (LocationInfo){NO_REF, before->thread + 1, before->process, NO_REF};
            before->next = thread->location;
        }
    }
}

/* Gives a location's process the next rank if it has none. A location in no group is its own. */
static void add_rank(Layout *layout, Ref location)
{
    uint64_t location_group = defs_word(layout->defs, SPACE_LOCATION, location, LOCATION_PROCESS);
    Ref *rank = location_group == NO_REF ? &layout->places.at[location].rank
                                         : &layout->process_ranks.at[location_group];
    if (*rank == NO_REF) {
        *rank = layout_rank_count(layout);
        vec_push(&layout->first_threads, layout->places.at[location].process);
    }
}

static void number_ranks(Layout *layout, const Ref *firsts)
{
    const Defs *defs = layout->defs;
    const Def *world = layout->locations_of[OTF2_PARADIGM_MPI];
    Ref *ranks = layout->process_ranks.at;
    for (size_t i = GROUP_MEMBERS; world && i < world->count; i++)
        add_rank(layout, (Ref)world->words[i]);
    for (Ref location_group = 0; location_group < layout->process_ranks.count; location_group++) {
        uint64_t creator = defs_word(defs, SPACE_PROCESS, location_group, PROCESS_CREATOR);
        if (firsts[location_group] != NO_REF)
            add_rank(layout, firsts[location_group]);
        else if (ranks[location_group] == NO_REF && creator != NO_REF)
            ranks[location_group] = ranks[creator];
    }
    for (Ref location = 0; location < layout->places.count; location++) {
        uint64_t location_group = defs_word(defs, SPACE_LOCATION, location, LOCATION_PROCESS);
        if (location_group != NO_REF)
            layout->places.at[location].rank = ranks[location_group];
        else if (layout->places.at[location].thread != NO_REF)
            add_rank(layout, location);
    }
}

static void note_sides(Layout *layout)
{
    for (Ref comm = 0; comm < defs_count(layout->defs, SPACE_COMM); comm++) {
        const Def *def = defs_at(layout->defs, SPACE_COMM, comm);
        if (def->kind != DEF_INTER_COMM)
            continue;
        const Def *group = defs_at(layout->defs, SPACE_GROUP, def->words[COMM_OTHER_GROUP]);
        for (size_t i = 0; i < group->count - GROUP_MEMBERS; i++) {
            Ref process = layout->places.at[layout_member(layout, group, i)].process;
            table_set(&layout->on_side_b, (Key){comm, process}, 1);
        }
    }
}

Layout *layout_new(const Defs *defs)
{
    Layout *layout = g_new0(Layout, 1);
    layout->defs = defs;
    for (Ref ref = 0; ref < defs_count(defs, SPACE_GROUP); ref++) {
        const Def *group = defs_at(defs, SPACE_GROUP, ref);
        if (group->words[GROUP_TYPE] == OTF2_GROUP_TYPE_COMM_LOCATIONS)
            layout->locations_of[(uint8_t)group->words[GROUP_PARADIGM]] = group;
    }
    auto_vec Indices firsts = {0};
    vec_reserve(&firsts, defs_count(defs, SPACE_PROCESS));
    vec_reserve(&layout->process_ranks, defs_count(defs, SPACE_PROCESS));
    vec_reserve(&layout->places, defs_count(defs, SPACE_LOCATION));
    for (Ref location_group = 0; location_group < defs_count(defs, SPACE_PROCESS);
         location_group++) {
        vec_push(&firsts, NO_REF);
        vec_push(&layout->process_ranks, NO_REF);
    }
    number_threads(layout, firsts.at);
    number_ranks(layout, firsts.at);
    note_sides(layout);
    return layout;
}

void layout_free(Layout *layout)
{
    vec_free(&layout->places);
    vec_free(&layout->first_threads);
    vec_free(&layout->process_ranks);
    table_clear(&layout->on_side_b);
    g_free(layout);
}

const Def *layout_peer_group(const Layout *layout, uint64_t comm, Ref location)
{
    const Def *def = defs_find(layout->defs, SPACE_COMM, comm);
    if (!def)
        return NULL;
    bool other = def->kind == DEF_INTER_COMM &&
                 !table_get(&layout->on_side_b, (Key){comm, layout->places.at[location].process});
    return defs_at(layout->defs, SPACE_GROUP, def->words[other ? COMM_OTHER_GROUP : COMM_GROUP]);
}

static Ref member_word(const Def *group, uint64_t place)
{
    return place < group->count - GROUP_MEMBERS ? (Ref)group->words[GROUP_MEMBERS + place] : NO_REF;
}

Ref layout_member(const Layout *layout, const Def *group, uint64_t place)
{
    return member_word(layout->locations_of[(uint8_t)group->words[GROUP_PARADIGM]],
                       member_word(group, place));
}

Ref layout_peer(const Layout *layout, uint64_t comm, Ref location, uint64_t rank)
{
    const Def *group = layout_peer_group(layout, comm, location);
    if (!group)
        return NO_REF;
    if (group->words[GROUP_TYPE] == OTF2_GROUP_TYPE_COMM_SELF)
        return rank == 0 ? location : NO_REF;
    if (group->words[GROUP_FLAGS] & OTF2_GROUP_FLAG_GLOBAL_MEMBERS)
        return member_word(layout->locations_of[(uint8_t)group->words[GROUP_PARADIGM]], rank);
    return layout_member(layout, group, rank);
}

static uint64_t group_word(const Layout *layout, uint64_t comm, size_t word)
{
    uint64_t group = defs_word(layout->defs, SPACE_COMM, comm, COMM_GROUP);
    return defs_word(layout->defs, SPACE_GROUP, group, word);
}

bool layout_is_self(const Layout *layout, uint64_t comm)
{
    return group_word(layout, comm, GROUP_TYPE) == OTF2_GROUP_TYPE_COMM_SELF;
}

uint64_t layout_paradigm(const Layout *layout, uint64_t comm)
{
    return group_word(layout, comm, GROUP_PARADIGM);
}

Ref layout_team_master(const Layout *layout, uint64_t comm)
{
    bool is_team = layout_paradigm(layout, comm) == OTF2_PARADIGM_OPENMP &&
                   group_word(layout, comm, GROUP_TYPE) == OTF2_GROUP_TYPE_COMM_GROUP;
    return is_team ? layout_member(layout, layout_peer_group(layout, comm, 0), 0) : NO_REF;
}
