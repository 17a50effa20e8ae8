#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { LINE_WIDTH = 100 };

static bool is_plain(gunichar c)
{
    GUnicodeType type = g_unichar_type(c);
    return type != G_UNICODE_CONTROL && type != G_UNICODE_FORMAT &&
           type != G_UNICODE_LINE_SEPARATOR && type != G_UNICODE_PARAGRAPH_SEPARATOR;
}

size_t text_ascii_length(const char *raw)
{
    size_t length = 0;
    while (raw[length] >= ' ' && raw[length] <= '~')
        length++;
    return length;
}

void text_append_plain(GString *text, const char *raw)
{
    for (;;) {
        size_t length = text_ascii_length(raw);
        g_string_append_len(text, raw, (gssize)length);
        if (!*(raw += length))
            return;
        gunichar c = g_utf8_get_char_validated(raw, -1);
        if (g_unichar_validate(c) && is_plain(c)) {
            g_string_append_unichar(text, c);
            raw = g_utf8_next_char(raw);
        } else {
            g_string_append_printf(text, "\\x%02x", (unsigned char)*raw++);
        }
    }
}

char *text_plain(const char *raw)
{
    GString *text = g_string_new(NULL);
    text_append_plain(text, raw);
    return g_string_free(text, FALSE);
}

static unsigned width_at(const char *text)
{
    if ((unsigned char)*text < 0x80)
        return 1;
    gunichar c = g_utf8_get_char(text);
    return g_unichar_iszerowidth(c) ? 0 : g_unichar_iswide(c) ? 2 : 1;
}

unsigned text_width(const char *plain)
{
    unsigned width = 0;
    for (; *plain; plain = g_utf8_next_char(plain))
        width += width_at(plain);
    return width;
}

void text_append_column(GString *text, const char *raw, unsigned width)
{
    g_autofree char *plain = text_plain(raw);
    unsigned total = text_width(plain), used = 0;
    const char *rest = plain;
    if (total > width && width >= 3) {
        for (; used + width_at(rest) <= (width - 3) * 2 / 3; rest = g_utf8_next_char(rest))
            used += width_at(rest);
        g_string_append_len(text, plain, rest - plain);
        g_string_append(text, "...");
        for (total += 3; total > width; rest = g_utf8_next_char(rest))
            total -= width_at(rest);
    }
    g_string_append_printf(text, "%s%*s", rest, (int)(width - MIN(total, width)), "");
}

void text_append_wrapped(GString *text, const char *words, unsigned indent)
{
    g_auto(GStrv) list = g_strsplit(words, " ", -1);
    size_t column = 0;
    for (char **word = list; *word; word++) {
        size_t length = (size_t)g_utf8_strlen(*word, -1);
        if (column && column + 1 + length > LINE_WIDTH) {
            g_string_append_c(text, '\n');
            column = 0;
        }
        unsigned gap = column ? 1 : indent;
        g_string_append_printf(text, "%*s%s", (int)gap, "", *word);
        column += gap + length;
    }
    g_string_append_c(text, '\n');
}

Shown show_count(uint64_t count)
{
    Shown shown = {0};
    char digits[24], *out = shown.text;
    int length = g_snprintf(digits, sizeof digits, "%" PRIu64, count);
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return shown;
}

/* Three significant digits in the largest unit that leaves at least 1. */
static Shown show_scaled(double value, double step, const char *const *units)
{
    int decimals = 0;
    for (; fabs(value) >= step - 0.5 && units[1]; units++) {
        value /= step;
        decimals = fabs(value) < 9.995 ? 2 : fabs(value) < 99.95;
    }
    Shown shown;
    g_snprintf(shown.text, sizeof shown.text, "%.*f %s", decimals, value, *units);
    return shown;
}

Shown show_bytes(double bytes)
{
    return show_scaled(bytes, 1024, (const char *[]){"B", "KiB", "MiB", "GiB", "TiB", "PiB", NULL});
}

Shown show_seconds(double seconds)
{
    if (seconds == 0)
        return (Shown){"0 s"};
    return show_scaled(seconds * 1e9, 1000, (const char *[]){"ns", "us", "ms", "s", NULL});
}

Shown show_sum(Sum sum)
{
    Shown shown = {0};
    for (char *digit = shown.text; sum || digit == shown.text; sum /= 10)
        *digit++ = (char)('0' + sum % 10);
    g_strreverse(shown.text);
    return shown;
}

Shown show_percent(double part, double whole)
{
    Shown shown;
    g_snprintf(shown.text, sizeof shown.text, "%.1f%%", whole > 0 ? 100 * part / whole : 0);
    return shown;
}

const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
