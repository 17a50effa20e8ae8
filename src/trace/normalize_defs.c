#include "trace/normalize_defs.h"

#include "base/table.h"

#include <otf2/otf2.h>

static const char UNDEFINED[] = "(undefined)";

static uint64_t unused_location_id(const Defs *defs)
{
    g_auto(Table) used = {0};
    for (Ref ref = 0; ref < defs_count(defs, SPACE_LOCATION); ref++)
        table_set(&used, (Key){defs_word(defs, SPACE_LOCATION, ref, LOCATION_ID), 0}, 1);
    uint64_t id = 0;
    while (table_get(&used, (Key){id, 0}))
        id++;
    return id;
}

static Def *make_placeholder(Defs *defs, Space space, const char *name)
{
    DefKind kind = 0;
    while (def_kinds[kind].space != space)
        kind++;
    if (kind == DEF_STRING || kind == DEF_TEXT)
        return defs_make_text(defs, kind, name);
    const Schema *schema = &def_kinds[kind].schema;
    Def *def = defs_make(defs, kind, NULL, schema->fixed);
    for (size_t i = 0; i < schema->fixed; i++)
        if (schema->fields[i].type == FIELD_REF)
            def->words[i] = NO_REF;
    if (schema->fields[0].space == SPACE_STRING)
        def->words[0] = defs_intern(defs, name);
    if (kind == DEF_NODE)
        def->words[NODE_CLASS] = defs_intern(defs, "node");
    else if (kind == DEF_GROUP)
        def->words[GROUP_TYPE] = OTF2_GROUP_TYPE_COMM_GROUP;
    else if (kind == DEF_MEMBER)
        def->words[MEMBER_VALUE_TYPE] = OTF2_TYPE_UINT64;
    else if (kind == DEF_LOCATION)
        def->words[LOCATION_ID] = unused_location_id(defs);
    return def;
}

Ref defs_add_placeholder(Defs *defs, Space space, const char *name)
{
    Def *def = make_placeholder(defs, space, name);
    for (size_t i = 0; i < def_schema(def)->fixed; i++)
        if (def_schema(def)->fields[i].required)
            def->words[i] = defs_add_placeholder(defs, def_schema(def)->fields[i].space, name);
    return defs_append(defs, def);
}

static bool is_comm_group(const Def *group)
{
    return group->words[GROUP_TYPE] == OTF2_GROUP_TYPE_COMM_GROUP ||
           group->words[GROUP_TYPE] == OTF2_GROUP_TYPE_COMM_SELF;
}

/* Is word `index` of `def`, a required reference, one that readers accept? */
static bool is_satisfied(const Defs *defs, const Def *def, size_t index)
{
    Space space = schema_space(def_schema(def), def->words, index);
    const Def *target = space == SPACE_NONE ? NULL : defs_find(defs, space, def->words[index]);
    if (!target)
        return false;
    if (def->kind == DEF_METRIC_INSTANCE && index == INSTANCE_SCOPE)
        return space != SPACE_COMM &&
               (space != SPACE_GROUP || target->words[GROUP_TYPE] != OTF2_GROUP_TYPE_METRIC);
    if (space == SPACE_METRIC)
        return target->kind == DEF_METRIC_CLASS;
    return space != SPACE_GROUP || is_comm_group(target);
}

Ref defs_add_ranks_of(Defs *defs, const Def *locations)
{
    Def *group = defs_make(defs, DEF_GROUP, locations->words, locations->count);
    group->words[GROUP_TYPE] = OTF2_GROUP_TYPE_COMM_GROUP;
    for (size_t i = GROUP_MEMBERS; i < group->count; i++)
        group->words[i] = i - GROUP_MEMBERS;
    return defs_append(defs, group);
}

/* A communicator that names a group of locations gets a group of all their ranks. */
static void supply_requirement(Defs *defs, Space space, Ref ref, size_t index)
{
    const Def *def = defs_at(defs, space, ref);
    Space needed = def_schema(def)->fields[MIN(index, def_schema(def)->fixed)].space;
    const Def *target = defs_find(defs, needed, def->words[index]);
    Ref supplied = needed == SPACE_GROUP && target &&
                           target->words[GROUP_TYPE] == OTF2_GROUP_TYPE_COMM_LOCATIONS
                       ? defs_add_ranks_of(defs, target)
                       : defs_add_placeholder(defs, needed, UNDEFINED);
    defs_edit(defs, space, ref)->words[index] = supplied;
}

