#include "base/escape.h"

#include "base/text.h"

#include <string.h>

void escape_append_csv(GString *text, const char *raw)
{
    g_autofree char *plain = text_plain(raw);
    /* Some spreadsheets split at semicolons, and some trim a cell before they judge it. */
    bool quoted = strpbrk(plain, ",;\"");
    char first = plain[strspn(plain, " ")];
    if (quoted)
        g_string_append_c(text, '"');
    if (first && strchr("=+-@", first))
        g_string_append_c(text, '\'');
    for (const char *p = plain; *p; p++) {
        if (*p == '"')
            g_string_append_c(text, '"');
        g_string_append_c(text, *p);
    }
    if (quoted)
        g_string_append_c(text, '"');
}

void escape_append_json(GString *text, const char *raw)
{
    g_autofree char *valid = g_utf8_make_valid(raw, -1);
    g_string_append_c(text, '"');
    for (const char *p = valid; *p; p = g_utf8_next_char(p)) {
        gunichar c = g_utf8_get_char(p);
        if (c == '"' || c == '\\')
            g_string_append_c(text, '\\');
        if (c == '<' || (c <= 0xffff && !g_unichar_isprint(c)))
            g_string_append_printf(text, "\\u%04x", c);
        else
            g_string_append_unichar(text, c);
    }
    g_string_append_c(text, '"');
}

void escape_append_xml(GString *text, const char *raw)
{
    g_autofree char *plain = text_plain(raw);
    g_autofree char *escaped = g_markup_escape_text(plain, -1);
    for (const char *p = escaped; *p; p = g_utf8_next_char(p)) {
        /* XML has no way to write U+FFFE and U+FFFF. */
        gunichar c = g_utf8_get_char(p);
        g_string_append_unichar(text, (c | 1) == 0xffff ? 0xfffd : c);
    }
}
