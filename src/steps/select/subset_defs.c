/* A subset's definitions: what goes with the removed locations, and how the rest is numbered. */
#include "base/text.h"
#include "steps/patterns.h"
#include "steps/select/subset.h"
#include "trace/renumber.h"

#include <otf2/otf2.h>

/* One subset while it is being defined. References are the input's until the remap is applied. */
typedef struct {
    View *view;
    Subset *subset;
    Defs *defs;
    const Layout *layout;
    uint8_t *fates;
    Bytes processes, nodes; /* does it stay? */
    Indices hosts;          /* by node: the first process below it that stays + 1 */
} Choice;

static Ref process_of(const Defs *defs, uint64_t location)
{
    return (Ref)defs_word(defs, SPACE_LOCATION, location, LOCATION_PROCESS);
}

static bool is_metric_location(const Defs *defs, uint64_t location)
{
    return defs_word(defs, SPACE_LOCATION, location, LOCATION_TYPE) == OTF2_LOCATION_TYPE_METRIC;
}

static void keep_first_threads(Choice *choice)
{
    for (Ref location = 0; location < choice->layout->places.count; location++) {
        Ref rank = choice->layout->places.at[location].rank;
        if (choice->fates[location] != KEPT || rank == NO_REF)
            continue;
        uint8_t *first = &choice->fates[choice->layout->first_threads.at[rank]];
        *first = *first == KEPT ? KEPT : EMPTIED;
    }
}

static void keep_processes(Choice *choice)
{
    vec_pad(&choice->processes, defs_count(choice->defs, SPACE_PROCESS));
    for (Ref location = 0; location < choice->layout->places.count; location++)
        if (choice->fates[location] != REMOVED && process_of(choice->defs, location) != NO_REF)
            choice->processes.at[process_of(choice->defs, location)] = true;
}

/* A node goes if all the ranks below it do, or its parent does. Parents come first. */
static void keep_nodes(Choice *choice)
{
    const Defs *defs = choice->defs;
    auto_vec Bytes inhabited = {0};
    vec_pad(&inhabited, defs_count(defs, SPACE_NODE));
    vec_pad(&choice->hosts, inhabited.count);
    for (Ref process = 0; process < choice->processes.count; process++) {
        if (choice->layout->process_ranks.at[process] == NO_REF)
            continue;
        bool hosts = choice->processes.at[process] &&
                     defs_word(defs, SPACE_PROCESS, process, PROCESS_CREATOR) == NO_REF;
        for (uint64_t node = defs_word(defs, SPACE_PROCESS, process, PROCESS_NODE); node != NO_REF;
             node = defs_word(defs, SPACE_NODE, node, NODE_PARENT)) {
            inhabited.at[node] = true;
            if (hosts && !choice->hosts.at[node])
                choice->hosts.at[node] = process + 1;
        }
    }
    for (Ref node = 0; node < inhabited.count; node++) {
        uint64_t parent = defs_word(defs, SPACE_NODE, node, NODE_PARENT);
        if (!inhabited.at[node] && parent != NO_REF)
            choice->hosts.at[node] = choice->hosts.at[parent];
        vec_push(&choice->nodes,
                 choice->hosts.at[node] ||
                     (!inhabited.at[node] && (parent == NO_REF || choice->nodes.at[parent])));
    }
}

static bool scope_stays(const Choice *choice, const uint64_t *instance)
{
    uint64_t scope = instance[INSTANCE_SCOPE];
    switch (instance[INSTANCE_SCOPE_KIND]) {
    case OTF2_SCOPE_SYSTEM_TREE_NODE:
        return choice->nodes.at[scope];
    case OTF2_SCOPE_LOCATION_GROUP:
        return choice->processes.at[scope] || choice->layout->process_ranks.at[scope] == NO_REF;
    case OTF2_SCOPE_LOCATION:
        return choice->fates[scope] != REMOVED || choice->layout->places.at[scope].rank == NO_REF;
    default:
        return true;
    }
}

/* A node's metrics are recorded by one of its processes. If that goes, another takes them over. */
static void follow_scope(Choice *choice, const uint64_t *instance)
{
    Ref recorder = (Ref)instance[INSTANCE_RECORDER];
    if (choice->fates[recorder] == KEPT || !scope_stays(choice, instance))
        return;
    bool on_node = instance[INSTANCE_SCOPE_KIND] == OTF2_SCOPE_SYSTEM_TREE_NODE;
    Ref host = on_node ? choice->hosts.at[instance[INSTANCE_SCOPE]] : 0;
    if (choice->layout->places.at[recorder].rank != NO_REF) {
        if (!host)
            return;
        defs_edit(choice->defs, SPACE_LOCATION, recorder)->words[LOCATION_PROCESS] = host - 1;
    }
    choice->fates[recorder] = KEPT;
}

