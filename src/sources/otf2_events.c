/* The cursor over an OTF2 event file: reading it piece by piece, and saying where it is damaged. */
#include "sources/otf2.h"

#include <inttypes.h>

enum {
    SMALLEST_READ = 1024,
    LARGEST_READ = 128 * 1024, /* stays in the processor's cache until it is decoded */
    USUAL_EVENT_SIZE = 12,
    MOST_AFTER_END = 3, /* the end mark's two bytes, and a newline from a careless copy */
    LOCALS_BUDGET = 32 << 20,
};

typedef struct {
    Decoder decoder;
    Locals *own_locals; /* unless the archive keeps them */
    InputFile *file;
    uint64_t chunk_size;
    Bytes window;
    uint64_t window_offset;
    uint64_t events, first_time, last_time; /* of what this reader itself has passed on */
    bool measures;                          /* it is the one that finds the location's extent */
    GError *damage;
} EventReader;

static const Locals *get_locals(View *view, LocationFiles *files, Locals **own, GError **error)
{
    Archive *archive = view->data;
    Locals *kept = files->locals;
    if (kept)
        return kept;
    *own =
        locals_read(&files->definitions, archive->def_chunk, &archive->ids, view->salvaging, error);
    if (!*own || archive->locals_kept > LOCALS_BUDGET ||
        !atomic_compare_exchange_strong(&files->locals, &kept, *own))
        return *own;
    archive->locals_kept += locals_size(*own);
    return g_steal_pointer(own);
}

bool otf2_open(Cursor *cursor, GError **error)
{
    Archive *archive = cursor->view->data;
    LocationFiles *files = &archive->locations.at[cursor->location];
    EventReader *reader = cursor->context = g_new(EventReader, 1);
    *reader = (EventReader){.decoder = {cursor->view->defs, .any_order = cursor->view->salvaging},
                            .file = &files->events,
                            .chunk_size = archive->event_chunk};
    reader->decoder.locals = get_locals(cursor->view, files, &reader->own_locals, error);
    return reader->decoder.locals != NULL;
}

void otf2_close(Cursor *cursor)
{
    EventReader *reader = cursor->context;
    g_clear_pointer(&reader->own_locals, locals_free);
    vec_free(&reader->window);
    g_clear_error(&reader->damage);
    g_free(reader);
}

Decoder *otf2_decoder(Cursor *cursor)
{
    return &((EventReader *)cursor->context)->decoder;
}

const GError *otf2_damage(const Cursor *cursor)
{
    return ((const EventReader *)cursor->context)->damage;
}

static bool fail_damaged(const EventReader *reader, uint64_t offset, const char *cause,
                         GError **error)
{
    return fail(error, ERROR_DAMAGED, "%s: %s at offset %" PRIu64 "%s", reader->file->path, cause,
                offset,
                reader->decoder.any_order ? "" : "; the step \"repair\" keeps every good record");
}

/* The bytes that are in the window from `offset` on. */
static size_t available(const EventReader *reader, uint64_t offset)
{
    uint64_t skipped = offset - reader->window_offset;
    return skipped < reader->window.count ? reader->window.count - skipped : 0;
}

/* Where the chunk that holds `offset` ends, or the file if that is sooner. */
static uint64_t readable_end(const EventReader *reader, uint64_t offset)
{
    return MIN((offset / reader->chunk_size + 1) * reader->chunk_size, reader->file->stamp.size);
}

/* Makes the window begin at `offset`, with more of the chunk than it has from there on. */
static bool read_more(EventReader *reader, uint64_t offset, size_t wanted, GError **error)
{
    size_t kept = available(reader, offset);
    size_t size = MAX(CLAMP(wanted * USUAL_EVENT_SIZE, SMALLEST_READ, LARGEST_READ), kept);
    size = MIN(size, readable_end(reader, offset) - offset - kept);
    vec_remove(&reader->window, 0, reader->window.count - kept);
    reader->window_offset = offset;
    uint8_t *rest = vec_reserve(&reader->window, size + WIRE_SLACK);
    memset(rest + size, 0, WIRE_SLACK);
    if (!file_read(reader->file, rest, size, offset + kept, error))
        return false;
    reader->window.count += size;
    return true;
}

