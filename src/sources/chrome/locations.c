/* The definitions that need all events to be known: who there is, regions, metrics and groups. */
#include "sources/chrome/trace.h"

#include <inttypes.h>
#include <otf2/otf2.h>

typedef struct {
    Collection *collection;
    const Provenance *files;
    ChromeTrace *trace;
    Defs *defs;
    Table nodes;       /* the name of a host -> its node + 1 */
    Table classes;     /* the name of a series -> its metric class + 1 */
    Ref group;         /* the latest */
    bool on_device;    /* that is an accelerator */
    Words processes;   /* by place: the first thread of each rank, and then each stream */
    uint64_t next_id;  /* within the latest place */
    Indices groups;    /* by process */
    Indices locations; /* by thread: its location + 1, if it has one */
    Indices places;    /* by thread: its own if it is a stream, or else that of its process */
} Builder;

static int compare_namings(const Naming *x, const Naming *y)
{
    return x->sort_index != y->sort_index ? ORDER(x->sort_index, y->sort_index)
                                          : ORDER((int64_t)x->label, (int64_t)y->label);
}

int processes_compare(const Process *a, const Process *b)
{
    int order = key_compare((Key){a->rank, a->file}, (Key){b->rank, b->file});
    order = order ? order : compare_namings(&a->naming, &b->naming);
    return order ? order : ORDER(a, b);
}

/* A thread in its process's place; with no thread, a rank that must be there all the same. */
typedef struct {
    const Process *process, *host; /* the same, unless it is a device */
    Thread *thread;
    Ref first_lane;
} Member;

/* Accelerators come last, as they name their creators. */
static int compare_members(const void *a, const void *b)
{
    const Member *x = a, *y = b;
    if (x->process->is_device != y->process->is_device)
        return ORDER(x->process->is_device, y->process->is_device);
    if (x->process != y->process)
        return x->host != y->host ? processes_compare(x->host, y->host)
                                  : processes_compare(x->process, y->process);
    if (!x->thread || !y->thread)
        return ORDER(x->thread != NULL, y->thread != NULL);
    int order = ORDER(x->thread->kind, y->thread->kind);
    order = order ? order : compare_namings(&x->thread->naming, &y->thread->naming);
    return order ? order
                 : key_compare((Key){x->first_lane, x->thread->lane},
                               (Key){y->first_lane, y->thread->lane});
}

static int compare_points(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    const Point *x = a, *y = b;
    if (x->time != y->time || x->closes != y->closes)
        return x->time != y->time ? ORDER(x->time, y->time) : ORDER(y->closes, x->closes);
    return ORDER(y->kind == EV_THREAD_BEGIN, x->kind == EV_THREAD_BEGIN);
}

static GString *name_of_naming(const Builder *builder, const Naming *naming, const char *kind)
{
    GString *name = g_string_new(naming_text(builder->collection, naming));
    if (naming->name == NO_REF && naming->text == NO_REF)
        g_string_printf(name, "%s %" PRId64, kind, (int64_t)naming->label);
    return name;
}

/* ViTE takes a place in the communicator for the id of a location, so the two are made equal. */
static Ref add_location(Builder *builder, const char *name, uint32_t file, ChromeTrack track,
                        bool is_metric)
{
    ChromeTrace *trace = builder->trace;
    if (!builder->next_id)
        vec_push(&builder->processes, trace->locations.count);
    vec_sort_stably(&track.points, compare_points);
    vec_push(&trace->locations, {file, (uint32_t)trace->parts.at[file].tracks.count});
    vec_push(&trace->parts.at[file].tracks, track);
    uint64_t id = builder->next_id++ << 32 | (builder->processes.count - 1);
    unsigned type =
        builder->on_device ? OTF2_LOCATION_TYPE_ACCELERATOR_STREAM : OTF2_LOCATION_TYPE_CPU_THREAD;
    return defs_add(builder->defs, DEF_LOCATION, defs_intern(builder->defs, name),
                    is_metric ? OTF2_LOCATION_TYPE_METRIC : type, builder->group, id);
}

/* Node 0 is the machine. */
static Ref node_of(Builder *builder, Ref host)
{
    uint64_t node = host == NO_REF ? 1 : table_get(&builder->nodes, (Key){host, 0});
    if (!node) {
        node = 1 + defs_add(builder->defs, DEF_NODE, host, defs_intern(builder->defs, "node"), 0);
        table_set(&builder->nodes, (Key){host, 0}, node);
    }
    return (Ref)node - 1;
}

