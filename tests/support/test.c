#include "test.h"

#include <ftw.h>
#include <stdlib.h>

/* Check refuses longer messages. */
enum { MESSAGE_LIMIT = 3500, EXCERPT = 500 };

static const char *note = "";
static GPtrArray *corpus;

void *test_keep(void *memory)
{
    static GMutex lock;
    static GSList *kept;

    g_mutex_lock(&lock);
    kept = g_slist_prepend(kept, memory);
    g_mutex_unlock(&lock);
    return memory;
}

#define FORMATTED(last)                                                                            \
    __extension__({                                                                                \
        va_list arguments;                                                                         \
        va_start(arguments, last);                                                                 \
        char *text = g_strdup_vprintf(last, arguments);                                            \
        va_end(arguments);                                                                         \
        (const char *)test_keep(text);                                                             \
    })

const char *format(const char *format, ...)
{
    return FORMATTED(format);
}

void test_note(const char *format, ...)
{
    note = FORMATTED(format);
}

void test_fail(const char *file, int line, const char *format, ...)
{
    const char *message = FORMATTED(format);

    _mark_point(file, line);
    ck_abort_msg("\n%s:%d: %.*s\n%.300s", file, line, MESSAGE_LIMIT, message, note);
    abort();
}

void assert_text_at(const char *file, int line, const char *actual, const char *expected)
{
    size_t same = 0;

    while (actual[same] && actual[same] == expected[same])
        same++;
    if (actual[same] == expected[same])
        return;
    size_t start = same > EXCERPT ? same - EXCERPT : 0;
    test_fail(file, line, "texts differ at \"%.40s\"\n--- actual\n%.*s\n--- expected\n%.*s",
              actual + same, 2 * EXCERPT, actual + start, 2 * EXCERPT, expected + start);
}

void assert_part_at(const char *file, int line, const char *text, const char *part, bool wanted)
{
    if ((strstr(text, part) != NULL) != wanted)
        test_fail(file, line, "\"%s\" %s:\n%s", part, wanted ? "is missing from" : "is in", text);
}

void assert_matches_at(const char *file, int line, const char *text, const char *pattern)
{
    if (!g_regex_match_simple(pattern, text, G_REGEX_MULTILINE | G_REGEX_RAW, 0))
        test_fail(file, line, "nothing matches /%s/ in:\n%s", pattern, text);
}

const char *source_path(const char *relative)
{
    return format("%s/%s", TOP_SOURCE_DIR, relative);
}

const char *build_path(const char *relative)
{
    const char *named = g_getenv("FROOMFS_BUILD");

    return format("%s/%s", named ? named : TOP_BUILD_DIR, relative);
}

bool is_sanitized(void)
{
    return g_getenv("ASAN_OPTIONS") || g_getenv("TSAN_OPTIONS");
}

static int add_anchor(const char *path, const struct stat *status G_GNUC_UNUSED, int type)
{
    if (type == FTW_F && g_str_has_suffix(path, ".otf2"))
        g_ptr_array_add(corpus, g_strdup(path));
    return 0;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

int corpus_count(void)
{
    if (!corpus) {
        const char *named = g_getenv("FROOMFS_CORPUS");
        g_autofree char *top = named ? realpath(named, NULL) : NULL;

        corpus = g_ptr_array_new();
        if (top)
            ftw(top, add_anchor, 16);
        g_ptr_array_sort(corpus, compare_paths);
    }
    return (int)corpus->len;
}

const char *corpus_anchor(int index)
{
    require(index < corpus_count(), "the corpus has no archive %d", index);
    note = corpus->pdata[index];
    return note;
}
