/* FUSE's low-level operations on a tree. */
#pragma once

#include "fuse/inodes.h"

#include <fuse_lowlevel.h>

/* The session's user data. */
typedef struct {
    Tree *tree;
    Inodes *inodes;
    struct fuse_session *session;
    struct stat common; /* the owner and times of everything */
    void (*on_ready)(void);
} Server;

extern const struct fuse_lowlevel_ops handlers;
