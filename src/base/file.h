/*
 * Read-only access to input files that notices when they change.
 *
 * Files are read with pread, since a mapped file that shrinks raises SIGBUS. Descriptors come from
 * a small shared pool, so any number of files can be in use under any `ulimit -n`.
 */
#pragma once

#include "base/storage.h"
#include "base/vec.h"

typedef struct {
    uint64_t inode, size, modified, changed; /* all zero for a missing file */
} Stamp;

typedef struct FileSeries FileSeries;
typedef struct FilePiece FilePiece;

typedef struct {
    char *path;
    Stamp stamp;
    Storage *storage; /* may be NULL for a missing file */

    int descriptor; /* these three belong to the descriptor pool */
    unsigned readers;
    GList link;

    FileSeries *series;          /* optional; see series.h */
    size_t place;                /* in that */
    _Atomic(FilePiece *) pieces; /* see readahead.h */
} InputFile;

/* Takes `path` and notes the file's present state. The file may be missing. */
bool file_init(InputFile *file, char *path, GError **error);
/* The two halves of that. */
InputFile file_unstamped(char *path);
bool file_stamp(InputFile *file, GError **error);
void file_clear(InputFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(InputFile, file_clear)

bool file_exists(const InputFile *file);
/* Does the path still lead to what file_init saw? */
bool file_verify(const InputFile *file, GError **error);

/* Reads exactly `size` bytes, all of them within the file and of the version that was noted. */
bool file_read(InputFile *file, void *buffer, size_t size, uint64_t offset, GError **error);
/* The same, without reading ahead. */
bool file_read_directly(InputFile *file, void *buffer, size_t size, uint64_t offset,
                        GError **error);
/* Appends the whole file. */
bool file_read_all(InputFile *file, Bytes *content, GError **error);

/* The bytes that this process has read through these functions. */
uint64_t file_bytes_read(void);

/* open(2), but where descriptors have run out, it frees those of the pool that are not in use. */
int open_sparingly(const char *path, int flags);

/* Writes all of `data` to a descriptor. On failure, errno says why. */
bool write_fully(int descriptor, const void *data, size_t size);
