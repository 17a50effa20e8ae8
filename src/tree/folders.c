/* Looking up and listing names. */
#include "outputs/archive.h"
#include "reports/compare/compare.h"
#include "reports/picture/picture.h"
#include "reports/registry.h"
#include "tree/formats.h"
#include "tree/keep.h"
#include "tree/nodes.h"
#include "tree/saved.h"

static const Folder *const view_folders[] = {&locations_folder, &report_folder, NULL};

static Node *node_new(Tree *tree, Node *parent, NodeType type, const char *name)
{
    Node *node = g_new(Node, 1);
    *node = (Node){tree,           parent ? node_ref(parent) : NULL,       type,
                   g_strdup(name), parent ? node_number(parent, name) : 1, .references = 1};
    if (type == NODE_FOLDER || type == NODE_FILE) {
        node->chain = parent->chain;
        node->folder = parent->folder;
    }
    return node;
}

static Node *child_new(Node *parent, NodeType type, const char *name)
{
    return node_new(parent->tree, parent, type, name);
}

Node *tree_root(Tree *tree)
{
    return node_new(tree, NULL, NODE_ROOT, "");
}

Node *node_ref(Node *node)
{
    node->references++;
    return node;
}

void node_unref(Node *node)
{
    while (node && !--node->references) {
        Node *parent = node->parent;
        if (node->type == NODE_VIEW)
            g_free(node->chain);
        if (node->text)
            g_string_free(node->text, TRUE);
        g_clear_pointer(&node->version, chain_unref);
        g_free(node->name);
        g_free(node);
        node = parent;
    }
}

bool node_is_folder(const Node *node)
{
    return node->type != NODE_FILE && node->type != NODE_MOUNT_FILE && node->type != NODE_LINK;
}

bool node_is_view(const Node *node)
{
    return node->type == NODE_VIEW && node->folder == &archive_folder;
}

bool node_is_location_file(const Node *node)
{
    return node->class && node->class->per_location;
}

uint64_t node_number(const Node *node, const char *name)
{
    uint64_t number = node->number;
    if (name && g_str_equal(name, ".."))
        return node->parent ? node->parent->number : number;
    if (!name || g_str_equal(name, "."))
        return number;
    for (const char *c = name; c == name || c[-1]; c++)
        number = (number ^ (uint8_t)*c ^ number >> 29) * 0x9e3779b97f4a7c15;
    return number >> 1 | 2;
}

const char *node_name(const Node *node)
{
    return node->name;
}

char *node_path(const Node *node)
{
    GString *path = g_string_new(node->name);
    for (node = node->parent; node && node->parent; node = node->parent)
        g_string_prepend(g_string_prepend_c(path, '/'), node->name);
    return g_string_free(path, FALSE);
}

static Node *not_found(const char *name, GError **error)
{
    (void)fail(error, ERROR_NOT_FOUND, "there is no \"%s\" here", name);
    return NULL;
}

static Node *view_node_new(Node *parent, const char *name, char *chain)
{
    Node *node = child_new(parent, NODE_VIEW, name);
    node->chain = chain;
    node->folder = &archive_folder;
    return node;
}

static void log_warnings(Tree *tree, const View *view)
{
    if (!view->input)
        return;
    log_warnings(tree, view->input);
    if (!once_is_done(&view->defined) || !view->warnings->len)
        return;
    g_auto(GStrv) lines = g_strsplit(view->warnings->str, "\n", -1);
    for (char **line = lines; *line && **line; line++) {
        g_autofree char *message = g_strconcat(view->label ? view->label : "", ": ", *line, NULL);
        tree_log(tree, message);
    }
}

Node *lookup_view(Node *parent, const char *name, GError **error)
{
    bool follows = parent->chain && *parent->chain;
    g_autoptr(Node) node = view_node_new(
        parent, name, follows ? g_strconcat(parent->chain, "/", name, NULL) : g_strdup(name));
    g_autoptr(View) view = node_view(node, VERSION_CURRENT, error);
    if (!view || (!view->deferred && !view_define(view, error)))
        return NULL;
    log_warnings(node->tree, view);
    if (view->class->compares)
        node->folder = &comparison_folder;
    return g_steal_pointer(&node);
}

static View *listed_view(const Node *folder, GError **error)
{
    bool follows_anchor = folder->folder == &locations_folder;
    return node_view(folder, follows_anchor ? VERSION_PINNED : VERSION_CURRENT, error);
}

