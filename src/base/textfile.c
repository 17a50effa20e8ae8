#include "base/textfile.h"

#include "base/file.h"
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

/* Takes `text`, which has `size` bytes and a zero. */
static char *check_text(const char *path, char *text, size_t size, GError **error)
{
    static const char MARK[] = "\xef\xbb\xbf";
    if (strlen(text) != size) {
        g_free(text);
        (void)fail(error, ERROR_INVALID, "%s: not UTF-8 text; if it is UTF-16, save it as UTF-8",
                   path);
        return NULL;
    }
    if (g_str_has_prefix(text, MARK))
        memmove(text, text + strlen(MARK), size + 1 - strlen(MARK));
    return text;
}

char *textfile_read(const char *path, size_t limit, GError **error)
{
    char *text;
    gsize size;
    return check_file(path, limit, error) && g_file_get_contents(path, &text, &size, error)
               ? check_text(path, text, size, error)
               : NULL;
}

char *textfile_read_start(const char *path, size_t most, GError **error)
{
    g_auto(InputFile) file = {0};
    if (!check_file(path, SIZE_MAX, error) || !file_init(&file, g_strdup(path), error))
        return NULL;
    size_t size = MIN(file.stamp.size, most);
    g_autofree char *text = g_malloc0(size + 1);
    return file_read_directly(&file, text, size, 0, error)
               ? check_text(path, g_steal_pointer(&text), size, error)
               : NULL;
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
