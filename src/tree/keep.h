/*
 * Where the files lie that tools write beside an anchor. They are users' data, so this layout is
 * documented in froomfs(1), and a change to it needs another version than "v1".
 *
 *     KEEP/v1/ID/origin              the source and the chain; ID begins this file's SHA-256
 *     KEEP/v1/ID/files/              what the view's folder shows
 *     KEEP/v1/ID/traces.marker.old   the markers before they were last rewritten
 */
#pragma once

#include "tree/tree.h"

#define KEEP_VERSION "v1"
#define KEEP_FILES "files"
#define KEEP_OLD_MARKERS "traces.marker.old"

/* Without this, a tree has no kept files. */
void tree_set_keep(Tree *tree, const char *folder);
/* KEEP, or NULL. */
const char *tree_keep(const Tree *tree);

/* Is it a view's folder that can hold kept files? */
bool node_can_keep(const Node *node);
/* Is it a generated file whose place a kept one may take? */
bool node_is_replaceable(const Node *node);
bool name_is_replaceable(const char *name);
/* Can a kept file in a view's folder have this name? */
bool name_can_be_kept(const char *name);

/* KEEP/v1/ID for the view that a node lies in, as its anchor was last opened. */
char *node_keep_folder(const Node *node, bool create, GError **error);

/* What the view's README says of its kept files, or NULL if it never had any. */
GString *node_keep_note(const Node *node);
