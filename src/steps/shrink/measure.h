/* What a view would take on disk. */
#pragma once

#include "trace/view.h"

/* The exact size of the event files together. Takes one pass at every call. */
bool view_measure(View *view, uint64_t *bytes, GError **error);