/* A detail or a metric instance that lacks something goes; anything else gets a placeholder. */
static void mend_requirements(Defs *defs, Space space, Ref ref, Remap *removed)
{
    const Def *def = defs_at(defs, space, ref);
    for (size_t i = 0; i < def->count; i++) {
        if (!schema_field(def_schema(def), i)->required || is_satisfied(defs, def, i))
            continue;
        if (def->kind == DEF_METRIC_INSTANCE && i == INSTANCE_SCOPE) {
            Def *instance = defs_edit(defs, space, ref);
            instance->words[INSTANCE_SCOPE_KIND] = OTF2_SCOPE_LOCATION;
            instance->words[INSTANCE_SCOPE] = instance->words[INSTANCE_RECORDER];
        } else if (space == SPACE_DETAIL || def->kind == DEF_METRIC_INSTANCE) {
            remap_space(removed, defs, space)[ref] = NO_REF;
        } else {
            supply_requirement(defs, space, ref, i);
        }
    }
}

static bool has_unknown_type(const Def *def)
{
    for (size_t i = 0; i < def->count; i++)
        if (schema_field(def_schema(def), i)->type == FIELD_TYPE &&
            def->words[i] - 1 >= OTF2_TYPE_LOCATION_GROUP)
            return true;
    return false;
}

/* The Python bindings fail on values of unknown type. */
static void mend_values(Defs *defs, Space space, Ref ref, Remap *removed)
{
    const Def *def = defs_at(defs, space, ref);
    if (def->kind == DEF_MEMBER) {
        uint64_t type = def->words[MEMBER_VALUE_TYPE];
        if (type != OTF2_TYPE_UINT64 && type != OTF2_TYPE_INT64 && type != OTF2_TYPE_DOUBLE)
            defs_edit(defs, space, ref)->words[MEMBER_VALUE_TYPE] = OTF2_TYPE_UINT64;
    } else if (def->kind == DEF_IO_PARADIGM && has_unknown_type(def)) {
        defs_edit(defs, space, ref)->count = def_schema(def)->fixed;
    } else if (space == SPACE_DETAIL && has_unknown_type(def)) {
        remap_space(removed, defs, space)[ref] = NO_REF;
    }
}

static void require_string(Defs *defs, Space space, uint64_t ref, size_t word)
{
    if (ref != NO_REF && defs_word(defs, space, ref, word) == NO_REF)
        defs_edit(defs, space, (Ref)ref)->words[word] = defs_intern(defs, UNDEFINED);
}

/* otf2-print makes up the names of these from their parts, and crashes on an undefined part. */
static void mend_names(Defs *defs, Space space, Ref ref)
{
    const uint64_t *words = defs_at(defs, space, ref)->words;
    if (space == SPACE_NODE || space == SPACE_FILE || space == SPACE_SOURCE_LINE)
        require_string(defs, space, ref, DEF_NAME);
    if (space == SPACE_NODE)
        require_string(defs, space, ref, NODE_CLASS);
    if (space == SPACE_CONTEXT)
        require_string(defs, SPACE_REGION, words[CONTEXT_REGION], DEF_NAME);
    if (space != SPACE_HANDLE || *defs_name(defs, space, ref))
        return;
    require_string(defs, SPACE_IO_PARADIGM, words[HANDLE_PARADIGM], DEF_NAME);
    if (words[HANDLE_FILE] == NO_REF || words[HANDLE_PARADIGM] == NO_REF)
        defs_edit(defs, space, ref)->words[DEF_NAME] = defs_intern(defs, UNDEFINED);
}

static Def *extend_group(Defs *defs, Ref ref, const Def *more)
{
    const Def *old = defs_at(defs, SPACE_GROUP, ref);
    Def *group = defs_make(defs, DEF_GROUP, NULL, old->count + more->count - GROUP_MEMBERS);
    memcpy(group->words, old->words, old->count * sizeof(uint64_t));
    memcpy(group->words + old->count, more->words + GROUP_MEMBERS,
           (more->count - GROUP_MEMBERS) * sizeof(uint64_t));
    defs_replace(defs, SPACE_GROUP, ref, group);
    return group;
}

/* What is known of one paradigm's groups while they are united. */
typedef struct {
    Ref locations, self; /* + 1 */
    Indices places;      /* for the latest COMM_LOCATIONS group: where each member is now */
} GroupFamily;

