/*
 * AMD's rocprof. The first version has a pid for each API, one for each GPU and one for all copies,
 * and no categories. Later ones have categories.
 */
#include "sources/chrome/producers.h"
#include "trace/names.h"

#include <otf2/otf2.h>

static SliceKind is_api_call(const char *name G_GNUC_UNUSED)
{
    return SLICE_API_CALL;
}

static SliceKind is_transfer(const char *name G_GNUC_UNUSED)
{
    return SLICE_TRANSFER;
}

static SliceKind slice_kind_on_gpu(const char *name)
{
    static const char *const markers[] = {"<barrier packet>", "Marker", NULL};
    if (g_str_has_prefix(name, "CopyHostTo") || g_str_has_prefix(name, "CopyDeviceTo") ||
        g_str_equal(name, "FillBuffer"))
        return SLICE_TRANSFER;
    return name_find(markers, name) >= 0 ? SLICE_ANNOTATION : SLICE_KERNEL;
}

static bool is_api(const char *process)
{
    return g_str_has_prefix(process, "CPU H") && g_str_has_suffix(process, " API");
}

static bool is_gpu(const char *process)
{
    return g_str_has_prefix(process, "GPU") && g_ascii_isdigit(process[3]);
}

/* A queue of copies goes to the GPU that all of them name, if there is one. */
static void move_copies(Collection *collection, Thread *queue, const Table *gpus)
{
    Ref attribute = attribute_named(collection, "dev-id", OTF2_TYPE_STRING, false);
    uint64_t device = NO_REF, own;
    vec_each (slice, &queue->slices) {
        if (!attributes_get(&collection->attributes, slice, attribute, &own) ||
            (device != NO_REF && own != device))
            return;
        device = own;
    }
    uint64_t gpu = table_get(gpus, (Key){device, 0});
    if (!gpu)
        return;
    queue->process = (Ref)gpu - 1;
    queue->naming.name = defs_intern(collection->defs, "copies");
    queue->naming.sort_index = INT64_MAX;
}

static void interpret_pids(Collection *collection)
{
    g_auto(Table) gpus = {0}; /* the string of a number -> its process + 1 */
    Ref host = NO_REF;
    for (Ref index = 0; index < collection->processes.count && host == NO_REF; index++)
        if (is_api(naming_text(collection, &collection->processes.at[index].naming)))
            host = index;
    for (Ref index = 0; host != NO_REF && index < collection->processes.count; index++) {
        Process *process = &collection->processes.at[index];
        const char *name = naming_text(collection, &process->naming);
        if (is_gpu(name))
            table_set(&gpus, (Key){defs_intern(collection->defs, name + 3), 0}, index + 1);
        else if (index != host && (is_api(name) || g_str_equal(name, "Markers and Ranges")))
            process->part_of = host;
    }
    for (Ref index = 0; host != NO_REF && index < collection->threads.count; index++) {
        Thread *thread = &collection->threads.at[index];
        const char *name =
            naming_text(collection, &collection->processes.at[thread->process].naming);
        if (is_api(name) || is_gpu(name)) {
            thread_classify(collection, index, is_api(name) ? is_api_call : slice_kind_on_gpu);
        } else if (g_str_equal(name, "COPY")) {
            thread_classify(collection, index, is_transfer);
            move_copies(collection, thread, &gpus);
        }
    }
}

static void interpret_categories(Collection *collection)
{
    static const char *const calls[] = {"hip_runtime", "hip_api", "hsa_api", NULL};
    bool found = false;
    vec_each (region, &collection->regions) {
        const char *category = defs_string(collection->defs, region->category);
        SliceKind kind = name_find(calls, category) >= 0                    ? SLICE_API_CALL
                         : !g_ascii_strcasecmp(category, "kernel_dispatch") ? SLICE_KERNEL
                         : !g_ascii_strcasecmp(category, "memory_copy")     ? SLICE_TRANSFER
                                                                            : SLICE_HOST;
        region->kind = kind ? kind : region->kind;
        found |= kind != SLICE_HOST;
    }
    if (found) {
        collection_read_correlations(collection, "corr_id");
        collection_read_correlations(collection, "correlation_id");
    }
}

void rocprof_interpret(Collection *collection)
{
    interpret_pids(collection);
    interpret_categories(collection);
}
