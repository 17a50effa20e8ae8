/* Opening a trace, whatever its format. */
#pragma once

#include "trace/view.h"

typedef struct {
    /* Is this file or folder, which exists, meant to be a trace of this format? Cheap. */
    bool (*claims)(const char *path, bool is_folder);
    /*
     * Gives a view that is not defined yet. Its label is the path of its main file, and its config
     * is NULL. Its class must have `fill`, `retime` and `verify`, and `define` sets its identity.
     */
    View *(*open)(const char *path, GError **error);
} SourceFormat;

extern const SourceFormat otf2_format;

/* Would source_open take this path for a trace, rather than for a file of text? */
bool source_is_trace(const char *path);

/* Has it the name of a tar or zip file? */
bool source_is_packed(const char *path);

/*
 * `path` is absolute. With `salvage`, damage ends a location where it would otherwise be an error,
 * and time may run backwards. Unless the view is deferred, it is defined on return.
 */
View *source_open(const char *path, bool salvage, GError **error);
