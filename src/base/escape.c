#include "base/escape.h"

#include "base/text.h"

#include <string.h>

static bool is_ascii_without(const char *raw, const char *special)
{
    return !raw[text_ascii_length(raw)] && !strpbrk(raw, special);
}

void escape_append_csv_part(GString *text, const char *raw, bool is_first)
{
    /* Some spreadsheets trim a cell before they judge it. */
    char first = raw[strspn(raw, " ")];
    if (is_first && first && strchr("=+-@", first))
        g_string_append_c(text, '\'');
    if (!strchr(raw, '"')) {
        text_append_plain(text, raw);
        return;
    }
    g_autofree char *plain = text_plain(raw);
    for (const char *p = plain; *p; p++) {
        if (*p == '"')
            g_string_append_c(text, '"');
        g_string_append_c(text, *p);
    }
}

void escape_append_csv(GString *text, const char *raw)
{
    /* Some spreadsheets split at semicolons. */
    bool quoted = strpbrk(raw, ",;\"");
    if (quoted)
        g_string_append_c(text, '"');
    escape_append_csv_part(text, raw, true);
    if (quoted)
        g_string_append_c(text, '"');
}

void escape_append_json(GString *text, const char *raw)
{
    g_string_append_c(text, '"');
    if (is_ascii_without(raw, "\"\\<")) {
        g_string_append(text, raw);
        g_string_append_c(text, '"');
        return;
    }
    g_autofree char *valid = g_utf8_make_valid(raw, -1);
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
    if (is_ascii_without(raw, "&<>'\"")) {
        g_string_append(text, raw);
        return;
    }
    g_autofree char *plain = text_plain(raw);
    g_autofree char *escaped = g_markup_escape_text(plain, -1);
    for (const char *p = escaped; *p; p = g_utf8_next_char(p)) {
        /* XML has no way to write U+FFFE and U+FFFF. */
        gunichar c = g_utf8_get_char(p);
        g_string_append_unichar(text, (c | 1) == 0xffff ? 0xfffd : c);
    }
}
