/* What the parts of the tree share. */
#pragma once

#include "base/recent.h"
#include "engine/views.h"
#include "tree/tree.h"

struct Tree {
    Inputs *inputs;
    Vocabulary vocabulary;
    Views *views;
    bool frozen;
    char *keep;
    atomic_uint_fast64_t edits; /* see tree_edits */
    Lock lock;                  /* for the rest */
    Recent *versions; /* a chain's path -> the Chain that its anchor was last opened with */
    GQueue errors;    /* of lines */
};

/* A file that belongs to the mount and to no view. Its text is made anew at each lookup. */
typedef struct {
    const char *name;
    void (*write)(Tree *tree, const char *name, GString *text);
} MountFile;

typedef enum {
    NODE_ROOT,
    NODE_MOUNT_FILE,
    NODE_SCHEMA,
    NODE_GROUP,
    NODE_VIEW,   /* with an empty chain: view/ */
    NODE_FOLDER, /* in a view: traces/, report/ or an output */
    NODE_FILE,   /* of a view */
    NODE_LINK,   /* a saved view, in view/ */
} NodeType;

struct Node {
    Tree *tree;
    Node *parent;
    NodeType type;
    char *name;
    uint64_t number;
    char *chain;            /* for a view, and all that is in it */
    const Folder *folder;   /* of a view's folder or file */
    const FileClass *class; /* of a view's file */
    Chain *version;         /* of a view's file */
    GString *text;          /* of a link or a file of the mount; or what follows a view's file */
    atomic_int references;
};

/* versions.c */
typedef enum {
    VERSION_PINNED,  /* as when the chain's anchor was last opened, or the chain was first used */
    VERSION_CURRENT, /* as the view files and inputs are now */
    VERSION_PINNED_OR_CURRENT, /* which pins nothing */
} Version;

/* A new reference to the chain that a node lies in, or to its view, perhaps not defined yet. */
Chain *node_chain(const Node *node, Version version, GError **error);
View *node_view(const Node *node, Version version, GError **error);

/* tree.c */
TakenFunc name_is_taken;
/* Scans the named views, and logs those that are refused. */
Catalog *tree_catalog(Tree *tree);

/* keep.c: with the folders above it. The error is a GFileError, which tells a full disk. */
bool make_private_folder(const char *path, GError **error);

/* saved.c: NULL unless the name is that of a saved view. */
char *saved_view_chain(Tree *tree, const char *name);

/* folders.c */
/* A step, a named view or a chain of them. What is wrong is found now, unless that takes a pass. */
Node *lookup_view(Node *parent, const char *name, GError **error);
Node *file_node_new(Node *folder, const char *name, const FileClass *class, Chain *version);

/* mount_files.c */
extern const MountFile mount_files[]; /* ends with a zeroed one */
extern const MountFile schema_file;
/* The errors of a view and of those below it, as a script for its index.html. */
GString *page_errors(const Node *view);

/* manual.c */
void manual_write(Tree *tree, const char *name, GString *text);
