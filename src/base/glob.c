#include "base/glob.h"

#include <glib.h>
#include <string.h>
#include <wctype.h>

static gunichar take_character(const char **text)
{
    enum { BEYOND_UNICODE = 0x110000 };
    const char *start = (*text)++;
    if (!(*start & 0x80))
        return (gunichar)*start;
    gunichar character = g_utf8_get_char_validated(start, -1);
    if (character >= BEYOND_UNICODE)
        return BEYOND_UNICODE + (guchar)*start;
    *text = g_utf8_next_char(start);
    return character;
}

static gunichar take_literal(const char **glob)
{
    *glob += (*glob)[0] == '\\' && (*glob)[1];
    return take_character(glob);
}

/* One item between brackets: a character, a range, or a class such as [:digit:]. */
static bool take_item(const char **glob, gunichar character)
{
    const char *name = g_str_has_prefix(*glob, "[:") ? *glob + 2 : NULL;
    size_t length = name ? strspn(name, G_CSET_a_2_z) : 0;
    if (length && g_str_has_prefix(name + length, ":]")) {
        g_autofree char *class = g_strndup(name, length);
        *glob = name + length + 2;
        return character < 0x80 && iswctype(character, wctype(class));
    }
    gunichar first = take_literal(glob), last = first;
    if ((*glob)[0] == '-' && (*glob)[1] && (*glob)[1] != ']') {
        ++*glob;
        last = take_literal(glob);
    }
    return first <= character && character <= last;
}

/* Moves past what stands for one character, and says whether it stands for this one. */
static bool take_element(const char **glob, gunichar character)
{
    if (**glob == '?') {
        ++*glob;
        return true;
    }
    if (**glob == '[') {
        bool inverted = (*glob)[1] == '!' || (*glob)[1] == '^', found = false;
        const char *first = *glob + 1 + inverted, *next = first;
        while (*next && (*next != ']' || next == first))
            found |= take_item(&next, character);
        if (*next) { /* or else the bracket is itself */
            *glob = next + 1;
            return found != inverted;
        }
    }
    return take_literal(glob) == character;
}

bool glob_matches(const char *glob, const char *text)
{
    /* Only the latest star ever needs to take more. */
    const char *after_star = NULL, *after_its_text = NULL;
    while (*text) {
        if (*glob == '*') {
            after_star = ++glob;
            after_its_text = text;
        } else if (!*glob || !take_element(&glob, take_character(&text))) {
            if (!after_star)
                return false;
            take_character(&after_its_text);
            glob = after_star;
            text = after_its_text;
        }
    }
    return !glob[strspn(glob, "*")];
}
