/* Paths as text. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* Is it `folder` itself, or below that? `folder` does not end with a slash. */
static inline bool path_is_within(const char *path, const char *folder)
{
    return g_str_has_prefix(path, folder) && strchr("/", path[strlen(folder)]);
}
