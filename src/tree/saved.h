/*
 * The views that `ln -s CHAIN view/NAME` saves. Each is a named view's file in the user's group
 * "saved", and shows as a link for as long as that file has the form that it was given here.
 */
#pragma once

#include "tree/tree.h"

/* Is it view/, where they are? */
bool node_holds_saved_views(const Node *node);

/* The chain that a link leads to, or NULL for another node. */
const char *node_link_target(const Node *node);

/* These take that folder. ERROR_NOT_FOUND says that the name is not of a saved view. */
bool saved_view_add(Node *folder, const char *name, const char *chain, GError **error);
bool saved_view_remove(Node *folder, const char *name, GError **error);
bool saved_view_rename(Node *folder, const char *name, const char *new_name, GError **error);
