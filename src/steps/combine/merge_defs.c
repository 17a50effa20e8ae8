/*
 * One set of definitions from those of several traces, in time that is linear in their number.
 *
 * What a trace's processes own is appended. Everything else is looked up by content, once its
 * references have been translated; so what it refers to must have been taken in before it.
 */
#include "steps/combine/merge.h"
#include "steps/combine/world.h"
#include "trace/normalize_defs.h"
#include "trace/renumber.h"

#include <otf2/otf2.h>

static const Space own_spaces[] = {SPACE_PROCESS, SPACE_LOCATION, SPACE_COMM,  SPACE_WINDOW,
                                   SPACE_HANDLE,  SPACE_TOPOLOGY, SPACE_MARKER};
static const Space shared_spaces[] = {
    SPACE_STRING,    SPACE_TEXT,     SPACE_ATTRIBUTE,   SPACE_PARAMETER,   SPACE_NODE,
    SPACE_REGION,    SPACE_MEMBER,   SPACE_GROUP,       SPACE_METRIC,      SPACE_SOURCE_LINE,
    SPACE_CALLSITE,  SPACE_CALLPATH, SPACE_CONTEXT,     SPACE_INTERRUPT,   SPACE_FILE,
    SPACE_DIMENSION, SPACE_PARADIGM, SPACE_MARKER_KIND, SPACE_IO_PARADIGM, SPACE_DETAIL};
G_STATIC_ASSERT(G_N_ELEMENTS(own_spaces) + G_N_ELEMENTS(shared_spaces) == SPACE_COUNT);

/* The one COMM_LOCATIONS group of a paradigm, while it grows. */
typedef struct {
    Ref group; /* + 1 */
    Words members;
    size_t base; /* where those of the present part begin */
} World;

typedef struct {
    Defs *defs;
    GHashTable *known; /* content -> the first definition that has it + 1 */
    World worlds[256];
    Table twins; /* (space and first definition, n) -> the n-th further one with its content + 1 */

    /* For the present part. */
    MergedPart *part;
    Defs *scratch;
    Table seen;      /* (space and first definition) -> how often the part has had its content */
    Table described; /* its call paths and contexts that have parameters or properties */
} Union;

static guint hash_def(const void *data)
{
    const Def *def = data;
    uint64_t hash = def->kind;
    for (size_t i = 0; i < def->count; i++)
        hash = (hash ^ hash >> 29 ^ def->words[i]) * 0x9e3779b97f4a7c15;
    return (guint)(hash >> 32);
}

static gboolean equal_defs(const void *a, const void *b)
{
    const Def *x = a, *y = b;
    return x->kind == y->kind && x->count == y->count &&
           !memcmp(x->words, y->words, x->count * sizeof *x->words);
}

static Ref append(Union *all, const Def *def)
{
    return defs_append(all->defs, defs_make(all->defs, def->kind, def->words, def->count));
}

/*
 * What one trace defines twice stays two things, since an event may carry both attributes, or a
 * location both metrics. So a part's n-th definition of some content is the view's n-th.
 */
static Ref share(Union *all, Space space, const Def *def)
{
    Ref first = GPOINTER_TO_UINT(g_hash_table_lookup(all->known, def)) - 1;
    if (first == NO_REF) {
        first = append(all, def);
        g_hash_table_insert(all->known, (void *)defs_at(all->defs, space, first),
                            GUINT_TO_POINTER(first + 1));
    }
    if (space == SPACE_STRING || space == SPACE_TEXT)
        return first;
    Key key = {(uint64_t)space << 32 | first, 0};
    if (!(key.b = table_add(&all->seen, key, 1)))
        return first;
    if (!table_get(&all->twins, key))
        table_set(&all->twins, key, append(all, def) + 1);
    return (Ref)table_get(&all->twins, key) - 1;
}

