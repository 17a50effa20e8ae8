#include "sources/chrome/elements.h"

#include "sources/chrome/mend.h"
#include "sources/chrome/wide_integers.h"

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
    json_object_put(elements->header);
    vec_free(&elements->packed);
    vec_free(&elements->window);
}

void error_at(GError **error, InputFile *file, uint64_t offset, const char *format, ...)
{
    if (!error)
        return;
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
                   "malformed JSON: %s; the step \"repair\" keeps the other events", cause);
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

static const int8_t nesting[256] = {['{'] = 1, ['['] = 1, ['}'] = -1, [']'] = -1};

static const char *find_word_end(const char *at, const char *end)
{
    while (++at < end)
        if (*at == ',' || nesting[(uint8_t)*at] || g_ascii_isspace(*at))
            return at;
    return NULL;
}

static bool follows_colon(const char *at)
{
    while (g_ascii_isspace(*--at))
        continue;
    return *at == ':';
}

/*
 * Just after the value that begins at `at`, judging by quotes and brackets; NULL if not in sight.
 * Where those cannot be right, it sets `is_broken` and stops after the character that shows it.
 */
static const char *find_end(const char *at, const char *end, bool *is_broken)
{
    static const bool may_follow_string[256] = {
        [','] = true, [':'] = true,  ['}'] = true,  [']'] = true,
        [' '] = true, ['\t'] = true, ['\r'] = true, ['\n'] = true};
    if (*at != '"' && nesting[(uint8_t)*at] <= 0)
        return find_word_end(at, end);
    uint64_t objects = 0; /* as far as it reaches, a bit for each open bracket: is it a '{'? */
    for (ptrdiff_t depth = 0; at < end; at++) {
        int change = nesting[(uint8_t)*at];
        if (*at == '"') {
            at = string_end(at + 1, end);
            if (end - at < 2)
                return NULL;
            if (UNLIKELY(!may_follow_string[(uint8_t)at[1]]))
                return *is_broken = true, at + 2;
        } else if (!change) {
            continue;
        } else if (UNLIKELY(change > 0 && objects & 1 && !follows_colon(at))) {
            return *is_broken = true, at + 1;
        } else {
            objects = change > 0 ? objects << 1 | (*at == '{') : objects >> 1;
            depth += change;
        }
        if (!depth)
            return at + 1;
    }
    return NULL;
}

/* Not strict: json-c 0.18 would then refuse every string that is not ASCII. */
json_tokener *element_tokener_new(void)
{
    return json_tokener_new_ex(MAX_NESTING);
}

/* Gives the cause of failure, or NULL. json_tokener_get_parse_end is not in json-c 0.13. */
static const char *parse(json_tokener *tokener, const char *text, size_t length,
                         json_object **value, size_t *stop)
{
    *value = json_tokener_parse_ex(tokener, text, (int)length);
    *stop = (size_t)tokener->char_offset;
    /* Only the end of the text tells that a number is over. */
    bool unfinished = json_tokener_get_error(tokener) == json_tokener_continue;
    if (unfinished)
        *value = json_tokener_parse_ex(tokener, "", 1);
    enum json_tokener_error status = json_tokener_get_error(tokener);
    if (status == json_tokener_success && *stop == length) {
        restore_wide_integers(*value, text, length);
        return NULL;
    }
    json_object_put(g_steal_pointer(value));
    json_tokener_reset(tokener);
    return unfinished                       ? CUT_SHORT
           : status == json_tokener_success ? "unexpected character"
                                            : json_tokener_error_desc(status);
}

bool element_parse(const Element *element, json_tokener *tokener, InputFile *file,
                   json_object **value, uint64_t *mended, GError **error)
{
    size_t stop, length;
    const char *cause = parse(tokener, element->text, element->length, value, &stop);
    if (!cause)
        return true;
    g_autoptr(GString) text = g_string_new(NULL);
    if (mend_json(element->text, element->length, text, &length) != MEND_DONE ||
        length != element->length || parse(tokener, text->str, text->len, value, &length))
        return fail_json(error, file, element->offset + stop, cause);
    ++*mended;
    return true;
}

