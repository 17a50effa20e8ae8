/* The definitions that need all events to be known: who there is, metrics, groups of regions. */
#include "sources/chrome/chrome.h"
#include "trace/devices.h"

#include <inttypes.h>
#include <otf2/otf2.h>

typedef struct {
    Collection *collection;
    Defs *defs;
    Tracks *tracks;
    Ref node;
    Ref group;        /* the latest */
    bool on_device;   /* that is an accelerator */
    Words processes;  /* the first thread of each rank, and then each stream */
    uint64_t next_id; /* within the latest process */
} Builder;

static int compare_namings(const Naming *x, const Naming *y)
{
    return x->sort_index != y->sort_index ? ORDER(x->sort_index, y->sort_index)
                                          : ORDER((int64_t)x->label, (int64_t)y->label);
}

/* A thread in its process's place; with no thread, the process itself, which comes first. */
typedef struct {
    Process *process;
    Thread *thread;
} Member;

static bool is_on_device(const Member *member)
{
    return member->thread ? member->thread->is_stream : member->process->is_device;
}

static bool share_group(const Member *x, const Member *y)
{
    return x->process == y->process && is_on_device(x) == is_on_device(y);
}

/* Accelerators come last, as they name their creators. */
static int compare_members(const void *a, const void *b)
{
    const Member *x = a, *y = b;
    if (is_on_device(x) != is_on_device(y))
        return ORDER(is_on_device(x), is_on_device(y));
    if (x->process != y->process)
        return compare_namings(&x->process->naming, &y->process->naming);
    if (!x->thread || !y->thread)
        return ORDER(x->thread != NULL, y->thread != NULL);
    return compare_namings(&x->thread->naming, &y->thread->naming);
}

static int compare_points(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    return ORDER(((const Point *)a)->time, ((const Point *)b)->time);
}

static char *name_of_naming(const Defs *defs, const Naming *naming, const char *kind)
{
    Ref name = naming->name != NO_REF ? naming->name : naming->text;
    return name != NO_REF ? g_strdup(defs_string(defs, name))
                          : g_strdup_printf("%s %" PRId64, kind, (int64_t)naming->label);
}

/* ViTE takes a place in the communicator for the id of a location, so the two are made equal. */
static void add_location(Builder *builder, const char *name, Track track)
{
    if (!builder->next_id)
        vec_push(&builder->processes, builder->tracks->count);
    vec_sort_stably(&track.points, compare_points);
    vec_push(builder->tracks, track);
    uint64_t id = builder->next_id++ << 32 | (builder->processes.count - 1);
    unsigned type =
        builder->on_device ? OTF2_LOCATION_TYPE_ACCELERATOR_STREAM : OTF2_LOCATION_TYPE_CPU_THREAD;
    defs_add(builder->defs, DEF_LOCATION, defs_intern(builder->defs, name),
             track.is_metric ? OTF2_LOCATION_TYPE_METRIC : type, builder->group, id);
}

static void add_lanes(Builder *builder, const char *stem, size_t first_number, Lanes *lanes)
{
    for (size_t i = 0; i < lanes->all.count; i++) {
        g_autofree char *name = g_strdup_printf("%s, lane %zu", stem, first_number + i);
        add_location(builder, name, (Track){.slices = lane_take_slices(lanes->all.at[i])});
    }
}

/* A device that nobody is seen to drive goes with the first rank. */
static Ref creator_of(const Collection *collection, const Process *process)
{
    if (!process->is_device)
        return process->group;
    return process->host == NO_REF ? 0 : collection->processes.at[process->host].group;
}

static void begin_process(Builder *builder, Process *process, bool on_device)
{
    Defs *defs = builder->defs;
    g_autofree char *stem = name_of_naming(defs, &process->naming, "process");
    g_autofree char *name =
        process->detail == NO_REF
            ? g_strdup(stem)
            : g_strdup_printf("%s (%s)", stem, defs_string(defs, process->detail));
    builder->on_device = on_device;
    builder->group = defs_add(
        defs, DEF_PROCESS, defs_intern(defs, name),
        on_device ? OTF2_LOCATION_GROUP_TYPE_ACCELERATOR : OTF2_LOCATION_GROUP_TYPE_PROCESS,
        builder->node, on_device ? creator_of(builder->collection, process) : NO_REF);
    if (!on_device)
        process->group = builder->group;
    builder->next_id = 0;
}

static void add_thread(Builder *builder, Thread *thread)
{
    g_autofree char *own = name_of_naming(builder->defs, &thread->naming, "thread");
    const char *process = defs_name(builder->defs, SPACE_PROCESS, builder->group);
    /* ViTE gives up on a process and a location that agree in name and id. */
    g_autofree char *name = g_strconcat(own, g_str_equal(own, process) ? " thread" : "", NULL);
    if (thread->is_stream)
        builder->next_id = 0;
    add_location(builder, name, (Track){thread->slices, thread->messages, false});
    thread->place = (Ref)builder->processes.count - 1;
    thread->slices = (Slices){0};
    thread->messages = (Points){0};
    Ref owner = (Ref)builder->tracks->count - 1;
    add_lanes(builder, name, 2, &thread->overlapping);
    for (Ref lane = owner + 1; lane < builder->tracks->count; lane++)
        defs_add(builder->defs, DEF_LOCATION_PROPERTY, lane,
                 defs_intern(builder->defs, LANE_PROPERTY), OTF2_TYPE_LOCATION, owner);
}

