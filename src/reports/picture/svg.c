#include "base/escape.h"
#include "reports/picture/picture.h"

void svg_open(GString *text, unsigned width, unsigned height, const char *description)
{
    g_string_append_printf(text,
                           "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%u\" height=\"%u\" "
                           "viewBox=\"0 0 %u %u\" role=\"img\" aria-label=\"%s\" "
                           "font-family=\"sans-serif\" font-size=\"12\" fill=\"#24292f\" "
                           "shape-rendering=\"crispEdges\">\n",
                           width, height, width, height, description);
    svg_box(text, 0, 0, width, height, "#fff");
}

void svg_text(GString *text, unsigned x, unsigned y, Align align, const char *format, ...)
{
    static const char *const anchors[] = {"start", "middle", "end"};
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_string_append_printf(text, "<text x=\"%u\" y=\"%u\" text-anchor=\"%s\">", x, y + 4,
                           anchors[align]);
    escape_append_xml(text, raw);
    g_string_append(text, "</text>\n");
}

void svg_box(GString *text, unsigned x, unsigned y, unsigned width, unsigned height,
             const char *rgb)
{
    g_string_append_printf(text,
                           "<rect x=\"%u\" y=\"%u\" width=\"%u\" height=\"%u\" fill=\"%s\"/>\n", x,
                           y, width, height, rgb);
}