static Node *not_listed(const Node *folder, const Listing *listing, const char *name,
                        GError **error)
{
    enum { MOST_NAMED = 30 };
    /* Of many files, only those with the same initial are named. */
    bool has_many = listing->files.count >= MOST_NAMED;
    g_autoptr(GString) names = g_string_new(NULL);
    size_t count = 0;
    vec_each (file, &listing->files)
        if ((!has_many || *file->name == *name) && count++ < MOST_NAMED)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", file->name);
    if (node_is_view(folder) || !count || count >= MOST_NAMED)
        return not_found(name, error);
    (void)fail(error, ERROR_NOT_FOUND, "there is no \"%s\" here; choose from %s%s%s", name,
               names->str, has_many ? ", and others" : "",
               folder->folder == &comparison_folder ? "; compare must be the last step" : "");
    return NULL;
}

Node *file_node_new(Node *folder, const char *name, const FileClass *class, Chain *version)
{
    Node *node = child_new(folder, NODE_FILE, name);
    node->class = class;
    node->version = chain_ref(version);
    if (class->is_constant) /* they may share an inode */
        node->number = node_number(folder, class->name);
    if (class == &view_readme_file && node_can_keep(folder))
        node->text = node_keep_note(folder);
    return node;
}

static Node *lookup_file(Node *parent, const char *name, GError **error)
{
    const FileClass *class = folder_certain_class(parent->folder, name);
    if (!class) {
        g_autoptr(View) view = listed_view(parent, error);
        const Listing *listing = view ? folder_list(parent->folder, view, error) : NULL;
        const ListedFile *file = listing ? listing_find(listing, name) : NULL;
        if (!file)
            return listing ? not_listed(parent, listing, name, error) : NULL;
        class = file->stream.target.class;
    }
    g_autoptr(Chain) version =
        node_chain(parent, class->follows_anchor ? VERSION_PINNED : VERSION_CURRENT, error);
    return version ? file_node_new(parent, name, class, version) : NULL;
}

static const Folder *find_folder(const Folder *const *folders, const char *name)
{
    while (*folders && !g_str_equal((*folders)->name, name))
        folders++;
    return *folders;
}

static const Folder *const *subfolders_of(const Node *node)
{
    static const Folder *const none[] = {NULL};
    if (node_is_view(node))
        return view_folders;
    return node->folder->subfolders ? node->folder->subfolders : none;
}

static Node *folder_node_new(Node *parent, const Folder *folder)
{
    Node *node = child_new(parent, NODE_FOLDER, folder->name);
    node->folder = folder;
    return node;
}

static Node *lookup_in_folder(Node *parent, const char *name, GError **error)
{
    if (parent->folder == &page_folder && g_str_equal(name, "errors.js")) {
        Node *node = child_new(parent, NODE_MOUNT_FILE, name);
        node->text = page_errors(parent->parent->parent);
        return node;
    }
    const Folder *folder = find_folder(subfolders_of(parent), name);
    return folder ? folder_node_new(parent, folder) : lookup_file(parent, name, error);
}

static Node *unknown_format(const char *name, GError **error)
{
    g_autoptr(GString) choices = g_string_new(NULL);
    for (const Folder *const *format = output_formats; *format; format++)
        g_string_append_printf(choices, "%s%s", choices->len ? ", " : "", (*format)->name);
    (void)fail(error, ERROR_USAGE, "%s: there is no such output; choose from %s", name,
               choices->str);
    return NULL;
}

static Node *lookup_in_view(Node *parent, const char *name, GError **error)
{
    bool is_output = g_str_has_prefix(name, "as=") || g_str_equal(name, "as");
    const Folder *folder = find_folder(is_output ? output_formats : view_folders, name);
    if (folder)
        return folder_node_new(parent, folder);
    if (is_output)
        return unknown_format(name, error);
    for (const FileClass *const *class = archive_folder.classes(); *class; class ++)
        if (g_str_equal((*class)->name, name))
            return lookup_file(parent, name, error);
    g_autofree char *saved =
        node_holds_saved_views(parent) ? saved_view_chain(parent->tree, name) : NULL;
    if (!saved)
        return lookup_view(parent, name, error);
    Node *link = child_new(parent, NODE_LINK, name);
    link->text = g_string_new(saved);
    return link;
}

