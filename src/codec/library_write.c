/*
 * Having libotf2 write into memory. With OTF2_SUBSTRATE_NONE it opens no file, but it still fills
 * chunks that it gets from our allocator, and hands them back when a file is complete.
 */
#include "codec/library.h"
#include "codec/wire.h"

#include "codec/encode.h"

#include <unistd.h>

/* The anchor begins with a chunk mark, "OTF2", five version bytes and the two chunk sizes. */
enum { ANCHOR_SUBSTRATE = 2 + 5 + 5 + 16, ANCHOR_AFTER_ID = 4 + 4 + 1 };

/*
 * libotf2 asks for the host's id to make a random trace id, which we overwrite. The C library would
 * ask the name service, and so could stall every export; this takes its place in our programs.
 */
long gethostid(void)
{
    return 0;
}

typedef struct {
    OTF2_FileType wanted;
    Bytes *out;
    uint64_t chunk_size;
} Capture;

static void *allocate_chunk(void *data, OTF2_FileType type, OTF2_LocationRef location G_GNUC_UNUSED,
                            void **chunks, uint64_t size)
{
    Capture *capture = data;
    if (type == capture->wanted)
        capture->chunk_size = size;
    if (!*chunks)
        *chunks = g_ptr_array_new_with_free_func(g_free);
    void *chunk = g_malloc0(size);
    g_ptr_array_add(*chunks, chunk);
    return chunk;
}

static void collect_chunks(void *data, OTF2_FileType type, OTF2_LocationRef location G_GNUC_UNUSED,
                           void **owned, bool final G_GNUC_UNUSED)
{
    Capture *capture = data;
    g_autoptr(GPtrArray) chunks = g_steal_pointer(owned);
    for (size_t i = 0; chunks && type == capture->wanted && i < chunks->len; i++)
        vec_append(capture->out, chunks->pdata[i], capture->chunk_size);
}

static OTF2_FlushType always_flush(void *data G_GNUC_UNUSED, OTF2_FileType type G_GNUC_UNUSED,
                                   OTF2_LocationRef location G_GNUC_UNUSED,
                                   void *writer G_GNUC_UNUSED, bool final G_GNUC_UNUSED)
{
    return OTF2_FLUSH;
}

/* The smallest chunk that holds the largest record: readers clear one for every location. */
static uint64_t def_chunk_size(const Defs *defs)
{
    uint64_t largest = 0, size = OTF2_CHUNK_SIZE_MIN;
    for (Space space = 0; space < SPACE_COUNT; space++)
        vec_each (def, &defs->spaces[space])
            largest = MAX(largest, (*def)->count);
    /* A marker kind has two texts, and a word takes at most nine bytes. */
    while (size < OTF2_CHUNK_SIZE_MAX && size < 2 * 9 * largest + 1024)
        size *= 2;
    return size;
}

static OTF2_ErrorCode describe(OTF2_Archive *archive, const ArchiveFacts *facts)
{
    const Defs *defs = facts->defs;
    OTF2_ErrorCode status = OTF2_Archive_SetCreator(archive, defs->creator);
    status = status ? status : OTF2_Archive_SetMachineName(archive, defs->machine);
    status = status ? status : OTF2_Archive_SetDescription(archive, defs->description);
    vec_each (property, &defs->properties)
        status = status ? status
                        : OTF2_Archive_SetProperty(archive, property->name, property->value, true);
    return status ? status
                  : OTF2_Archive_SetProperty(archive, "FROOMFS::CHAIN", facts->chain, true);
}

static OTF2_ErrorCode fill(OTF2_Archive *archive, const ArchiveFacts *facts, OTF2_FileType file)
{
    if (file == OTF2_FILETYPE_MARKER) {
        OTF2_MarkerWriter *writer = OTF2_Archive_GetMarkerWriter(archive);
        OTF2_ErrorCode status = library_write_markers(facts, writer);
        return status ? status : OTF2_Archive_CloseMarkerWriter(archive, writer);
    }
    /* The anchor has the number of definitions, so it needs them written too. */
    OTF2_ErrorCode status = file == OTF2_FILETYPE_ANCHOR ? describe(archive, facts) : OTF2_SUCCESS;
    return status ? status : library_write_defs(facts, OTF2_Archive_GetGlobalDefWriter(archive));
}

/* Undoes the two things that show how the anchor was made: its substrate, and a random id. */
static void finish_anchor(uint8_t *anchor, size_t size, uint64_t trace_id)
{
    anchor[ANCHOR_SUBSTRATE] = OTF2_SUBSTRATE_POSIX;
    memcpy(anchor + size - 1 - ANCHOR_AFTER_ID - sizeof trace_id, &trace_id, sizeof trace_id);
}

bool library_write(const ArchiveFacts *facts, OTF2_FileType file, Bytes *out, GError **error)
{
    static const OTF2_FlushCallbacks flushing = {always_flush, NULL};
    static const OTF2_MemoryCallbacks memory = {allocate_chunk, collect_chunks};
    Capture capture = {file, out, 0};
    size_t start = out->count;
    library_listen();
    OTF2_Archive *archive =
        OTF2_Archive_Open(".", "traces", OTF2_FILEMODE_WRITE, EVENT_CHUNK_SIZE,
                          def_chunk_size(facts->defs), OTF2_SUBSTRATE_NONE, OTF2_COMPRESSION_NONE);
    bool ok = archive && !OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL) &&
              !OTF2_Archive_SetMemoryCallbacks(archive, &memory, &capture) &&
              !OTF2_Archive_SetSerialCollectiveCallbacks(archive) && !fill(archive, facts, file);
    ok = !OTF2_Archive_Close(archive) && ok && !*library_complaint() && out->count > start;
    if (!ok)
        return fail(error, ERROR_DAMAGED, "the definitions do not fit the OTF2 format: %s",
                    library_complaint());
    while (out->at[out->count - 1] == WIRE_PADDING)
        out->count--;
    if (file == OTF2_FILETYPE_ANCHOR)
        finish_anchor(out->at + start, out->count - start, facts->trace_id);
    return true;
}
