#include "tree/saved.h"

#include "tree/nodes.h"

#include <stdio.h>

static const char HEADING[] = "# Saved with ln -s.";

bool node_holds_saved_views(const Node *node)
{
    return node->type == NODE_VIEW && !*node->chain && !node->tree->frozen;
}

const char *node_link_target(const Node *node)
{
    return node->type == NODE_LINK ? node->text->str : NULL;
}

static char *path_of(const char *name)
{
    g_autofree char *folder = catalog_user_folder();
    return g_strdup_printf("%s/saved/%s.view", folder, name);
}

char *saved_view_chain(Tree *tree, const char *name)
{
    g_autofree char *path = path_of(name);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return NULL;
    g_autoptr(Catalog) catalog = tree_catalog(tree);
    g_autoptr(GError) error = NULL;
    const NamedView *view = catalog_find(catalog, name);
    g_auto(GStrv) lines =
        view && g_str_equal(view->path, path) ? named_view_lines(view, &error) : NULL;
    bool is_saved = lines && g_strv_length(lines) == 3 && g_str_equal(lines[0], HEADING) &&
                    *lines[1] && !strchr("/#", *lines[1]) && !*lines[2];
    return is_saved ? g_strdup(lines[1]) : NULL;
}

static bool check_saved(Tree *tree, const char *name, GError **error)
{
    g_autofree char *chain = saved_view_chain(tree, name);
    return chain || fail(error, ERROR_NOT_FOUND, "\"%s\" was not saved with ln -s", name);
}

static bool check_new_name(Tree *tree, const char *name, GError **error)
{
    if (*name == '.' || strchr(name, '=') || name_is_taken(name, false))
        return fail(error, ERROR_USAGE,
                    "a view cannot be called \"%s\"; choose a name without \"=\" or a leading "
                    "dot, that no step or file has",
                    name);
    g_autoptr(Catalog) catalog = tree_catalog(tree);
    g_autofree char *saved = saved_view_chain(tree, name);
    const NamedView *other = catalog_find(catalog, name);
    return !other || saved ||
           fail(error, ERROR_USAGE, "the name \"%s\" is taken by %s", name, other->path);
}

/* Without "." and empty parts, as the kernel would follow it. */
static char *normalize(const char *chain)
{
    g_auto(GStrv) parts = g_strsplit(chain, "/", -1);
    GString *text = g_string_new(NULL);
    for (char **part = parts; *part; part++)
        if (**part && !g_str_equal(*part, "."))
            g_string_append_printf(text, "%s%s", text->len ? "/" : "", *part);
    return g_string_free(text, FALSE);
}

static bool check_chain(Node *folder, const char *chain, GError **error)
{
    if (!*chain || strchr(chain, '\n') || g_ascii_isspace(chain[strlen(chain) - 1]))
        return fail(error, ERROR_USAGE,
                    "a saved chain is one line of steps; write a newline as %%0A and a last "
                    "blank as %%20");
    g_autoptr(Node) view = lookup_view(folder, chain, error);
    if (!view && error_is(*error, ERROR_NOT_FOUND))
        (*error)->code = ERROR_INVALID;
    return view != NULL;
}

static bool write_view(const char *path, const char *chain, GError **error)
{
    g_autofree char *text = g_strdup_printf("%s\n%s\n", HEADING, chain);
    return g_file_set_contents(path, text, -1, error);
}

bool saved_view_add(Node *folder, const char *name, const char *chain, GError **error)
{
    g_autofree char *line = normalize(chain), *path = path_of(name);
    g_autofree char *group = g_path_get_dirname(path);
    return check_new_name(folder->tree, name, error) && check_chain(folder, line, error) &&
           make_private_folder(group, error) && write_view(path, line, error);
}

bool saved_view_remove(Node *folder, const char *name, GError **error)
{
    g_autofree char *path = path_of(name);
    return check_saved(folder->tree, name, error) && (remove(path) == 0 || fail_errno(error, path));
}

bool saved_view_rename(Node *folder, const char *name, const char *new_name, GError **error)
{
    g_autofree char *from = path_of(name), *to = path_of(new_name);
    if (!check_saved(folder->tree, name, error) || !check_new_name(folder->tree, new_name, error))
        return false;
    g_autofree char *replaced = saved_view_chain(folder->tree, new_name);
    if (rename(from, to) != 0)
        return fail_errno(error, to);
    /* "ln -sfn mine/depth=2 view/mine" would leave a view that is made of itself. */
    if (!replaced || check_chain(folder, new_name, error))
        return true;
    if (rename(to, from) == 0)
        write_view(to, replaced, NULL);
    return false;
}