static bool is_in_group(const NamedView *view, const char *group)
{
    return view && g_strcmp0(view->group, group) == 0;
}

static Node *mount_file_new(Node *parent, const char *name, const MountFile *file)
{
    Node *node = child_new(parent, NODE_MOUNT_FILE, name);
    node->text = g_string_new(NULL);
    file->write(node->tree, name, node->text);
    return node;
}

static Node *lookup_in_root(Node *root, const char *name, GError **error)
{
    if (g_str_equal(name, "view"))
        return view_node_new(root, name, g_strdup(""));
    if (g_str_equal(name, "schema"))
        return child_new(root, NODE_SCHEMA, name);
    for (const MountFile *file = mount_files; file->name; file++)
        if (g_str_equal(file->name, name))
            return mount_file_new(root, name, file);
    g_autoptr(Catalog) catalog = tree_catalog(root->tree);
    vec_each (view, &catalog->views)
        if (is_in_group(view, name))
            return child_new(root, NODE_GROUP, name);
    return not_found(name, error);
}

static Node *lookup_in_group(Node *group, const char *name, GError **error)
{
    g_autoptr(Catalog) catalog = tree_catalog(group->tree);
    return is_in_group(catalog_find(catalog, name), group->name) ? lookup_view(group, name, error)
                                                                 : not_found(name, error);
}

Node *node_lookup(Node *folder, const char *name, GError **error)
{
    switch (folder->type) {
    case NODE_ROOT:
        return lookup_in_root(folder, name, error);
    case NODE_SCHEMA:
        return kind_named(name) ? mount_file_new(folder, name, &schema_file)
                                : not_found(name, error);
    case NODE_GROUP:
        return lookup_in_group(folder, name, error);
    case NODE_VIEW:
        return (node_is_view(folder) ? lookup_in_view : lookup_in_folder)(folder, name, error);
    case NODE_FOLDER:
        return lookup_in_folder(folder, name, error);
    default:
        return not_found(name, error);
    }
}

Node *node_walk(Node *folder, const char *path, GError **error)
{
    g_auto(GStrv) names = g_strsplit(path, "/", -1);
    Node *node = node_ref(folder);
    for (char **name = names; *name && node; name++) {
        if (!**name || g_str_equal(*name, "."))
            continue;
        g_autoptr(Node) parent = node;
        node = node_lookup(parent, *name, error);
    }
    return node;
}

static void list_root(Tree *tree, EntryFunc *add, void *data)
{
    for (const MountFile *file = mount_files; file->name; file++)
        add(data, file->name, false);
    add(data, "schema", true);
    add(data, "view", true);
    g_autoptr(Catalog) catalog = tree_catalog(tree);
    g_autoptr(GHashTable) groups = g_hash_table_new(g_str_hash, g_str_equal);
    vec_each (view, &catalog->views)
        if (view->group && g_hash_table_add(groups, view->group))
            add(data, view->group, true);
}

static void list_named_views(const Node *folder, EntryFunc *add, void *data)
{
    g_autoptr(Catalog) catalog = tree_catalog(folder->tree);
    vec_each (view, &catalog->views)
        if (folder->type == NODE_VIEW || is_in_group(view, folder->name))
            add(data, view->name, true);
}

static bool list_files(const Node *folder, EntryFunc *add, void *data, GError **error)
{
    g_autoptr(View) view = listed_view(folder, error);
    const Listing *listing = view ? folder_list(folder->folder, view, error) : NULL;
    if (!listing)
        return false;
    vec_each (file, &listing->files)
        add(data, file->name, false);
    for (const Folder *const *inner = subfolders_of(folder); *inner; inner++)
        if (!(*inner)->is_unlisted)
            add(data, (*inner)->name, true);
    return true;
}

bool node_list(Node *folder, EntryFunc *add, void *data, GError **error)
{
    if (folder->type == NODE_ROOT) {
        list_root(folder->tree, add, data);
    } else if (folder->type == NODE_SCHEMA) {
        for (EventKind kind = EV_FIRST; kind < EV_LIMIT; kind++)
            add(data, event_kinds[kind].schema.name, false);
    } else if (folder->type == NODE_GROUP || (folder->type == NODE_VIEW && !*folder->chain)) {
        list_named_views(folder, add, data);
    } else {
        return list_files(folder, add, data, error);
    }
    return true;
}
