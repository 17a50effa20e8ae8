#include "engine/catalog.h"

#include "base/textfile.h"

static const char SUFFIX[] = ".view";

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Sorted, so that which of two equal names counts does not depend on the file system. */
static GPtrArray *list_folder(const char *folder)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));)
        if (*name != '.')
            g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_strings);
    return names;
}

static void add_view(Catalog *catalog, const char *path, const char *group, const char *file,
                     TakenFunc *is_taken)
{
    g_autofree char *name = g_strndup(file, strlen(file) - strlen(SUFFIX));
    bool bad_name = strchr(name, '=') || is_taken(name, false);
    if (bad_name || (group && is_taken(group, true)))
        g_ptr_array_add(
            catalog->refusals,
            g_strdup_printf("%s: the name \"%s\" is taken by a step or a file; rename it", path,
                            bad_name ? name : group));
    else if (!catalog_find(catalog, name))
        vec_push(&catalog->views, {g_steal_pointer(&name), g_strdup(path), g_strdup(group)});
}

static void scan_folder(Catalog *catalog, const char *folder, const char *group,
                        TakenFunc *is_taken)
{
    g_autoptr(GPtrArray) names = list_folder(folder);
    for (size_t i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_str_has_suffix(name, SUFFIX))
            add_view(catalog, path, group, name, is_taken);
        else if (!group)
            scan_folder(catalog, path, name, is_taken);
    }
}

char *catalog_user_folder(void)
{
    return g_build_filename(g_get_user_config_dir(), "froomfs", "views", NULL);
}

Catalog *catalog_scan(char *const *folders, TakenFunc *is_taken)
{
    Catalog *catalog = g_new0(Catalog, 1);
    catalog->refusals = g_ptr_array_new_with_free_func(g_free);
    for (; *folders; folders++)
        scan_folder(catalog, *folders, NULL, is_taken);
    vec_sort(&catalog->views, compare_strings); /* the name comes first */
    return catalog;
}

void catalog_free(Catalog *catalog)
{
    vec_each (view, &catalog->views) {
        g_free(view->name);
        g_free(view->path);
        g_free(view->group);
    }
    vec_free(&catalog->views);
    g_ptr_array_unref(catalog->refusals);
    g_free(catalog);
}

const NamedView *catalog_find(const Catalog *catalog, const char *name)
{
    vec_each (view, &catalog->views)
        if (g_str_equal(view->name, name))
            return view;
    return NULL;
}

char **named_view_lines(const NamedView *view, GError **error)
{
    g_autofree char *text = textfile_read(view->path, SMALL_TEXT_LIMIT, error);
    char **lines = text ? textfile_lines(text) : NULL;
    for (char **line = lines; line && *line; line++)
        g_strstrip(*line);
    return lines;
}

char *named_view_description(const NamedView *view)
{
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) lines = named_view_lines(view, &error);
    GString *text = g_string_new(NULL);
    for (char **line = lines; line && *line && **line == '#'; line++)
        g_string_append_printf(text, "%s%s", text->len ? " " : "", g_strchug(*line + 1));
    return g_string_free(text, FALSE);
}
