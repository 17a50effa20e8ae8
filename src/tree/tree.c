/* The tree's shared state: its inputs, its vocabulary and the log of errors. */
#include "base/path.h"
#include "base/text.h"
#include "outputs/archive.h"
#include "reports/registry.h"
#include "sources/otf2.h"
#include "steps/registry.h"
#include "tree/keep.h"
#include "tree/nodes.h"

enum { KEPT_VERSIONS = 4096, KEPT_ERRORS = 100 };

bool name_is_taken(const char *name, bool is_group)
{
    if (is_group) {
        for (const MountFile *file = mount_files; file->name; file++)
            if (g_str_equal(file->name, name))
                return true;
        return g_str_equal(name, "view") || g_str_equal(name, "schema");
    }
    for (const FileClass *const *class = archive_folder.classes(); *class; class ++)
        if (g_str_equal((*class)->name, name))
            return true;
    return (step_find(name) && !step_find(name)->yields_to_views) || g_str_equal(name, "as") ||
           g_str_equal(name, report_folder.name) || g_str_equal(name, locations_folder.name);
}

Tree *tree_new(Inputs *inputs, char *const *view_folders)
{
    Tree *tree = g_new(Tree, 1);
    *tree =
        (Tree){.inputs = inputs,
               .vocabulary = {step_find, inputs, g_strdupv((char **)view_folders), name_is_taken},
               .views = views_new(inputs->source),
               .versions = recent_new(KEPT_VERSIONS, (GDestroyNotify)chain_unref)};
    return tree;
}

void tree_free(Tree *tree)
{
    pool_drain();
    recent_free(tree->versions);
    views_free(tree->views);
    inputs_free(tree->inputs);
    g_strfreev((char **)tree->vocabulary.view_folders);
    g_list_free_full(tree->errors.head, g_free);
    g_free(tree->keep);
    g_free(tree);
}

const Vocabulary *tree_vocabulary(const Tree *tree)
{
    return &tree->vocabulary;
}

void tree_freeze(Tree *tree)
{
    tree->frozen = true;
}

bool tree_has_many_small_files(const Tree *tree)
{
    enum { FEWEST_LOCATIONS = 1024, LARGEST_MEAN = 256 << 10 };
    const Inputs *inputs = tree->inputs;
    uint64_t locations = 0, bytes = 0;
    for (size_t i = 0; i <= inputs->others.count; i++) {
        const Input *input = i ? inputs->others.at[i - 1] : inputs->source;
        const Archive *archive = input->is_trace ? otf2_archive(input->views[0]) : NULL;
        if (!archive)
            continue;
        locations += archive->locations.count;
        vec_each (location, &archive->locations)
            bytes += location->events.stamp.size;
    }
    return locations >= FEWEST_LOCATIONS && bytes / locations <= LARGEST_MEAN;
}

/* Compares what follows the time of day. */
static int compare_lines(const void *a, const void *b)
{
    return strcmp(strchr(a, ' '), strchr(b, ' '));
}

void tree_log(Tree *tree, const char *message)
{
    time_t now = time(NULL);
    struct tm local;
    char clock[16];
    strftime(clock, sizeof clock, "%T", localtime_r(&now, &local));
    g_autofree char *plain = text_plain(message);
    char *line = g_strconcat(clock, " ", plain, NULL);

    HOLD(&tree->lock);
    GList *old = g_queue_find_custom(&tree->errors, line, compare_lines);
    if (!old && tree->errors.length == KEPT_ERRORS)
        old = tree->errors.head;
    if (old) {
        g_free(old->data);
        g_queue_delete_link(&tree->errors, old);
    }
    g_queue_push_tail(&tree->errors, line);
}

Catalog *tree_catalog(Tree *tree)
{
    Catalog *catalog = catalog_scan(tree->vocabulary.view_folders, name_is_taken);
    for (size_t i = 0; i < catalog->refusals->len; i++)
        tree_log(tree, catalog->refusals->pdata[i]);
    return catalog;
}

static void add_paths(GPtrArray *paths, const Input *input)
{
    static const char *const siblings[] = {".def", ".marker", ""};
    const char *path = input->is_trace ? input->views[0]->label : input->path;
    g_ptr_array_add(paths, g_strdup(path));
    for (size_t i = 0; g_str_has_suffix(path, ".otf2") && i < G_N_ELEMENTS(siblings); i++)
        g_ptr_array_add(
            paths, g_strdup_printf("%.*s%s", (int)(strrchr(path, '.') - path), path, siblings[i]));
}

GPtrArray *tree_private_paths(Tree *tree)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    add_paths(paths, tree->inputs->source);
    vec_each (input, &tree->inputs->others)
        add_paths(paths, *input);
    char *const *folders = tree->vocabulary.view_folders;
    const char *shipped = folders[g_strv_length((char **)folders) - 1];
    g_autoptr(Catalog) catalog = catalog_scan(folders, name_is_taken);
    vec_each (view, &catalog->views)
        if (!path_is_within(view->path, shipped))
            g_ptr_array_add(paths, g_strdup(view->path));
    return paths;
}

/* Links are followed as far as the path exists. */
static char *resolve(const char *path)
{
    char *real = realpath(path, NULL);
    g_autofree char *parent = g_path_get_dirname(path), *name = g_path_get_basename(path);
    if (real || g_str_equal(parent, path))
        return real ? real : g_strdup(path);
    g_autofree char *real_parent = resolve(parent);
    return g_build_filename(real_parent, name, NULL);
}

bool tree_reads_folder(const Tree *tree, const char *folder)
{
    g_autofree char *parent = g_path_get_dirname(folder);
    for (char *const *views = tree->vocabulary.view_folders; *views; views++) {
        g_autofree char *path = resolve(*views);
        if (path_is_within(path, folder) || g_str_equal(parent, path))
            return true;
    }
    g_autofree char *layout = tree->keep ? g_build_filename(tree->keep, KEEP_VERSION, NULL) : NULL;
    g_autofree char *kept = layout ? resolve(layout) : NULL;
    return kept && (path_is_within(kept, folder) || path_is_within(folder, kept));
}

bool node_holds_reports(const Node *node)
{
    return node->folder == &report_folder || node->folder == report_folder.subfolders[0];
}
