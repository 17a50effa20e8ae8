#include "trace/remap.h"

void remap_clear(Remap *remap)
{
    for (Space space = 0; space < SPACE_COUNT; space++)
        vec_free(&remap->to[space]);
}

Ref *remap_space(Remap *remap, const Defs *defs, Space space)
{
    Indices *to = &remap->to[space];
    while (to->count < defs_count(defs, space))
        vec_push(to, (Ref)to->count);
    return to->at;
}

static bool lost_requirement(const Remap *remap, const Def *def)
{
    const Schema *schema = def_schema(def);
    for (size_t i = 0; i < def->count; i++) {
        Space space = schema_space(schema, def->words, i);
        if (schema_field(schema, i)->required && space != SPACE_NONE &&
            remap_ref(remap, space, def->words[i]) == NO_REF)
            return true;
    }
    return false;
}

static bool remove_dependants(Remap *remap, const Defs *defs)
{
    bool removed = false;
    for (Space space = SPACE_STRING + 1; space < SPACE_COUNT; space++) {
        for (Ref ref = 0; ref < defs_count(defs, space); ref++) {
            if (remap_ref(remap, space, ref) != NO_REF &&
                lost_requirement(remap, defs_at(defs, space, ref))) {
                remap_space(remap, defs, space)[ref] = NO_REF;
                removed = true;
            }
        }
    }
    return removed;
}

void remap_close(Remap *remap, const Defs *defs)
{
    while (remove_dependants(remap, defs))
        continue;
    for (Space space = 0; space < SPACE_COUNT; space++) {
        Ref next = 0;
        vec_each (ref, &remap->to[space])
            if (*ref != NO_REF)
                *ref = next++;
        if (next == remap->to[space].count)
            vec_free(&remap->to[space]);
    }
}

static bool changes(const Remap *remap, const Def *def)
{
    for (size_t i = 0; i < def->count; i++) {
        Space space = schema_space(def_schema(def), def->words, i);
        if (space != SPACE_NONE && remap_ref(remap, space, def->words[i]) != def->words[i])
            return true;
    }
    return false;
}

Def *remap_def(const Remap *remap, Defs *owner, const Def *def)
{
    const Schema *schema = def_schema(def);
    Def *copy = defs_make(owner, def->kind, NULL, def->count);
    copy->count = 0;
    for (size_t i = 0; i < def->count; i++) {
        Space space = schema_space(schema, def->words, i);
        uint64_t word =
            space == SPACE_NONE ? def->words[i] : remap_ref(remap, space, def->words[i]);
        if (space == SPACE_NONE || word != NO_REF || schema_field(schema, i)->type != FIELD_MEMBER)
            copy->words[copy->count++] = word;
    }
    return copy;
}

void remap_defs(const Remap *remap, Defs *defs)
{
    for (Space space = 0; space < SPACE_COUNT; space++) {
        auto_vec VEC(const Def *) table = {0};
        bool same = true;
        for (Ref ref = 0; ref < defs_count(defs, space); ref++) {
            const Def *def = defs_at(defs, space, ref);
            Ref to = remap_ref(remap, space, ref);
            same &= to == ref;
            if (to == NO_REF)
                continue;
            vec_pad(&table, (size_t)to + 1);
            if (!table.at[to])
                table.at[to] = changes(remap, def) ? remap_def(remap, defs, def) : def;
            same &= table.at[to] == def;
        }
        if (same)
            continue;
        defs_reset(defs, space);
        vec_each (def, &table)
            defs_append(defs, *def);
    }
}

static void remap_payload(const Remap *remap, Batch *batch, const Event *event)
{
    const Schema *schema = &event_kinds[event->kind].schema;
    uint64_t *fields = event_fields(batch, event);
    size_t count = event->kind == EV_METRIC ? 1 : event_field_count(batch, event);
    for (size_t i = 0; i < count; i++) {
        Space space = schema_field(schema, i)->space;
        if (space != SPACE_NONE)
            fields[i] = remap_ref(remap, space, fields[i]);
    }
    Attribute *attribute = event_attributes(batch, event);
    for (size_t left = event_attribute_count(batch, event); left; left--, attribute++) {
        attribute->attribute = remap_ref(remap, SPACE_ATTRIBUTE, attribute->attribute);
        if (type_space(attribute->type) != SPACE_NONE)
            attribute->value = remap_ref(remap, type_space(attribute->type), attribute->value);
    }
}

void remap_event(const Remap *remap, Batch *batch, Event *event)
{
    event->slot = region_slot(remap_ref(remap, SPACE_REGION, event_region(event)));
    if (event->payload)
        remap_payload(remap, batch, event);
}

void remap_batch(const Remap *remap, Batch *batch)
{
    batch_each (event, batch)
        remap_event(remap, batch, event);
}