/* Appends the locations that the paradigm's first COMM_LOCATIONS group does not have yet. */
static void unite_locations(Defs *defs, GroupFamily *family, Table *places, const Def *group)
{
    Ref first = family->locations - 1;
    size_t count = defs_at(defs, SPACE_GROUP, first)->count - GROUP_MEMBERS;
    Def *added = defs_make(defs, DEF_GROUP, group->words, group->count);
    added->count = GROUP_MEMBERS;
    family->places.count = 0;
    for (size_t i = GROUP_MEMBERS; i < group->count; i++) {
        Key key = {first, group->words[i]};
        if (group->words[i] != NO_REF && !table_get(places, key)) {
            table_set(places, key, ++count);
            added->words[added->count++] = group->words[i];
        }
        vec_push(&family->places, (Ref)table_get(places, key) - 1);
    }
    extend_group(defs, first, added);
}

/* A paradigm's first COMM_LOCATIONS group keeps its order, and any location that it repeats. */
static void adopt_locations(Defs *defs, GroupFamily *family, Table *places, Ref ref)
{
    const Def *old = defs_at(defs, SPACE_GROUP, ref);
    Def *group = defs_edit(defs, SPACE_GROUP, ref);
    group->count = GROUP_MEMBERS;
    family->locations = ref + 1;
    for (size_t i = GROUP_MEMBERS; i < old->count; i++) {
        bool defined = old->words[i] != NO_REF;
        vec_push(&family->places, defined ? group->count - GROUP_MEMBERS : NO_REF);
        if (defined) {
            group->words[group->count++] = old->words[i];
            table_set(places, (Key){ref, old->words[i]}, group->count - GROUP_MEMBERS);
        }
    }
}

static void place_members(Defs *defs, const GroupFamily *family, Ref ref)
{
    Def *group = defs_edit(defs, SPACE_GROUP, ref);
    size_t count = GROUP_MEMBERS;
    bool self = group->words[GROUP_TYPE] == OTF2_GROUP_TYPE_COMM_SELF;
    for (size_t i = GROUP_MEMBERS; i < group->count && !self; i++)
        if (group->words[i] < family->places.count && family->places.at[group->words[i]] != NO_REF)
            group->words[count++] = family->places.at[group->words[i]];
    group->count = (uint32_t)count;
}

static bool has_type(const Defs *defs, Ref group, OTF2_GroupType type)
{
    return defs_word(defs, SPACE_GROUP, group, GROUP_TYPE) == type;
}

