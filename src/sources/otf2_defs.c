/* From an archive's ids, which may be sparse, unordered, repeated or undefined, to dense ones. */
#include "sources/otf2.h"
#include "trace/normalize_defs.h"
#include "trace/tau_regions.h"

typedef struct {
    uint64_t id;
    size_t place;
    const Def *def;
} Numbered;

static int compare_numbered(const void *a, const void *b)
{
    const Numbered *x = a, *y = b;
    return key_compare((Key){x->id, x->place}, (Key){y->id, y->place});
}

static bool is_numbered(Space space)
{
    return space != SPACE_DETAIL && space != SPACE_MARKER && space != SPACE_PARADIGM;
}

/*
 * Of two definitions with one id, the first counts. But both groups stay, because producers use one
 * id for a communicator's locations and for its ranks; references then mean the ranks.
 */
static void number_space(RawDefs *raw, Space space, IdMap *map)
{
    Defs *defs = raw->defs;
    auto_vec VEC(Numbered) records = {0};
    bool sorted = true;
    for (size_t i = 0; i < raw->ids[space].count; i++) {
        vec_push(&records, {raw->ids[space].at[i], i, defs_at(defs, space, i)});
        sorted &= !i || records.at[i - 1].id <= records.at[i].id;
    }
    if (!sorted && space != SPACE_LOCATION)
        vec_sort(&records, compare_numbered);
    defs_reset(defs, space);
    vec_each (record, &records) {
        uint64_t earlier = idmap_get(map, record->id);
        if (id_is_undefined(space, record->id) || (earlier != NO_ID && space != SPACE_GROUP))
            continue;
        Ref ref = defs_append(defs, record->def);
        if (earlier == NO_ID ||
            defs_word(defs, space, earlier, GROUP_TYPE) == OTF2_GROUP_TYPE_COMM_LOCATIONS)
            idmap_set(map, record->id, ref);
    }
}

static void resolve_references(View *view, Placeholders *placeholders, Def *def)
{
    Archive *archive = view->data;
    for (size_t i = 0; i < def->count; i++) {
        Space target = schema_space(def_schema(def), def->words, i);
        if (target == SPACE_NONE)
            continue;
        uint64_t id = def->words[i];
        def->words[i] = global_ref(&archive->ids, target, id);
        if (def->words[i] != NO_REF || id_is_undefined(target, id))
            continue;
        if (view->salvaging)
            def->words[i] = placeholders_add(placeholders, target, id, NULL);
        else
            archive->dangling++;
    }
}

static void follow(IdMap *map, const Remap *remap, Space space)
{
    vec_each (value, &map->dense)
        *value = remap_ref(remap, space, *value);
    table_each (entry, &map->sparse)
        entry->value = (uint64_t)remap_ref(remap, space, entry->value - 1) + 1;
}

void otf2_normalize(View *view)
{
    g_auto(Remap) remap = {0};
    defs_normalize(view->defs, &remap);
    for (Space space = 0; space < SPACE_COUNT; space++)
        follow(&((Archive *)view->data)->ids.spaces[space], &remap, space);
}

void otf2_settle(View *view, RawDefs *raw)
{
    Placeholders placeholders = {view->defs, .ids = &((Archive *)view->data)->ids};
    Ref counts[SPACE_COUNT]; /* without the placeholders, whose references are dense as they are */
    for (Space space = 0; space < SPACE_COUNT; space++) {
        if (is_numbered(space))
            number_space(raw, space, &placeholders.ids->spaces[space]);
        counts[space] = defs_count(view->defs, space);
    }
    /* Nothing shares the records yet, so they may be changed in place. */
    for (Space space = SPACE_STRING + 1; space < SPACE_COUNT; space++)
        for (Ref ref = 0; ref < counts[space]; ref++)
            resolve_references(view, &placeholders, (Def *)defs_at(view->defs, space, ref));
    placeholders_note(&placeholders, view, "definitions");
    tau_split_regions(view->defs);
    otf2_normalize(view);
}
