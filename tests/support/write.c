/* A Trace into an archive, through libotf2. */
#include "shapes.h"
#include "test.h"
#include "trace.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

typedef struct {
    OTF2_Archive *archive;
    GPtrArray *arrays; /* the lists handed to libotf2 */
    bool mapped;
    GArray *global_ids[OTF2_MAPPING_MAX]; /* by local id, on the location being written */
} Writer;

static void *array(Writer *writer, size_t size)
{
    g_ptr_array_add(writer->arrays, g_malloc(size + 1));
    return writer->arrays->pdata[writer->arrays->len - 1];
}

static const uint8_t *bytes(Writer *writer, const Record *record, unsigned first, unsigned stride)
{
    uint8_t *list = array(writer, record->count);

    for (unsigned i = 0, slot = first; slot < record->count; slot += stride)
        list[i++] = (uint8_t)record->field[slot];
    return list;
}

static const uint32_t *words(Writer *writer, const Record *record, unsigned first)
{
    uint32_t *list = array(writer, record->count * sizeof *list);

    for (unsigned slot = first; slot < record->count; slot++)
        list[slot - first] = (uint32_t)record->field[slot];
    return list;
}

static const OTF2_MetricValue *samples(Writer *writer, const Record *record, unsigned first)
{
    OTF2_MetricValue *list = array(writer, record->count * sizeof *list);

    for (unsigned slot = first; slot < record->count; slot += 2)
        list[(slot - first) / 2].unsigned_int = record->field[slot];
    return list;
}

static const OTF2_AttributeValue *values(Writer *writer, const Record *record, unsigned first)
{
    OTF2_AttributeValue *list = array(writer, record->count * sizeof *list);

    for (unsigned slot = first; slot < record->count; slot += 3)
        list[(slot - first) / 3] = bits_value(record->field[slot - 1], record->field[slot]);
    return list;
}

/* Local ids count from 1 in the order of first use, so hardly any equals its global one. */
static uint64_t local_id(Writer *writer, uint64_t type, uint64_t id)
{
    if (!writer->mapped || type < TYPE_STRING || type > TYPE_PROCESS || id == NONE)
        return id;
    GArray **ids = &writer->global_ids[type - TYPE_STRING];
    if (!*ids)
        *ids = g_array_set_size(g_array_new(FALSE, TRUE, sizeof id), 1);
    for (unsigned local = 1; local < (*ids)->len; local++)
        if (g_array_index(*ids, uint64_t, local) == id)
            return local;
    return g_array_append_val(*ids, id)->len - 1;
}

static OTF2_ErrorCode write_event(Writer *writer, OTF2_EvtWriter *file, OTF2_AttributeList *list,
                                  const Record *event)
{
    g_autofree Record *record = record_new(event->kind, event->field, event->count, 0);

    for (unsigned i = 0; i < record->count; i++)
        record->field[i] =
            local_id(writer, slot_type(event->kind, event->field, i), event->field[i]);
    for (const Attribute *a = event->attribute; a < event->attribute + event->attribute_count; a++)
        OTF2(OTF2_AttributeList_AddAttribute(
            list, local_id(writer, TYPE_ATTRIBUTE, a->id), a->type,
            bits_value(a->type, local_id(writer, a->type, a->value))));
    switch (event->kind) {
#define WRITE_EVENT(name, word, fields, ...)                                                       \
    case KIND_##name:                                                                              \
        return OTF2_EvtWriter_##name(file, list, event->time SHAPES(ARGUMENT_, __VA_ARGS__));
        EVENT_KINDS(WRITE_EVENT)
    default:
        return OTF2_ERROR_INVALID_RECORD;
    }
}

static void write_events(Writer *writer, const Location *location)
{
    OTF2_EvtWriter *file = OTF2_Archive_GetEvtWriter(writer->archive, location->id);
    OTF2_AttributeList *list = OTF2_AttributeList_New();

    for (unsigned i = 0; i < location->events->len; i++)
        OTF2(write_event(writer, file, list, location->events->pdata[i]));
    OTF2_AttributeList_Delete(list);
    OTF2(OTF2_Archive_CloseEvtWriter(writer->archive, file));
}

static void write_mappings(Writer *writer, OTF2_DefWriter *file, OTF2_IdMapMode mode)
{
    for (unsigned type = 0; type < OTF2_MAPPING_MAX; type++) {
        g_autoptr(GArray) ids = g_steal_pointer(&writer->global_ids[type]);

        if (!ids)
            continue;
        OTF2_IdMap *map = OTF2_IdMap_Create(mode, ids->len);
        for (unsigned local = 0; local < ids->len; local++)
            OTF2(OTF2_IdMap_AddIdPair(map, local, g_array_index(ids, uint64_t, local)));
        OTF2(OTF2_DefWriter_WriteMappingTable(file, type, map));
        OTF2_IdMap_Free(map);
    }
}

