/* The tables of a collection. */
#include "sources/chrome/collection.h"

#include "trace/devices.h"

void collection_init(Collection *collection, Defs *defs)
{
    *collection = (Collection){
        .defs = defs,
        .provenance = {.rank = NO_REF, .world_size = NO_REF, .host = NO_REF, .backend = NO_REF},
        .first = INT64_MAX,
        .last = INT64_MIN,
        .words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

void collection_clear(Collection *collection)
{
    vec_each (thread, &collection->threads)
        thread_discard(thread);
    vec_each (communicator, &collection->communicators)
        vec_free(&communicator->threads);
    vec_free(&collection->provenance.properties);
    vec_free(&collection->processes);
    vec_free(&collection->threads);
    vec_free(&collection->regions);
    vec_free(&collection->asynchronous);
    vec_free(&collection->flows);
    vec_free(&collection->library_calls);
    vec_free(&collection->communicators);
    vec_free(&collection->instants);
    vec_free(&collection->frames);
    vec_free(&collection->series);
    vec_free(&collection->attributes);
    vec_free(&collection->kind_categories);
    vec_free(&collection->shapes);
    vec_free(&collection->shape_attributes);
    g_clear_pointer(&collection->damage, g_free);
    g_clear_pointer(&collection->words, g_hash_table_unref);
    table_clear(&collection->process_of);
    table_clear(&collection->thread_of);
    table_clear(&collection->region_of);
    table_clear(&collection->attribute_of);
    table_clear(&collection->series_of);
    table_clear(&collection->kind_of);
}

Ref process_add(Collection *collection, Naming naming)
{
    vec_push(&collection->processes, {naming, .detail = NO_REF, .part_of = NO_REF, .host = NO_REF,
                                      .counters = NO_REF, .rank = NO_REF});
    return (Ref)collection->processes.count - 1;
}

Ref thread_add(Collection *collection, Ref process, Naming naming, ThreadKind kind)
{
    vec_push(&collection->threads, {naming, process, .owner = NO_REF, .lane = 1, .kind = kind});
    return (Ref)collection->threads.count - 1;
}

size_t thread_discard(Thread *thread)
{
    size_t slices = thread->slices.count;
    vec_free(&thread->marks);
    vec_free(&thread->slices);
    vec_free(&thread->points);
    thread->naming.name = NO_REF;
    return slices;
}

static Ref whole_of(const Collection *collection, Ref process)
{
    while (process != NO_REF && collection->processes.at[process].part_of != NO_REF)
        process = collection->processes.at[process].part_of;
    return process;
}

void processes_settle(Collection *collection)
{
    vec_each (thread, &collection->threads)
        thread->process = whole_of(collection, thread->process);
    vec_each (process, &collection->processes)
        process->host = whole_of(collection, process->host);
}

const char *naming_text(const Collection *collection, const Naming *naming)
{
    return defs_string(collection->defs, naming->name != NO_REF ? naming->name : naming->text);
}

uint32_t region_find(Collection *collection, SliceRegion region)
{
    Key key = {(uint64_t)region.name << 32 | region.category,
               (uint64_t)region.kind << 16 | (uint64_t)region.role << 8 | region.paradigm};
    uint64_t slot = table_get(&collection->region_of, key);
    if (!slot) {
        vec_push(&collection->regions, region);
        table_set(&collection->region_of, key, slot = collection->regions.count);
    }
    return (uint32_t)slot;
}

Ref attribute_find(Collection *collection, Ref name, unsigned type, bool is_json)
{
    Key key = {name, 2 * type + is_json};
    uint64_t known = table_get(&collection->attribute_of, key);
    if (!known) {
        Ref description = defs_intern(collection->defs, is_json ? JSON_DESCRIPTION : "");
        known = 1 + defs_add(collection->defs, DEF_ATTRIBUTE, name, description, type);
        table_set(&collection->attribute_of, key, known);
    }
    return (Ref)known - 1;
}

Ref attribute_named(Collection *collection, const char *name, unsigned type, bool is_json)
{
    GHashTable *strings = collection->defs->interned;
    void *string;
    if (!strings || !g_hash_table_lookup_extended(strings, name, NULL, &string))
        return NO_REF;
    Key key = {GPOINTER_TO_UINT(string), 2 * type + is_json};
    return (Ref)table_get(&collection->attribute_of, key) - 1;
}

size_t flows_discard(Collection *collection, const char *category)
{
    auto_vec Bytes goes = {0}; /* by kind */
    vec_each (string, &collection->kind_categories)
        vec_push(&goes, g_str_equal(defs_string(collection->defs, *string), category));
    size_t kept = 0, all = collection->flows.count;
    vec_each (flow, &collection->flows)
        if (flow->key.a >> 32 >= goes.count || !goes.at[flow->key.a >> 32])
            collection->flows.at[kept++] = *flow;
    collection->flows.count = kept;
    return all - kept;
}

void sort_stably(void *elements, size_t count, size_t size, GCompareDataFunc compare)
{
    for (const char *at = elements; count > 1 && at < (char *)elements + (count - 1) * size;
         at += size) {
        if (compare(at, at + size, NULL) > 0) {
            g_qsort_with_data(elements, (gint)count, size, compare, NULL);
            return;
        }
    }
}