static void begin_process(Builder *builder, const Member *member)
{
    Defs *defs = builder->defs;
    const Process *process = member->process, *all = builder->collection->processes.at;
    const Provenance *file = &builder->files[process->file];
    bool is_missing = process->rank != NO_REF && process->rank != file->rank;
    g_autoptr(GString) name = name_of_naming(builder, &process->naming, "process");
    if (process->detail != NO_REF)
        g_string_append_printf(name, " (%s)", defs_string(defs, process->detail));
    if (member->host->rank != NO_REF) {
        g_autofree char *rank = g_strdup_printf("rank %u, ", member->host->rank);
        g_string_prepend(name, rank);
    }
    builder->on_device = process->is_device;
    builder->group = builder->groups.at[process - all] =
        defs_add(defs, DEF_PROCESS, defs_intern(defs, name->str),
                 process->is_device ? OTF2_LOCATION_GROUP_TYPE_ACCELERATOR
                                    : OTF2_LOCATION_GROUP_TYPE_PROCESS,
                 node_of(builder, is_missing ? NO_REF : file->host),
                 process->is_device ? builder->groups.at[member->host - all] : NO_REF);
    builder->next_id = 0;
    for (size_t i = 0; !process->is_device && !is_missing && i < file->properties.count; i += 2)
        defs_add(defs, DEF_PROCESS_PROPERTY, builder->group, file->properties.at[i],
                 OTF2_TYPE_STRING, file->properties.at[i + 1]);
}

/* OTF2 wants a CPU thread in every process. */
static void ensure_thread(Builder *builder, const Process *process)
{
    if (!builder->next_id)
        add_location(builder, "thread", process->file, (ChromeTrack){0}, false);
}

/* Each process records instances of its own. */
static void add_metric_instances(Builder *builder, Thread *counters)
{
    g_auto(Table) instances = {0};
    vec_each (sample, &counters->points) {
        Key key = {sample->other, 0};
        uint64_t instance = table_get(&instances, key);
        if (!instance) {
            Key name = {builder->collection->series.at[sample->other], 0};
            instance = defs_add(
                builder->defs, DEF_METRIC_INSTANCE, table_get(&builder->classes, name) - 1,
                builder->trace->locations.count, OTF2_SCOPE_LOCATION_GROUP, builder->group);
            table_set(&instances, key, instance);
        }
        sample->other = (Ref)instance;
    }
}

static GString *name_of_thread(const Builder *builder, const Thread *thread)
{
    if (thread->kind == THREAD_COUNTERS)
        return g_string_new("counters");
    bool is_asynchronous = thread->kind == THREAD_ASYNCHRONOUS;
    GString *name = is_asynchronous ? g_string_new("asynchronous")
                                    : name_of_naming(builder, &thread->naming, "thread");
    /* ViTE gives up on a process and a location that agree in name and id. */
    if (g_str_equal(name->str, defs_name(builder->defs, SPACE_PROCESS, builder->group)))
        g_string_append(name, " thread");
    if (thread->kind == THREAD_SAMPLES)
        g_string_append(name, ", samples");
    if (is_asynchronous || thread->lane > 1)
        g_string_append_printf(name, ", lane %u", thread->lane);
    return name;
}

static void add_thread(Builder *builder, const Member *member)
{
    Thread *thread = member->thread;
    size_t index = (size_t)(thread - builder->collection->threads.at);
    bool is_metric = thread->kind == THREAD_COUNTERS;
    g_autoptr(GString) name = name_of_thread(builder, thread);
    if (is_metric) {
        ensure_thread(builder, member->process);
        add_metric_instances(builder, thread);
    }
    if (thread->is_stream && thread->kind == THREAD_CALLS &&
        (thread->owner == NO_REF || thread->points.count))
        builder->next_id = 0;
    builder->locations.at[index] =
        1 + add_location(builder, name->str, thread->file,
                         (ChromeTrack){thread->slices, thread->points}, is_metric);
    builder->places.at[index] = (Ref)builder->processes.count - 1;
    thread->slices = (Slices){0};
    thread->points = (Points){0};
}

static void add_lane_properties(Builder *builder)
{
    const Indices *locations = &builder->locations;
    for (size_t index = 0; index < locations->count; index++) {
        Ref owner = builder->collection->threads.at[index].owner;
        if (owner != NO_REF && locations->at[index] && locations->at[owner])
            lane_define_owner(builder->defs, locations->at[index] - 1, locations->at[owner] - 1);
    }
}

/*
 * A device that nobody is seen to drive goes with the first rank of its file. Readers refuse an
 * archive without locations, and an accelerator without a creator, so there may have to be a new
 * one.
 */
