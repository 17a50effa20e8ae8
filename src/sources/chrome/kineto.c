/* Kineto, the profiler of PyTorch. */
#include "sources/chrome/producers.h"
#include "trace/devices.h"
#include "trace/names.h"

#include <otf2/otf2.h>

/* Lower ones may be devices, whose streams keep their order. */
enum { LOWEST_PID = 64 };

static const struct {
    const char *categories[3];
    const char *vague[3]; /* older names, by which other producers mean other things */
} slice_kinds[] = {
    [SLICE_API_CALL] = {{"cuda_runtime", "cuda_driver"}, {"runtime", "driver"}},
    [SLICE_KERNEL] = {{NULL}, {"kernel"}},
    [SLICE_TRANSFER] = {{"gpu_memcpy", "gpu_memset"}, {"memcpy", "memset"}},
    [SLICE_ANNOTATION] = {{"cuda_sync", "gpu_user_annotation"}, {NULL}},
};

static SliceKind slice_kind_of(const char *category, bool vaguely)
{
    for (SliceKind kind = SLICE_API_CALL; kind < G_N_ELEMENTS(slice_kinds); kind++)
        if (name_find(slice_kinds[kind].categories, category) >= 0 ||
            (vaguely && name_find(slice_kinds[kind].vague, category) >= 0))
            return kind;
    return SLICE_HOST;
}

static bool is_kineto(Collection *collection)
{
    if (member_of(collection->header, "schemaVersion") ||
        member_of(collection->header, "distributedInfo") ||
        attribute_named(collection, CORRELATION_NAME, OTF2_TYPE_UINT64, false) != NO_REF)
        return true;
    vec_each (region, &collection->regions) {
        const char *category = defs_string(collection->defs, region->category);
        if (slice_kind_of(category, false) || g_str_equal(category, "cpu_op"))
            return true;
    }
    return false;
}

static Ref read_count(json_object *value)
{
    int64_t count = json_object_is_type(value, json_type_int) ? json_object_get_int64(value) : -1;
    return count < 0 ? NO_REF : (Ref)MIN(count, MAX_LOCATIONS);
}

static Ref read_string(Collection *collection, json_object *value)
{
    return json_object_is_type(value, json_type_string)
               ? defs_intern(collection->defs, json_object_get_string(value))
               : NO_REF;
}

/* tensorboard_trace_handler calls a file HOST_PID.TIME.pt.trace.json. */
static Ref host_in_name(Collection *collection)
{
    g_autofree char *name = g_path_get_basename(collection->path);
    g_auto(GStrv) parts =
        g_regex_split_simple("^(.+)_\\d+\\.\\d+\\.pt\\.trace\\.json", name, G_REGEX_RAW, 0);
    return parts[0] && parts[1] ? defs_intern(collection->defs, parts[1]) : NO_REF;
}

static void read_header(Collection *collection)
{
    static const char *const kept[] = {"distributedInfo", "deviceProperties", "device_type"};
    Provenance *own = &collection->provenance;
    json_object *job = member_of(collection->header, "distributedInfo");
    own->rank = read_count(member_of(job, "rank"));
    own->world_size = read_count(member_of(job, "world_size"));
    own->backend = read_string(collection, member_of(job, "backend"));
    own->host = read_string(collection, member_of(collection->header, "host_name"));
    if (own->host == NO_REF)
        own->host = host_in_name(collection);
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++) {
        json_object *value = member_of(collection->header, kept[i]);
        if (!value)
            continue;
        g_autofree char *name = g_strconcat(JSON_PROPERTY_PREFIX, kept[i], NULL);
        const char *text = json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);
        vec_push(&own->properties, defs_intern(collection->defs, name));
        vec_push(&own->properties, defs_intern(collection->defs, text));
    }
}

/* The profiler's own span and instants have pids that are words, and describe no work. */
static void discard_own_events(Collection *collection)
{
    static const char *const pids[] = {"Spans", "Traces", "unnamed", NULL};
    uint64_t *count = &collection->remarks[REMARK_PROFILER];
    vec_each (thread, &collection->threads) {
        Ref pid = collection->processes.at[thread->process].naming.text;
        if (name_find(pids, defs_string(collection->defs, pid)) >= 0)
            *count += thread_discard(thread);
    }
    size_t kept = 0;
    vec_each (instant, &collection->instants) {
        const char *text = defs_string(collection->defs, instant->text);
        if (g_str_has_prefix(text, "Iteration Start: ") || g_str_equal(text, "Record Window End"))
            ++*count;
        else
            collection->instants.at[kept++] = *instant;
    }
    collection->instants.count = kept;
}

