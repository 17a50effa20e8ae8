/* The nodes that the kernel knows, under their inode numbers. */
#pragma once

#include "tree/tree.h"

typedef struct Inodes Inodes;

/* Takes `root`, which gets the number 1. */
Inodes *inodes_new(Node *root);
void inodes_free(Inodes *inodes);

/* A new reference to the node; the kernel names only inodes that it has not forgotten. */
Node *inodes_get(Inodes *inodes, uint64_t inode);

/* Counts one lookup of `node` under this name, and gives its inode. No number is used twice. */
uint64_t inodes_remember(Inodes *inodes, uint64_t parent, const char *name, Node *node);
void inodes_forget(Inodes *inodes, uint64_t inode, uint64_t lookups);

/* When there are too many views, gives one that the kernel should be asked to forget. */
bool inodes_take_surplus(Inodes *inodes, uint64_t *parent, char **name);
