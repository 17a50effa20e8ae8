#include "analysis/streams.h"

#include "trace/devices.h"
#include "trace/names.h"

#include <otf2/otf2.h>

#define HAS_ANY(name, ...) has_any(name, (const char *const[]){__VA_ARGS__, NULL})

static bool has_any(const char *name, const char *const *parts)
{
    while (*parts && !strstr(name, *parts))
        parts++;
    return *parts != NULL;
}

static ActivityKind activity_of(const char *name, const char *lowercase, uint64_t role)
{
    ActivityKind kind = device_activity((unsigned)role);
    if (kind == ACTIVITY_COPY && HAS_ANY(lowercase, "memset", "fill"))
        return ACTIVITY_MEMSET;
    /* Score-P gives NCCL's kernels no role of their own. */
    return kind == ACTIVITY_COMPUTE && kernel_communicates(name) ? ACTIVITY_COMMUNICATION : kind;
}

static CopyDirection direction_of(const char *name)
{
    return HAS_ANY(name, "htod", "h2d", "hosttodevice")                    ? COPY_TO_DEVICE
           : HAS_ANY(name, "dtoh", "d2h", "devicetohost")                  ? COPY_TO_HOST
           : HAS_ANY(name, "dtod", "d2d", "ptop", "p2p", "devicetodevice") ? COPY_ON_DEVICE
                                                                           : COPY_UNKNOWN;
}

/* A graph's launch has any number of kernels, so their order says nothing about it. */
static ActivityKind launched_by(const char *name)
{
    if (HAS_ANY(name, "graph", "hostfunc"))
        return ACTIVITY_NONE;
    if (HAS_ANY(name, "launch", "enqueuendrange", "enqueuetask", "enqueuenativekernel"))
        return ACTIVITY_COMPUTE;
    if (HAS_ANY(name, "memcpy", "enqueueread", "enqueuewrite", "enqueuecopy"))
        return ACTIVITY_COPY;
    return HAS_ANY(name, "memset", "enqueuefill") ? ACTIVITY_MEMSET : ACTIVITY_NONE;
}

static AwaitedWork awaited_by(const char *name)
{
    if (HAS_ANY(name, "streamsynchronize", "clfinish", "wait for command queue"))
        return AWAITS_STREAM;
    if (HAS_ANY(name, "eventsynchronize", "clwaitforevents", "cudafree", "cumemfree", "hipfree",
                "acc_wait"))
        return HAS_ANY(name, "async") ? AWAITS_NOTHING : AWAITS_SOME_WORK;
    if (HAS_ANY(name, "synchronize"))
        return AWAITS_DEVICE;
    return HAS_ANY(name, "memcpy") && !HAS_ANY(name, "async") ? AWAITS_SOME_WORK : AWAITS_NOTHING;
}

static DeviceRegion describe_region(const Defs *defs, Ref region)
{
    const char *spelled = defs_name(defs, SPACE_REGION, region);
    g_autofree char *name = g_ascii_strdown(spelled, -1);
    bool is_api = paradigm_is_gpu(region_paradigm(defs, region));
    uint64_t role = defs_word(defs, SPACE_REGION, region, REGION_ROLE);
    return (DeviceRegion){activity_of(spelled, name, role), direction_of(name),
                          is_api ? launched_by(name) : ACTIVITY_NONE,
                          is_api ? awaited_by(name) : AWAITS_NOTHING};
}

uint32_t launch_operator(const CallPaths *paths, const Routines *routines, uint32_t launch)
{
    const CallPath *all = paths->all.at;
    for (uint32_t path = all[launch].parent; path; path = all[path].parent) {
        const Routine *routine = &routines->all.at[all[path].routine];
        if (routine->work == WORK_GPU
                ? routine->paradigm == OTF2_PARADIGM_OPENACC &&
                      !g_str_has_prefix(routine->name, "acc_launch")
                : !strstr(routine->name, "__device_stub__") && !strstr(routine->name, "cudaLaunch"))
            return all[path].routine;
    }
    return all[launch].routine;
}

