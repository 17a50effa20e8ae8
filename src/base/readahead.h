/*
 * Reading ahead on slow storage: within a file, and into the next files of its series.
 *
 * Files are read in pieces that are several times what a reader asks for, so a thousand readers
 * that each ask for little hold little. A piece is freed once it has been read, unless its whole
 * series is small enough to keep.
 */
#pragma once

#include "base/file.h"

/* For all pieces together. Below a few megabytes, it is raised. */
void readahead_set_limit(uint64_t bytes);

/* Gives the start of this range, or all, or nothing. Failures are left to the caller's own read. */
size_t readahead_read(InputFile *file, void *buffer, size_t size, uint64_t offset);

/* Frees a file's pieces, which nobody may be reading. */
void readahead_forget(InputFile *file);