static void follow_scopes(Choice *choice)
{
    const Defs *defs = choice->view->input->defs;
    auto_vec Bytes scoped = {0};
    vec_pad(&scoped, choice->layout->places.count);
    vec_each (metric, &defs->spaces[SPACE_METRIC]) {
        const uint64_t *words = (*metric)->words;
        if ((*metric)->kind == DEF_METRIC_INSTANCE &&
            is_metric_location(defs, words[INSTANCE_RECORDER])) {
            scoped.at[words[INSTANCE_RECORDER]] = true;
            follow_scope(choice, words);
        }
    }
    /* Whatever else belongs to no rank stays with its node. */
    for (Ref location = 0; location < scoped.count; location++) {
        uint64_t node = defs_word(defs, SPACE_PROCESS, process_of(defs, location), PROCESS_NODE);
        if (!scoped.at[location] && choice->layout->places.at[location].rank == NO_REF)
            choice->fates[location] = node == NO_REF || choice->nodes.at[node];
    }
}

/* Whatever stays keeps the nodes above it. */
static void keep_ancestors(Choice *choice)
{
    const Defs *defs = choice->defs;
    for (Ref process = 0; process < choice->processes.count; process++) {
        uint64_t node = defs_word(defs, SPACE_PROCESS, process, PROCESS_NODE);
        if (choice->processes.at[process] && node != NO_REF)
            choice->nodes.at[node] = true;
    }
    for (size_t node = choice->nodes.count; node--;) {
        uint64_t parent = defs_word(defs, SPACE_NODE, node, NODE_PARENT);
        if (choice->nodes.at[node] && parent != NO_REF)
            choice->nodes.at[parent] = true;
    }
}

static void remove_unless(Choice *choice, Space space, const uint8_t *stays)
{
    Ref *to = remap_space(&choice->subset->remap, choice->defs, space);
    for (Ref ref = 0; ref < defs_count(choice->defs, space); ref++)
        if (!stays[ref])
            to[ref] = NO_REF;
}

/* The location that takes a member's place: for MPI, a process stays even if that thread goes. */
static Ref successor(const Choice *choice, const Def *group, Ref location)
{
    Ref process = choice->layout->places.at[location].process;
    if (choice->fates[location] != REMOVED)
        return location;
    return group->words[GROUP_PARADIGM] == OTF2_PARADIGM_MPI && choice->fates[process] != REMOVED
               ? process
               : NO_REF;
}

/* COMM_LOCATIONS groups come before those that count in them. */
static void shrink_group(Choice *choice, Ref ref)
{
    const Def *old = defs_at(choice->defs, SPACE_GROUP, ref);
    bool ranks = old->words[GROUP_TYPE] == OTF2_GROUP_TYPE_COMM_GROUP;
    if (!ranks && old->words[GROUP_TYPE] != OTF2_GROUP_TYPE_COMM_LOCATIONS)
        return;
    const Def *locations = choice->layout->locations_of[(uint8_t)old->words[GROUP_PARADIGM]];
    Table *places = &choice->subset->places;
    Def *group = defs_edit(choice->defs, SPACE_GROUP, ref);
    group->count = GROUP_MEMBERS;
    for (size_t i = GROUP_MEMBERS; i < old->count; i++) {
        Ref member = ranks ? (Ref)table_get(places, (Key){(uintptr_t)locations, old->words[i]}) - 1
                           : successor(choice, old, (Ref)old->words[i]);
        if (member == NO_REF)
            continue;
        group->words[group->count++] = member;
        table_set(places, (Key){(uintptr_t)old, i - GROUP_MEMBERS}, group->count - GROUP_MEMBERS);
    }
    if (ranks && group->count == GROUP_MEMBERS && old->count > GROUP_MEMBERS)
        remap_space(&choice->subset->remap, choice->defs, SPACE_GROUP)[ref] = NO_REF;
}