/* Fills `same` with the group that stands for each one, and `after` with what must precede it. */
static void unite_groups(Defs *defs, Indices *same, Indices *after)
{
    GroupFamily families[256] = {0};
    g_auto(Table) places = {0};
    for (Ref ref = 0; ref < defs_count(defs, SPACE_GROUP); ref++) {
        GroupFamily *family = &families[(uint8_t)defs_word(defs, SPACE_GROUP, ref, GROUP_PARADIGM)];
        if (has_type(defs, ref, OTF2_GROUP_TYPE_COMM_LOCATIONS) && !family->locations)
            adopt_locations(defs, family, &places, ref);
    }
    for (Ref ref = 0; ref < defs_count(defs, SPACE_GROUP); ref++) {
        const Def *group = defs_at(defs, SPACE_GROUP, ref);
        uint8_t paradigm = (uint8_t)group->words[GROUP_PARADIGM];
        GroupFamily *family = &families[paradigm];
        vec_push(same, ref);
        vec_push(after, NO_REF);
        if (has_type(defs, ref, OTF2_GROUP_TYPE_COMM_LOCATIONS) && family->locations != ref + 1) {
            unite_locations(defs, family, &places, group);
            same->at[ref] = family->locations - 1;
        } else if (is_comm_group(group)) {
            if (!family->locations)
                family->locations = 1 + defs_add(defs, DEF_GROUP, group->words[DEF_NAME],
                                                 OTF2_GROUP_TYPE_COMM_LOCATIONS, paradigm, 0);
            place_members(defs, family, ref);
            after->at[ref] = family->locations - 1;
        } else if (group->words[GROUP_TYPE] - 1 >= OTF2_GROUP_TYPE_COMM_SELF) {
            /* Nobody can tell what the members of a group of unknown type are. */
            Def *empty = defs_edit(defs, SPACE_GROUP, ref);
            empty->words[GROUP_TYPE] = OTF2_GROUP_TYPE_LOCATIONS;
            empty->count = GROUP_MEMBERS;
        }
        if (has_type(defs, ref, OTF2_GROUP_TYPE_COMM_SELF)) {
            family->self = family->self ? family->self : ref + 1;
            same->at[ref] = family->self - 1;
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        vec_free(&families[i].places);
}

/* The word in which a definition refers to another of its own space; or -1. */
static int parent_word(const Def *def)
{
    for (int i = 0; i < def_schema(def)->fixed; i++)
        if (def_schema(def)->fields[i].space == def_kinds[def->kind].space)
            return i;
    return -1;
}

/* Numbers a space in its present order, but that each definition follows the one in `after`. */
static void order_space(Defs *defs, Space space, const Indices *after, const Indices *same,
                        Remap *remap)
{
    const Ref WAITING = NO_REF - 1, CLIMBING = NO_REF - 2;
    Ref *to = remap_space(remap, defs, space), count = defs_count(defs, space), next = 0;
    auto_vec Indices path = {0};
    for (Ref ref = 0; ref < count; ref++)
        if (to[ref] != NO_REF)
            to[ref] = WAITING;
    for (Ref ref = 0; ref < count; ref++) {
        if (ref < same->count && same->at[ref] != ref)
            continue;
        Ref up = ref;
        for (; up < count && to[up] == WAITING; up = after->at[up]) {
            to[up] = CLIMBING;
            vec_push(&path, up);
        }
        if (up < count && to[up] == CLIMBING) {
            Def *top = defs_edit(defs, space, *vec_last(&path));
            top->words[parent_word(top)] = NO_REF;
        }
        while (path.count)
            to[path.at[--path.count]] = next++;
    }
    for (Ref ref = 0; ref < same->count; ref++)
        to[ref] = to[same->at[ref]];
}

/* What may occur only once among paradigms and details, or the zero key. */
static Key identity_of(const Defs *defs, const Def *def)
{
    uint64_t kind = (uint64_t)def->kind << 32;
    if (def->kind == DEF_PARADIGM)
        return (Key){kind, def->words[PARADIGM_ID]};
    if (def_schema(def)->fixed != PROPERTY_VALUE + 1 || def->kind == DEF_PARADIGM_PROPERTY)
        return (Key){0};
    Space space = def_schema(def)->fields[PROPERTY_NAME].space;
    g_autofree char *digest = g_compute_checksum_for_string(
        G_CHECKSUM_MD5, defs_name(defs, space, def->words[PROPERTY_NAME]), -1);
    digest[16] = 0;
    return (Key){kind | def->words[PROPERTY_OWNER], g_ascii_strtoull(digest, NULL, 16)};
}

static void remove_repeats(const Defs *defs, Space space, Remap *remap)
{
    g_auto(Table) seen = {0};
    for (Ref ref = 0; ref < defs_count(defs, space); ref++) {
        Key key = identity_of(defs, defs_at(defs, space, ref));
        if (key.a && remap_ref(remap, space, ref) != NO_REF && table_add(&seen, key, 1))
            remap_space(remap, defs, space)[ref] = NO_REF;
    }
}

static void list_parents(const Defs *defs, Space space, Indices *after)
{
    for (Ref ref = 0; ref < defs_count(defs, space); ref++) {
        const Def *def = defs_at(defs, space, ref);
        int word = parent_word(def);
        vec_push(after, word < 0 ? NO_REF : (Ref)def->words[word]);
    }
}

/* Groups lose undefined members, which remap_def does to any group that it is given. */
static void drop_undefined_members(Defs *defs)
{
    const Remap identity = {0};
    for (Ref ref = 0; ref < defs_count(defs, SPACE_GROUP); ref++)
        if (!is_comm_group(defs_at(defs, SPACE_GROUP, ref)))
            defs_replace(defs, SPACE_GROUP, ref,
                         remap_def(&identity, defs, defs_at(defs, SPACE_GROUP, ref)));
}

void defs_normalize(Defs *defs, Remap *remap)
{
    for (Space space = SPACE_STRING + 1; space < SPACE_COUNT; space++)
        for (Ref ref = 0; ref < defs_count(defs, space); ref++) {
            mend_requirements(defs, space, ref, remap);
            mend_values(defs, space, ref, remap);
        }
    for (Space space = SPACE_STRING + 1; space < SPACE_COUNT; space++)
        for (Ref ref = 0; ref < defs_count(defs, space); ref++)
            mend_names(defs, space, ref);
    remove_repeats(defs, SPACE_PARADIGM, remap);
    remove_repeats(defs, SPACE_DETAIL, remap);
    for (Space space = SPACE_STRING + 1; space < SPACE_COUNT; space++) {
        auto_vec Indices after = {0};
        auto_vec Indices same = {0};
        if (space == SPACE_GROUP)
            unite_groups(defs, &same, &after);
        else
            list_parents(defs, space, &after);
        order_space(defs, space, &after, &same, remap);
    }
    drop_undefined_members(defs);
    remap_defs(remap, defs);
}
