/* The best loops that libotf2 allows: a reader and a writer for each location, on several threads.
 *
 *     baseline THREADS ANCHOR                  reads every event with empty callbacks
 *     baseline THREADS ANCHOR DEST [FILTER]    writes a copy to the new folder DEST
 *
 * FILTER is `nompi`, or a glob for the regions whose calls are left out. */
#include "../../contrib/demo/archive.h"
#include "../support/kinds.h"
#include "../support/shapes.h"

#include <fnmatch.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* A reader finds its locations by linear search, so none gets more than this. */
enum { LARGEST_BATCH = 64 };

static struct {
    const char *anchor, *filter;
    bool without_mpi;
    OTF2_Archive *copy;
    OTF2_EvtReaderCallbacks *callbacks;
    GHashTable *matching_strings;
    GByteArray *dropped; /* by region */
    GArray *locations;
    uint64_t *counts; /* like `locations` */
    unsigned batch, counted;
    int next;
} job;

/* A sample waits to see whether the call that it belongs to stays. */
typedef struct {
    OTF2_EvtWriter *file;
    uint8_t count;
    uint32_t metric;
    uint64_t time;
    OTF2_Type types[UINT8_MAX];
    OTF2_MetricValue values[UINT8_MAX];
} Output;

static inline OTF2_EvtWriter *file_after_sample(Output *output)
{
    if (output->count)
        OTF2_EvtWriter_Metric(output->file, NULL, output->time, output->metric, output->count,
                              output->types, output->values);
    output->count = 0;
    return output->file;
}

#define EVENT_PARAMETERS                                                                           \
    uint64_t location, uint64_t time, uint64_t position, void *output,                             \
        OTF2_AttributeList *attributes

#define EVENT_CALLBACKS(name, word, fields, ...)                                                   \
    static OTF2_CallbackCode ignore_##name(EVENT_PARAMETERS SHAPES(PARAMETER_, __VA_ARGS__))       \
    {                                                                                              \
        return OTF2_CALLBACK_SUCCESS;                                                              \
    }                                                                                              \
    static OTF2_CallbackCode copy_##name(EVENT_PARAMETERS SHAPES(PARAMETER_, __VA_ARGS__))         \
    {                                                                                              \
        return OTF2_EvtWriter_##name(file_after_sample(output), attributes,                        \
                                     time SHAPES(FORWARD_, __VA_ARGS__)) != OTF2_SUCCESS;          \
    }

#define DEFINITION_CALLBACK(name, word, fields, ...)                                               \
    static OTF2_CallbackCode copy_##name(void *file SHAPES(PARAMETER_, __VA_ARGS__))               \
    {                                                                                              \
        return OTF2_GlobalDefWriter_Write##name(file SHAPES(FORWARD_, __VA_ARGS__)) !=             \
               OTF2_SUCCESS;                                                                       \
    }

EVENT_KINDS(EVENT_CALLBACKS)
DEFINITION_KINDS(DEFINITION_CALLBACK)

static inline bool drop_call(Output *output, uint32_t region)
{
    bool dropped = region < job.dropped->len && job.dropped->data[region];

    if (dropped)
        output->count = 0;
    return dropped;
}

static OTF2_CallbackCode filter_enter(EVENT_PARAMETERS, uint32_t region)
{
    return !drop_call(output, region) &&
           copy_Enter(location, time, position, output, attributes, region);
}

static OTF2_CallbackCode filter_leave(EVENT_PARAMETERS, uint32_t region)
{
    return !drop_call(output, region) &&
           copy_Leave(location, time, position, output, attributes, region);
}

