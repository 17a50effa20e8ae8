#include "sources/chrome/elements.h"

#include <inttypes.h>

enum { READ_SIZE = 128 << 10, MAX_VALUE_MIB = 256, MAX_NESTING = 256, END_OF_TEXT = -1 };

static const char CUT_SHORT[] = "the file is cut short";

static bool read_raw(Elements *elements, Bytes *to, size_t wanted, GError **error)
{
    size_t size = MIN(wanted, elements->file->stamp.size - elements->file_offset);
    if (!file_read(elements->file, vec_reserve(to, size), size, elements->file_offset, error))
        return false;
    to->count += size;
    elements->file_offset += size;
    return true;
}

static bool read_inflated(Elements *elements, size_t wanted, GError **error)
{
    z_stream *stream = elements->inflater;
    stream->next_out = vec_reserve(&elements->window, wanted);
    stream->avail_out = (uInt)wanted;
    while (stream->avail_out) {
        if (!stream->avail_in) {
            elements->packed.count = 0;
            if (!read_raw(elements, &elements->packed, READ_SIZE, error))
                return false;
            stream->next_in = elements->packed.at;
            stream->avail_in = (uInt)elements->packed.count;
        }
        if (!stream->avail_in && !elements->within_member)
            break;
        int status = inflate(stream, Z_NO_FLUSH);
        elements->window.count = (size_t)(stream->next_out - elements->window.at);
        elements->within_member = status != Z_STREAM_END;
        if (status == Z_STREAM_END)
            inflateReset(stream);
        else if (status != Z_OK)
            return fail(error, ERROR_DAMAGED,
                        "%s: bad gzip data: %s; the step \"repair\" keeps the events before it",
                        elements->file->path, stream->msg ? stream->msg : CUT_SHORT);
    }
    return true;
}

static bool detect_gzip(Elements *elements, GError **error)
{
    enum { GZIP_WRAPPER = 16 };
    uint8_t magic[2] = {0};
    if (!file_read(elements->file, magic, MIN(sizeof magic, elements->file->stamp.size), 0, error))
        return false;
    if (magic[0] != 0x1f || magic[1] != 0x8b)
        return true;
    elements->inflater = g_new0(z_stream, 1);
    return inflateInit2(elements->inflater, GZIP_WRAPPER + MAX_WBITS) == Z_OK ||
           fail(error, ERROR_SYSTEM, "%s: zlib cannot start", elements->file->path);
}

/*
 * Drops the text that has been passed, and at least doubles the rest. False if there is no more.
 * A failure ends the text, and is reported only if what was read before it is not enough.
 */
static bool read_more(Elements *elements)
{
    if (elements->exhausted)
        return false;
    vec_remove(&elements->window, 0, elements->next);
    elements->passed += elements->next;
    elements->next = 0;
    size_t kept = elements->window.count, wanted = MAX(kept, READ_SIZE);
    GError **damage = &elements->damage;
    bool ok = (elements->file_offset || detect_gzip(elements, damage)) &&
              (elements->inflater ? read_inflated(elements, wanted, damage)
                                  : read_raw(elements, &elements->window, wanted, damage));
    elements->exhausted = !ok || elements->window.count == kept;
    return elements->window.count > kept;
}

void elements_clear(Elements *elements)
{
    if (elements->inflater)
        inflateEnd(elements->inflater);
    g_free(elements->inflater);
    g_clear_error(&elements->damage);
    vec_free(&elements->packed);
    vec_free(&elements->window);
}

void error_at(GError **error, InputFile *file, uint64_t offset, const char *format, ...)
{
    /* Lines are counted only now, so that a good file does not pay for them. */
    g_auto(Elements) again = {.file = file};
    uint64_t line = 1, line_start = 0;
    while (again.passed + again.next < offset && read_more(&again)) {
        for (; again.next < MIN(again.window.count, offset - again.passed); again.next++) {
            if (again.window.at[again.next] == '\n') {
                line++;
                line_start = again.passed + again.next + 1;
            }
        }
    }
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    (void)fail(error, ERROR_DAMAGED, "%s: line %" PRIu64 ", column %" PRIu64 ": %s", file->path,
               line, offset - line_start + 1, cause);
}

static bool fail_json(GError **error, InputFile *file, uint64_t offset, const char *cause)
{
    return fail_at(error, file, offset,
                   "malformed JSON: %s; the step \"repair\" keeps the events before it", cause);
}