static void ensure_hosts(Collection *collection, size_t files)
{
    auto_vec Indices firsts = {0}; /* by file: a process + 1 */
    vec_pad(&firsts, files);
    bool any = false;
    vec_each (thread, &collection->threads) {
        const Process *all = collection->processes.at, *process = &all[thread->process];
        Ref *first = &firsts.at[process->file];
        any |= thread_is_shown(thread);
        if (thread_is_shown(thread) && !process->is_device &&
            (!*first || processes_compare(process, &all[*first - 1]) < 0))
            *first = thread->process + 1;
    }
    for (size_t i = 0; i < collection->processes.count; i++) {
        Process process = collection->processes.at[i];
        any |= process.rank != NO_REF;
        if (!process.is_device ||
            (process.host != NO_REF && !collection->processes.at[process.host].is_device))
            continue;
        if (!firsts.at[process.file]) {
            firsts.at[process.file] = process_add(collection, NO_NAMING) + 1;
            vec_last(&collection->processes)->file = process.file;
        }
        collection->processes.at[i].host = firsts.at[process.file] - 1;
    }
    if (!any) {
        process_add(collection, NO_NAMING);
        vec_last(&collection->processes)->is_needed = true;
    }
}

static void add_processes(Builder *builder)
{
    Collection *collection = builder->collection;
    ensure_hosts(collection, builder->trace->parts.count);
    Process *all = collection->processes.at;
    auto_vec VEC(Member) members = {0};
    for (Ref index = 0; index < collection->threads.count; index++) {
        Thread *thread = &collection->threads.at[index];
        Process *process = &all[thread->process];
        Process *host = process->is_device ? &all[process->host] : process;
        if (!thread_is_shown(thread))
            continue;
        host->is_needed = true;
        vec_push(&members,
                 {process, host, thread, thread->owner == NO_REF ? index : thread->owner});
    }
    vec_each (process, &collection->processes)
        if (process->is_needed || process->rank != NO_REF)
            vec_push(&members, {process, .host = process});
    vec_sort(&members, compare_members);
    vec_pad(&builder->groups, collection->processes.count);
    vec_pad(&builder->locations, collection->threads.count);
    vec_pad(&builder->places, collection->threads.count);
    vec_each (member, &members) {
        if (member == members.at || member[-1].process != member->process)
            begin_process(builder, member);
        if (member->thread)
            add_thread(builder, member);
        if (member == vec_last(&members) || member[1].process != member->process)
            ensure_thread(builder, member->process);
    }
}

static void add_metric_classes(Builder *builder)
{
    Defs *defs = builder->defs;
    vec_each (name, &builder->collection->series) {
        if (table_get(&builder->classes, (Key){*name, 0}))
            continue;
        Ref none = defs_intern(defs, "");
        Ref member =
            defs_add(defs, DEF_MEMBER, *name, none, OTF2_METRIC_TYPE_USER,
                     OTF2_METRIC_ABSOLUTE_NEXT, OTF2_TYPE_DOUBLE, OTF2_BASE_DECIMAL, 0, none);
        table_set(&builder->classes, (Key){*name, 0},
                  1 + defs_add(defs, DEF_METRIC_CLASS, OTF2_METRIC_ASYNCHRONOUS,
                               OTF2_RECORDER_KIND_ABSTRACT, member));
    }
}

static Ref add_group(Defs *defs, const char *name, unsigned type, unsigned paradigm,
                     const Words *members)
{
    const uint64_t head[GROUP_MEMBERS] = {defs_intern(defs, name), type, paradigm};
    return defs_append(defs, group_make(defs, head, members));
}

static void add_communicator(Builder *builder, Ref name, unsigned paradigm, const Words *places)
{
    Ref group = add_group(builder->defs, "", OTF2_GROUP_TYPE_COMM_GROUP, paradigm, places);
    defs_add(builder->defs, DEF_COMM, name, group, NO_REF, 0);
}

/* Gives the messages of flows their peers and their communicator. False if there are none. */
static bool address_flows(Builder *builder, Ref comm)
{
    bool any = false;
    vec_each (part, &builder->trace->parts) {
        vec_each (track, &part->tracks) {
            vec_each (point, &track->points) {
                if (point->comm == NO_REF) {
                    point->other = builder->places.at[point->other];
                    point->comm = comm;
                    any = true;
                }
            }
        }
    }
    return any;
}

/* Viewers expect messages within MPI; but a stream among MPI's locations would be a rank. */
static void add_communicators(Builder *builder)
{
    Collection *collection = builder->collection;
    bool has_flows = address_flows(builder, (Ref)collection->communicators.count);
    if (!has_flows && !collection->communicators.count)
        return;
    Words *members = &builder->processes;
    unsigned paradigm = builder->on_device ? OTF2_PARADIGM_NONE : OTF2_PARADIGM_MPI;
    add_group(builder->defs, "", OTF2_GROUP_TYPE_COMM_LOCATIONS, paradigm, members);
    vec_each (communicator, &collection->communicators) {
        vec_each (member, &communicator->threads)
            *member = builder->places.at[*member];
        add_communicator(builder, communicator->name, paradigm, &communicator->threads);
    }
    for (size_t place = 0; place < members->count; place++)
        members->at[place] = place;
    if (has_flows)
        add_communicator(builder, defs_intern(builder->defs, "flows"), paradigm, members);
}

