/* Writing files of the tree out, each in one pass and with no cache. */
#pragma once

#include "tree/tree.h"

/* `name` is the descriptor's, for messages. */
bool copy_file(Node *file, int descriptor, const char *name, GError **error);
/* The same for the README at the top of a mount, which belongs to no view. */
bool copy_manual(Tree *tree, int descriptor, const char *name, GError **error);

/* What an export of a folder consists of. */
typedef struct {
    Node *folder;
    GPtrArray *folders;      /* paths below it */
    GPtrArray *per_location; /* the paths of files that one location's events make */
    GPtrArray *others;       /* of files that are best written after those */
} Export;

/* For a view's folder, it leaves out report/. */
bool export_plan(Export *export, Node *folder, GError **error);
void export_clear(Export *export);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Export, export_clear)

/* Makes the planned folders in a new, hidden one beside `destination`, and gives its path. */
char *export_begin(const Export *export, const char *destination, GError **error);
/* Writes some of the planned files into that, in parallel. */
bool export_write(const Export *export, const GPtrArray *paths, const char *partial,
                  GError **error);
/* Renames it to `destination` if all went well; otherwise removes it. */
bool export_end(const Export *export, const char *partial, const char *destination, bool complete,
                GError **error);

/* All of the above: afterwards, `destination` is complete or absent. */
bool export_folder(Node *folder, const char *destination, GError **error);
