/* Pictures as <svg> elements, which stand alone or in a page and load nothing. */
#pragma once

#include "comm/volumes.h"
#include "reports/render/render.h"

bool picture_append_timeline(View *view, GString *text, GError **error);
/* Appends nothing if there are no messages. */
void picture_append_matrix(View *view, const CommVolumes *messages, GString *text);

/* OpenScopes an <svg> element of so many pixels, with a white ground. */
void svg_open(GString *text, unsigned width, unsigned height, const char *description);

typedef enum { ALIGN_START, ALIGN_MIDDLE, ALIGN_END } Align;

/* A line of text that is centred on `y`. It may hold text from the trace. */
void svg_text(GString *text, unsigned x, unsigned y, Align align, const char *format, ...)
    G_GNUC_PRINTF(5, 6);

void svg_box(GString *text, unsigned x, unsigned y, unsigned width, unsigned height,
             const char *rgb);

extern const FileClass timeline_picture, index_page;