/* The threads of a process that hand work to each other are a contingent. */
static void add_contingents(Builder *builder)
{
    Defs *defs = builder->defs;
    auto_vec Words threads = {0};
    auto_vec VEC(Words) contingents = {0};
    Ref latest = NO_REF;
    for (Ref location = 0; location < builder->trace->locations.count; location++) {
        TrackRef at = builder->trace->locations.at[location];
        Ref group = (Ref)defs_word(defs, SPACE_LOCATION, location, LOCATION_PROCESS);
        vec_each (point, &builder->trace->parts.at[at.part].tracks.at[at.track].points) {
            if (point->kind < EV_THREAD_CREATE || point->kind > EV_THREAD_END)
                continue;
            vec_pad(&contingents, contingents.count + (group != latest));
            latest = group;
            if (!threads.count || *vec_last(&threads) != location) {
                vec_push(vec_last(&contingents), threads.count);
                vec_push(&threads, location);
            }
            point->comm = defs_count(defs, SPACE_COMM) + (Ref)contingents.count - 1;
        }
    }
    if (threads.count)
        add_group(defs, "", OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_PTHREAD, &threads);
    vec_each (members, &contingents) {
        add_communicator(builder, defs_intern(defs, "threads"), OTF2_PARADIGM_PTHREAD, members);
        vec_free(members);
    }
}

/* Reports add up regions by name, and a device's time must not add to its host's. */
static void add_regions(Collection *collection)
{
    Defs *defs = collection->defs;
    g_auto(Table) on_host = {0};
    vec_each (region, &collection->regions)
        if (region->kind < SLICE_KERNEL)
            table_set(&on_host, (Key){region->name, 0}, 1);
    vec_each (region, &collection->regions) {
        Ref name = region->name;
        if (region->kind >= SLICE_KERNEL && table_get(&on_host, (Key){name, 0})) {
            g_autofree char *text = g_strconcat(defs_string(defs, name), " (GPU)", NULL);
            name = defs_intern(defs, text);
        }
        defs_add(defs, DEF_REGION, name, region->name, defs_intern(defs, ""), region->role,
                 region->paradigm, OTF2_REGION_FLAG_NONE, NO_REF, 0, 0);
    }
    vec_each (frame, &collection->frames)
        defs_add(defs, DEF_CONTEXT, frame->slot - 1U, NO_REF, frame->parent);
    if (collection->frames.count)
        defs_add(defs, DEF_INTERRUPT, defs_intern(defs, "samples"),
                 OTF2_INTERRUPT_GENERATOR_MODE_COUNT, OTF2_BASE_DECIMAL, 0, 1);
}

static Ref add_text(Defs *defs, const char *text)
{
    return defs_append(defs, defs_make_text(defs, DEF_TEXT, text));
}

static void add_markers(Collection *collection, ChromeTrace *trace)
{
    Defs *defs = collection->defs;
    if (!collection->instants.count)
        return;
    Ref group = add_text(defs, "Chrome trace");
    Ref kind =
        defs_add(defs, DEF_MARKER_KIND, group, add_text(defs, "instant"), OTF2_SEVERITY_NONE);
    vec_each (instant, &collection->instants) {
        defs_add(defs, DEF_MARKER, kind, 0, 0, OTF2_MARKER_SCOPE_GLOBAL, 0,
                 add_text(defs, defs_string(defs, instant->text)));
        vec_push(&trace->markers, instant->time);
    }
}

/* `cat` is a list with commas. */
static void add_categories(Collection *collection)
{
    Defs *defs = collection->defs;
    g_auto(Table) known = {0};
    auto_vec Indices names = {0};
    auto_vec VEC(Words) groups = {0};
    for (Ref region = 0; region < collection->regions.count; region++) {
        g_auto(GStrv) parts =
            g_strsplit(defs_string(defs, collection->regions.at[region].category), ",", -1);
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

void locations_define(Collection *job, const Provenance *files, ChromeTrace *trace)
{
    Defs *defs = job->defs;
    Ref machine = defs_intern(defs, "machine");
    Builder builder = {job, files, trace, .defs = defs};
    defs_add(defs, DEF_NODE, machine, machine, NO_REF);
    add_regions(job);
    add_metric_classes(&builder);
    add_processes(&builder);
    add_lane_properties(&builder);
    add_communicators(&builder);
    add_contingents(&builder);
    add_categories(job);
    add_markers(job, trace);
    table_clear(&builder.nodes);
    table_clear(&builder.classes);
    vec_free(&builder.processes);
    vec_free(&builder.groups);
    vec_free(&builder.locations);
    vec_free(&builder.places);
}
