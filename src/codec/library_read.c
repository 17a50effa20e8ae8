/*
 * Opening an archive with libotf2. The library trusts the lengths and counts in its files, and
 * reads outside its buffers where they lie; so each file's framing is checked before it is let in.
 */
#include "codec/frames.h"
#include "codec/library.h"

enum { RECORD_GROUP = 18, LONGEST_ANCHOR = 16 << 20, ANCHOR_WITH_PROPERTIES = 2 };

static _Thread_local char complaint[256];

static OTF2_ErrorCode on_complaint(void *data G_GNUC_UNUSED, const char *file G_GNUC_UNUSED,
                                   uint64_t line G_GNUC_UNUSED, const char *function G_GNUC_UNUSED,
                                   OTF2_ErrorCode code, const char *format, va_list arguments)
{
    if (!*complaint)
        g_vsnprintf(complaint, sizeof complaint, format, arguments);
    return code;
}

static void register_listener(void)
{
    OTF2_Error_RegisterCallback(on_complaint, NULL);
}

void library_listen(void)
{
    static pthread_once_t registered = PTHREAD_ONCE_INIT;
    pthread_once(&registered, register_listener);
    *complaint = 0;
}

const char *library_complaint(void)
{
    return complaint;
}

static void skip_string(Reader *reader)
{
    while (read_fixed(reader, 1))
        continue;
}

static bool check_anchor(InputFile *anchor, GError **error)
{
    auto_vec Bytes bytes = {0};
    if (anchor->stamp.size <= LONGEST_ANCHOR && !file_read_all(anchor, &bytes, error))
        return false;
    memset(vec_reserve(&bytes, WIRE_SLACK), 0, WIRE_SLACK);
    Reader reader = {.next = bytes.at, .end = bytes.at + bytes.count};
    if (!read_chunk_mark(&reader) || memcmp(reader.next, "OTF2", 5) != 0)
        return fail(error, ERROR_DAMAGED, "%s: not an OTF2 anchor file", anchor->path);
    skip_string(&reader);
    uint64_t format = read_fixed(&reader, 1);
    read_fixed(&reader, 4); /* versions */
    for (int i = 0; i < 2; i++) {
        uint64_t chunk = read_fixed(&reader, 8);
        reader.bad |= chunk < OTF2_CHUNK_SIZE_MIN || chunk > OTF2_CHUNK_SIZE_MAX;
    }
    uint64_t substrate = read_fixed(&reader, 1), compression = read_fixed(&reader, 1);
    read_fixed(&reader, 8); /* the numbers of locations and definitions */
    read_fixed(&reader, 8);
    for (int i = 0; i < 3; i++)
        skip_string(&reader);
    uint64_t strings = format >= ANCHOR_WITH_PROPERTIES ? 2 * read_fixed(&reader, 4) : 0;
    for (; strings && !reader.bad; strings--)
        skip_string(&reader);
    if (reader.bad || !format)
        return fail(error, ERROR_DAMAGED, "%s: the anchor file is damaged or cut off",
                    anchor->path);
    if (substrate != OTF2_SUBSTRATE_POSIX || compression != OTF2_COMPRESSION_NONE)
        return fail(error, ERROR_DAMAGED,
                    "%s: the archive is %s; only plain files can be read, so copy it into those "
                    "with an OTF2 that supports it",
                    anchor->path,
                    substrate == OTF2_SUBSTRATE_SION ? "in SION containers"
                                                     : "compressed or of an unknown kind");
    return true;
}

/* Only a group has a count that is large enough to take libotf2 far beyond its record. */
static void check_definition(void *data G_GNUC_UNUSED, unsigned kind, Reader *content)
{
    if (kind != RECORD_GROUP)
        return;
    read_compressed(content, 4);
    read_compressed(content, 4);
    read_fixed(content, 1);
    for (uint64_t members = read_compressed(content, 4); members && !content->bad; members--)
        read_compressed(content, 8);
}

static void check_nothing(void *data G_GNUC_UNUSED, unsigned kind G_GNUC_UNUSED,
                          Reader *content G_GNUC_UNUSED)
{
}

