/*
 * TensorFlow and JAX, which name pids after devices.
 *
 * A timeline has "/job:worker/replica:0/task:1/gpu:0 Compute" for the CPU threads that start a
 * device's operations, and "/gpu:0/stream:12 Compute" for each stream. It shows all work again
 * under "stream:all" or "memcpy". The newer profiler has "/host:CPU" and "/device:GPU:0", whose
 * tids are streams, or lines that are derived from those.
 */
#include "sources/chrome/producers.h"

static SliceKind is_annotation(const char *name G_GNUC_UNUSED)
{
    return SLICE_ANNOTATION;
}

typedef struct {
    Ref task, device, stream; /* strings; NO_REF for what the name does not have */
    bool is_repetition;
} DeviceName;

static Ref intern_match(Collection *collection, const GMatchInfo *match, int number)
{
    g_autofree char *text = g_match_info_fetch(match, number);
    return text && *text ? defs_intern(collection->defs, text) : NO_REF;
}

static DeviceName parse_name(Collection *collection, const GRegex *regex, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, text, 0, &match))
        return (DeviceName){NO_REF, NO_REF, NO_REF, false};
    DeviceName name = {intern_match(collection, match, 1), intern_match(collection, match, 2),
                       intern_match(collection, match, 3), false};
    const char *stream = defs_string(collection->defs, name.stream);
    name.is_repetition = g_str_equal(stream, "stream:all") || g_str_equal(stream, "memcpy");
    return name;
}

/* The process for a task or for a device of one, which is made when it is first needed. */
static Ref process_for(Collection *collection, Table *known, Ref task, Ref device)
{
    uint64_t process = table_get(known, (Key){task, device});
    if (!process) {
        Naming naming = {collection->processes.count, 0, NO_REF, device != NO_REF ? device : task};
        table_set(known, (Key){task, device}, process = process_add(collection, naming) + 1);
    }
    return (Ref)process - 1;
}

static void interpret_timeline(Collection *collection)
{
    g_autoptr(GRegex) regex =
        g_regex_new("^(/job:[^/]+/replica:\\d+/task:\\d+)?/((?:device:)?\\w+:\\d+)"
                    "(?:/(stream:\\w+|memcpy)[^ ]*)? (?:Compute|Tensors)$",
                    0, 0, NULL);
    auto_vec VEC(DeviceName) names = {0};
    g_auto(Table) processes = {0};
    g_auto(Table) has_streams = {0};
    Ref first_task = NO_REF;
    vec_each (process, &collection->processes) {
        DeviceName name = parse_name(collection, regex, naming_text(collection, &process->naming));
        first_task = first_task == NO_REF ? name.task : first_task;
        if (name.stream != NO_REF && !name.is_repetition)
            table_set(&has_streams, (Key){name.task, name.device}, 1);
        vec_push(&names, name);
    }
    if (first_task == NO_REF)
        return;
    for (Ref index = 0; index < collection->threads.count; index++) {
        Thread *thread = &collection->threads.at[index];
        const Naming *pid = &collection->processes.at[thread->process].naming;
        DeviceName name = names.at[thread->process];
        if (name.device == NO_REF && !g_str_equal(naming_text(collection, pid), "Allocators"))
            continue;
        if (name.is_repetition && table_get(&has_streams, (Key){name.task, name.device})) {
            collection->remarks[REMARK_REPEATED] += thread_discard(thread);
            continue;
        }
        g_autofree char *own = g_strdup_printf(
            "%s, %" G_GUINT64_FORMAT,
            defs_string(collection->defs, name.stream != NO_REF ? name.stream : name.device),
            thread->naming.label);
        thread->naming.sort_index = (int64_t)pid->label;
        if (thread->slices.count)
            thread->naming.name = defs_intern(collection->defs, own);
        Ref task = name.task != NO_REF ? name.task : first_task;
        Ref host = thread->process = process_for(collection, &processes, task, NO_REF);
        if (name.stream == NO_REF)
            continue;
        thread->process = process_for(collection, &processes, task, name.device);
        collection->processes.at[thread->process].host = host;
        thread_classify(collection, index, slice_kind_on_stream);
    }
    /* Its arrows are the edges of the graph, which are messages only between tasks. */
    size_t tasks = 0;
    table_each (entry, &processes)
        tasks += entry->key.b == NO_REF;
    if (tasks == 1)
        collection->remarks[REMARK_AUTOGRAD] += flows_discard(collection, "DataFlow");
}

static void interpret_profile(Collection *collection)
{
    Ref host = NO_REF;
    for (Ref index = 0; index < collection->processes.count; index++)
        if (strstr(naming_text(collection, &collection->processes.at[index].naming), "/host:CPU"))
            host = MIN(host, index);
    if (host == NO_REF)
        return;
    for (Ref index = 0; index < collection->threads.count; index++) {
        const Thread *thread = &collection->threads.at[index];
        Process *process = &collection->processes.at[thread->process];
        if (!strstr(naming_text(collection, &process->naming), "/device:GPU:"))
            continue;
        bool is_stream = g_str_has_prefix(naming_text(collection, &thread->naming), "Stream #");
        process->host = host;
        thread_classify(collection, index, is_stream ? slice_kind_on_stream : is_annotation);
    }
    collection_read_correlations(collection, "correlation_id");
}

void tensorflow_interpret(Collection *collection)
{
    vec_each (process, &collection->processes) {
        if (strchr(naming_text(collection, &process->naming), '/')) {
            interpret_timeline(collection);
            interpret_profile(collection);
            return;
        }
    }
}