/* A value without an end is most often one with a stray quote or bracket, which json-c can find. */
static bool fail_endless(Elements *elements, Element *element, GError **error)
{
    g_autoptr(json_tokener) tokener = element_tokener_new();
    json_object_put(json_tokener_parse_ex(tokener, element->text, (int)element->length));
    enum json_tokener_error status = json_tokener_get_error(tokener);
    if (status != json_tokener_continue && status != json_tokener_success)
        return fail_json(error, elements->file, element->offset + (uint64_t)tokener->char_offset,
                         json_tokener_error_desc(status));
    if (!elements->exhausted)
        return fail_at(error, elements->file, element->offset,
                       "a value is larger than the limit of %d MiB", MAX_VALUE_MIB);
    elements->next = elements->window.count;
    return fail_here(elements, CUT_SHORT, error);
}

/* Quotes that are not escaped mislead find_end. Gives `stop` if nothing makes sense of them. */
static const char *find_mended_end(Elements *elements, const char *start, const char *stop)
{
    /* What a quote means depends on the text after it. */
    enum { SIGHT = 1024 };
    g_autoptr(GString) unused = g_string_new(NULL);
    size_t available = elements->window.count - elements->next, length;
    MendResult result = mend_json(start, available, unused, &length);
    if (!elements->exhausted && (result == MEND_NEEDS_MORE || available - length < SIGHT))
        return NULL;
    if (result == MEND_DONE)
        return start + length;
    elements->place = IN_DAMAGE;
    return stop;
}

static bool take_value(Elements *elements, Element *element, GError **error)
{
    if (peek(elements) == END_OF_TEXT)
        return fail_here(elements, CUT_SHORT, error);
    for (;;) {
        const char *start = (const char *)elements->window.at + elements->next;
        const char *limit = (const char *)elements->window.at + elements->window.count;
        bool is_broken = false;
        const char *end = find_end(start, limit, &is_broken);
        if (UNLIKELY(is_broken))
            end = find_mended_end(elements, start, end);
        *element = (Element){start, (size_t)((end ? end : limit) - start),
                             elements->passed + elements->next};
        if (end) {
            /* What has shown the damage may be the start of the next event. */
            elements->next += element->length - (elements->place == IN_DAMAGE);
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
           element_parse(&element, tokener, elements->file, value, &elements->mended, error);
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
    if (!elements->header)
        elements->header = json_object_new_object();
    json_object_object_add(elements->header, json_object_get_string(key), g_steal_pointer(&value));
    return true;
}

/* Goes on after a member of the outer object, up to an array of events or the object's end. */
static bool pass_members(Elements *elements, GError **error)
{
    while (elements->place != BEFORE_ELEMENT && !accept(elements, '}')) {
        if (!accept(elements, ','))
            return fail_here(elements, "',' or '}' expected", error);
        if (peek(elements) != '}' && !pass_member(elements, error))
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
    return accept(&elements, '[') ? (accept(&elements, ','), accept(&elements, '{'))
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
    elements->has_no_events = elements->place != BEFORE_ELEMENT;
    return !elements->has_no_events ||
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

/* Goes on to the next object that is no member's value. */
static bool pass_damage(Elements *elements, GError **error)
{
    for (int last = 0, next; (next = peek(elements)) != '{' || last == ':'; last = next) {
        if (next == END_OF_TEXT)
            return fail_here(elements, CUT_SHORT, error);
        elements->next++;
    }
    elements->place = BEFORE_ELEMENT;
    return true;
}

bool elements_next(Elements *elements, Element *element, GError **error)
{
    *element = (Element){0};
    if (elements->place == BEFORE_EVENTS && !find_events(elements, error))
        return false;
    while (elements->place != AFTER_EVENTS) {
        if (elements->place == IN_DAMAGE && !pass_damage(elements, error))
            return false;
        /* A program that appends events cannot know which is its last, nor close the array. */
        if (accept(elements, ']') || (elements->bare && peek(elements) == END_OF_TEXT)) {
            if (!leave_events(elements, error))
                return false;
        } else if (accept(elements, ',')) {
            elements->place = BEFORE_ELEMENT;
        } else if (elements->place == BEFORE_ELEMENT) {
            elements->place = AFTER_ELEMENT;
            return take_value(elements, element, error);
        } else if (elements->salvaging && peek(elements) != END_OF_TEXT) {
            elements->gaps += peek(elements) != '{';
            elements->place = IN_DAMAGE;
        } else {
            return fail_here(elements, "',' or ']' expected", error);
        }
    }
    return true;
}
