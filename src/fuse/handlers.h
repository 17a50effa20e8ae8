/* FUSE's low-level operations. Each handler replies once. */
#pragma once

#include "fuse/fill.h"
#include "fuse/kept.h"
#include "fuse/request.h"

extern const struct fuse_lowlevel_ops handlers;

/* handlers.c */
/* 0 if the user is the owner, or a kept file's bit for others and that for its group are set. */
int kept_refusal(fuse_req_t req, fuse_ino_t inode, mode_t others_bit);
void reply_kept_attributes(fuse_req_t req, fuse_ino_t inode);

/* generated.c: the tree's folders and files. */
void generated_lookup(fuse_req_t req, fuse_ino_t parent, const char *name);
void generated_getattr(fuse_req_t req, fuse_ino_t inode);
void generated_open(fuse_req_t req, fuse_ino_t inode, struct fuse_file_info *info);
void generated_read(fuse_req_t req, fuse_ino_t inode, size_t size, off_t offset,
                    struct fuse_file_info *info);
bool generated_is_writable(const Server *server, const Node *node);
/* Counts a lookup of a file of known size, for which the kernel has not asked by name. */
struct fuse_entry_param generated_entry(Server *server, fuse_ino_t parent,
                                        const FilledFile *filled);

/* readdir.c */
void on_opendir(fuse_req_t req, fuse_ino_t inode, struct fuse_file_info *info);
void on_readdir(fuse_req_t req, fuse_ino_t inode, size_t size, off_t offset,
                struct fuse_file_info *info);
void on_readdirplus(fuse_req_t req, fuse_ino_t inode, size_t size, off_t offset,
                    struct fuse_file_info *info);
void on_releasedir(fuse_req_t req, fuse_ino_t inode, struct fuse_file_info *info);

/* writes.c */
/* 0 if the user may write, or else an errno. */
int write_refusal(fuse_req_t req);
/* Likewise if a kept file can be there. `create` makes the view's folder for such files. */
int place_find(fuse_req_t req, fuse_ino_t parent, const char *name, bool create, Place *place);
void reply_kept_entry(fuse_req_t req, int code, const struct fuse_entry_param *entry);
/* Answers an attempt to change a generated file. */
void generated_write(fuse_req_t req, fuse_ino_t inode);
void on_mknod(fuse_req_t req, fuse_ino_t parent, const char *name, mode_t mode, dev_t device);
void on_mkdir(fuse_req_t req, fuse_ino_t parent, const char *name, mode_t mode);
void on_symlink(fuse_req_t req, const char *target, fuse_ino_t parent, const char *name);
void on_remove(fuse_req_t req, fuse_ino_t parent, const char *name);
void on_rename(fuse_req_t req, fuse_ino_t parent, const char *name, fuse_ino_t new_parent,
               const char *new_name, unsigned flags);
void on_setattr(fuse_req_t req, fuse_ino_t inode, struct stat *wanted, int which,
                struct fuse_file_info *info);
void on_write(fuse_req_t req, fuse_ino_t inode, const char *bytes, size_t size, off_t offset,
              struct fuse_file_info *info);
void on_fsync(fuse_req_t req, fuse_ino_t inode, int data_only, struct fuse_file_info *info);
