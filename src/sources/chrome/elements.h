/*
 * The elements of a Chrome trace's array of events, one at a time, from a plain or gzipped file.
 *
 * This only finds where each element ends, so that many threads can hand them to json-c.
 */
#pragma once

#include "base/file.h"

#include <json.h>
#include <zlib.h>

/* The text of a JSON value. Offsets count in the text as it is after decompression. */
typedef struct {
    const char *text; /* NULL at the end */
    size_t length;
    uint64_t offset;
} Element;

/* Set `file` and `salvaging` in a zeroed one. */
typedef struct {
    InputFile *file;
    bool salvaging;      /* text that is no event is passed over */
    uint64_t gaps;       /* how often that has happened */
    bool has_no_events;  /* the failure is that of sound JSON, which is no trace */
    json_object *header; /* the other members of the outer object that have been passed; or NULL */

    /* Private. */
    uint64_t file_offset;
    z_stream *inflater;
    Bytes packed;
    bool within_member, exhausted; /* of a gzip file; of the text */
    GError *damage;                /* what ended the text early */
    Bytes window;
    size_t next;     /* in the window */
    uint64_t passed; /* the offset of the window */
    enum { BEFORE_EVENTS, BEFORE_ELEMENT, AFTER_ELEMENT, IN_DAMAGE, AFTER_EVENTS } place;
    bool bare;       /* the array is the whole file */
    uint64_t mended; /* members of the outer object */
} Elements;

/* The element is valid until the next call. */
bool elements_next(Elements *elements, Element *element, GError **error);
void elements_clear(Elements *elements);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Elements, elements_clear)

/* Does the file begin as a Chrome trace would? */
bool elements_look_right(InputFile *file);

json_tokener *element_tokener_new(void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_tokener, json_tokener_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

/* JSON's null gives NULL. What json-c refuses is tried again, mended; `mended` counts successes. */
bool element_parse(const Element *element, json_tokener *tokener, InputFile *file,
                   json_object **value, uint64_t *mended, GError **error);

/* The quote that closes a string, from just after the one that opens it; or else `end`. */
static inline const char *string_end(const char *at, const char *end)
{
    for (; at < end && *at != '"'; at++)
        if (UNLIKELY(*at == '\\') && at + 1 < end)
            at++;
    return at;
}

/* Sets an error that names the line and column of an offset, and is false. */
#define fail_at(error, file, offset, ...) (error_at(error, file, offset, __VA_ARGS__), false)
void error_at(GError **error, InputFile *file, uint64_t offset, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
