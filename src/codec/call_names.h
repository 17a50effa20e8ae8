/* The file regions.txt, which names the regions and locations of a folder of call streams. */
#pragma once

#include "base/error.h"
#include "trace/defs.h"

#define CALL_NAMES_FILE "regions.txt"
#define CALL_STREAM_SUFFIX ".calls"
#define CALL_NAMES_TITLE "froomfs call streams, version "

/* `order` lists the regions in the order of their numbers in the streams. */
void call_names_write(const Defs *defs, const Indices *order, GString *text);

/* Adds the definitions to an empty Defs, and normalizes them. `text` is taken apart. */
bool call_names_read(Defs *defs, char *text, GError **error);
