/* The nodes that the kernel knows, under their inode numbers. No number is used twice. */
#pragma once

#include "tree/tree.h"

typedef struct Inodes Inodes;

/* Takes `root`, which gets the number 1. */
Inodes *inodes_new(Node *root);
void inodes_free(Inodes *inodes);

/* A new reference to the node; the kernel names only inodes that it has not forgotten. */
Node *inodes_get(Inodes *inodes, uint64_t inode);

/* Counts one lookup. It gives the inode that the name has only if that is of the same version. */
uint64_t inodes_remember(Inodes *inodes, uint64_t parent, Node *node, bool may_reuse);
void inodes_forget(Inodes *inodes, uint64_t inode, uint64_t lookups);

/* A mark for the inodes that have had a reader. */
void inodes_admit(Inodes *inodes, uint64_t inode);
bool inodes_is_admitted(Inodes *inodes, uint64_t inode);

/* Names that the kernel should be asked to forget. The caller frees them. */
typedef struct {
    uint64_t parent;
    char *name;
} EntryName;
typedef VEC(EntryName) Names;

/* The longest unused folders, when there are too many views or too many files. */
Names inodes_take_surplus(Inodes *inodes);
/* The files that should follow their anchor, and have another version. */
Names inodes_outdated(Inodes *inodes);