static DecodeStatus read_header(EventPosition *position, Reader *bytes)
{
    Reader header = *bytes;
    bool marked = read_chunk_mark(&header);
    uint64_t first = read_fixed(&header, 8);
    position->promised = read_fixed(&header, 8);
    if (header.bad)
        return DECODE_SHORT;
    if (position->skip_number)
        position->decoding.records = first - 1;
    /* A wrong number shows that records before it were lost, as under a page of zeros. */
    if (!marked || first != position->decoding.records + 1)
        return DECODE_MALFORMED;
    position->skip_number = false;
    position->decoding.big_endian = header.big_endian;
    *bytes = header;
    return DECODE_FULL;
}

/* Decodes from what is in the window. */
static DecodeStatus decode_window(EventReader *reader, EventPosition *position, Batch *batch,
                                  size_t limit)
{
    size_t size = available(reader, position->offset);
    if (!size)
        return DECODE_SHORT;
    const uint8_t *start = reader->window.at + reader->window.count - size;
    Reader bytes = {start, start + size, .big_endian = position->decoding.big_endian};
    DecodeStatus status =
        position->offset % reader->chunk_size ? DECODE_FULL : read_header(position, &bytes);
    if (status == DECODE_FULL)
        status = decode_events(&reader->decoder, &position->decoding, &bytes, batch, limit);
    position->offset += (uint64_t)(bytes.next - start);
    /* An end mark with records both promised and stored behind it is a damaged byte. */
    if (status == DECODE_END && position->decoding.records < position->promised &&
        reader->file->stamp.size - position->offset > MOST_AFTER_END)
        return DECODE_MALFORMED;
    /* A damaged byte can pass for an unknown kind, whose length then swallows good records. */
    if (status == DECODE_END && position->decoding.unknown &&
        position->decoding.records != position->promised)
        return DECODE_MALFORMED;
    return status;
}

static const char *describe_damage(const EventReader *reader, DecodeStatus status, uint64_t offset)
{
    if (status == DECODE_BACKWARD)
        return "time runs backwards";
    if (!reader->file->stamp.size)
        return file_exists(reader->file) ? "empty, where events should begin"
                                         : "missing, where events should begin";
    if (status == DECODE_SHORT && readable_end(reader, offset) == reader->file->stamp.size)
        return "cut off";
    return offset % reader->chunk_size ? "a malformed record"
                                       : "a chunk that does not follow the one before it";
}

/* After a failure, the batch still has the events that came before it. */
static bool read_batch(Cursor *cursor, Batch *batch, GError **error)
{
    EventReader *reader = cursor->context;
    EventPosition *position = cursor->state;
    for (;;) {
        DecodeStatus status =
            decode_window(reader, position, batch, MIN(cursor->wanted, BATCH_EVENTS));
        uint64_t offset = position->offset, end = readable_end(reader, offset);
        cursor->ended = status == DECODE_END;
        if (status == DECODE_FULL || status == DECODE_END)
            return true;
        if (status == DECODE_PADDING && end < reader->file->stamp.size) {
            position->offset = end;
        } else if (status == DECODE_SHORT && offset + available(reader, offset) < end) {
            if (!read_more(reader, offset, cursor->wanted, error))
                return false;
        } else {
            status = status == DECODE_PADDING ? DECODE_SHORT : status;
            return fail_damaged(reader, offset, describe_damage(reader, status, offset), error);
        }
    }
}

static bool take_extent(void *data, GError **error G_GNUC_UNUSED)
{
    const Cursor *cursor = data;
    const EventReader *reader = cursor->context;
    Extent *extent = &((Archive *)cursor->view->data)->locations.at[cursor->location].extent;
    extent->has_events = reader->events > 0;
    extent->first = reader->first_time;
    extent->last = reader->last_time;
    extent->count = reader->events;
    return true;
}

