#include "codec/shuffle.h"

#include "codec/wire.h"
#include "trace/event_kinds.h"

enum { TIMES, VALUES, SERIES };

typedef struct {
    uint64_t first_time;
    uint32_t size, records; /* in bytes: of the chunk, and of what remains of its records */
    uint32_t counts[SERIES], planes[SERIES];
} ShuffleHeader;

/* A walk through a chunk in either direction. */
typedef struct {
    const uint8_t *from;
    uint8_t *to;
    uint64_t *numbers[SERIES];
    uint64_t time;
    uint64_t values[UINT8_MAX]; /* the latest of each member, whatever its metric */
} ChunkScan;

static inline void copy_bytes(ChunkScan *walk, size_t size)
{
    if (LIKELY(size <= 16))
        memcpy(walk->to, walk->from, 16);
    else
        memcpy(walk->to, walk->from, size);
    walk->from += size;
    walk->to += size;
}

static inline void move_time(ChunkScan *walk, bool undo)
{
    *walk->to++ = *walk->from++;
    if (undo) {
        store64(walk->to, walk->time += *walk->numbers[TIMES]++);
        walk->to += 8;
    } else {
        *walk->numbers[TIMES]++ = load64(walk->from) - walk->time;
        walk->time = load64(walk->from);
        walk->from += 8;
    }
}

/* Differences are stored with their sign in the lowest bit, so that small ones are small. */
static inline void move_value(ChunkScan *walk, uint64_t *latest, unsigned size, bool undo)
{
    if (undo) {
        uint64_t folded = *walk->numbers[VALUES]++;
        store64(walk->to, *latest += folded >> 1 ^ -(folded & 1));
        walk->to += size;
    } else {
        uint64_t change = low_bytes(load64(walk->from), size) - *latest;
        *walk->numbers[VALUES]++ = change << 1 ^ -(change >> 63);
        *latest += change;
        walk->from += size;
    }
}

static inline void move_sample(ChunkScan *walk, bool undo)
{
    size_t id = walk->from[2] == WIRE_ALL_ONES ? 0 : walk->from[2], count = walk->from[3 + id];
    copy_bytes(walk, 4 + id);
    for (size_t member = 0; member < count; member++) {
        unsigned size = walk->from[1];
        copy_bytes(walk, 2);
        if (size - 1 < 8)
            move_value(walk, &walk->values[member], size, undo);
    }
}

static inline void move_records(ChunkScan *walk, bool undo)
{
    copy_bytes(walk, WIRE_HEADER_SIZE);
    while (*walk->from >= WIRE_TIMESTAMP) {
        if (*walk->from == WIRE_TIMESTAMP)
            move_time(walk, undo);
        unsigned kind = walk->from[0], length = walk->from[1];
        if (UNLIKELY(length == WIRE_LONG_LENGTH))
            copy_bytes(walk, event_kinds[kind].terse ? 2 : 10 + load64(walk->from + 2));
        else if (kind == EV_METRIC)
            move_sample(walk, undo);
        else
            copy_bytes(walk, 2 + length);
    }
    copy_bytes(walk, 2); /* the end mark, or the beginning of the padding */
}

static uint32_t split_planes(const uint64_t *numbers, size_t count, Bytes *out)
{
    uint64_t bits = 0;
    uint32_t planes = 0;
    for (size_t i = 0; i < count; i++)
        bits |= numbers[i];
    for (; bits; bits >>= 8, planes++) {
        uint8_t *plane = vec_extend(out, count);
        for (size_t i = 0; i < count; i++)
            plane[i] = (uint8_t)(numbers[i] >> 8 * planes);
    }
    return planes;
}

static void join_planes(const uint8_t *plane, uint32_t planes, uint64_t *numbers, size_t count)
{
    for (uint32_t byte = 0; byte < planes; byte++, plane += count)
        for (size_t i = 0; i < count; i++)
            numbers[i] |= (uint64_t)plane[i] << 8 * byte;
}

__attribute__((flatten)) void chunk_shuffle(const uint8_t *chunk, size_t size, Bytes *out)
{
    /* A timestamp takes nine bytes, and a value that is moved at least three. */
    g_autofree uint64_t *times = g_new(uint64_t, size / 9 + size / 3);
    uint64_t *series[SERIES] = {times, times + size / 9};
    size_t start = out->count;
    uint8_t *records =
        vec_reserve(out, sizeof(ShuffleHeader) + size + WIRE_SLACK) + sizeof(ShuffleHeader);
    ChunkScan walk = {chunk,
                      records,
                      {series[TIMES], series[VALUES]},
                      .time = load64(chunk + WIRE_HEADER_SIZE + 1)};
    ShuffleHeader header = {.first_time = walk.time, .size = (uint32_t)size};
    move_records(&walk, false);
    header.records = (uint32_t)(walk.to - records);
    out->count += sizeof header + header.records;
    for (int i = 0; i < SERIES; i++) {
        header.counts[i] = (uint32_t)(walk.numbers[i] - series[i]);
        header.planes[i] = split_planes(series[i], header.counts[i], out);
    }
    memcpy(out->at + start, &header, sizeof header);
}

__attribute__((flatten)) void chunk_unshuffle(const uint8_t *shuffled, Bytes *out)
{
    ShuffleHeader header;
    memcpy(&header, shuffled, sizeof header);
    g_autofree uint64_t *times = g_new0(uint64_t, header.counts[TIMES] + header.counts[VALUES] + 1);
    uint8_t *chunk = vec_reserve(out, header.size + WIRE_SLACK);
    ChunkScan walk = {shuffled + sizeof header,
                      chunk,
                      {times, times + header.counts[TIMES]},
                      .time = header.first_time};
    const uint8_t *planes = walk.from + header.records;
    for (int i = 0; i < SERIES; i++) {
        join_planes(planes, header.planes[i], walk.numbers[i], header.counts[i]);
        planes += (size_t)header.planes[i] * header.counts[i];
    }
    move_records(&walk, true);
    memset(walk.to, WIRE_PADDING, (size_t)(chunk + header.size - walk.to));
    out->count += header.size;
}