/* The class of series n is metric n. Each process records instances of its own. */
static void add_counters(Builder *builder, Process *process)
{
    g_auto(Table) instances = {0};
    Ref recorder = (Ref)builder->tracks->count;
    vec_each (sample, &process->samples) {
        Key key = {sample->other, 0};
        uint64_t instance = table_get(&instances, key);
        if (!instance) {
            instance = defs_add(builder->defs, DEF_METRIC_INSTANCE, sample->other, recorder,
                                OTF2_SCOPE_LOCATION_GROUP, builder->group);
            table_set(&instances, key, instance);
        }
        sample->other = (Ref)instance;
    }
    add_location(builder, "counters", (Track){.points = process->samples, .is_metric = true});
    process->samples = (Points){0};
}

static void end_process(Builder *builder, Process *process)
{
    if (builder->on_device != process->is_device)
        return;
    add_lanes(builder, "asynchronous", 1, &process->asynchronous);
    /* OTF2 wants a CPU thread in every process. */
    if (!builder->next_id)
        add_location(builder, "thread", (Track){0});
    if (process->samples.count)
        add_counters(builder, process);
}

static void add_processes(Builder *builder)
{
    Collection *collection = builder->collection;
    auto_vec VEC(Member) members = {0};
    vec_each (thread, &collection->threads)
        if (thread->slices.count || thread->messages.count || thread->naming.name != NO_REF)
            vec_push(&members, {&collection->processes.at[thread->process], thread});
    vec_each (process, &collection->processes)
        if (process->samples.count || process->asynchronous.all.count)
            vec_push(&members, {process, NULL});
    /* Readers refuse an archive without locations, and an accelerator needs a creator. */
    Process idle = {.naming = {.text = NO_REF, .name = NO_REF}, .detail = NO_REF};
    bool has_rank = false;
    vec_each (member, &members)
        has_rank |= !is_on_device(member);
    if (!has_rank)
        vec_push(&members, {&idle, NULL});
    vec_sort(&members, compare_members);
    vec_each (member, &members) {
        if (member == members.at || !share_group(member - 1, member))
            begin_process(builder, member->process, is_on_device(member));
        if (member->thread)
            add_thread(builder, member->thread);
        if (member == vec_last(&members) || !share_group(member, member + 1))
            end_process(builder, member->process);
    }
}

static void add_metric_classes(Collection *collection)
{
    Defs *defs = collection->defs;
    vec_each (name, &collection->series) {
        Ref none = defs_intern(defs, "");
        Ref member =
            defs_add(defs, DEF_MEMBER, *name, none, OTF2_METRIC_TYPE_USER,
                     OTF2_METRIC_ABSOLUTE_NEXT, OTF2_TYPE_DOUBLE, OTF2_BASE_DECIMAL, 0, none);
        defs_add(defs, DEF_METRIC_CLASS, OTF2_METRIC_ASYNCHRONOUS, OTF2_RECORDER_KIND_ABSTRACT,
                 member);
    }
}

static Ref add_group(Defs *defs, const char *name, unsigned type, unsigned paradigm,
                     const Words *members)
{
    const uint64_t head[GROUP_MEMBERS] = {defs_intern(defs, name), type, paradigm};
    return defs_append(defs, group_make(defs, head, members));
}

/* Viewers expect messages within MPI; but a stream that is among MPI's locations would be a rank.
 */
static void add_communicator(Builder *builder)
{
    bool needed = false;
    vec_each (track, builder->tracks) {
        for (size_t i = 0; !track->is_metric && i < track->points.count; i++) {
            Point *end = &track->points.at[i];
            end->other = builder->collection->threads.at[end->other].place;
            needed = true;
        }
    }
    if (!needed)
        return;
    Words *members = &builder->processes;
    unsigned paradigm = builder->on_device ? OTF2_PARADIGM_NONE : OTF2_PARADIGM_MPI;
    add_group(builder->defs, "", OTF2_GROUP_TYPE_COMM_LOCATIONS, paradigm, members);
    for (size_t rank = 0; rank < members->count; rank++)
        members->at[rank] = rank;
    Ref all = add_group(builder->defs, "", OTF2_GROUP_TYPE_COMM_GROUP, paradigm, members);
    defs_add(builder->defs, DEF_COMM, defs_intern(builder->defs, "flows"), all, NO_REF, 0);
}

/* `cat` is a list with commas. */
static void add_categories(Collection *collection)
{
    Defs *defs = collection->defs;
    g_auto(Table) known = {0};
    auto_vec Indices names = {0};
    auto_vec VEC(Words) groups = {0};
    for (Ref region = 0; region < collection->categories.count; region++) {
        g_auto(GStrv) parts =
            g_strsplit(defs_string(defs, collection->categories.at[region]), ",", -1);
        for (char **part = parts; *part; part++) {
            Key name = {defs_intern(defs, g_strstrip(*part)), 0};
            uint64_t place = table_get(&known, name);
            if (!place) {
                vec_push(&names, (Ref)name.a);
                table_set(&known, name, place = names.count);
            }
            vec_pad(&groups, place);
            Words *regions = &groups.at[place - 1];
            if (!regions->count || *vec_last(regions) != region)
                vec_push(regions, region);
        }
    }
    for (size_t i = 0; i < names.count; i++) {
        add_group(defs, defs_string(defs, names.at[i]), OTF2_GROUP_TYPE_REGIONS,
                  OTF2_PARADIGM_UNKNOWN, &groups.at[i]);
        vec_free(&groups.at[i]);
    }
}

void locations_define(Collection *collection, Tracks *tracks)
{
    Defs *defs = collection->defs;
    Ref machine = defs_intern(defs, "machine");
    Builder builder = {collection, defs, tracks,
                       .node = defs_add(defs, DEF_NODE, machine, machine, NO_REF)};
    add_metric_classes(collection);
    add_processes(&builder);
    add_communicator(&builder);
    add_categories(collection);
    vec_free(&builder.processes);
}
