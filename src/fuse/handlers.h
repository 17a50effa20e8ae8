/* FUSE's low-level operations. Each handler replies once. */
#pragma once

#include "fuse/request.h"

extern const struct fuse_lowlevel_ops handlers;

/* generated.c: the tree's folders and files. */
void generated_lookup(fuse_req_t req, fuse_ino_t parent, const char *name);
void generated_getattr(fuse_req_t req, fuse_ino_t inode);
void generated_open(fuse_req_t req, fuse_ino_t inode, struct fuse_file_info *info);
void generated_read(fuse_req_t req, fuse_ino_t inode, size_t size, off_t offset,
                    struct fuse_file_info *info);
/* Counts a lookup of a file of known size, for which the kernel has not asked by name. */
struct fuse_entry_param generated_entry(Server *server, fuse_ino_t parent, Node *file,
                                        uint64_t size);

/* readdir.c */
void on_opendir(fuse_req_t req, fuse_ino_t inode, struct fuse_file_info *info);
void on_readdir(fuse_req_t req, fuse_ino_t inode, size_t size, off_t offset,
                struct fuse_file_info *info);
void on_readdirplus(fuse_req_t req, fuse_ino_t inode, size_t size, off_t offset,
                    struct fuse_file_info *info);
void on_releasedir(fuse_req_t req, fuse_ino_t inode, struct fuse_file_info *info);