static const char *take_text(Defs *defs, OTF2_Reader *reader,
                             OTF2_ErrorCode (*get)(OTF2_Reader *, char **))
{
    char *text = NULL;
    get(reader, &text);
    const char *kept = defs_keep(defs, text ? text : "");
    free(text);
    return kept;
}

static void read_anchor(RawDefs *raw, OTF2_Reader *reader)
{
    Defs *defs = raw->defs;
    OTF2_Reader_GetChunkSize(reader, &raw->event_chunk, &raw->def_chunk);
    uint8_t bugfix;
    OTF2_Reader_GetVersion(reader, &raw->major, &raw->minor, &bugfix);
    OTF2_Reader_GetTraceId(reader, &defs->trace_id);
    defs->creator = take_text(defs, reader, OTF2_Reader_GetCreator);
    defs->machine = take_text(defs, reader, OTF2_Reader_GetMachineName);
    defs->description = take_text(defs, reader, OTF2_Reader_GetDescription);
    uint32_t count = 0;
    char **names = NULL;
    OTF2_Reader_GetPropertyNames(reader, &count, &names);
    for (uint32_t i = 0; i < count; i++) {
        char *value = NULL;
        OTF2_Reader_GetProperty(reader, names[i], &value);
        defs_set_property(defs, names[i], value);
        free(value);
    }
    free(names);
}

static bool read_definitions(RawDefs *raw, OTF2_Reader *reader)
{
    OTF2_GlobalDefReader *source = OTF2_Reader_GetGlobalDefReader(reader);
    OTF2_GlobalDefReaderCallbacks *callbacks = library_def_callbacks();
    uint64_t count;
    bool ok = source && !OTF2_Reader_RegisterGlobalDefCallbacks(reader, source, callbacks, raw) &&
              !OTF2_Reader_ReadAllGlobalDefinitions(reader, source, &count);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    return ok;
}

static bool read_markers(RawDefs *raw, OTF2_Reader *reader)
{
    OTF2_MarkerReader *source = OTF2_Reader_GetMarkerReader(reader);
    OTF2_MarkerReaderCallbacks *callbacks = library_marker_callbacks();
    uint64_t count;
    bool ok = source && !OTF2_Reader_RegisterMarkerCallbacks(reader, source, callbacks, raw) &&
              !OTF2_Reader_ReadAllMarkers(reader, source, &count);
    OTF2_MarkerReaderCallbacks_Delete(callbacks);
    return ok;
}

static bool fail_reading(const InputFile *file, GError **error)
{
    return fail(error, ERROR_DAMAGED, "%s: damaged; libotf2 says: %s", file->path, complaint);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OTF2_Reader, OTF2_Reader_Close)

bool library_read(RawDefs *raw, InputFile *anchor, InputFile *defs, InputFile *markers,
                  GError **error)
{
    if (!check_anchor(anchor, error))
        return false;
    library_listen();
    g_autoptr(OTF2_Reader) reader = OTF2_Reader_Open(anchor->path);
    if (!reader || OTF2_Reader_SetSerialCollectiveCallbacks(reader))
        return fail_reading(anchor, error);
    read_anchor(raw, reader);
    raw->date = NO_DATE;

    if (!file_exists(defs))
        return fail(error, ERROR_DAMAGED, "%s: missing, and no event has a meaning without it",
                    defs->path);
    if (!frames_walk(defs, raw->def_chunk, check_definition, NULL, error))
        return false;
    if (!read_definitions(raw, reader))
        return fail_reading(defs, error);

    if (!markers->stamp.size)
        return true;
    if (frames_walk(markers, raw->def_chunk, check_nothing, NULL, error) &&
        (read_markers(raw, reader) || fail_reading(markers, error)))
        return true;
    if (error_is(*error, ERROR_DAMAGED))
        g_prefix_error(error, "the trace can be read without its markers if you move away ");
    return false;
}

void raw_defs_clear(RawDefs *raw)
{
    for (Space space = 0; space < SPACE_COUNT; space++)
        vec_free(&raw->ids[space]);
}
