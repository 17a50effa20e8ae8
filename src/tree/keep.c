#include "tree/keep.h"

#include "base/text.h"
#include "tree/nodes.h"

#include <errno.h>
#include <inttypes.h>

enum { ID_DIGITS = 32 };

void tree_set_keep(Tree *tree, const char *folder)
{
    tree->keep = g_strdup(folder);
}

const char *tree_keep(const Tree *tree)
{
    return tree->keep;
}

bool node_can_keep(const Node *node)
{
    return node->tree->keep && node_is_view(node) && *node->chain;
}

bool name_is_replaceable(const char *name)
{
    return g_str_equal(name, "traces.marker");
}

bool node_is_replaceable(const Node *node)
{
    return node->type == NODE_FILE && node_can_keep(node->parent) &&
           name_is_replaceable(node->name);
}

bool name_can_be_kept(const char *name)
{
    g_autofree char *step = g_strndup(name, strcspn(name, "="));
    return name_is_replaceable(name) || !name_is_taken(step, false);
}

/* Markers fit one run only, so a later one at the same path differs by its trace id. */
static GString *describe_origin(const Tree *tree, const Chain *chain)
{
    const View *source = tree->inputs->source->views[0];
    GString *text = g_string_new(NULL);
    g_string_printf(text, "source %s\ntrace-id %016" PRIx64 "\nchain ", source->label,
                    source->deferred ? 0 : source->defs->trace_id);
    vec_each (step, &chain->steps)
        g_string_append_printf(text, "%s%s", step > chain->steps.at ? "/" : "", (*step)->text);
    return g_string_append(text, chain->steps.count ? "\n" : "source\n");
}

bool make_private_folder(const char *path, GError **error)
{
    if (g_mkdir_with_parents(path, 0700) == 0)
        return true;
    int code = errno;
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(code), "%s: %s", path,
                g_strerror(code));
    return false;
}

/* `files` comes last, so that where it is, all is. */
static bool create_folder(const char *folder, const GString *origin, GError **error)
{
    g_autofree char *files = g_build_filename(folder, KEEP_FILES, NULL);
    g_autofree char *path = g_build_filename(folder, "origin", NULL);
    return g_file_test(files, G_FILE_TEST_IS_DIR) ||
           (make_private_folder(folder, error) &&
            g_file_set_contents(path, origin->str, (gssize)origin->len, error) &&
            make_private_folder(files, error));
}

char *node_keep_folder(const Node *node, bool create, GError **error)
{
    g_autoptr(Chain) chain = node_chain(node, VERSION_PINNED_OR_CURRENT, error);
    if (!chain)
        return NULL;
    g_autoptr(GString) origin = describe_origin(node->tree, chain);
    g_autofree char *id = g_compute_checksum_for_string(G_CHECKSUM_SHA256, origin->str, -1);
    g_autofree char *folder =
        g_strdup_printf("%s/" KEEP_VERSION "/%.*s", node->tree->keep, ID_DIGITS, id);
    return !create || create_folder(folder, origin, error) ? g_steal_pointer(&folder) : NULL;
}

GString *node_keep_note(const Node *node)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = node_keep_folder(node, false, &error);
    g_autofree char *files = folder ? g_build_filename(folder, KEEP_FILES, NULL) : NULL;
    if (!files || !g_file_test(files, G_FILE_TEST_IS_DIR))
        return NULL;
    GString *note = g_string_new("\nFiles that are written into this folder are kept in ");
    text_append_plain(note, files);
    return g_string_append_c(note, '\n');
}
