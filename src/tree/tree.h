/*
 * The tree of folders and files that a mount shows. Mounting, export and cat all use only this.
 * Any thread may call anything; whatever can take long can be cancelled through its job.
 */
#pragma once

#include "engine/chain.h"
#include "engine/folder.h"
#include "engine/inputs.h"

typedef struct Tree Tree;
typedef struct Node Node;
typedef struct OpenFile OpenFile;

/* Takes `inputs`. The folders of named views end with NULL, the earliest counts most, and the last
 * is the shipped one. */
Tree *tree_new(Inputs *inputs, char *const *view_folders);
void tree_free(Tree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tree, tree_free)

const Vocabulary *tree_vocabulary(const Tree *tree);

/* From now on, each chain stays as it is when first used, so that an export has one version. */
void tree_freeze(Tree *tree);

/* The files and folders of files, but for shipped views, whose content the tree can show. */
GPtrArray *tree_private_paths(Tree *tree);

/* Would the tree look for named views or kept files in this folder, or does it lie among them? */
bool tree_reads_folder(const Tree *tree, const char *folder);

/* Are the inputs' locations so many and so small that opening files is the main cost? */
bool tree_has_many_small_files(const Tree *tree);

/* Adds a line to the file "errors". */
void tree_log(Tree *tree, const char *message);

/*
 * The nodes that these give are new references. A folder's node stands for a path, whatever is
 * there. A file's node stands for the version that it had at the lookup, and its bytes never
 * change.
 */
Node *tree_root(Tree *tree);
/* Runs no pass, unless the name depends on definitions that depend on events. */
Node *node_lookup(Node *folder, const char *name, GError **error);
/* Follows the parts of `path`, which are separated by "/". */
Node *node_walk(Node *folder, const char *path, GError **error);
Node *node_ref(Node *node);
void node_unref(Node *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Node, node_unref)

bool node_is_folder(const Node *node);
/* Is it report/, or a folder in that? */
bool node_holds_reports(const Node *node);
/* Is it a view's own folder, in which report/ stands beside the archive? */
bool node_is_view(const Node *node);
/* Is it a file of which each location has its own? */
bool node_is_location_file(const Node *node);
/* A number for the path, the same in every mount. With a name, that of an entry of the folder. */
uint64_t node_number(const Node *node, const char *name);
/* For a node in a view: a new reference to the view that its event files would show. */
View *node_pinned_view(const Node *node, GError **error);
/* From the root, without a leading "/". */
char *node_path(const Node *node);

typedef void EntryFunc(void *data, const char *name, bool is_folder);
bool node_list(Node *folder, EntryFunc *add, void *data, GError **error);

/* Has the file the version of the anchor that was last opened, rather than the newest? */
bool node_follows_anchor(const Node *file);
/* Of two nodes with one path: have they the same bytes? */
bool node_same_version(const Node *a, const Node *b);
/* Is it the version that those files have now? */
bool node_is_pinned(const Node *file);
/* Makes it so, unless the file is one of them. Call it when a reader opens the file. */
void node_pin(const Node *file);
/* Counts the times that this has replaced a version. */
uint64_t tree_edits(const Tree *tree);

/* Fails if an input behind the file has changed. */
bool node_verify(const Node *file, GError **error);

/* It may run a pass. */
bool node_size(const Node *file, uint64_t *size, GError **error);
/* The same if the file's pass has run; otherwise false. It never waits. */
bool node_known_size(const Node *file, uint64_t *size);

/* A file of one location, among those of its kind. */
typedef struct {
    const FileClass *class;
    size_t index, count;
} Siblings;

/* False for other files. */
bool node_siblings(const Node *file, Siblings *siblings);
/* A new node for the file of that kind and version that has this index. */
Node *node_sibling(const Node *file, size_t index, GError **error);
const char *node_name(const Node *node);

OpenFile *node_open(const Node *file, GError **error);
void open_file_close(OpenFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OpenFile, open_file_close)

/* As reading_read. */
bool open_file_read(OpenFile *file, uint64_t offset, size_t size, Loan *loan, GError **error);

/* For making a file of a view once, from start to end, with no cache; NULL for other files. */
const Target *open_file_target(const OpenFile *file);
