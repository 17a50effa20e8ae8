#include "archive.h"

#include <glib.h>
#include <otf2/OTF2_Pthread_Locks.h>
#include <stdlib.h>

typedef struct {
    bool taken;
    max_align_t bytes[];
} Chunk;

void must(OTF2_ErrorCode code)
{
    if (code != OTF2_SUCCESS)
        exit(EXIT_FAILURE);
}

static OTF2_FlushType always_flush(void *data G_GNUC_UNUSED, OTF2_FileType type G_GNUC_UNUSED,
                                   OTF2_LocationRef location G_GNUC_UNUSED,
                                   void *caller G_GNUC_UNUSED, bool last G_GNUC_UNUSED)
{
    return OTF2_FLUSH;
}

/* Refusing a second chunk makes libotf2 flush the first, which so stays in the CPU's cache. */
static void *take_chunk(void *data G_GNUC_UNUSED, OTF2_FileType type G_GNUC_UNUSED,
                        OTF2_LocationRef location G_GNUC_UNUSED, void **own, uint64_t size)
{
    Chunk *chunk = *own;

    if (!chunk)
        *own = chunk = g_malloc(sizeof *chunk + size);
    else if (chunk->taken)
        return NULL;
    chunk->taken = true;
    return chunk->bytes;
}

static void return_chunk(void *data G_GNUC_UNUSED, OTF2_FileType type G_GNUC_UNUSED,
                         OTF2_LocationRef location G_GNUC_UNUSED, void **own, bool last)
{
    if (last)
        g_clear_pointer(own, g_free);
    else if (*own)
        ((Chunk *)*own)->taken = false;
}

OTF2_Archive *archive_create(const char *folder, uint64_t event_chunk, uint64_t locations)
{
    static const OTF2_FlushCallbacks flush = {.otf2_pre_flush = always_flush};
    static const OTF2_MemoryCallbacks memory = {take_chunk, return_chunk};
    /* The group of all locations must fit one chunk. */
    uint64_t definition_chunk = MAX(OTF2_CHUNK_SIZE_MIN, 10 * locations);
    OTF2_Archive *archive =
        OTF2_Archive_Open(folder, "traces", OTF2_FILEMODE_WRITE, event_chunk, definition_chunk,
                          OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);

    must(OTF2_Archive_SetFlushCallbacks(archive, &flush, NULL));
    must(OTF2_Archive_SetMemoryCallbacks(archive, &memory, NULL));
    must(OTF2_Archive_SetSerialCollectiveCallbacks(archive));
    must(OTF2_Pthread_Archive_SetLockingCallbacks(archive, NULL));
    must(OTF2_Archive_OpenEvtFiles(archive));
    must(OTF2_Archive_OpenDefFiles(archive));
    return archive;
}

void archive_close(OTF2_Archive *archive)
{
    must(OTF2_Archive_CloseEvtFiles(archive));
    must(OTF2_Archive_CloseDefFiles(archive));
    must(OTF2_Archive_Close(archive));
}
