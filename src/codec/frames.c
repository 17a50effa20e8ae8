#include "codec/frames.h"

#include <inttypes.h>

/* A few bytes may follow an end mark, but more than that show that a record's kind was hit. */
static bool is_true_end(const Reader *rest)
{
    enum { MOST_TRAILING = 4 };
    return rest->end - rest->next <= MOST_TRAILING || *rest->next == WIRE_END_OF_BUFFER ||
           *rest->next == WIRE_PADDING;
}

/* Gives the byte that ends the chunk's records, or -1 at damage, which `reader` then points to. */
static int walk_chunk(Reader *reader, RecordFunc *read, void *data)
{
    Reader ahead = *reader;
    if (!read_chunk_mark(&ahead))
        return -1;
    read_fixed(&ahead, 8);
    read_fixed(&ahead, 8);
    for (;;) {
        *reader = ahead;
        unsigned kind = (unsigned)read_fixed(&ahead, 1);
        if (ahead.bad || (kind == WIRE_END_OF_FILE && !is_true_end(&ahead)))
            return -1;
        if (kind == WIRE_PADDING || kind == WIRE_END_OF_FILE)
            return (int)kind;
        Reader content = read_record(&ahead);
        if (!content.bad)
            read(data, kind, &content);
        if (content.bad)
            return -1;
    }
}

bool frames_walk(InputFile *file, uint64_t chunk_size, RecordFunc *read, void *data, GError **error)
{
    auto_vec Bytes chunk = {0};
    for (uint64_t offset = 0;; offset += chunk_size) {
        size_t size = MIN(chunk_size, file->stamp.size - offset);
        memset(vec_reserve(&chunk, size + WIRE_SLACK) + size, 0, WIRE_SLACK);
        if (!file_read(file, chunk.at, size, offset, error))
            return false;
        Reader reader = {.next = chunk.at, .end = chunk.at + size};
        int end = walk_chunk(&reader, read, data);
        if (end == WIRE_END_OF_FILE)
            return true;
        if (end < 0 || size < chunk_size)
            return fail(error, ERROR_DAMAGED, "%s: damaged or cut off at offset %" PRIu64,
                        file->path, offset + (uint64_t)(reader.next - chunk.at));
    }
}
