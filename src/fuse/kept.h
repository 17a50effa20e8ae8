/*
 * The inodes of kept files and folders, which stand for real ones. Functions give 0 or an errno.
 *
 * Each operation opens its file anew. So it works without OPEN, costs no descriptor meanwhile, and
 * an error that a network file system reports only at close(2) still reaches the writer.
 */
#pragma once

#include "base/vec.h"

#include <fuse_lowlevel.h>

static inline bool inode_is_kept(fuse_ino_t inode)
{
    return inode >> 62;
}

/* A name in a kept folder, or else in the view that `keep_folder` belongs to. */
typedef struct {
    fuse_ino_t parent;
    const char *name;
    char *keep_folder;
} Place;

void place_clear(Place *place);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Place, place_clear)

/* These two count a lookup. `mode` is that of a regular file or a folder. */
int kept_lookup(const Place *place, struct fuse_entry_param *entry);
int kept_create(const Place *place, mode_t mode, struct fuse_entry_param *entry);
void kept_forget(fuse_ino_t inode, uint64_t lookups);

bool kept_exists(const Place *place);
int kept_remove(const Place *place);
int kept_rename(const Place *from, const Place *to);

int kept_stat(fuse_ino_t inode, struct stat *status);
/* `which` has FUSE_SET_ATTR_ flags. */
int kept_change(fuse_ino_t inode, const struct stat *wanted, int which);
int kept_read(fuse_ino_t inode, size_t size, off_t offset, Bytes *bytes);
int kept_write(fuse_ino_t inode, const char *bytes, size_t size, off_t offset);
int kept_sync(fuse_ino_t inode);

/* Lists the folder that the place is in. */
typedef void KeptEntryFunc(void *data, const char *name, const struct stat *status);
int kept_list(const Place *place, KeptEntryFunc *add, void *data);