static bool has_category(const Collection *collection, const Slice *slice, const char *category)
{
    return g_str_equal(defs_string(collection->defs, slice_region(collection, slice)->category),
                       category);
}

/* A GPU's pid is its number, and CUPTI's own overhead has -1. */
static bool is_no_process(const Collection *collection, const Process *process)
{
    return g_str_has_prefix(defs_string(collection->defs, process->detail), "GPU ") ||
           (process->naming.text == NO_REF && process->naming.label == UINT64_MAX);
}

/* The first process with operators or calls of the API, or NO_REF. Says if there are others. */
static Ref find_host(const Collection *collection, bool *has_others)
{
    Ref host = NO_REF;
    vec_each (thread, &collection->threads) {
        if (thread->process == host ||
            is_no_process(collection, &collection->processes.at[thread->process]))
            continue;
        vec_each (slice, &thread->slices) {
            if (slice_region(collection, slice)->kind == SLICE_API_CALL ||
                has_category(collection, slice, "cpu_op")) {
                *has_others |= host != NO_REF;
                host = MIN(host, thread->process);
                break;
            }
        }
    }
    return host;
}

/* Python's threads that PyTorch does not know get pid 0 and tid 0, which a GPU may have too. */
static void rescue_host_slices(Collection *collection, Ref host)
{
    for (Ref index = 0, count = (Ref)collection->threads.count; index < count; index++) {
        Thread *thread = &collection->threads.at[index];
        const Process *process = &collection->processes.at[thread->process];
        bool is_stray = is_no_process(collection, process);
        if (thread->process == host || (!is_stray && process->naming.label))
            continue;
        Slices moved = {0};
        size_t kept = 0;
        vec_each (slice, &thread->slices) {
            if (is_stray ? slice_region(collection, slice)->kind < SLICE_KERNEL
                         : has_category(collection, slice, "python_function"))
                vec_push(&moved, *slice);
            else
                thread->slices.at[kept++] = *slice;
        }
        thread->slices.count = kept;
        Naming naming = thread->naming;
        if (thread_is_empty(thread))
            thread_discard(thread);
        if (!moved.count)
            continue;
        naming.sort_index = INT64_MAX;
        thread_add(collection, host, naming, THREAD_CALLS);
        vec_last(&collection->threads)->slices = moved;
    }
}

void kineto_interpret(Collection *collection)
{
    static const char *const launches[] = {"ac2g", "async_cpu_to_gpu", "async_gpu", "async"};
    if (!is_kineto(collection))
        return;
    read_header(collection);
    discard_own_events(collection);
    vec_each (region, &collection->regions)
        region->kind = slice_kind_of(defs_string(collection->defs, region->category), true);
    /* Python's frames are timed apart from operators, and record_function begins inside one. */
    collection->call_stack_category = defs_intern(collection->defs, "python_function") + 1;
    collection->remarks[REMARK_AUTOGRAD] +=
        flows_discard(collection, "fwdbwd") + flows_discard(collection, "forward_backward");
    /* Thread ids wrap around, so the main thread need not have the lowest. */
    vec_each (thread, &collection->threads) {
        uint64_t pid = collection->processes.at[thread->process].naming.label;
        if (pid >= LOWEST_PID && thread->naming.label == pid)
            thread->naming.sort_index = INT64_MIN;
    }
    bool has_others = false;
    Ref host = find_host(collection, &has_others);
    if (host == NO_REF || has_others)
        return;
    rescue_host_slices(collection, host);
    /* These arrows say no more than the correlations do, and graph launches have none. */
    if (attribute_named(collection, CORRELATION_NAME, OTF2_TYPE_UINT64, false) != NO_REF)
        for (size_t i = 0; i < G_N_ELEMENTS(launches); i++)
            flows_discard(collection, launches[i]);
}
