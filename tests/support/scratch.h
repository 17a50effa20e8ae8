/* Files and folders. A test starts in an empty folder of its own, so relative paths are safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* An absolute path in the test's folder that does not exist yet: STEM1, STEM2, ... */
const char *scratch_path(const char *stem);

/* Both make the folders above the file and return `path`. */
const char *write_file(const char *path, const char *text);
const char *write_bytes(const char *path, const void *bytes, size_t size);

/* Both add a zero byte after the content. */
const char *read_file(const char *path);
const char *read_bytes(const char *path, size_t *size);

/* Opens the file and reads it to its end. Returns 0, or the errno that stopped it. */
int read_errno(const char *path);

bool file_exists(const char *path);
size_t file_size(const char *path);
const char *folder_of(const char *path);

/* The names in a folder, sorted by bytes and joined by spaces. */
const char *list_folder(const char *path);

/* The files below a folder, relative to it, sorted and ended by NULL. */
const char *const *list_files(const char *folder);

/* For main(). open starts a process that cleans up even if the program is killed, enter prepares a
 * test's process, and sweep unmounts and removes what tests have left. */
void scratch_open(void);
void scratch_enter(void);
void scratch_sweep(void);
void scratch_close(void);
