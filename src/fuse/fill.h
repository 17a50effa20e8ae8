/*
 * Filling ahead. With thousands of small files, a reader's time goes into requests. So once it has
 * asked for a few files of a range of locations, the kernel is given the names, sizes and bytes of
 * the whole range, and answers for those by itself.
 *
 * The kernel takes names only in reply to a listing, so a thread of ours lists the folder through
 * the mountpoint. That happens while the reader waits in GETATTR, which holds no lock: the mount is
 * then busy anyway, and no unmount is held up.
 */
#pragma once

#include "fuse/server.h"

typedef struct {
    Node *node;
    Node *content; /* the node itself, or one with the same bytes whose inode it shares */
    uint64_t size;
    double seconds;           /* for which the kernel may use the name */
    _Atomic fuse_ino_t inode; /* once the listing has handed it over */
} FilledFile;

/* Tells of a request for a small file. It may fill, and any failure only leaves files out. */
void fill_ahead(Server *server, Node *file);

/* If this thread is one that lists for us: a new reference to its array of FilledFile. */
GArray *fill_files_for(pid_t thread);