static Def *translate(Union *all, const Def *old)
{
    Def *def = remap_def(&all->part->remap, all->scratch, old);
    if (def->kind == DEF_GROUP && def->words[GROUP_TYPE] == OTF2_GROUP_TYPE_COMM_GROUP)
        for (size_t i = GROUP_MEMBERS; i < def->count; i++)
            def->words[i] += all->worlds[(uint8_t)def->words[GROUP_PARADIGM]].base;
    if (def->kind == DEF_COORDINATE) {
        uint64_t comm = defs_word(all->part->view->defs, SPACE_TOPOLOGY,
                                  old->words[COORDINATE_TOPOLOGY], TOPOLOGY_COMM);
        def->words[COORDINATE_RANK] = part_rank(all->part, comm, old->words[COORDINATE_RANK]);
    }
    return def;
}

static Ref take_shared(Union *all, Space space, Ref ref)
{
    const Def *old = defs_at(all->part->view->defs, space, ref);
    const Def *def = space == SPACE_STRING ? old : translate(all, old);
    if (def->kind == DEF_GROUP && def->words[GROUP_TYPE] == OTF2_GROUP_TYPE_COMM_LOCATIONS) {
        World *world = &all->worlds[(uint8_t)def->words[GROUP_PARADIGM]];
        world->group = world->group ? world->group : append(all, def) + 1;
        return world->group - 1;
    }
    return table_get(&all->described, (Key){space, ref}) ? append(all, def)
                                                         : share(all, space, def);
}

/* Ranks follow MPI's locations, so a part's other processes join those if a later part has some. */
static void join_worlds(Union *all, bool before_mpi)
{
    const Layout *layout = view_layout(all->part->view);
    for (size_t paradigm = 0; paradigm < G_N_ELEMENTS(all->worlds); paradigm++) {
        World *world = &all->worlds[paradigm];
        const Def *group = layout->locations_of[paradigm];
        world->base = world->members.count;
        if (paradigm == OTF2_PARADIGM_MPI && before_mpi)
            world_list(layout, &world->members);
        else if (group)
            vec_append(&world->members, group->words + GROUP_MEMBERS, group->count - GROUP_MEMBERS);
        for (size_t i = world->base; i < world->members.count; i++)
            world->members.at[i] += all->part->first_location;
    }
}

static void find_rank_shifts(Union *all)
{
    const Defs *from = all->part->view->defs;
    for (Ref comm = 0; comm < defs_count(from, SPACE_COMM); comm++) {
        const uint64_t *group =
            defs_at(from, SPACE_GROUP, defs_word(from, SPACE_COMM, comm, COMM_GROUP))->words;
        if (group[GROUP_TYPE] == OTF2_GROUP_TYPE_COMM_GROUP &&
            group[GROUP_FLAGS] & OTF2_GROUP_FLAG_GLOBAL_MEMBERS) {
            vec_pad(&all->part->rank_shifts, comm);
            vec_push(&all->part->rank_shifts,
                     (Ref)all->worlds[(uint8_t)group[GROUP_PARADIGM]].base);
        }
    }
}

/* Such a definition is told from others by more than its own content. */
static void find_described(Union *all)
{
    vec_each (detail, &all->part->view->defs->spaces[SPACE_DETAIL])
        if ((*detail)->kind == DEF_CALLPATH_PARAMETER || (*detail)->kind == DEF_CONTEXT_PROPERTY)
            table_set(&all->described,
                      (Key){def_schema(*detail)->fields[PROPERTY_OWNER].space,
                            (*detail)->words[PROPERTY_OWNER]},
                      1);
}

/* The first value of a property counts, but a claim of completeness must hold for every part. */
static void take_anchor(Defs *defs, const Defs *from)
{
    defs->resolution = MAX(defs->resolution, from->resolution);
    defs->trace_id = defs->trace_id * 31 + from->trace_id;
    vec_each (property, &from->properties) {
        bool denies = g_str_has_suffix(property->name, "_COMPLETE") &&
                      !g_ascii_strcasecmp(property->value, "false");
        if (denies || (!defs_property(defs, property->name) &&
                       !g_str_equal(property->name, "FROOMFS::CHAIN")))
            defs_set_property(defs, property->name, property->value);
    }
}

