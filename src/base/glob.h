/*
 * Shell globs on UTF-8. fnmatch(3) counts bytes or characters as the locale and the C library's
 * version have it, and a view must be the same everywhere.
 */
#pragma once

#include <stdbool.h>

/* As fnmatch without flags. A byte that is not part of a character counts as one. */
bool glob_matches(const char *glob, const char *text);
