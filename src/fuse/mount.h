/* Serving a tree through FUSE. */
#pragma once

#include "tree/tree.h"

typedef struct {
    const char *source, *mountpoint;
    const GPtrArray *fuse_options;
    bool foreground;
    /* Called in the process that will serve, since it may start threads. */
    Tree *(*open_tree)(const void *data, GError **error);
    const void *data;
} MountRequest;

/*
 * Serves until the file system is unmounted. Unless in the foreground, it forks first: the parent
 * exits once the mount answers, or else with the status of the child, which returns the error.
 * The calling thread must have entered a job.
 */
bool mount_serve(const MountRequest *request, GError **error);
