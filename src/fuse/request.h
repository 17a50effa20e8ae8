/* One request about a node of the tree: its job, which a signal can cancel, and its error. */
#pragma once

#include "fuse/server.h"
#include "fuse/signals.h"

typedef struct {
    fuse_req_t req;
    Server *server;
    Node *node;
    const char *name; /* that is being looked up */
    Job job;
    Waiter waiter;
    GError *error;
} Request;

/* Replies if the user has no right to what the mount shows. */
bool request_is_refused(fuse_req_t req);

void request_begin(Request *request, fuse_req_t req, fuse_ino_t inode);
/* Logs an error and replies with it, if there was one. True if it is for the caller to reply. */
bool request_end(Request *request);

int errno_for(const GError *error);

static inline void *handle_of(const struct fuse_file_info *info)
{
    return (void *)(uintptr_t)info->fh;
}