/* Passes white space, and gives the character after it. */
static int peek(Elements *elements)
{
    do {
        for (; elements->next < elements->window.count; elements->next++)
            if (!g_ascii_isspace(elements->window.at[elements->next]))
                return elements->window.at[elements->next];
    } while (read_more(elements));
    return END_OF_TEXT;
}

static bool accept(Elements *elements, int character)
{
    bool found = peek(elements) == character;
    elements->next += found;
    return found;
}

static bool check_intact(const Elements *elements, GError **error)
{
    if (elements->damage)
        g_propagate_error(error, g_error_copy(elements->damage));
    return !elements->damage;
}

static bool fail_here(Elements *elements, const char *cause, GError **error)
{
    bool ended = peek(elements) == END_OF_TEXT;
    return (!ended || check_intact(elements, error)) &&
           fail_json(error, elements->file, elements->passed + elements->next,
                     ended ? CUT_SHORT : cause);
}

/* Just after the value that begins at `at`, judging by quotes and brackets; NULL if not in sight.
 */
static const uint8_t *find_end(const uint8_t *at, const uint8_t *end)
{
    static const int8_t nesting[256] = {['{'] = 1, ['['] = 1, ['}'] = -1, [']'] = -1};
    if (*at != '"' && nesting[*at] <= 0) {
        while (++at < end)
            if (*at == ',' || nesting[*at] || g_ascii_isspace(*at))
                return at;
        return NULL;
    }
    for (ptrdiff_t depth = 0; at < end; at++) {
        if (*at == '"') {
            for (at++; at < end && *at != '"'; at++)
                if (UNLIKELY(*at == '\\') && at + 1 < end)
                    at++;
            if (at == end)
                break;
        }
        depth += nesting[*at];
        if (!depth)
            return at + 1;
    }
    return NULL;
}

json_tokener *element_tokener_new(void)
{
    json_tokener *tokener = json_tokener_new_ex(MAX_NESTING);
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    return tokener;
}

bool element_parse(const Element *element, json_tokener *tokener, InputFile *file,
                   json_object **value, GError **error)
{
    *value = json_tokener_parse_ex(tokener, element->text, (int)element->length);
    uint64_t stop = element->offset + json_tokener_get_parse_end(tokener);
    /* Only the end of the text tells that a number is over. */
    bool unfinished = json_tokener_get_error(tokener) == json_tokener_continue;
    if (unfinished)
        *value = json_tokener_parse_ex(tokener, "", 1);
    enum json_tokener_error status = json_tokener_get_error(tokener);
    if (status == json_tokener_success)
        return true;
    json_tokener_reset(tokener);
    return fail_json(error, file, stop, unfinished ? CUT_SHORT : json_tokener_error_desc(status));
}

/* A value without an end is most often one with a stray quote or bracket, which json-c can find. */
static bool fail_endless(Elements *elements, Element *element, GError **error)
{
    g_autoptr(json_tokener) tokener = element_tokener_new();
    json_object_put(json_tokener_parse_ex(tokener, element->text, (int)element->length));
    enum json_tokener_error status = json_tokener_get_error(tokener);
    if (status != json_tokener_continue && status != json_tokener_success)
        return fail_json(error, elements->file,
                         element->offset + json_tokener_get_parse_end(tokener),
                         json_tokener_error_desc(status));
    if (!elements->exhausted)
        return fail_at(error, elements->file, element->offset,
                       "a value is larger than the limit of %d MiB", MAX_VALUE_MIB);
    elements->next = elements->window.count;
    return fail_here(elements, CUT_SHORT, error);
}

static bool take_value(Elements *elements, Element *element, GError **error)
{
    if (peek(elements) == END_OF_TEXT)
        return fail_here(elements, CUT_SHORT, error);
    for (;;) {
        const uint8_t *start = elements->window.at + elements->next;
        const uint8_t *limit = elements->window.at + elements->window.count;
        const uint8_t *end = find_end(start, limit);
        *element = (Element){(const char *)start, (size_t)((end ? end : limit) - start),
                             elements->passed + elements->next};
        if (end) {
            elements->next += element->length;
            return true;
        }
        if (elements->exhausted || element->length >> 20 >= MAX_VALUE_MIB)
            return fail_endless(elements, element, error);
        read_more(elements);
    }
}

