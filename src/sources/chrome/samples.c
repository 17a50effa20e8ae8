/* Stack samples: events of phase "P" and the array "samples", which name nodes of "stackFrames". */
#include "sources/chrome/producers.h"

enum { MAX_STACK_DEPTH = 4096 };

typedef struct {
    Collection *collection;
    json_object *nodes;
    Table frame_of; /* a node's address -> its frame + 1 */
    Indices depths; /* by frame */
} FrameFinder;

static const char *member_text(json_object *object, const char *name)
{
    return json_object_get_string(member_of(object, name));
}

/* NO_REF if there is no such node, or if its parents lead nowhere or in a circle. */
static Ref find_frame(FrameFinder *finder, const char *id, unsigned depth)
{
    Collection *collection = finder->collection;
    json_object *node = NULL;
    if (!id || depth > MAX_STACK_DEPTH || !json_object_object_get_ex(finder->nodes, id, &node) ||
        !json_object_is_type(node, json_type_object) || collection->regions.count >= MAX_REGIONS)
        return NO_REF;
    Key key = {(uintptr_t)node, 0};
    uint64_t known = table_get(&finder->frame_of, key);
    if (known)
        return (Ref)(known - 1);
    table_set(&finder->frame_of, key, (uint64_t)NO_REF + 1);
    const char *name = member_text(node, "name"), *category = member_text(node, "category");
    const char *parent_id = member_text(node, "parent");
    Ref parent = find_frame(finder, parent_id, depth + 1);
    if (parent_id && parent == NO_REF)
        return NO_REF;
    SliceRegion region = {defs_intern(collection->defs, name ? name : "unnamed"),
                          .category = category ? defs_intern(collection->defs, category) : NO_REF};
    vec_push(&collection->frames, {region_find(collection, region), parent});
    vec_push(&finder->depths, parent == NO_REF ? 1 : finder->depths.at[parent] + 1);
    table_set(&finder->frame_of, key, collection->frames.count);
    return (Ref)collection->frames.count - 1;
}

/* OTF2 counts the frames that are new since the last sample, and one more. */
static uint64_t unwind_distance(const FrameFinder *finder, Ref frame, Ref before)
{
    const StackFrame *frames = finder->collection->frames.at;
    uint64_t distance = 1;
    while (frame != NO_REF && frame != before) {
        if (before != NO_REF && finder->depths.at[before] >= finder->depths.at[frame]) {
            before = frames[before].parent;
        } else {
            frame = frames[frame].parent;
            distance++;
        }
    }
    return distance;
}

/* The samples of the array name only a thread, so they are made events of that thread's process. */
static void add_listed(Collection *collection, json_object *samples)
{
    g_auto(Table) pid_of = {0};
    vec_each (thread, &collection->threads)
        if (collection->processes.at[thread->process].naming.text == NO_REF)
            table_set(&pid_of, (Key){thread->naming.label, 0}, thread->process + 1);
    g_auto(Records) records = {0};
    for (size_t i = 0; i < json_object_array_length(samples); i++) {
        records_reset(&records);
        if (!records_add(&records, json_object_array_get_idx(samples, i), NULL) ||
            !records.records.count) {
            collection->remarks[REMARK_NO_STACK]++;
            continue;
        }
        Record *record = records.records.at;
        uint64_t process = table_get(&pid_of, (Key){record->thread.number, 0});
        record->phase = 'P';
        if (!record->process.given && process)
            record->process.number = collection->processes.at[process - 1].naming.label;
        if (!collection_add(collection, &records, NULL))
            return;
    }
}

static int compare_times(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    return ORDER(((const Point *)a)->time, ((const Point *)b)->time);
}

/* Until now, a sample's `other` is the string of its node's id. */
static void resolve_thread(FrameFinder *finder, Points *points)
{
    size_t kept = 0;
    vec_sort_stably(points, compare_times);
    vec_each (point, points) {
        point->other = find_frame(finder, defs_string(finder->collection->defs, point->other), 0);
        point->value =
            unwind_distance(finder, point->other, kept ? points->at[kept - 1].other : NO_REF);
        if (point->other != NO_REF)
            points->at[kept++] = *point;
    }
    finder->collection->remarks[REMARK_NO_STACK] += points->count - kept;
    points->count = kept;
}

void samples_resolve(Collection *collection)
{
    FrameFinder finder = {collection, .nodes = member_of(collection->header, "stackFrames")};
    json_object *samples = member_of(collection->header, "samples");
    if (json_object_is_type(samples, json_type_array))
        add_listed(collection, samples);
    /* OTF2 does not mix calling contexts with plain calls on one location. */
    for (Ref index = 0, count = (Ref)collection->threads.count; index < count; index++) {
        Thread *thread = &collection->threads.at[index];
        if (thread->kind != THREAD_CALLS)
            continue;
        resolve_thread(&finder, &thread->points);
        if (!thread->points.count || !(thread->slices.count + thread->marks.count))
            continue;
        Points points = thread->points;
        thread->points = (Points){0};
        Ref own = thread_add(collection, thread->process, thread->naming, THREAD_SAMPLES);
        collection->threads.at[own].points = points;
    }
    table_clear(&finder.frame_of);
    vec_free(&finder.depths);
}
