/*
 * Mending the JSON that producers get wrong because they print it by hand: quotes and backslashes
 * that are not escaped, bare words such as inf and N/A, and missing values or stray commas.
 *
 * This rewrites the text of one value, for json-c to judge again. Where the text could be read in
 * two ways, as when a comma is missing between members, it gives up.
 */
#pragma once

#include <glib.h>

typedef enum { MEND_DONE, MEND_HOPELESS, MEND_NEEDS_MORE } MendResult;

/* Appends the object or array at the start of `text` to `out`, and gives its length in `text`. */
MendResult mend_json(const char *text, size_t available, GString *out, size_t *length);