static bool take_parsed(Elements *elements, json_object **value, GError **error)
{
    Element element = {0};
    g_autoptr(json_tokener) tokener = element_tokener_new();
    return take_value(elements, &element, error) &&
           element_parse(&element, tokener, elements->file, value, error);
}

/* Passes a member of the outer object; or, if it is that of the events, only up to the first. */
static bool pass_member(Elements *elements, GError **error)
{
    g_autoptr(json_object) key = NULL, value = NULL;
    if (peek(elements) != '"')
        return fail_here(elements, "quoted object property name expected", error);
    if (!take_parsed(elements, &key, error))
        return false;
    if (!accept(elements, ':'))
        return fail_here(elements, "':' expected", error);
    if (g_str_equal(json_object_get_string(key), "traceEvents")) {
        elements->place = BEFORE_ELEMENT;
        return accept(elements, '[') || fail_here(elements, "traceEvents is not an array", error);
    }
    if (!take_parsed(elements, &value, error))
        return false;
    if (g_str_equal(json_object_get_string(key), "baseTimeNanoseconds"))
        elements->epoch = (uint64_t)MAX(json_object_get_int64(value), 0);
    return true;
}

/* Goes on after a member of the outer object, up to an array of events or the object's end. */
static bool pass_members(Elements *elements, GError **error)
{
    while (elements->place != BEFORE_ELEMENT && !accept(elements, '}')) {
        if (!accept(elements, ','))
            return fail_here(elements, "',' or '}' expected", error);
        if (!pass_member(elements, error))
            return false;
    }
    return true;
}

static void pass_byte_order_mark(Elements *elements)
{
    if (read_more(elements) && elements->window.count >= 3 &&
        memcmp(elements->window.at, "\xef\xbb\xbf", 3) == 0)
        elements->next = 3;
}

bool elements_look_right(InputFile *file)
{
    g_auto(Elements) elements = {.file = file};
    pass_byte_order_mark(&elements);
    return accept(&elements, '[') ? accept(&elements, '{')
                                  : accept(&elements, '{') && accept(&elements, '"');
}

static bool find_events(Elements *elements, GError **error)
{
    const char *path = elements->file->path;
    pass_byte_order_mark(elements);
    if (elements->window.count && memchr(elements->window.at, 0, MIN(elements->window.count, 4)))
        return fail(error, ERROR_DAMAGED, "%s: not UTF-8 text; if it is UTF-16, save it as UTF-8",
                    path);
    elements->bare = accept(elements, '[');
    if (elements->bare) {
        elements->place = BEFORE_ELEMENT;
        return true;
    }
    if (!accept(elements, '{'))
        return check_intact(elements, error) &&
               fail_at(error, elements->file, elements->passed + elements->next,
                       "not a Chrome trace, which is JSON that begins with '{' or '['");
    if ((peek(elements) != '}' && !pass_member(elements, error)) || !pass_members(elements, error))
        return false;
    return elements->place == BEFORE_ELEMENT ||
           fail(error, ERROR_DAMAGED,
                "%s: not a Chrome trace, which is an array of events or has one in \"traceEvents\"",
                path);
}

static bool leave_events(Elements *elements, GError **error)
{
    elements->place = AFTER_EVENTS;
    if (!elements->bare && !pass_members(elements, error))
        return false;
    if (elements->place != AFTER_EVENTS)
        return true;
    return peek(elements) == END_OF_TEXT ? check_intact(elements, error)
                                         : fail_here(elements, "text after the trace", error);
}

bool elements_next(Elements *elements, Element *element, GError **error)
{
    *element = (Element){0};
    if (elements->place == BEFORE_EVENTS && !find_events(elements, error))
        return false;
    while (elements->place != AFTER_EVENTS) {
        /* A program that appends events cannot know which is its last, nor close the array. */
        if (accept(elements, ']') || (elements->bare && peek(elements) == END_OF_TEXT)) {
            if (!leave_events(elements, error))
                return false;
        } else if (elements->place == BEFORE_ELEMENT) {
            elements->place = AFTER_ELEMENT;
            return take_value(elements, element, error);
        } else if (accept(elements, ',')) {
            elements->place = BEFORE_ELEMENT;
        } else {
            return fail_here(elements, "',' or ']' expected", error);
        }
    }
    return true;
}
