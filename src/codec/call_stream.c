#include "codec/call_stream.h"

#include <inttypes.h>
#include <zlib.h>

enum { MARK = 0xc0, VERSION_MASK = 0x0f };
/* Many streams are a few dozen bytes long, so a file below SMALL_FILE has half a checksum. */
enum { FRAME = 4096, CHECK = 4, CONTENT = FRAME - CHECK, SMALL_CHECK = 2, SMALL_FILE = 256 };

void call_stream_visit(Visitor *visitor, void *state)
{
    CallStream *stream = state;
    call_model_visit(visitor, &stream->model);
    visit_vec(visitor, &stream->coder.bytes);
}

/* Gives the bytes that follow this content. */
static uint32_t next_check(CallStream *stream, const uint8_t *content, size_t size)
{
    stream->checksum = (uint32_t)crc32(stream->checksum, content, (uInt)size);
    return GUINT32_TO_LE(stream->checksum);
}

static void write_frame(CallStream *stream, size_t size, Bytes *out)
{
    Bytes *content = &stream->coder.bytes;
    uint32_t check = next_check(stream, content->at, size);
    size_t check_size = stream->offset + size + SMALL_CHECK < SMALL_FILE ? SMALL_CHECK : CHECK;
    vec_append(out, content->at, size);
    vec_append(out, &check, check_size);
    vec_remove(content, 0, size);
    stream->offset += size + check_size;
}

void call_stream_write(CallStream *stream, const Batch *batch, const uint32_t *slots, bool is_last,
                       Bytes *out)
{
    Coder *coder = &stream->coder;
    if (!stream->offset && !coder->bytes.count)
        vec_push(&coder->bytes, MARK | CALLS_VERSION);
    batch_each (event, batch)
        if (event_enters(event) || event_leaves(event))
            call_model_code(&stream->model, coder, slots[event->slot] << 1 | event_leaves(event));
    if (is_last) {
        call_model_code(&stream->model, coder, SYMBOL_END);
        coder_flush(coder);
    }
    while (coder->bytes.count >= CONTENT)
        write_frame(stream, CONTENT, out);
    /* The last frame is always short, so that a file that is cut between two frames shows it. */
    if (is_last)
        write_frame(stream, coder->bytes.count, out);
}

static bool fail_damaged(const CallStream *stream, const InputFile *file, GError **error)
{
    return fail(error, ERROR_DAMAGED,
                "%s: %s from offset %" PRIu64
                " on; the step \"repair\" keeps the calls before that",
                file->path, file_exists(file) ? "cut off or damaged" : "missing", stream->offset);
}

static bool check_version(const InputFile *file, uint8_t first, GError **error)
{
    if ((first & ~VERSION_MASK) != MARK)
        return fail(error, ERROR_DAMAGED, "%s: not a call stream", file->path);
    return (first & VERSION_MASK) == CALLS_VERSION ||
           fail(
               error, ERROR_DAMAGED,
               "%s: a call stream of version %d; this froomfs reads version %d, so use a later one",
               file->path, first & VERSION_MASK, CALLS_VERSION);
}

static bool read_frame(CallStream *stream, InputFile *file, GError **error)
{
    Coder *coder = &stream->coder;
    size_t size = MIN(file->stamp.size - stream->offset, FRAME);
    size_t check_size = file->stamp.size < SMALL_FILE ? SMALL_CHECK : CHECK;
    if (size < check_size + !stream->offset)
        return fail_damaged(stream, file, error);
    vec_remove(&coder->bytes, 0, coder->next);
    coder->next = 0;
    uint8_t *frame = vec_reserve(&coder->bytes, size);
    if (!file_read(file, frame, size, stream->offset, error) ||
        (!stream->offset && !check_version(file, *frame, error)))
        return false;
    uint32_t check = next_check(stream, frame, size - check_size);
    if (memcmp(&check, frame + size - check_size, check_size) != 0)
        return fail_damaged(stream, file, error);
    coder->bytes.count += size - check_size;
    stream->offset += size;
    stream->framed = size < FRAME;
    return true;
}

static bool start_reading(CallStream *stream, InputFile *file, GError **error)
{
    if (!read_frame(stream, file, error))
        return false;
    Coder *coder = &stream->coder;
    coder->decoding = true;
    for (coder->next = 1; coder->next <= sizeof coder->value;)
        coder_fetch(coder);
    return true;
}

bool call_stream_read(CallStream *stream, InputFile *file, Symbol *symbol, GError **error)
{
    Coder *coder = &stream->coder;
    if (UNLIKELY(!coder->decoding) && !start_reading(stream, file, error))
        return false;
    if (!stream->framed && coder->next + LONGEST_SYMBOL > coder->bytes.count &&
        !read_frame(stream, file, error))
        return false;
    *symbol = call_model_code(&stream->model, coder, 0);
    /* The coder looks ahead, and has the last byte in hand exactly when the symbols end. */
    size_t end = coder->bytes.count + sizeof coder->value - 1;
    return (*symbol == SYMBOL_END ? coder->next == end : coder->next <= end) ||
           fail(error, ERROR_DAMAGED, "%s: its calls do not end where the file does", file->path);
}