/* Whoever has read a file of one chunk knows its extent, and saves reading it all again. */
static bool note_extent(Cursor *cursor, const Batch *batch, GError **error)
{
    EventReader *reader = cursor->context;
    if (batch->events.count) {
        reader->first_time = reader->events ? reader->first_time : batch->events.at[0].time;
        reader->last_time = vec_last(&batch->events)->time;
        reader->events += batch->events.count;
    }
    if (!cursor->ended || reader->measures || cursor->view->salvaging ||
        reader->file->stamp.size > reader->chunk_size ||
        reader->events != cursor->tally.events + batch->events.count)
        return true;
    Archive *archive = cursor->view->data;
    return once_run(&archive->locations.at[cursor->location].extent.once, take_extent, cursor,
                    error);
}

bool otf2_fill(Cursor *cursor, Batch *batch, GError **error)
{
    const EventPosition *position = cursor->state;
    bool ok = read_batch(cursor, batch, error);
    cursor->tally.undefined = position->decoding.undefined;
    cursor->tally.left_out = position->decoding.left_out;
    cursor->tally.unknown = position->decoding.unknown;
    if (cursor->tally.unknown)
        ((Archive *)cursor->view->data)->has_skipped = true;
    if (!ok && cursor->view->salvaging && error_is(*error, ERROR_DAMAGED)) {
        EventReader *reader = cursor->context;
        g_clear_error(&reader->damage);
        reader->damage = g_steal_pointer(error);
        cursor->ended = ok = true;
    }
    return ok && note_extent(cursor, batch, error);
}

typedef struct {
    View *view;
    Ref location;
    Extent *extent;
} Measuring;

/* Reads from a chunk on: to the end, or else just one event. */
static bool measure_from(const Measuring *measuring, uint64_t offset, bool to_end, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(Cursor) cursor = cursor_open(measuring->view, measuring->location, &failure);
    g_auto(Batch) batch = {0};
    Extent *extent = measuring->extent;
    bool ok = cursor != NULL, seen = false;
    if (cursor) {
        *(EventPosition *)cursor->state = (EventPosition){.offset = offset, .skip_number = offset};
        ((EventReader *)cursor->context)->measures = true;
    }
    while (ok && !cursor->ended && (to_end || !seen)) {
        ok = cursor_next(cursor, &batch, to_end ? WANT_ALL : 1, &failure);
        batch_each (event, &batch) {
            extent->first = extent->has_events ? MIN(extent->first, event->time) : event->time;
            extent->last = MAX(extent->last, event->time);
            extent->has_events = seen = true;
        }
    }
    /* A chunk's header counts the records before it, but any of those may be left out. */
    if (ok && to_end && !offset)
        extent->count = cursor->tally.events;
    if (ok || error_is(failure, ERROR_DAMAGED))
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

static bool measure(void *data, GError **error)
{
    const Measuring *measuring = data;
    const Archive *archive = measuring->view->data;
    Extent *extent = measuring->extent;
    uint64_t size = archive->locations.at[measuring->location].events.stamp.size;
    uint64_t last_chunk = size ? (size - 1) / archive->event_chunk * archive->event_chunk : 0;
    extent->count = UNKNOWN_COUNT;
    if (!measure_from(measuring, last_chunk, true, error))
        return false;
    /* If the last chunk holds nothing that can be read, the end is in one before it. */
    if (last_chunk && !extent->has_events)
        return measure_from(measuring, 0, true, error);
    return !last_chunk || measure_from(measuring, 0, false, error);
}

const Extent *otf2_extent(View *view, Ref location, GError **error)
{
    Archive *archive = view->data;
    Measuring measuring = {view, location, &archive->locations.at[location].extent};
    return once_run(&measuring.extent->once, measure, &measuring, error) ? measuring.extent : NULL;
}
