/* Text files that people write: view files, filter files, tables. */
#pragma once

#include "base/error.h"

#include <stddef.h>

enum { SMALL_TEXT_LIMIT = 64 << 20 };

/*
 * The content of a file of at most `limit` bytes, without a UTF-8 byte-order mark. A file with a
 * zero byte, as in UTF-16, is refused with a message that says how to save it.
 */
char *textfile_read(const char *path, size_t limit, GError **error);
/* The same for no more than the first `most` bytes of a file of any size. */
char *textfile_read_start(const char *path, size_t most, GError **error);

/* Its lines, which may end in LF, CR LF or CR. Free them with g_strfreev. */
char **textfile_lines(const char *text);
