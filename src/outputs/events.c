/* The files of a location: its events, and local definitions that are empty. */
#include "outputs/archive.h"

#include "codec/encode.h"
#include "codec/shuffle.h"
#include "trace/cursor.h"

G_STATIC_ASSERT((size_t)EVENT_CHUNK_SIZE == BLOCK_SIZE);

typedef struct {
    View *view;
    Ref location;
    Cursor *cursor;
    Batch rest; /* taken from the cursor, and not in a chunk yet */
    uint64_t written;
} EventsState;

/* Each location's count + 1, once it is known. */
typedef VEC(atomic_uint_fast64_t) Counts;

static bool compute_counts(View *view, const Memo *memo G_GNUC_UNUSED, void *result,
                           GError **error G_GNUC_UNUSED)
{
    vec_pad((Counts *)result, view_location_count(view));
    return true;
}

static const Memo counts_memo = {sizeof(Counts), compute_counts, vec_cleanup};

static bool note_count(View *view, Ref location, uint64_t count, GError **error)
{
    Counts *counts = view_memo(view, &counts_memo, error);
    if (counts)
        counts->at[location] = count + 1;
    return counts != NULL;
}

typedef struct {
    View *view;
    uint64_t *counts;
} EventCounting;

static bool count_location(void *data, size_t location, GError **error)
{
    View *view = ((const EventCounting *)data)->view;
    uint64_t *count = &((const EventCounting *)data)->counts[location];
    Counts *counts = view_memo(view, &counts_memo, error);
    *count = UNKNOWN_COUNT;
    if (!counts || (!counts->at[location] && !view_quick_count(view, (Ref)location, count, error)))
        return false;
    if (*count != UNKNOWN_COUNT)
        counts->at[location] = *count + 1;
    if (!counts->at[location]) {
        Listing *listing = folder_list(&locations_folder, view, error);
        if (!listing || !stream_measure(&listing->files.at[location].stream, error))
            return false;
    }
    *count = counts->at[location] - 1;
    return true;
}

bool archive_counts(View *view, Words *counts, GError **error)
{
    vec_pad(counts, view_location_count(view));
    LoopResults results = {counts->at, counts->count, sizeof *counts->at, NULL};
    bool ok = view_survey(view, "event files", &results, count_location,
                          &(EventCounting){view, counts->at}, error);
    /* Some may have come from other processes. */
    for (Ref location = 0; ok && location < counts->count; location++)
        ok = note_count(view, location, counts->at[location], error);
    return ok;
}

/* What is left over must be saved in checkpoints, so a chunk's last batches are small. */
static bool fill_chunk(EventsState *state, Encoder *encoder, Batch *batch, GError **error)
{
    enum { BYTES_PER_EVENT = 16, FEWEST = 8 };
    for (size_t boost = FEWEST;;) {
        size_t stop = encoder_add(encoder, batch, 0);
        if (stop < batch->events.count || state->cursor->ended) {
            batch_move_tail(batch, stop, &state->rest);
            return encoder->events || !state->rest.events.count ||
                   fail(error, ERROR_DAMAGED, "an event is larger than the limit of %d KiB",
                        EVENT_CHUNK_SIZE / 1024);
        }
        size_t wanted = encoder_room(encoder) / BYTES_PER_EVENT + boost;
        if (!cursor_next(state->cursor, batch, wanted, error))
            return false;
        /* A chain that keeps little must not crawl through its source. */
        if (batch->events.count < MIN(wanted, BATCH_EVENTS) / 4)
            boost = MIN(2 * boost, WANT_ALL);
    }
}

static bool write_events(const Target *target, void *data, Bytes *out, bool *ended, GError **error)
{
    EventsState *state = data;
    state->view = target->view;
    state->location = target->location;
    if (!state->cursor && !(state->cursor = cursor_open(target->view, target->location, error)))
        return false;
    Encoder encoder;
    encoder_begin(&encoder, target->view->defs, vec_reserve(out, EVENT_CHUNK_SIZE + WIRE_SLACK),
                  state->written);
    g_auto(Batch) batch = state->rest;
    state->rest = (Batch){0};
    if (!fill_chunk(state, &encoder, &batch, error))
        return false;
    state->written += encoder.events;
    *ended = !state->rest.events.count;
    out->count += encoder_end(&encoder, *ended);
    return !*ended || note_count(state->view, state->location, state->written, error);
}

static void visit_events(Visitor *visitor, void *data)
{
    EventsState *state = data;
    batch_visit(visitor, &state->rest);
    cursor_visit(visitor, &state->cursor, state->view, state->location);
}

const FileClass event_file = {
    .name = ".evt",
    .per_location = true,
    .follows_anchor = true,
    .write = write_events,
    .state_size = sizeof(EventsState),
    .visit = visit_events,
    .filter = &(const BlockFilter){chunk_shuffle, chunk_unshuffle},
};

/* Ids and times in a view are final, so this is a chunk with no records. */
static bool render_local_definitions(const Target *target, GString *text,
                                     GError **error G_GNUC_UNUSED)
{
    uint8_t chunk[WIRE_HEADER_SIZE + WIRE_SLACK];
    Encoder encoder;
    encoder_begin(&encoder, target->view->defs, chunk, 0);
    g_string_append_len(text, (const char *)chunk, (gssize)encoder_end(&encoder, true));
    return true;
}

const FileClass local_definitions_file = {
    .name = ".def",
    .per_location = true,
    .is_constant = true,
    .follows_anchor = true,
    .render = render_local_definitions,
};
