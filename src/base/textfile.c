#include "base/textfile.h"

#include "base/text.h"

#include <string.h>
#include <sys/stat.h>

static bool check_file(const char *path, size_t limit, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_errno(error, path);
    if (!S_ISREG(status.st_mode))
        return fail(error, ERROR_INVALID, "%s: not a regular file", path);
    return (size_t)status.st_size <= limit ||
           fail(error, ERROR_INVALID, "%s: larger than the limit of %s", path,
                show_bytes((double)limit).text);
}

char *textfile_read(const char *path, size_t limit, GError **error)
{
    static const char MARK[] = "\xef\xbb\xbf";
    g_autofree char *text = NULL;
    gsize size;
    if (!check_file(path, limit, error) || !g_file_get_contents(path, &text, &size, error))
        return NULL;
    if (strlen(text) != size) {
        (void)fail(error, ERROR_INVALID, "%s: not UTF-8 text; if it is UTF-16, save it as UTF-8",
                   path);
        return NULL;
    }
    if (g_str_has_prefix(text, MARK))
        memmove(text, text + strlen(MARK), size + 1 - strlen(MARK));
    return g_steal_pointer(&text);
}

char **textfile_lines(const char *text)
{
    GPtrArray *lines = g_ptr_array_new();
    for (bool is_last = false; !is_last;) {
        size_t length = strcspn(text, "\r\n");
        g_ptr_array_add(lines, g_strndup(text, length));
        is_last = !text[length];
        text += length + 1 + (text[length] == '\r' && text[length + 1] == '\n');
    }
    g_ptr_array_add(lines, NULL);
    return (char **)g_ptr_array_free(lines, FALSE);
}