uint64_t subset_rank(const View *view, const Def *group, uint64_t rank)
{
    if (group && group->words[GROUP_FLAGS] & OTF2_GROUP_FLAG_GLOBAL_MEMBERS &&
        group->words[GROUP_TYPE] == OTF2_GROUP_TYPE_COMM_GROUP)
        group = view_layout(view->input)->locations_of[(uint8_t)group->words[GROUP_PARADIGM]];
    if (!group || rank >= group->count - GROUP_MEMBERS)
        return rank;
    return (Ref)(table_get(&((const Subset *)view->data)->places, (Key){(uintptr_t)group, rank}) -
                 1);
}

static void move_coordinates(Choice *choice)
{
    const Defs *input = choice->view->input->defs;
    for (Ref ref = 0; ref < defs_count(input, SPACE_DETAIL); ref++) {
        const Def *def = defs_at(input, SPACE_DETAIL, ref);
        if (def->kind != DEF_COORDINATE)
            continue;
        uint64_t comm =
            defs_word(input, SPACE_TOPOLOGY, def->words[COORDINATE_TOPOLOGY], TOPOLOGY_COMM);
        const Def *group =
            defs_at(input, SPACE_GROUP, defs_word(input, SPACE_COMM, comm, COMM_GROUP));
        uint64_t rank = subset_rank(choice->view, group, def->words[COORDINATE_RANK]);
        if (rank == NO_REF)
            remap_space(&choice->subset->remap, choice->defs, SPACE_DETAIL)[ref] = NO_REF;
        else
            defs_edit(choice->defs, SPACE_DETAIL, ref)->words[COORDINATE_RANK] = rank;
    }
}

/* A team needs its first member, who forks it, and the events of every member that it lists. */
static void find_broken_teams(Choice *choice)
{
    const Defs *input = choice->view->input->defs;
    vec_each (comm, &input->spaces[SPACE_COMM]) {
        const Def *group = defs_at(input, SPACE_GROUP, (*comm)->words[COMM_GROUP]);
        bool broken = false;
        for (size_t place = 0; place < group->count - GROUP_MEMBERS; place++) {
            Fate fate = choice->fates[layout_member(choice->layout, group, place)];
            broken |= fate == EMPTIED || (fate == REMOVED && !place);
        }
        vec_push(&choice->subset->broken_teams, broken);
    }
}

static void decide(Choice *choice, bool metrics_follow)
{
    keep_first_threads(choice);
    keep_processes(choice);
    keep_nodes(choice);
    if (metrics_follow) {
        follow_scopes(choice);
        keep_processes(choice);
    }
    keep_ancestors(choice);
    remove_unless(choice, SPACE_LOCATION, choice->fates);
    remove_unless(choice, SPACE_PROCESS, choice->processes.at);
    remove_unless(choice, SPACE_NODE, choice->nodes.at);
}

bool subset_define(View *view, bool metrics_follow, GError **error)
{
    Subset *subset = view->data;
    Choice choice = {view, subset, view->defs, view_layout(view->input), .fates = subset->fates.at};
    if (!subset->fates.count || !memchr(choice.fates, KEPT, subset->fates.count))
        return fail(
            error, ERROR_INVALID,
            "this selects nothing; the view has %u rank%s, counted from 0, and %zu location%s",
            layout_rank_count(choice.layout), plural(layout_rank_count(choice.layout)),
            subset->fates.count, plural(subset->fates.count));
    decide(&choice, metrics_follow);
    note_definitions(view, "Keeps", SPACE_LOCATION, choice.fates);
    for (Ref group = 0; group < defs_count(view->defs, SPACE_GROUP); group++)
        shrink_group(&choice, group);
    move_coordinates(&choice);
    find_broken_teams(&choice);
    remap_close(&subset->remap, view->defs);
    remap_defs(&subset->remap, view->defs);
    renumber_locations(view->defs);

    subset->keeps_all = true;
    for (Ref location = 0; location < subset->fates.count; location++) {
        Fate fate = choice.fates[location];
        subset->keeps_all &= fate == KEPT;
        if (fate != REMOVED)
            vec_push(&view->origins, {fate == KEPT ? view->input : NULL, location});
        subset->splits_processes |=
            fate != KEPT && choice.fates[choice.layout->places.at[location].process] != REMOVED;
    }
    subset->cut = cut_new(view, subset_plan);
    vec_free(&choice.processes);
    vec_free(&choice.nodes);
    vec_free(&choice.hosts);
    return true;
}

void subset_clear(void *data)
{
    Subset *subset = data;
    vec_free(&subset->fates);
    vec_free(&subset->broken_teams);
    table_clear(&subset->places);
    remap_clear(&subset->remap);
    g_clear_pointer(&subset->cut, cut_free);
}