static void write_local_definitions(Writer *writer, uint64_t location, const GPtrArray *offsets,
                                    OTF2_IdMapMode mode)
{
    OTF2_DefWriter *file = OTF2_Archive_GetDefWriter(writer->archive, location);

    write_mappings(writer, file, mode);
    for (unsigned i = 0; i < offsets->len; i++) {
        const uint64_t *field = ((Record *)offsets->pdata[i])->field;

        if (field[0] == location)
            OTF2(OTF2_DefWriter_WriteClockOffset(file, field[1], (int64_t)field[2], 0));
    }
    OTF2(OTF2_Archive_CloseDefWriter(writer->archive, file));
}

static OTF2_ErrorCode write_definition(Writer *writer, const Record *record, GPtrArray *offsets)
{
    OTF2_Archive *archive = writer->archive;
    OTF2_GlobalDefWriter *file = OTF2_Archive_GetGlobalDefWriter(archive);
    const uint64_t *field = record->field;

    switch (record->kind) {
#define WRITE_DEFINITION(name, word, fields, ...)                                                  \
    case KIND_##name:                                                                              \
        return OTF2_GlobalDefWriter_Write##name(file SHAPES(ARGUMENT_, __VA_ARGS__));
        DEFINITION_KINDS(WRITE_DEFINITION)
    case KIND_Archive:
        OTF2(OTF2_Archive_SetCreator(archive, slot_text(field[2])));
        OTF2(OTF2_Archive_SetMachineName(archive, slot_text(field[3])));
        return OTF2_Archive_SetDescription(archive, slot_text(field[4]));
    case KIND_Property:
        return OTF2_Archive_SetProperty(archive, slot_text(field[0]), slot_text(field[1]), true);
    case KIND_DefMarker:
        return OTF2_MarkerWriter_WriteDefMarker(OTF2_Archive_GetMarkerWriter(archive), field[0],
                                                slot_text(field[1]), slot_text(field[2]), field[3]);
    case KIND_Marker:
        return OTF2_MarkerWriter_WriteMarker(OTF2_Archive_GetMarkerWriter(archive), field[0],
                                             field[1], field[2], field[3], field[4],
                                             slot_text(field[5]));
    case KIND_ClockOffset:
        g_ptr_array_add(offsets, (Record *)record);
        return OTF2_SUCCESS;
    default:
        return OTF2_ERROR_INVALID_RECORD;
    }
}

static OTF2_FlushType always_flush(void *data G_GNUC_UNUSED, OTF2_FileType type G_GNUC_UNUSED,
                                   OTF2_LocationRef location G_GNUC_UNUSED,
                                   void *caller G_GNUC_UNUSED, bool last G_GNUC_UNUSED)
{
    return OTF2_FLUSH;
}

/* A definition must fit one chunk, and libotf2 clears a whole chunk for every file. */
static uint64_t definition_chunk(const Trace *trace)
{
    return MIN(OTF2_CHUNK_SIZE_MAX, MAX(OTF2_CHUNK_SIZE_MIN, 16 * (uint64_t)trace->locations->len));
}

const char *trace_write(const Trace *trace, const char *folder)
{
    static const OTF2_FlushCallbacks flush = {.otf2_pre_flush = always_flush};
    const Record *options = trace_first(trace, KIND_Archive);
    g_autoptr(GPtrArray) arrays = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) offsets = g_ptr_array_new();
    Writer writer = {.arrays = arrays, .mapped = options && record_get(options, "mapped")};

    otf2_complaint();
    writer.archive =
        OTF2_Archive_Open(folder, "traces", OTF2_FILEMODE_WRITE,
                          options ? record_get(options, "chunk") : OTF2_CHUNK_SIZE_MIN,
                          definition_chunk(trace), OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    require(writer.archive, "libotf2 cannot write %s: %s", folder, otf2_complaint());
    OTF2(OTF2_Archive_SetFlushCallbacks(writer.archive, &flush, NULL));
    OTF2(OTF2_Archive_SetSerialCollectiveCallbacks(writer.archive));
    for (unsigned i = 0; i < trace->definitions->len; i++)
        OTF2(write_definition(&writer, trace->definitions->pdata[i], offsets));
    OTF2(OTF2_Archive_OpenEvtFiles(writer.archive));
    OTF2(OTF2_Archive_OpenDefFiles(writer.archive));
    for (unsigned i = 0; i < trace->locations->len; i++) {
        const Location *location = trace->locations->pdata[i];

        write_events(&writer, location);
        write_local_definitions(&writer, location->id, offsets,
                                i % 2 ? OTF2_ID_MAP_SPARSE : OTF2_ID_MAP_DENSE);
    }
    OTF2(OTF2_Archive_CloseEvtFiles(writer.archive));
    OTF2(OTF2_Archive_CloseDefFiles(writer.archive));
    OTF2(OTF2_Archive_Close(writer.archive));
    return format("%s/traces.otf2", folder);
}
