/*
 * Shortening names. Those of C++ templates often differ only in their middle, so where two would
 * look alike, each ends with a mark that depends on all of it and is the same in every report.
 */
#include "reports/render/render.h"

enum { SHORT_NAME = 40, MARK_DIGITS = 5 };

char *shorten(const char *raw, unsigned width)
{
    GString *text = g_string_new(NULL);
    text_append_column(text, raw, width);
    return g_strchomp(g_string_free(text, FALSE));
}

static char *shorten_with_mark(const char *raw, unsigned width)
{
    g_autofree char *plain = text_plain(raw);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, plain, -1);
    g_autofree char *start = shorten(plain, width - MIN(width, MARK_DIGITS + 1));
    return g_strdup_printf("%s~%.*s", start, MARK_DIGITS, digest);
}

/* Maps a short name to the name that it stands for, or to NULL where there are several. */
ShortNames *short_names_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void short_names_add(ShortNames *names, const char *raw, unsigned width)
{
    char *shortened = shorten(raw, width);
    void *other;
    bool is_known = g_hash_table_lookup_extended(names, shortened, NULL, &other);
    g_hash_table_insert(names, shortened,
                        is_known && g_strcmp0(other, raw) != 0 ? NULL : (void *)raw);
}

char *short_names_spell(ShortNames *names, const char *raw, unsigned width)
{
    g_autofree char *shortened = shorten(raw, width);
    void *only;
    bool is_shared = g_hash_table_lookup_extended(names, shortened, NULL, &only) && !only;
    return is_shared && strstr(shortened, "...") ? shorten_with_mark(raw, width)
                                                 : g_steal_pointer(&shortened);
}

static bool list_regions(View *view, const Memo *memo G_GNUC_UNUSED, void *result,
                         GError **error G_GNUC_UNUSED)
{
    ShortNames *names = *(ShortNames **)result = short_names_new();
    for (Ref region = 0; region < defs_count(view->defs, SPACE_REGION); region++)
        if (strlen(defs_name(view->defs, SPACE_REGION, region)) > SHORT_NAME)
            short_names_add(names, defs_name(view->defs, SPACE_REGION, region), SHORT_NAME);
    return true;
}

static void clear_regions(void *names)
{
    g_clear_pointer((ShortNames **)names, g_hash_table_unref);
}

char *short_name(View *view, const char *raw)
{
    static const Memo memo = {sizeof(ShortNames *), list_regions, clear_regions};
    ShortNames **names = strlen(raw) > SHORT_NAME ? view_memo(view, &memo, NULL) : NULL;
    return names ? short_names_spell(*names, raw, SHORT_NAME) : shorten(raw, SHORT_NAME);
}
