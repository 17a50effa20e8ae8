#include "steps/shrink/measure.h"

#include "codec/encode.h"
#include "trace/cursor.h"

typedef struct {
    View *view;
    atomic_uint_fast64_t bytes;
} SizeMeasurement;

typedef struct {
    Encoder encoder;
    uint64_t bytes; /* of the chunks before the encoder's */
} Scratch;

static bool encode_batch(void *data, Batch *batch, GError **error)
{
    Scratch *file = data;
    Encoder *encoder = &file->encoder;
    for (size_t next = 0; (next = encoder_add(encoder, batch, next)) < batch->events.count;) {
        if (!encoder->events)
            return fail(error, ERROR_DAMAGED, "an event is too large for a chunk");
        file->bytes += EVENT_CHUNK_SIZE;
        encoder_begin(encoder, encoder->defs, encoder->start, 0);
    }
    return true;
}

static bool measure_location(void *data, size_t location, GError **error)
{
    SizeMeasurement *measuring = data;
    g_autofree uint8_t *chunk = g_malloc(EVENT_CHUNK_SIZE + WIRE_SLACK);
    Scratch file = {0};
    encoder_begin(&file.encoder, measuring->view->defs, chunk, 0);
    if (!cursor_run(measuring->view, (Ref)location, encode_batch, &file, error))
        return false;
    measuring->bytes += file.bytes + encoder_end(&file.encoder, true);
    return true;
}

bool view_measure(View *view, uint64_t *bytes, GError **error)
{
    SizeMeasurement measuring = {view, 0};
    bool ok = pool_for("measuring event files", view_location_count(view), measure_location,
                       &measuring, error);
    *bytes = measuring.bytes;
    return ok;
}
