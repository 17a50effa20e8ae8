/* What every page begins and ends with. */
#pragma once

#include "trace/view.h"

/* Up to and with the heading, which is `title` and the view's chain. */
void page_begin(const View *view, const char *title, GString *text);
void page_end(GString *text);
