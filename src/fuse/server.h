/* The user data of a FUSE session. */
#pragma once

#include "fuse/inodes.h"

#include <fuse_lowlevel.h>

typedef struct {
    Tree *tree;
    Inodes *inodes;
    struct fuse_session *session;
    const char *mountpoint;
    struct stat common; /* the owner and times of everything that is generated */
    void (*on_ready)(void);

    bool is_writable;
    /* Only the owner can reach the mount, so the kernel may answer without asking who it is for. */
    bool is_private;
    /*
     * The kernel opens files without telling us, and reads all through its page cache. That is for
     * all files or none, and pays only with many small ones.
     */
    bool skips_open;
} Server;

static inline Server *server_of(fuse_req_t req)
{
    return fuse_req_userdata(req);
}

/* So long may the kernel go on using a name. */
#define NAME_SECONDS 1.0

/* Up to this size, the page cache saves more in requests than its further copy costs. */
enum { SMALL_FILE = 1 << 20 };