static void take_part(Union *all, MergedPart *part, bool before_mpi)
{
    const Defs *from = part->view->defs;
    g_autoptr(Defs) scratch = defs_new();
    all->part = part;
    all->scratch = scratch;
    part->first_location = defs_count(all->defs, SPACE_LOCATION);
    take_anchor(all->defs, from);
    join_worlds(all, before_mpi);
    find_rank_shifts(all);
    find_described(all);
    for (const Space *space = own_spaces; space < own_spaces + G_N_ELEMENTS(own_spaces); space++)
        for (Ref ref = 0; ref < defs_count(from, *space); ref++)
            vec_push(&part->remap.to[*space], defs_count(all->defs, *space) + ref);
    for (size_t i = 0; i < G_N_ELEMENTS(shared_spaces); i++)
        for (Ref ref = 0; ref < defs_count(from, shared_spaces[i]); ref++)
            vec_push(&part->remap.to[shared_spaces[i]], take_shared(all, shared_spaces[i], ref));
    for (size_t i = 0; i < G_N_ELEMENTS(own_spaces); i++)
        vec_each (def, &from->spaces[own_spaces[i]])
            defs_append(all->defs, remap_def(&part->remap, all->defs, *def));
    table_clear(&all->seen);
    table_clear(&all->described);
}

static void finish_worlds(Union *all)
{
    for (World *world = all->worlds; world < all->worlds + G_N_ELEMENTS(all->worlds); world++) {
        if (world->group) {
            const Def *first = defs_at(all->defs, SPACE_GROUP, world->group - 1);
            defs_replace(all->defs, SPACE_GROUP, world->group - 1,
                         group_make(all->defs, first->words, &world->members));
        }
        vec_free(&world->members);
    }
}

static void unite(Merge *merge, Defs *defs)
{
    g_autoptr(GHashTable) known = g_hash_table_new(hash_def, equal_defs);
    Union all = {defs, .known = known};
    const MergedPart *last_with_mpi = merge->parts.at;
    vec_each (part, &merge->parts)
        if (view_layout(part->view)->locations_of[OTF2_PARADIGM_MPI])
            last_with_mpi = part;
    for (Space space = 0; space < SPACE_COUNT; space++)
        defs_reset(defs, space);
    vec_each (part, &merge->parts)
        take_part(&all, part, part < last_with_mpi);
    finish_worlds(&all);
    table_clear(&all.twins);
}

/* Follows the changes that mending has made, and forgets the maps that change nothing. */
static void compose(Remap *remap, const Remap *mended)
{
    for (Space space = 0; space < SPACE_COUNT; space++) {
        bool same = true;
        vec_each (ref, &remap->to[space]) {
            *ref = remap_ref(mended, space, *ref);
            same &= *ref == ref - remap->to[space].at;
        }
        if (same)
            vec_free(&remap->to[space]);
    }
}

bool merge_definitions(View *view, GError **error)
{
    Merge *merge = view->data;
    g_auto(Remap) mended = {0};
    unite(merge, view->defs);
    if (defs_count(view->defs, SPACE_IO_PARADIGM) > OTF2_UNDEFINED_IO_PARADIGM)
        return fail(error, ERROR_INVALID, "more I/O paradigms than OTF2's limit of %d",
                    OTF2_UNDEFINED_IO_PARADIGM);
    defs_normalize(view->defs, &mended);
    renumber_locations(view->defs);
    vec_each (part, &merge->parts) {
        compose(&part->remap, &mended);
        for (Ref location = 0; location < view_location_count(part->view); location++)
            vec_push(&view->origins, {part->view, location});
    }
    return true;
}
