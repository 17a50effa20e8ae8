/* An archive into a Trace, through libotf2. */
#include "shapes.h"
#include "test.h"
#include "trace.h"

#include <inttypes.h>
#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

typedef struct {
    Trace *trace;
    GPtrArray *events;
    GArray *slots;
} Reader;

static void store(GArray *slots, uint64_t value)
{
    g_array_append_val(slots, value);
}

static void store_words(GArray *slots, const uint32_t *words, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        store(slots, words[i] == UINT32_MAX ? NONE : words[i]);
}

static void store_samples(GArray *slots, unsigned count, const OTF2_Type *types,
                          const OTF2_MetricValue *values)
{
    for (unsigned i = 0; i < count; i++) {
        store(slots, types[i]);
        store(slots, values[i].unsigned_int);
    }
}

static void store_properties(GArray *slots, unsigned count, const uint8_t *keys,
                             const OTF2_Type *types, const OTF2_AttributeValue *values)
{
    for (unsigned i = 0; i < count; i++) {
        store(slots, keys[i]);
        store(slots, types[i]);
        store(slots, value_bits(types[i], values[i]));
    }
}

static Record *take_slots(Reader *reader, Kind kind, unsigned attribute_count)
{
    GArray *slots = reader->slots;
    Record *record = record_new(kind, (uint64_t *)slots->data, slots->len, attribute_count);

    g_array_set_size(slots, 0);
    return record;
}

static OTF2_CallbackCode add_event(Reader *reader, Kind kind, uint64_t time,
                                   const OTF2_AttributeList *list)
{
    Record *event = take_slots(reader, kind, OTF2_AttributeList_GetNumberOfElements(list));

    event->time = time;
    for (unsigned i = 0; i < event->attribute_count; i++) {
        OTF2_AttributeRef id;
        OTF2_Type type;
        OTF2_AttributeValue value;

        OTF2(OTF2_AttributeList_GetAttributeByIndex(list, i, &id, &type, &value));
        event->attribute[i] = (Attribute){id, type, value_bits(type, value)};
    }
    g_ptr_array_add(reader->events, event);
    return OTF2_CALLBACK_SUCCESS;
}

