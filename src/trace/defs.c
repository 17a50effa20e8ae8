#include "trace/defs.h"

#include "base/memory.h"

#include <otf2/otf2.h>

Defs *defs_new(void)
{
    Defs *defs = g_new0(Defs, 1);
    defs->resolution = 1000000000;
    defs->creator = defs->machine = defs->description = "";
    return defs;
}

Defs *defs_derive(const Defs *parent)
{
    Defs *defs = g_new(Defs, 1);
    *defs = (Defs){.resolution = parent->resolution,
                   .trace_id = parent->trace_id,
                   .creator = parent->creator,
                   .machine = parent->machine,
                   .description = parent->description};
    for (Space space = 0; space < SPACE_COUNT; space++) {
        defs->spaces[space].at = parent->spaces[space].at;
        defs->spaces[space].count = parent->spaces[space].count;
    }
    vec_append(&defs->properties, parent->properties.at, parent->properties.count);
    return defs;
}

void defs_reset(Defs *defs, Space space)
{
    if (!defs->spaces[space].room)
        defs->spaces[space].at = NULL;
    vec_free(&defs->spaces[space]);
    if (space == SPACE_STRING)
        g_clear_pointer(&defs->interned, g_hash_table_unref);
}

void defs_free(Defs *defs)
{
    for (Space space = 0; space < SPACE_COUNT; space++)
        defs_reset(defs, space);
    vec_each (block, &defs->blocks)
        g_free(*block);
    vec_free(&defs->blocks);
    memory_count(MEMORY_DEFINITIONS, -(int64_t)defs->block_bytes);
    vec_free(&defs->properties);
    g_free(defs);
}

const char *defs_string(const Defs *defs, uint64_t ref)
{
    const Def *def = defs_find(defs, SPACE_STRING, ref);
    return def ? def_text(def) : "";
}

const char *defs_name(const Defs *defs, Space space, uint64_t ref)
{
    const Def *def = defs_find(defs, space, ref);
    if (def && space == SPACE_METRIC) {
        def = defs_metric_class(defs, ref);
        def = def->count > CLASS_MEMBERS ? defs_find(defs, SPACE_MEMBER, def->words[CLASS_MEMBERS])
                                         : NULL;
    } else if (def && space == SPACE_CONTEXT) {
        def = defs_find(defs, SPACE_REGION, def->words[CONTEXT_REGION]);
    }
    if (!def)
        return "";
    if (space == SPACE_STRING || space == SPACE_TEXT)
        return def_text(def);
    return def_schema(def)->fields[0].space == SPACE_STRING ? defs_string(defs, def->words[0]) : "";
}

const Def *defs_metric_class(const Defs *defs, uint64_t metric)
{
    const Def *def = defs_find(defs, SPACE_METRIC, metric);
    if (def && def->kind == DEF_METRIC_INSTANCE)
        return defs_find(defs, SPACE_METRIC, def->words[INSTANCE_CLASS]);
    return def;
}

unsigned defs_metric_occurrence(const Defs *defs, uint64_t metric)
{
    const Def *class = defs_metric_class(defs, metric);
    return class ? (unsigned)class->words[CLASS_OCCURRENCE] : OTF2_METRIC_ASYNCHRONOUS;
}

/* Zeroed memory from blocks that grow with the Defs, so that a small one stays small. */
static void *allocate(Defs *defs, size_t size)
{
    if (size > defs->block_free) {
        defs->block_free = MAX(size, (size_t)512 << MIN(defs->blocks.count, 11));
        defs->block_next = g_malloc0(defs->block_free);
        vec_push(&defs->blocks, defs->block_next);
        defs->block_bytes += defs->block_free;
        memory_count(MEMORY_DEFINITIONS, (int64_t)defs->block_free);
    }
    defs->block_free -= size;
    defs->block_next += size;
    return defs->block_next - size;
}

Def *defs_make(Defs *defs, DefKind kind, const uint64_t *words, size_t count)
{
    Def *def = allocate(defs, sizeof *def + count * sizeof *words);
    def->kind = kind;
    def->count = (uint32_t)count;
    if (words)
        memcpy(def->words, words, count * sizeof *words);
    return def;
}

Def *group_make(Defs *defs, const uint64_t head[GROUP_MEMBERS], const Words *members)
{
    Def *group = defs_make(defs, DEF_GROUP, NULL, GROUP_MEMBERS + members->count);
    memcpy(group->words, head, GROUP_MEMBERS * sizeof *head);
    for (size_t i = 0; i < members->count; i++)
        group->words[GROUP_MEMBERS + i] = members->at[i];
    return group;
}

Def *defs_make_text(Defs *defs, DefKind kind, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    size_t length = strlen(valid);
    Def *def = defs_make(defs, kind, NULL, length / sizeof(uint64_t) + 1);
    memcpy(def->words, valid, length);
    return def;
}

const char *defs_keep(Defs *defs, const char *text)
{
    return def_text(defs_make_text(defs, DEF_TEXT, text));
}

static void own_table(Defs *defs, Space space)
{
    __auto_type table = &defs->spaces[space];
    if (table->room)
        return;
    __auto_type shared = *table;
    table->at = NULL;
    table->count = 0;
    vec_reserve(table, shared.count + 1);
    vec_append(table, shared.at, shared.count);
}

Ref defs_append(Defs *defs, const Def *def)
{
    Space space = def_kinds[def->kind].space;
    own_table(defs, space);
    vec_push(&defs->spaces[space], def);
    return defs_count(defs, space) - 1;
}

void defs_replace(Defs *defs, Space space, Ref ref, const Def *def)
{
    own_table(defs, space);
    defs->spaces[space].at[ref] = def;
}

Def *defs_edit(Defs *defs, Space space, Ref ref)
{
    const Def *old = defs_at(defs, space, ref);
    Def *def = defs_make(defs, old->kind, old->words, old->count);
    defs_replace(defs, space, ref, def);
    return def;
}

Ref defs_intern(Defs *defs, const char *text)
{
    void *known;
    if (!defs->interned)
        defs->interned = g_hash_table_new(g_str_hash, g_str_equal);
    if (g_hash_table_lookup_extended(defs->interned, text, NULL, &known))
        return GPOINTER_TO_UINT(known);
    Def *def = defs_make_text(defs, DEF_STRING, text);
    Ref ref = defs_append(defs, def);
    g_hash_table_insert(defs->interned, def->words, GUINT_TO_POINTER(ref));
    return ref;
}

static Property *find_property(const Defs *defs, const char *name)
{
    vec_each (property, &defs->properties)
        if (g_str_equal(property->name, name))
            return property;
    return NULL;
}

void defs_set_property(Defs *defs, const char *name, const char *value)
{
    Property *property = find_property(defs, name);
    if (property && value)
        property->value = defs_keep(defs, value);
    else if (property)
        vec_remove(&defs->properties, (size_t)(property - defs->properties.at), 1);
    else if (value)
        vec_push(&defs->properties, {defs_keep(defs, name), defs_keep(defs, value)});
}

const char *defs_property(const Defs *defs, const char *name)
{
    const Property *property = find_property(defs, name);
    return property ? property->value : NULL;
}
