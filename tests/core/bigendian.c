/* Turns the numbers in a location's files around, following the shapes of kinds.h. */
#include "everything.h"

#include "../support/support.h"

enum { END_OF_FILE = 2, CHUNK_HEADER = 3, BIG_ENDIAN_MARK = 0x23, LONG_LENGTH = 0xff };
enum { TIMESTAMP = 5, ATTRIBUTES = 6, FIRST_EVENT = 10 };
enum { MAPPING_TABLE = 5 };

#define SHAPE_TEXT(name, word, fields, ...) #__VA_ARGS__,
static const char *const shapes[] = {EVENT_KINDS(SHAPE_TEXT)};

/* Each of these turns one thing around, moves past it, and returns its value. */

static uint64_t fixed(uint8_t **at, unsigned size)
{
    uint64_t value = 0;

    for (unsigned i = 0; i < size; i++)
        value |= (uint64_t)(*at)[i] << 8 * i;
    for (unsigned i = size; i > 0; i--)
        *(*at)++ = (uint8_t)(value >> 8 * (i - 1));
    return value;
}

static uint64_t compressed(uint8_t **at)
{
    uint64_t size = fixed(at, 1);

    return size == 0xff ? NONE : fixed(at, size);
}

static uint64_t length(uint8_t **at)
{
    uint64_t size = fixed(at, 1);

    return size == LONG_LENGTH ? fixed(at, 8) : size;
}

static void attributes(uint8_t **at)
{
    static const unsigned sizes[TYPE_PROCESS + 1] = {
        [TYPE_UINT8] = 1, [TYPE_INT8] = 1,  [TYPE_UINT16] = 2,
        [TYPE_INT16] = 2, [TYPE_FLOAT] = 4, [TYPE_DOUBLE] = 8};

    length(at);
    for (uint64_t left = compressed(at); left > 0; left--) {
        compressed(at);
        unsigned size = sizes[fixed(at, 1)];
        size ? fixed(at, size) : compressed(at);
    }
}

static void event(uint8_t **at, Kind kind)
{
    static const Kind without_length[] = {
        KIND_Enter,           KIND_Leave,          KIND_MpiIsendComplete,
        KIND_MpiIrecvRequest, KIND_MpiRequestTest, KIND_MpiRequestCancelled,
        KIND_OmpFork,         KIND_OmpTaskCreate,  KIND_OmpTaskSwitch,
        KIND_OmpTaskComplete};
    g_auto(GStrv) fields = g_strsplit(shapes[kind], ", ", 0);
    bool has_length = true;

    for (unsigned i = 0; i < G_N_ELEMENTS(without_length); i++)
        has_length &= kind != without_length[i];
    if (has_length)
        length(at);
    for (char **shape = fields; *shape; shape++)
        if (kind == KIND_BufferFlush)
            fixed(at, 8);
        else if (g_str_equal(*shape, "W8"))
            fixed(at, 1);
        else if (g_str_equal(*shape, "SAMPLES"))
            for (uint64_t left = fixed(at, 1); left > 0; left--)
                fixed(at, 1), compressed(at);
        else if (g_str_equal(*shape, "LONG_LIST"))
            for (uint64_t left = compressed(at); left > 0; left--)
                compressed(at);
        else if (!g_str_equal(*shape, "NIL"))
            compressed(at);
}

static void event_record(uint8_t **at, unsigned code)
{
    if (code == TIMESTAMP)
        fixed(at, 8);
    else if (code == ATTRIBUTES)
        attributes(at);
    else
        event(at, code - FIRST_EVENT);
}

/* A mapping table or a clock offset. */
static void definition_record(uint8_t **at, unsigned code)
{
    uint64_t size = length(at);
    const uint8_t *end = *at + size;

    if (code == MAPPING_TABLE) {
        fixed(at, 1), compressed(at), fixed(at, 1);
        while (*at < end)
            compressed(at);
    } else {
        fixed(at, 8), compressed(at), fixed(at, 8);
    }
}

static void convert(const char *path, void (*record)(uint8_t **, unsigned))
{
    size_t size;
    uint8_t *bytes = (uint8_t *)read_bytes(path, &size);

    for (uint8_t *at = bytes; *at != END_OF_FILE;) {
        unsigned code = *at++;

        if (code == CHUNK_HEADER) {
            *at++ = BIG_ENDIAN_MARK;
            fixed(&at, 8), fixed(&at, 8);
        } else if (code != 0) {
            record(&at, code);
        }
    }
    write_bytes(path, bytes, size);
}

void make_big_endian(const char *anchor, unsigned long long location)
{
    if (G_BYTE_ORDER == G_LITTLE_ENDIAN) {
        convert(archive_file(anchor, location, "evt"), event_record);
        convert(archive_file(anchor, location, "def"), definition_record);
    }
}