static bool has_stream_type(const Defs *defs, Ref location)
{
    return defs_word(defs, SPACE_LOCATION, location, LOCATION_TYPE) ==
           OTF2_LOCATION_TYPE_ACCELERATOR_STREAM;
}

const char *name_without_rank(const char *name)
{
    const char *number = g_str_has_prefix(name, "rank ") ? name + strlen("rank ") : "";
    const char *end = number + strspn(number, "0123456789");
    return end > number && g_str_has_prefix(end, ", ") ? end + strlen(", ") : name;
}

/* Before OTF2 3.0, a stream lay in its process, and only a name like CUDA[0:7] told its device. */
static char *device_name(const Defs *defs, Ref location)
{
    uint64_t group = defs_word(defs, SPACE_LOCATION, location, LOCATION_PROCESS);
    if (defs_word(defs, SPACE_PROCESS, group, PROCESS_TYPE) == OTF2_LOCATION_GROUP_TYPE_ACCELERATOR)
        return g_strdup(name_without_rank(defs_name(defs, SPACE_PROCESS, group)));
    const char *name = defs_name(defs, SPACE_LOCATION, location);
    const char *bracket = strchr(name, '['), *colon = bracket ? strchr(bracket, ':') : NULL;
    return colon ? g_strdup_printf("%.*s]", (int)(colon - name), name) : g_strdup(name);
}

static void find_devices(Streams *streams, View *view)
{
    const Defs *defs = view->defs;
    const LocationInfo *places = view_layout(view)->places.at;
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    auto_vec Words order = {0};
    for (Ref location = 0; location < view_location_count(view); location++) {
        vec_push(&streams->device_of, NO_REF);
        if (has_stream_type(defs, location))
            vec_push(&order, (uint64_t)places[location].rank << 32 | location);
    }
    vec_sort(&order, compare_words);
    vec_each (entry, &order) {
        Ref location = (Ref)*entry;
        g_autofree char *name = device_name(defs, location);
        char *key = g_strdup_printf(
            "%u %s", (Ref)defs_word(defs, SPACE_LOCATION, location, LOCATION_PROCESS), name);
        size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(known, key));
        if (!number) {
            vec_push(&streams->devices, {g_steal_pointer(&name), places[location].rank});
            number = streams->devices.count;
        }
        g_hash_table_insert(known, key, GSIZE_TO_POINTER(number));
        streams->device_of.at[location] = (Ref)number - 1;
    }
}

static bool compute_streams(View *view, const Memo *memo G_GNUC_UNUSED, void *result,
                            GError **error G_GNUC_UNUSED)
{
    Streams *streams = result;
    const Defs *defs = view->defs;
    find_devices(streams, view);
    if (!streams->devices.count)
        return true;
    lane_owners(defs, &streams->stream_of);
    for (uint32_t slot = 0; slot <= defs_count(defs, SPACE_REGION); slot++)
        vec_push(&streams->regions, describe_region(defs, slot - 1));
    for (Ref attribute = 0; attribute < defs_count(defs, SPACE_ATTRIBUTE); attribute++) {
        const char *name = defs_name(defs, SPACE_ATTRIBUTE, attribute);
        vec_push(&streams->attributes, g_str_equal(name, CORRELATION_NAME) ? ATTRIBUTE_CORRELATION
                                       : g_str_equal(name, "bytes")        ? ATTRIBUTE_BYTES
                                                                           : ATTRIBUTE_OTHER);
    }
    return true;
}

static void clear_streams(void *result)
{
    Streams *streams = result;
    vec_each (device, &streams->devices)
        g_free(device->name);
    vec_free(&streams->devices);
    vec_free(&streams->device_of);
    vec_free(&streams->stream_of);
    vec_free(&streams->regions);
    vec_free(&streams->attributes);
}

const Streams *view_streams(View *view, GError **error)
{
    static const Memo memo = {sizeof(Streams), compute_streams, clear_streams};
    return view_memo(view, &memo, error);
}

bool view_has_streams(View *view)
{
    for (Ref location = 0; location < view_location_count(view); location++)
        if (has_stream_type(view->defs, location))
            return true;
    return false;
}