#define EVENT_CALLBACK(name, word, fields, ...)                                                    \
    static OTF2_CallbackCode on_##name(                                                            \
        OTF2_LocationRef location G_GNUC_UNUSED, uint64_t time, uint64_t position G_GNUC_UNUSED,   \
        void *reader, OTF2_AttributeList *attributes SHAPES(PARAMETER_, __VA_ARGS__))              \
    {                                                                                              \
        G_GNUC_UNUSED GArray *slots = ((Reader *)reader)->slots;                                   \
        SHAPES(STORE_, __VA_ARGS__)                                                                \
        return add_event(reader, KIND_##name, time, attributes);                                   \
    }

#define DEFINITION_CALLBACK(name, word, fields, ...)                                               \
    static OTF2_CallbackCode on_##name(void *reader SHAPES(PARAMETER_, __VA_ARGS__))               \
    {                                                                                              \
        GArray *slots = ((Reader *)reader)->slots;                                                 \
        SHAPES(STORE_, __VA_ARGS__)                                                                \
        trace_define(((Reader *)reader)->trace, take_slots(reader, KIND_##name, 0));               \
        return OTF2_CALLBACK_SUCCESS;                                                              \
    }

EVENT_KINDS(EVENT_CALLBACK)
DEFINITION_KINDS(DEFINITION_CALLBACK)

#define DEFINE(trace, kind, ...)                                                                   \
    trace_define(trace, record_new(kind, (uint64_t[]){__VA_ARGS__},                                \
                                   G_N_ELEMENTS(((uint64_t[]){__VA_ARGS__})), 0))

static OTF2_CallbackCode on_marker_class(void *trace, OTF2_MarkerRef id, const char *group,
                                         const char *category, OTF2_MarkerSeverity severity)
{
    DEFINE(trace, KIND_DefMarker, id, g_quark_from_string(group), g_quark_from_string(category),
           severity);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_marker(void *trace, uint64_t time, uint64_t duration, OTF2_MarkerRef id,
                                   OTF2_MarkerScope scope, uint64_t scoped, const char *text)
{
    DEFINE(trace, KIND_Marker, time, duration, id, scope, scoped, g_quark_from_string(text));
    return OTF2_CALLBACK_SUCCESS;
}

static void read_anchor(OTF2_Reader *archive, Trace *trace)
{
    g_autofree char *creator = NULL;
    g_autofree char *machine = NULL;
    g_autofree char *description = NULL;
    g_autofree char **names = NULL;
    uint64_t chunk, definition_chunk;
    uint32_t count;

    OTF2(OTF2_Reader_GetChunkSize(archive, &chunk, &definition_chunk));
    OTF2(OTF2_Reader_GetCreator(archive, &creator));
    OTF2(OTF2_Reader_GetMachineName(archive, &machine));
    OTF2(OTF2_Reader_GetDescription(archive, &description));
    DEFINE(trace, KIND_Archive, chunk, 0, g_quark_from_string(creator),
           g_quark_from_string(machine), g_quark_from_string(description));
    OTF2(OTF2_Reader_GetPropertyNames(archive, &count, &names));
    for (uint32_t i = 0; i < count; i++) {
        g_autofree char *value = NULL;

        OTF2(OTF2_Reader_GetProperty(archive, names[i], &value));
        DEFINE(trace, KIND_Property, g_quark_from_string(names[i]), g_quark_from_string(value));
    }
}

static void read_definitions(OTF2_Reader *archive, Reader *reader)
{
    OTF2_GlobalDefReader *file = OTF2_Reader_GetGlobalDefReader(archive);
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    uint64_t count;

    require(file, "libotf2 cannot open the definitions: %s", otf2_complaint());
#define SET_DEFINITION(name, ...)                                                                  \
    OTF2_GlobalDefReaderCallbacks_Set##name##Callback(callbacks, on_##name);
    DEFINITION_KINDS(SET_DEFINITION)
    OTF2(OTF2_Reader_RegisterGlobalDefCallbacks(archive, file, callbacks, reader));
    OTF2(OTF2_Reader_ReadAllGlobalDefinitions(archive, file, &count));
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
}

static void read_markers(OTF2_Reader *archive, Trace *trace)
{
    OTF2_MarkerReader *file = OTF2_Reader_GetMarkerReader(archive);
    uint64_t count;

    if (!file)
        return;
    OTF2_MarkerReaderCallbacks *callbacks = OTF2_MarkerReaderCallbacks_New();
    OTF2_MarkerReaderCallbacks_SetDefMarkerCallback(callbacks, on_marker_class);
    OTF2_MarkerReaderCallbacks_SetMarkerCallback(callbacks, on_marker);
    OTF2(OTF2_Reader_RegisterMarkerCallbacks(archive, file, callbacks, trace));
    OTF2(OTF2_Reader_ReadAllMarkers(archive, file, &count));
    OTF2_MarkerReaderCallbacks_Delete(callbacks);
}

static void read_location(OTF2_Reader *archive, uint64_t id, OTF2_EvtReaderCallbacks *callbacks,
                          Reader *reader)
{
    OTF2_DefReader *local = OTF2_Reader_GetDefReader(archive, id);
    uint64_t count;

    if (local) {
        OTF2(OTF2_Reader_ReadAllLocalDefinitions(archive, local, &count));
        OTF2(OTF2_Reader_CloseDefReader(archive, local));
    }
    otf2_complaint();
    OTF2_EvtReader *file = OTF2_Reader_GetEvtReader(archive, id);
    require(file, "libotf2 cannot open location %" PRIu64 ": %s", id, otf2_complaint());
    OTF2(OTF2_Reader_RegisterEvtCallbacks(archive, file, callbacks, reader));
    OTF2(OTF2_Reader_ReadAllLocalEvents(archive, file, &count));
    OTF2(OTF2_Reader_CloseEvtReader(archive, file));
}

static void read_events(OTF2_Reader *archive, Reader *reader)
{
    const GPtrArray *locations = reader->trace->locations;
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();

#define SET_EVENT(name, ...) OTF2_EvtReaderCallbacks_Set##name##Callback(callbacks, on_##name);
    EVENT_KINDS(SET_EVENT)
    for (unsigned i = 0; i < locations->len; i++)
        OTF2(OTF2_Reader_SelectLocation(archive, ((Location *)locations->pdata[i])->id));
    OTF2(OTF2_Reader_OpenDefFiles(archive));
    OTF2(OTF2_Reader_OpenEvtFiles(archive));
    for (unsigned i = 0; i < locations->len; i++) {
        const Location *location = locations->pdata[i];

        reader->events = location->events;
        read_location(archive, location->id, callbacks, reader);
    }
    OTF2_EvtReaderCallbacks_Delete(callbacks);
}

Trace *trace_read(const char *anchor)
{
    g_autoptr(GArray) slots = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    Reader reader = {.trace = trace_new(), .slots = slots};

    otf2_complaint();
    OTF2_Reader *archive = OTF2_Reader_Open(anchor);
    require(archive, "libotf2 cannot open %s: %s", anchor, otf2_complaint());
    OTF2(OTF2_Reader_SetSerialCollectiveCallbacks(archive));
    read_anchor(archive, reader.trace);
    read_definitions(archive, &reader);
    read_markers(archive, reader.trace);
    read_events(archive, &reader);
    OTF2(OTF2_Reader_Close(archive));
    return reader.trace;
}
