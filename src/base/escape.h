/* Text from a trace in other formats, where it must stay text. `raw` may hold any bytes. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* One cell, without a separator. It is plain (see text.h), and no spreadsheet runs it. */
void escape_append_csv(GString *text, const char *raw);
/* A part of a cell that the caller has put in quotes. */
void escape_append_csv_part(GString *text, const char *raw, bool is_first);

/* A string with its quotes, which reads back as `raw` and is harmless in a page or terminal. */
void escape_append_json(GString *text, const char *raw);

/* Plain text for the content of an element or a quoted attribute, in XML or HTML. */
void escape_append_xml(GString *text, const char *raw);
