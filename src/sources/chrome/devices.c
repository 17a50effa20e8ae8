/* What the kinds of slices tell: paradigms, which threads are streams, and whose. */
#include "trace/devices.h"
#include "sources/chrome/collection.h"
#include "trace/names.h"

#include <otf2/otf2.h>

static void classify_slices(Collection *collection, Slices *slices, Indices *known,
                            SliceKind (*classify)(const char *name))
{
    vec_each (slice, slices) {
        if (!slice->slot || collection->regions.count >= MAX_REGIONS)
            continue;
        vec_pad(known, slice->slot + 1U);
        if (!known->at[slice->slot]) {
            SliceRegion region = *slice_region(collection, slice);
            region.kind = classify(slice_name(collection, slice));
            known->at[slice->slot] = region_find(collection, region);
        }
        slice->slot = known->at[slice->slot];
    }
}

void thread_classify(Collection *collection, Ref thread, SliceKind (*classify)(const char *name))
{
    auto_vec Indices known = {0};
    classify_slices(collection, &collection->threads.at[thread].slices, &known, classify);
    classify_slices(collection, &collection->threads.at[thread].marks, &known, classify);
}

SliceKind slice_kind_on_stream(const char *name)
{
    bool transfers = !g_ascii_strncasecmp(name, "memcpy", strlen("memcpy")) ||
                     !g_ascii_strncasecmp(name, "memset", strlen("memset"));
    return transfers ? SLICE_TRANSFER : SLICE_KERNEL;
}

/* On ROCm, Kineto keeps CUDA's categories, so only the calls' names tell. */
static unsigned device_paradigm(const Collection *collection)
{
    vec_each (region, &collection->regions) {
        const char *name = defs_string(collection->defs, region->name);
        if (region->kind == SLICE_API_CALL &&
            (g_str_has_prefix(name, "hip") || g_str_has_prefix(name, "hsa_")))
            return OTF2_PARADIGM_HIP;
    }
    return OTF2_PARADIGM_CUDA;
}

void regions_describe(Collection *collection)
{
    static const uint8_t roles[] = {
        [SLICE_HOST] = OTF2_REGION_ROLE_FUNCTION,
        [SLICE_API_CALL] = OTF2_REGION_ROLE_WRAPPER,
        [SLICE_KERNEL] = OTF2_REGION_ROLE_FUNCTION,
        [SLICE_TRANSFER] = OTF2_REGION_ROLE_DATA_TRANSFER,
        [SLICE_ANNOTATION] = OTF2_REGION_ROLE_ARTIFICIAL,
    };
    unsigned of_devices = device_paradigm(collection);
    vec_each (region, &collection->regions) {
        const char *name = defs_string(collection->defs, region->name);
        int named = name_find(paradigm_names, defs_string(collection->defs, region->category));
        region->role = roles[region->kind];
        region->paradigm = region->kind >= SLICE_API_CALL ? of_devices
                           : named < 0                    ? OTF2_PARADIGM_USER
                                                          : (unsigned)named;
        /* OTF2 has no other paradigm for passing messages, and tools know no other. */
        if (region->kind == SLICE_HOST_COMMUNICATION)
            region->paradigm = OTF2_PARADIGM_MPI;
        if (region->kind == SLICE_HOST_COMMUNICATION ||
            (region->kind == SLICE_KERNEL && kernel_communicates(name)))
            region->role = communication_role(name);
    }
}

enum { ON_DEVICE = ~0U << SLICE_KERNEL, CALLS_API = 1U << SLICE_API_CALL };

/* A bit for each kind among a thread's slices. */
static unsigned activities_of(const Collection *collection, const Thread *thread)
{
    unsigned found = 0;
    vec_each (slice, &thread->slices)
        found |= 1U << slice_region(collection, slice)->kind;
    vec_each (mark, &thread->marks)
        found |= mark->slot ? 1U << slice_region(collection, mark)->kind : 0;
    return found;
}

typedef struct {
    bool has_streams, computes; /* the latter: it has slices on a CPU thread */
    Ref device;                 /* + 1: the Process that has taken its streams */
} ProcessSurvey;

void devices_find(Collection *collection)
{
    auto_vec VEC(ProcessSurvey) surveys = {0};
    vec_pad(&surveys, collection->processes.count);
    vec_each (thread, &collection->threads) {
        unsigned found = activities_of(collection, thread);
        thread->is_stream = found & ON_DEVICE && !(found & CALLS_API);
        /* as=chrome names a device's host, and keeps categories that may say nothing. */
        if (found == 1U << SLICE_HOST && collection->processes.at[thread->process].host != NO_REF) {
            thread_classify(collection, (Ref)(thread - collection->threads.at),
                            slice_kind_on_stream);
            thread->is_stream = true;
        }
        surveys.at[thread->process].has_streams |= thread->is_stream;
        surveys.at[thread->process].computes |= found && !thread->is_stream;
    }
    vec_each (thread, &collection->threads) {
        ProcessSurvey *survey = &surveys.at[thread->process];
        if (survey->has_streams && !survey->computes) {
            collection->processes.at[thread->process].is_device = true;
            thread->is_stream = thread->kind != THREAD_COUNTERS;
        } else if (thread->is_stream) {
            if (!survey->device) {
                Process host = collection->processes.at[thread->process];
                survey->device = process_add(collection, host.naming) + 1;
                Process *device = vec_last(&collection->processes);
                device->detail = host.detail;
                device->host = thread->process;
                device->is_device = true;
            }
            thread->process = survey->device - 1;
        }
    }
}

/* Gives the first process that calls the API, or NO_REF. `launches` stays empty if it is alone. */
static Ref list_launches(Collection *collection, Ref correlation, Table *launches)
{
    Ref first = NO_REF;
    bool several = false;
    vec_each (thread, &collection->threads) {
        if (activities_of(collection, thread) & CALLS_API) {
            several |= first != NO_REF && first != thread->process;
            first = MIN(first, thread->process);
        }
    }
    for (size_t i = 0; several && i < collection->threads.count; i++) {
        const Thread *thread = &collection->threads.at[i];
        vec_each (slice, &thread->slices) {
            Key key = {0, 0};
            if (thread->is_stream ||
                !attributes_get(&collection->attributes, slice, correlation, &key.a))
                continue;
            uint64_t other = table_set(launches, key, thread->process + 1);
            if (other && other != thread->process + 1)
                table_set(launches, key, (uint64_t)NO_REF + 1);
        }
    }
    return first;
}

void devices_find_hosts(Collection *collection)
{
    g_auto(Table) launches = {0}; /* a correlation -> its process + 1; NO_REF if several use it */
    Ref correlation = attribute_named(collection, CORRELATION_NAME, OTF2_TYPE_UINT64, false);
    Ref first = list_launches(collection, correlation, &launches);
    vec_each (thread, &collection->threads) {
        Process *device = &collection->processes.at[thread->process];
        for (size_t i = 0; launches.count && device->is_device && device->host == NO_REF &&
                           i < thread->slices.count;
             i++) {
            Key key = {0, 0};
            if (attributes_get(&collection->attributes, &thread->slices.at[i], correlation, &key.a))
                device->host = (Ref)(table_get(&launches, key) - 1);
        }
    }
    vec_each (process, &collection->processes)
        if (process->is_device && process->host == NO_REF)
            process->host = first;
}
