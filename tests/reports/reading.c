#include "reading.h"

void assert_fits_terminal(const char *text)
{
    require(g_utf8_validate(text, -1, NULL), "not UTF-8");
    for (const char *line = text, *end; *line; line = end + 1) {
        end = strchr(line, '\n');
        require(end, "no newline at the end");
        require(g_utf8_strlen(line, end - line) <= 100, "too long: %.*s", (int)(end - line), line);
        for (const char *p = line; p < end; p++)
            require(!g_ascii_iscntrl(*p), "a control character in: %.*s", (int)(end - line), line);
    }
}

const char *report_of(const char *notation, const char *name)
{
    const char *text = cat_view(make_trace(notation), format("source/report/%s", name));
    if (!g_str_has_suffix(name, ".txt"))
        return text;
    assert_fits_terminal(text);
    g_autoptr(GRegex) gap = g_regex_new("  +", 0, 0, NULL);
    return test_keep(g_regex_replace_literal(gap, text, -1, 0, "|", 0, NULL));
}