static OTF2_CallbackCode hold_sample(EVENT_PARAMETERS, uint32_t metric PARAMETER_SAMPLES(1))
{
    Output *held = output;

    file_after_sample(held);
    held->time = time;
    held->metric = metric;
    held->count = count;
    for (unsigned i = 0; i < count; i++) {
        held->types[i] = types[i];
        held->values[i] = values[i];
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_EvtReaderCallbacks *event_callbacks(void)
{
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();

#define SET_EVENT(name, ...)                                                                       \
    if (!job.without_mpi || !g_str_has_prefix(#name, "Mpi"))                                       \
        OTF2_EvtReaderCallbacks_Set##name##Callback(callbacks,                                     \
                                                    job.copy ? copy_##name : ignore_##name);
    EVENT_KINDS(SET_EVENT)
    if (job.filter) {
        OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, filter_enter);
        OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, filter_leave);
        OTF2_EvtReaderCallbacks_SetMetricCallback(callbacks, hold_sample);
    }
    return callbacks;
}

static OTF2_Reader *open_source(void)
{
    OTF2_Reader *source = OTF2_Reader_Open(job.anchor);

    must(OTF2_Reader_SetSerialCollectiveCallbacks(source));
    return source;
}

static void read_location(OTF2_Reader *source, unsigned index)
{
    uint64_t location = g_array_index(job.locations, uint64_t, index), count;
    OTF2_DefReader *local = OTF2_Reader_GetDefReader(source, location);
    Output output = {.file = job.copy ? OTF2_Archive_GetEvtWriter(job.copy, location) : NULL};

    if (local) {
        must(OTF2_Reader_ReadAllLocalDefinitions(source, local, &count));
        must(OTF2_Reader_CloseDefReader(source, local));
    }
    OTF2_EvtReader *events = OTF2_Reader_GetEvtReader(source, location);
    must(OTF2_Reader_RegisterEvtCallbacks(source, events, job.callbacks, &output));
    must(OTF2_Reader_ReadAllLocalEvents(source, events, &job.counts[index]));
    must(OTF2_Reader_CloseEvtReader(source, events));
    if (job.copy) {
        must(OTF2_EvtWriter_GetNumberOfEvents(file_after_sample(&output), &job.counts[index]));
        must(OTF2_Archive_CloseEvtWriter(job.copy, output.file));
        must(OTF2_Archive_CloseDefWriter(job.copy, OTF2_Archive_GetDefWriter(job.copy, location)));
    }
}

static void *work(void *unused)
{
    for (unsigned first; (first = g_atomic_int_add(&job.next, job.batch)) < job.locations->len;) {
        OTF2_Reader *source = open_source();
        unsigned end = MIN(first + job.batch, job.locations->len);

        for (unsigned i = first; i < end; i++)
            must(OTF2_Reader_SelectLocation(source, g_array_index(job.locations, uint64_t, i)));
        must(OTF2_Reader_OpenDefFiles(source));
        must(OTF2_Reader_OpenEvtFiles(source));
        for (unsigned i = first; i < end; i++)
            read_location(source, i);
        must(OTF2_Reader_Close(source));
    }
    return NULL;
}

static OTF2_CallbackCode note_string(void *unused, uint32_t id, const char *text)
{
    if (job.filter && fnmatch(job.without_mpi ? "MPI_*" : job.filter, text, 0) == 0)
        g_hash_table_add(job.matching_strings, GUINT_TO_POINTER(id));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode note_region(void *unused, uint32_t id, uint32_t name, uint32_t canonical,
                                     uint32_t description, uint8_t role, uint8_t paradigm,
                                     uint32_t flags, uint32_t file, uint32_t begin, uint32_t end)
{
    if (g_hash_table_contains(job.matching_strings, GUINT_TO_POINTER(name))) {
        while (job.dropped->len <= id)
            g_byte_array_append(job.dropped, (uint8_t[]){0}, 1);
        job.dropped->data[id] = true;
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode note_location(void *unused, uint64_t id, uint32_t name, uint8_t type,
                                       uint64_t events, uint32_t process)
{
    g_array_append_val(job.locations, id);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode recount_location(void *file, uint64_t id, uint32_t name, uint8_t type,
                                          uint64_t events, uint32_t process)
{
    return copy_Location(file, id, name, type, job.counts[job.counted++], process);
}

/* To `file`; or, without one, only to learn the locations and the regions. */
static void read_definitions(OTF2_GlobalDefWriter *file)
{
    OTF2_Reader *source = open_source();
    OTF2_GlobalDefReader *definitions = OTF2_Reader_GetGlobalDefReader(source);
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    uint64_t count;

    if (file) {
#define SET_DEFINITION(name, ...)                                                                  \
    OTF2_GlobalDefReaderCallbacks_Set##name##Callback(callbacks, copy_##name);
        DEFINITION_KINDS(SET_DEFINITION)
        OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, recount_location);
    } else {
        OTF2_GlobalDefReaderCallbacks_SetStringCallback(callbacks, note_string);
        OTF2_GlobalDefReaderCallbacks_SetRegionCallback(callbacks, note_region);
        OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, note_location);
    }
    must(OTF2_Reader_RegisterGlobalDefCallbacks(source, definitions, callbacks, file));
    must(OTF2_Reader_ReadAllGlobalDefinitions(source, definitions, &count));
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    must(OTF2_Reader_Close(source));
}

static void run_threads(unsigned count)
{
    g_autofree GThread **threads = g_new(GThread *, count);

    job.batch = CLAMP(job.locations->len / (8 * count), 1, LARGEST_BATCH);
    for (unsigned i = 0; i < count; i++)
        threads[i] = g_thread_new(NULL, work, NULL);
    for (unsigned i = 0; i < count; i++)
        g_thread_join(threads[i]);
}

int main(int argc, char **argv)
{
    unsigned threads = argc >= 3 ? strtoul(argv[1], NULL, 10) : 0;
    uint64_t events = 0;

    if (threads == 0 || argc > 5) {
        g_printerr("usage: %s THREADS ANCHOR [DEST [nompi | GLOB]]\n", argv[0]);
        return 2;
    }
    job.anchor = argv[2];
    job.filter = argc == 5 ? argv[4] : NULL;
    job.without_mpi = g_strcmp0(job.filter, "nompi") == 0;
    job.matching_strings = g_hash_table_new(NULL, NULL);
    job.dropped = g_byte_array_new();
    job.locations = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    read_definitions(NULL);
    job.counts = g_new0(uint64_t, job.locations->len);
    job.copy = argc >= 4 ? archive_create(argv[3], OTF2_CHUNK_SIZE_MIN, job.locations->len) : NULL;
    job.callbacks = event_callbacks();
    run_threads(threads);
    if (job.copy) {
        read_definitions(OTF2_Archive_GetGlobalDefWriter(job.copy));
        archive_close(job.copy);
    }
    for (unsigned i = 0; i < job.locations->len; i++)
        events += job.counts[i];
    g_print("%" G_GUINT64_FORMAT " events\n", events);
    return 0;
}
