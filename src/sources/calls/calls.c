#include "sources/calls/calls.h"

#include "base/series.h"
#include "base/textfile.h"
#include "codec/call_names.h"
#include "codec/call_stream.h"
#include "trace/cursor.h"

#include <inttypes.h>

enum { NAMES_LIMIT = 1 << 30, TICKS_PER_SECOND = 1000000000 };

typedef struct {
    InputFile file;
    View *view;
    Once counted;
    uint64_t count; /* of the events before any damage */
    bool damaged;
} StreamFile;

typedef struct {
    InputFile names;
    VEC(StreamFile) streams;
    FileSeries files; /* of the streams */
} CallFolder;

static StreamFile *stream_of(const View *view, Ref location)
{
    return &((CallFolder *)view->data)->streams.at[location];
}

static bool read_names(View *view, InputFile *names, GError **error)
{
    if (!file_init(names, g_strdup(view->label), error))
        return false;
    g_autofree char *text = textfile_read(names->path, NAMES_LIMIT, error);
    if (!text || !file_verify(names, error))
        return false;
    if (call_names_read(view->defs, text, error))
        return true;
    g_prefix_error(error, "%s: ", names->path);
    return false;
}

static bool define(View *view, GError **error)
{
    CallFolder *folder = view->data;
    if (!read_names(view, &folder->names, error))
        return false;
    view->defs->resolution = TICKS_PER_SECOND;
    view->defs->creator = "froomfs as=calls";
    view_note(view, "Call streams hold no time: each call and each return takes one nanosecond.");

    g_autofree char *path = g_path_get_dirname(view->label);
    g_autoptr(GChecksum) identity = g_checksum_new(G_CHECKSUM_SHA1);
    g_checksum_update(identity, (const uint8_t *)path, -1);
    g_checksum_update(identity, (const uint8_t *)&folder->names.stamp, sizeof(Stamp));
    vec_pad(&folder->streams, view_location_count(view));
    for (Ref location = 0; location < folder->streams.count; location++) {
        StreamFile *stream = stream_of(view, location);
        uint64_t id = defs_word(view->defs, SPACE_LOCATION, location, LOCATION_ID);
        stream->view = view;
        series_add(&folder->files, &stream->file,
                   g_strdup_printf("%s/%" PRIu64 CALL_STREAM_SUFFIX, path, id));
    }
    if (!series_stamp(&folder->files, &folder->names, identity, error))
        return false;
    view->identity = g_strconcat(g_checksum_get_string(identity), view->salvaging ? "+" : "", NULL);
    return true;
}

static void clear(void *data)
{
    CallFolder *folder = data;
    file_clear(&folder->names);
    series_clear(&folder->files);
    vec_each (stream, &folder->streams)
        once_clear(&stream->counted);
    vec_free(&folder->streams);
}

/* After a failure, the batch still has the events that came before it. */
static bool read_batch(Cursor *cursor, Batch *batch, GError **error)
{
    InputFile *file = &stream_of(cursor->view, cursor->location)->file;
    Ref regions = defs_count(cursor->view->defs, SPACE_REGION);
    size_t count = CLAMP(cursor->wanted, 1, BATCH_EVENTS);
    Event *events = vec_reserve(&batch->events, count);
    for (size_t i = 0; i < count; i++) {
        Symbol symbol;
        if (!call_stream_read(cursor->state, file, &symbol, error))
            return false;
        cursor->ended = symbol == SYMBOL_END;
        if (cursor->ended)
            break;
        if (symbol >> 1 > regions)
            return fail(error, ERROR_DAMAGED,
                        "%s: calls a region that " CALL_NAMES_FILE
                        " lacks; the two must come from one export",
                        file->path);
        events[i] = (Event){cursor->tally.events + i, EV_ENTER + (symbol & 1), symbol >> 1, 0};
        batch->events.count++;
    }
    return true;
}

static bool fill(Cursor *cursor, Batch *batch, GError **error)
{
    if (read_batch(cursor, batch, error))
        return true;
    if (!cursor->view->salvaging || !error_is(*error, ERROR_DAMAGED))
        return false;
    g_clear_error(error);
    return cursor->ended = true;
}

/* Damage is left for those who read the events to meet, so that the other streams stay of use. */
static bool count_events(void *data, GError **error)
{
    StreamFile *stream = data;
    g_autoptr(GError) failure = NULL;
    g_autoptr(Cursor) cursor =
        cursor_open(stream->view, (Ref)(stream - stream_of(stream->view, 0)), error);
    if (!cursor)
        return false;
    g_auto(Batch) batch = {0};
    stream->count = 0;
    while (!cursor->ended && !failure) {
        cursor_next(cursor, &batch, WANT_ALL, &failure);
        stream->count += batch.events.count;
    }
    stream->damaged = failure != NULL;
    if (!failure || error_is(failure, ERROR_DAMAGED))
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

static bool count_location(void *view, size_t location, GError **error)
{
    StreamFile *stream = stream_of(view, (Ref)location);
    return once_run(&stream->counted, count_events, stream, error);
}

static bool retime(View *view, Timing *timing, GError **error)
{
    const CallFolder *folder = view->data;
    if (!pool_for("lengths of call streams", folder->streams.count, count_location, view, error))
        return false;
    vec_each (stream, &folder->streams)
        timing->end = MAX(timing->end + 1, stream->count) - 1;
    return true;
}

static bool count(View *view, Ref location, uint64_t *count, GError **error G_GNUC_UNUSED)
{
    const StreamFile *stream = stream_of(view, location);
    *count = once_is_done(&stream->counted) && !stream->damaged ? stream->count : UNKNOWN_COUNT;
    return true;
}

static bool verify(View *view, Ref location, GError **error)
{
    const CallFolder *folder = view->data;
    if (!file_verify(&folder->names, error))
        return false;
    if (location != ALL_LOCATIONS)
        return file_verify(&stream_of(view, location)->file, error);
    return series_verify(&folder->files, error);
}

static const ViewClass calls_class = {
    .data_size = sizeof(CallFolder),
    .clear = clear,
    .define = define,
    .retime = retime,
    .state_size = sizeof(CallStream),
    .visit = call_stream_visit,
    .fill = fill,
    .count = count,
    .verify = verify,
};

/* Any stream gives the folder away, so that a lost regions.txt is reported as that. */
static bool claims(const char *path, bool is_folder)
{
    g_autoptr(GDir) dir = is_folder ? g_dir_open(path, 0, NULL) : NULL;
    bool has_streams = false;
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        if (g_str_has_suffix(name, ".otf2"))
            return false;
        has_streams |= g_str_has_suffix(name, CALL_STREAM_SUFFIX);
    }
    return has_streams;
}

static View *open_folder(const char *path, GError **error G_GNUC_UNUSED)
{
    g_autofree char *names = g_build_filename(path, CALL_NAMES_FILE, NULL);
    return view_new(&calls_class, NULL, names);
}

const SourceFormat calls_format = {claims, open_folder};
