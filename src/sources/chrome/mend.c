#include "sources/chrome/mend.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Looking no further for a member's name keeps the cost linear. */
enum { MAX_DEPTH = 64, LONGEST_NAME = 200 };

typedef struct {
    const char *at, *end;
    GString *out;
    uint64_t objects; /* a bit for each open bracket, the innermost lowest: is it a '{'? */
    unsigned depth;
    char last; /* the latest character of structure, or 'v' after a value */
} Mender;

static bool is_one_of(char character, const char *set)
{
    return character && strchr(set, character);
}

/* Passes white space. Gives the character after it, or 0 at the end. */
static char next_mark(const Mender *mender, const char **at)
{
    while (*at < mender->end && g_ascii_isspace(**at))
        ++*at;
    return *at < mender->end ? *(*at)++ : 0;
}

static bool member_follows(const Mender *mender, const char *at)
{
    if (next_mark(mender, &at) != '"')
        return false;
    at = memchr(at, '"', MIN((size_t)(mender->end - at), LONGEST_NAME));
    return at && (at++, next_mark(mender, &at) == ':');
}

/* Does the text after a quote go on as it would after a value? */
static bool value_ends(const Mender *mender, const char *at)
{
    bool in_object = mender->objects & 1;
    char mark = next_mark(mender, &at);
    if (mark == ',')
        return !in_object || member_follows(mender, at);
    if (mark != (in_object ? '}' : ']'))
        return false;
    mark = next_mark(mender, &at);
    return !mark || is_one_of(mark, ",}]");
}

static bool is_escape(const char *at, const char *end)
{
    if (end - at >= 6 && at[1] == 'u')
        return g_ascii_isxdigit(at[2]) && g_ascii_isxdigit(at[3]) && g_ascii_isxdigit(at[4]) &&
               g_ascii_isxdigit(at[5]);
    return end - at >= 2 && is_one_of(at[1], "\"\\/bfnrt");
}

/* One backslash that is no escape shows that none is, as in C:\new\folder. */
static void append_string(GString *out, const char *from, const char *to)
{
    bool has_escapes = true;
    for (const char *at = from; at < to && has_escapes; at++)
        if (*at == '\\')
            has_escapes = is_escape(at++, to);
    g_string_append_c(out, '"');
    for (const char *at = from; at < to; at++) {
        if (*at == '\\' && has_escapes)
            g_string_append_c(out, *at++);
        else if (*at == '\\' || *at == '"')
            g_string_append_c(out, '\\');
        g_string_append_c(out, *at);
    }
    g_string_append_c(out, '"');
}

static MendResult mend_string(Mender *mender)
{
    bool is_name = mender->objects & 1 && mender->last != ':';
    const char *from = mender->at;
    for (const char *at = from; at < mender->end; at++) {
        if (*at == '\n')
            return MEND_HOPELESS;
        if (*at != '"')
            continue;
        const char *after = at + 1;
        bool before_colon = next_mark(mender, &after) == ':', is_escaped = at[-1] == '\\';
        if (is_name ? before_colon : value_ends(mender, at + 1)) {
            append_string(mender->out, from, at);
            mender->at = at + 1;
            return MEND_DONE;
        }
        if (!is_escaped && (is_name || before_colon))
            return after < mender->end ? MEND_HOPELESS : MEND_NEEDS_MORE;
    }
    return MEND_NEEDS_MORE;
}

/* A bare word becomes a string, but only among arguments, where no meaning depends on it. */
static MendResult mend_word(Mender *mender)
{
    const char *from = mender->at - 1;
    while (mender->at < mender->end && !is_one_of(*mender->at, ",}]{[\"\n"))
        mender->at++;
    if (mender->at < mender->end && is_one_of(*mender->at, "{[\""))
        return MEND_HOPELESS;
    g_autofree char *word = g_strchomp(g_strndup(from, (size_t)(mender->at - from)));
    bool is_json = g_ascii_isdigit(word[*word == '-']) ||
                   g_strv_contains((const char *const[]){"true", "false", "null", NULL}, word);
    if (is_json || mender->depth < 2)
        g_string_append(mender->out, word);
    else
        append_string(mender->out, word, word + strlen(word));
    return MEND_DONE;
}

static MendResult mend_structure(Mender *mender, char mark)
{
    if (mark == '{' || mark == '[') {
        if (mender->depth++ == MAX_DEPTH || (mender->objects & 1 && mender->last != ':'))
            return MEND_HOPELESS;
        mender->objects = mender->objects << 1 | (mark == '{');
    } else if (mender->last == ':' && mark != ':') {
        g_string_append(mender->out, "null");
    } else if (mark == ',' && mender->last != 'v') {
        return MEND_DONE;
    } else if (mender->last == ',') {
        g_string_truncate(mender->out, mender->out->len - 1);
    }
    g_string_append_c(mender->out, mark);
    mender->last = mark;
    if (mark == '}' || mark == ']') {
        mender->depth--;
        mender->objects >>= 1;
        mender->last = 'v';
    }
    return MEND_DONE;
}

MendResult mend_json(const char *text, size_t available, GString *out, size_t *length)
{
    Mender mender = {text, text + available, .out = out};
    *length = 0;
    if (!available || !is_one_of(*text, "{["))
        return MEND_HOPELESS;
    MendResult result;
    do {
        char mark = next_mark(&mender, &mender.at);
        if (!mark) {
            result = mender.at < mender.end ? MEND_HOPELESS : MEND_NEEDS_MORE;
        } else if (is_one_of(mark, "{}[],:")) {
            result = mend_structure(&mender, mark);
        } else {
            result = mark == '"' ? mend_string(&mender) : mend_word(&mender);
            mender.last = 'v';
        }
    } while (result == MEND_DONE && mender.depth);
    *length = (size_t)(mender.at - text);
    return result;
}
