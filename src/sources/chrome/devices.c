/* What the categories of GPU profilers tell: paradigms, which threads are streams, and whose. */
#include "sources/chrome/chrome.h"
#include "trace/names.h"

#include <otf2/otf2.h>

typedef enum { OTHER, API_CALL, KERNEL, TRANSFER, ANNOTATION, ACTIVITY_COUNT } Activity;

static const struct {
    uint8_t role;
    const char *categories[6];
    const char *vague[3]; /* other producers mean other things by these */
} activities[ACTIVITY_COUNT] = {
    [API_CALL] = {OTF2_REGION_ROLE_WRAPPER,
                  {"cuda_runtime", "cuda_driver", "hip_runtime", "hip_api"},
                  {"runtime", "driver"}},
    [KERNEL] = {OTF2_REGION_ROLE_FUNCTION, {"kernel_dispatch"}, {"kernel"}},
    [TRANSFER] = {OTF2_REGION_ROLE_DATA_TRANSFER,
                  {"gpu_memcpy", "gpu_memset"},
                  {"memcpy", "memset"}},
    [ANNOTATION] = {OTF2_REGION_ROLE_ARTIFICIAL, {"cuda_sync", "gpu_user_annotation"}, {NULL}},
};

static Activity activity_of(const Collection *collection, Ref region, bool vaguely)
{
    const char *category = defs_string(collection->defs, collection->categories.at[region]);
    for (Activity activity = API_CALL; activity < ACTIVITY_COUNT; activity++)
        if (name_find(activities[activity].categories, category) >= 0 ||
            (vaguely && name_find(activities[activity].vague, category) >= 0))
            return activity;
    return OTHER;
}

/* Kineto gives a launch and its kernel the same "correlation". */
static bool is_gpu_profile(const Collection *collection)
{
    for (Ref attribute = 0; attribute < defs_count(collection->defs, SPACE_ATTRIBUTE); attribute++)
        if (g_str_equal(defs_name(collection->defs, SPACE_ATTRIBUTE, attribute), "correlation"))
            return true;
    for (Ref region = 0; region < collection->categories.count; region++)
        if (activity_of(collection, region, false))
            return true;
    return false;
}

/* Fills `by_slot`. On ROCm, Kineto keeps CUDA's categories, so only the calls' names tell. */
static void classify_regions(Collection *collection, Bytes *by_slot)
{
    Defs *defs = collection->defs;
    unsigned paradigm = OTF2_PARADIGM_CUDA;
    vec_pad(by_slot, region_slot(0));
    for (Ref region = 0; region < collection->categories.count; region++) {
        vec_push(by_slot, activity_of(collection, region, true));
        if (*vec_last(by_slot) == API_CALL &&
            g_str_has_prefix(defs_name(defs, SPACE_REGION, region), "hip"))
            paradigm = OTF2_PARADIGM_HIP;
    }
    for (Ref region = 0; region < collection->categories.count; region++) {
        Activity activity = by_slot->at[region_slot(region)];
        if (activity == OTHER)
            continue;
        uint64_t *words = defs_edit(defs, SPACE_REGION, region)->words;
        words[REGION_PARADIGM] = paradigm;
        words[REGION_ROLE] = activities[activity].role;
        const char *name = defs_name(defs, SPACE_REGION, region);
        if (activity == KERNEL &&
            (g_str_has_prefix(name, "nccl") || g_str_has_prefix(name, "rccl")))
            words[REGION_ROLE] = strstr(name, "SendRecv") ? OTF2_REGION_ROLE_POINT2POINT
                                                          : OTF2_REGION_ROLE_COLL_ALL2ALL;
    }
}

/* A bit for each activity among these slices. */
static unsigned activities_in(const Slices *slices, const Bytes *by_slot)
{
    unsigned found = 0;
    vec_each (slice, slices)
        found |= 1U << by_slot->at[slice->slot];
    return found;
}

/* Gives the first process that calls the API, or NO_REF. */
static Ref find_streams(Collection *collection, const Bytes *by_slot)
{
    Ref caller = NO_REF;
    auto_vec Bytes computes = {0}; /* by process: has it slices on a CPU thread? */
    vec_pad(&computes, collection->processes.count);
    vec_each (thread, &collection->threads) {
        unsigned found = activities_in(&thread->slices, by_slot);
        bool calls = found & 1U << API_CALL;
        thread->is_stream = !calls && found >= 1U << KERNEL;
        computes.at[thread->process] |= found && !thread->is_stream;
        caller = calls ? MIN(caller, thread->process) : caller;
    }
    vec_each (thread, &collection->threads)
        collection->processes.at[thread->process].is_device |=
            thread->is_stream && !computes.at[thread->process];
    vec_each (thread, &collection->threads)
        thread->is_stream |= collection->processes.at[thread->process].is_device;
    return caller;
}

/* A device belongs to the first process that launches work on it, and else to `caller`. */
static void find_hosts(Collection *collection, Ref caller)
{
    vec_each (thread, &collection->threads) {
        Process *process = &collection->processes.at[thread->process];
        for (size_t i = 0; process->is_device && i < thread->messages.count; i++) {
            const Thread *peer = &collection->threads.at[thread->messages.at[i].other];
            if (process->host == NO_REF && !peer->is_stream)
                process->host = peer->process;
        }
    }
    vec_each (process, &collection->processes)
        process->host = process->host == NO_REF ? caller : process->host;
}

void devices_find(Collection *collection)
{
    if (!is_gpu_profile(collection))
        return;
    auto_vec Bytes by_slot = {0};
    classify_regions(collection, &by_slot);
    find_hosts(collection, find_streams(collection, &by_slot));
}
